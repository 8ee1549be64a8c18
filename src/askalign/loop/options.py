"""The options of a job, declared once for Python, the command line and batches."""

import math
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple

from askalign.errors import InputError
from askalign.questions import Budget, Ids, Verifier
from askalign.schema import Schema
lazy from askalign.verifiers.prompts import Prompt
lazy from askalign.verifiers.specs import VerifierSpec

type File = str | os.PathLike[str]
type Files = File | Iterable[File]
type Amount = Budget | int | str
type Prompting = str | Prompt | None
type Price = tuple[float, float]


# These have no meaning in a job that links terms by every relation.
COLUMN_OPTIONS = ("table_pair", "not_table_pair", "target_table", "learn_from")
# These shape the matchers' belief, which `rerank` does without.
MATCHERS_OPTIONS = ("relations", "cardinality", "background", "tune", *COLUMN_OPTIONS)


class Flag(NamedTuple):
    """How an option looks on the command line."""

    type: Any
    metavar: str | None
    help: str
    # From what was typed to what Python takes.
    parse: Callable[[Any], Any] = lambda typed: typed


def _option[T](default: T, flag: Flag) -> T:
    return field(default=default, metadata={"flag": flag})


def numbers(option: str, text: str) -> list[float]:
    """Read `0.15,0.60`."""
    try:
        found = [float(part) for part in text.split(",")]
    except ValueError:
        found = [math.nan]
    if not all(map(math.isfinite, found)):
        raise InputError(f"{option} takes numbers with commas between them, not {text!r}")
    return found


def _prices(typed: list[str]) -> list[Price | None]:
    prices = [None if text == "default" else numbers("--price", text) for text in typed]
    if any(price and len(price) != 2 for price in prices):
        raise InputError("--price takes two numbers, as in 0.15,0.60")
    return [(price[0], price[1]) if price else None for price in prices]


def _addresses(typed: list[str]) -> list[str | None]:
    return [None if url == "default" else url for url in typed]


def _table_pairs(typed: list[str]) -> list[Ids]:
    if wrong := [text for text in typed if "=" not in text]:
        raise InputError(f"write a pair of tables as SOURCE=TARGET, not {wrong[0]!r}")
    return [(source, target) for source, _, target in (text.partition("=") for text in typed)]


def paths(files: Files) -> list[Path]:
    each = [files] if isinstance(files, str | os.PathLike) else list(files)
    if wrong := [file for file in each if not isinstance(file, str | os.PathLike)]:
        raise InputError(f"expected the path of a file, not {wrong[0]!r}")
    return list(map(Path, each))


@dataclass(frozen=True, kw_only=True)
class JobOptions:
    """Each is the command line's option of the same name. `docs/commands.md` explains them."""

    # Who is asked. Several verifiers are asked in turn, each with its own budget.
    verifier: str | Verifier | Sequence[str | Verifier] | None = _option(
        None,
        Flag(
            list[str],
            "SPEC",
            "Who answers: openai:MODEL, local, local:MODEL, replay:FILE, simulate:REFERENCE or "
            "none (the default). Repeat it to ask several in turn.",
        ),
    )
    budget: Amount | Sequence[Amount] | None = _option(
        None, Flag(list[str], "AMOUNT", "200 (pairs), 50000tokens or 0.50usd. One per verifier.")
    )
    prompt: Prompting = _option(
        None, Flag(str, "NAME", "A paper's prompt: semantic, abbreviation or concept.")
    )
    domain: str = _option("", Flag(str, "TEXT", "The subject, as a hint for prompts."))
    base_url: str | list[str | None] | None = _option(
        None,
        Flag(list[str], "URL", "A server, or `default`. One per openai: verifier.", _addresses),
    )
    price: Price | list[Price | None] | None = _option(
        None,
        Flag(
            list[str],
            "IN,OUT",
            "Dollars per million input and output tokens, or `default`. One per openai: verifier.",
            _prices,
        ),
    )
    error_rate: float = _option(0.0, Flag(float, "P", "How often simulate: is wrong."))
    share_values: bool = _option(
        False, Flag(bool, None, "Let sample values reach a model's server, a report or a sheet.")
    )
    hide_values: Collection[str] = _option(
        (), Flag(list[str], "COLUMN", "Keep its values out even with --share-values. Repeatable.")
    )

    # What is remembered. With `answers=False`, no log is kept.
    answers: File | Literal[False] | None = _option(
        None, Flag(Path, "FILE", "The answer log. By default, one in your state directory.")
    )
    known: Files = _option(
        (), Flag(list[Path], "FILE", "Earlier decisions: a mapping or a review sheet. Repeatable.")
    )
    dry_run: bool = _option(
        False, Flag(bool, None, "Show the first prompts and the most it can cost.")
    )
    seed: int = _option(0, Flag(int, "N", "Runs with one seed repeat exactly."))

    # What is proposed.
    relations: str | None = _option(
        None,
        Flag(
            str,
            "WHICH",
            "exact, or all: broader, narrower and related links too. The default is all if the "
            "source is a list of terms.",
        ),
    )
    cardinality: str = _option(
        "auto",
        Flag(
            str,
            "RULE",
            "auto (estimated from the job), or strictly one-to-one, many-to-one, one-to-many or "
            "many-to-many.",
        ),
    )
    table_pair: Collection[Ids] = _option(
        (), Flag(list[str], "S=T", "Source table S feeds target table T. Repeatable.", _table_pairs)
    )
    not_table_pair: Collection[Ids] = _option(
        (), Flag(list[str], "S=T", "No column of S goes to T. Repeatable.", _table_pairs)
    )
    target_table: Collection[str] = _option(
        (), Flag(list[str], "TABLE", "Match only to this table of the target. Repeatable.")
    )
    learn_from: Files = _option(
        (),
        Flag(
            list[Path],
            "FILE",
            "Other sources' confirmed pairs for this target, as evidence: a mapping, a review "
            "sheet or an answer log. Repeatable.",
        ),
    )
    background: File | Schema | None = _option(
        None, Flag(Path, "FILE", "A third ontology to take synonyms from.", Path.absolute)
    )
    encoder: str | None = _option(
        None, Flag(str, "MODEL", "The embedding model: a hub name or a folder.")
    )
    tune: bool = _option(
        False, Flag(bool, None, "First adapt the encoder to the inputs' synonyms (PyTorch).")
    )

    @property
    def given(self) -> dict[str, Any]:
        """The options that are not at their defaults, as keywords."""
        values = {one: getattr(self, one.name) for one in fields(self)}
        return {one.name: value for one, value in values.items() if value not in (one.default, [])}

    def all_relations(self, source: Schema) -> bool:
        """Whether the job looks for broader, narrower and related links too."""
        if self.relations not in (None, "exact", "all"):
            raise InputError(f"unknown relations {self.relations!r}: use exact or all")
        return self.relations == "all" or (self.relations is None and source.term_list)

    @property
    def specs(self) -> list[VerifierSpec]:
        given = self.verifier
        each = [given] if given is None or isinstance(given, str | Verifier) else given
        return list(map(VerifierSpec.parse, each))

    @property
    def files(self) -> list[Path]:
        """The files that these options make a job read, other than its log."""
        background = [self.background] if isinstance(self.background, str | os.PathLike) else []
        recorded = [spec.file for spec in self.specs if spec.file]
        return paths([*paths(self.known), *paths(self.learn_from), *background, *recorded])
