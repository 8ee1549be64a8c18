"""The options that several commands share, each declared once."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from askalign.errors import InputError
lazy from askalign.api import Options
lazy from askalign.proposals.from_matchers import Matching

Encoder = Annotated[
    str | None, Option(metavar="MODEL", help="The embedding model: a hub name or a folder.")
]
FaceValue = Annotated[
    bool, Option("--face-value", help="Take answers as the paper does, without calibration.")
]


@dataclass(frozen=True)
class Proposing:
    cardinality: Annotated[
        str,
        Option(
            metavar="RULE",
            help="auto (estimated from the job), or strictly one-to-one, many-to-one, one-to-many "
            "or many-to-many.",
        ),
    ] = "auto"
    background: Annotated[
        Path | None, Option(metavar="FILE", help="A third ontology to take synonyms from.")
    ] = None
    encoder: Encoder = None
    tune: Annotated[
        bool, Option("--tune", help="First adapt the encoder to the inputs' synonyms (PyTorch).")
    ] = False

    def matching(self) -> Matching:
        background = self.background and self.background.absolute()
        return Matching(self.cardinality, background, self.encoder, self.tune)


@dataclass(frozen=True)
class Output:
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write .tsv, .csv, .json, .sssom.tsv, .rdf, .sql, .xlsx (a review sheet) or .html "
            "(a report). Repeatable.",
        ),
    ] = None
    all: Annotated[bool, Option("--all", help="Every candidate, not only the chosen.")] = False
    hide_values: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Keep its values out even with --share-values. Repeatable."),
    ] = None
    dialect: Annotated[
        str | None, Option(metavar="NAME", help="The SQL dialect: postgres, mysql, tsql, ...")
    ] = None


@dataclass(frozen=True)
class Asking:
    verifier: Annotated[
        list[str] | None,
        Option(
            metavar="SPEC",
            help="Who answers: local (default), local:MODEL, openai:MODEL, replay:FILE, "
            "simulate:REFERENCE or none. Repeat it to ask several in turn.",
        ),
    ] = None
    budget: Annotated[
        list[str] | None,
        Option(metavar="AMOUNT", help="200 (pairs), 50000tokens or 0.50usd. One per verifier."),
    ] = None
    answers: Annotated[
        Path | None,
        Option(metavar="FILE", help="The answer log. By default, one in your state directory."),
    ] = None
    known: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Earlier decisions: a mapping or a review sheet. Repeatable."),
    ] = None
    prompt: Annotated[
        str | None,
        Option(metavar="NAME", help="A paper's prompt: semantic, abbreviation or concept."),
    ] = None
    domain: Annotated[str, Option(metavar="TEXT", help="The subject, as a hint for prompts.")] = ""
    base_url: Annotated[
        list[str] | None,
        Option(metavar="URL", help="A server, or `default`. One per openai: verifier."),
    ] = None
    price: Annotated[
        list[str] | None,
        Option(
            metavar="IN,OUT",
            help="Dollars per million input and output tokens, or `default`. One per openai: "
            "verifier.",
        ),
    ] = None
    share_values: Annotated[
        bool, Option("--share-values", help="Let sample values reach a server, report or sheet.")
    ] = False
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the first prompts and the most it can cost.")
    ] = False
    error_rate: Annotated[float, Option(metavar="P", help="How often simulate: is wrong.")] = 0.0
    seed: Annotated[int, Option(metavar="N", help="Runs with one seed repeat exactly.")] = 0

    @property
    def files(self) -> list[Path]:
        """What no output may replace. A review sheet may be, once its verdicts are in the log."""
        specs = (spec.partition(":") for spec in self.verifier or ())
        recorded = [Path(file) for kind, _, file in specs if kind in ("replay", "simulate")]
        known = [file for file in self.known or () if file.suffix.lower() != ".xlsx"]
        return [*recorded, *known, *filter(None, [self.answers])]

    def options(self, output: Output) -> Options:
        urls = [None if url == "default" else url for url in self.base_url or ()]
        prices = [_price(text) for text in self.price or ()]
        return {
            "verifier": self.verifier or "local",
            "budget": self.budget,
            "answers": self.answers,
            "known": self.known or (),
            "prompt": self.prompt,
            "domain": self.domain,
            "base_url": urls or None,
            "price": prices or None,
            "share_values": self.share_values,
            "hide_values": output.hide_values or (),
            "dry_run": self.dry_run,
            "error_rate": self.error_rate,
            "seed": self.seed,
        }


def _price(text: str) -> tuple[float, float] | None:
    if text == "default":
        return None
    price = numbers("--price", text) or []
    if len(price) != 2:
        raise InputError("--price takes two numbers, as in 0.15,0.60")
    return price[0], price[1]


def numbers(option: str, text: str | None) -> list[float] | None:
    if text is None:
        return None
    try:
        found = [float(part) for part in text.split(",")]
    except ValueError:
        found = [math.nan]
    if not all(map(math.isfinite, found)):
        raise InputError(f"{option} takes numbers with commas between them, not {text!r}")
    return found


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a command's dataclass parameters as a parameter of its own."""
    own = inspect.signature(command, eval_str=True).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    flat = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for p in own
        for each in (
            inspect.signature(p.annotation).parameters.values() if p.name in groups else [p]
        )
    ]

    @wraps(command)
    def spread(**given: object) -> None:
        built = {
            name: group(**{field.name: given.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**built, **given)

    spread.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    spread.__annotations__ = {p.name: p.annotation for p in flat}
    return spread
