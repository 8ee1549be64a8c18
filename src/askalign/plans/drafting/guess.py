"""An expression in the making: one, or several with a question that tells them apart."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from askalign.plans.plan import Fill
from askalign.plans.tables import Column, Table

type Wrapper = Callable[[str], str]


@dataclass(frozen=True)
class Guess:
    # Expressions by the answer that picks each. If none is needed, there is one, under "".
    options: Mapping[str, str] = field(default_factory=dict)
    questions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def then(self, wrap: Wrapper, note: str = "") -> Guess:
        options = {answer: wrap(sql) for answer, sql in self.options.items()}
        return replace(self, options=options).noting(note)

    def ask(self, question: str, answers: Mapping[str, Wrapper]) -> Guess:
        options = {
            ", ".join(filter(None, (earlier, answer))): wrap(sql)
            for earlier, sql in self.options.items()
            for answer, wrap in answers.items()
        }
        return replace(self, options=options, questions=(*self.questions, question))

    def pick(self, question: str, answers: Mapping[str, Wrapper]) -> Guess:
        """Like `ask`, but a single answer is taken without asking."""
        first, *others = answers.values()
        return self.ask(question, answers) if others else self.then(first)

    def noting(self, note: str) -> Guess:
        return replace(self, notes=(*self.notes, note)) if note else self

    def fill(self) -> Fill:
        note = "; ".join(self.notes)
        if self.questions:
            return Fill(question=" ".join(self.questions), choices=self.options, note=note)
        return Fill(self.options[""], note=note)


def unchanged(sql: str) -> str:
    return sql


def words(label: str) -> str:
    """A name in lower-case words: `BENE_1ST_NAME` is `bene 1st name`, `zipCode` is `zip code`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))).lower()


@dataclass(frozen=True)
class Origin:
    """What a target column is to be made from: a source column, or text made of several."""

    text: Guess
    # What that text is for each sampled row.
    cells: Sequence[str]
    table: Table
    # The column that lends it a name and a type.
    column: Column
    # Another target column takes its time of day, so this one may drop that.
    time_is_kept: bool = False

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def distinct(self) -> list[str]:
        """Its values, trimmed, in the order they first appear."""
        return list(dict.fromkeys(filter(None, map(str.strip, self.cells))))
