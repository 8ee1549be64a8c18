"""What a plan is: for each target table its sources, and for each column how to fill it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from askalign.errors import InputError

# Stands in a value map for a value that nobody has mapped yet.
UNDECIDED = "???"
_MOST_NAMED = 25


@dataclass(frozen=True)
class Fill:
    """How one target column gets its values."""

    # A source column's name, or one SQL expression. With a question, it is the answer: the name
    # of a choice or an expression, and blank until someone gives it.
    sql: str = ""
    # What each result of the expression becomes. None is an empty value.
    values: Mapping[str, str | None] | None = None
    question: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    # `table.column`: the result is a value of that column, and stands for that row's key.
    lookup: str = ""
    # `table.column`: a foreign key that the target does not declare.
    references: str = ""
    # The verifier that wrote the expression, or some of the value map.
    proposed_by: str = ""
    # Comments for the file: on the column, and on single values of its map.
    note: str = field(default="", compare=False)
    value_notes: Mapping[str, str] = field(default_factory=dict, compare=False)

    @property
    def expression(self) -> str:
        return self.choices.get(self.sql, self.sql)


class Join(NamedTuple):
    """A source table of which each row of the step has one row."""

    table: str
    on: str
    # A row whose reference leads nowhere is kept, with nothing from this table.
    optional: bool = False


@dataclass(frozen=True)
class Step:
    """Makes one row of a target table from each row of a source table."""

    into: str
    # Blank where the source is a single table.
    source: str = ""
    columns: Mapping[str, Fill] = field(default_factory=dict)
    # By the name that expressions use for the joined table.
    joins: Mapping[str, Join] = field(default_factory=dict)
    where: str = ""
    # Rows that come out the same are written once.
    distinct: bool = False
    # A doubt about the step as a whole, such as how its tables are joined.
    question: str = ""


class OpenItem(NamedTuple):
    """Something that a person must settle before the plan can run."""

    step: str
    # Blank for a doubt about the whole step.
    column: str
    question: str
    # Answers to pick from, by name. Any other expression or value may be given instead.
    choices: Mapping[str, str]
    # For a value map: the source value that has no partner yet.
    value: str | None = None

    def __str__(self) -> str:
        choices = f" ({' | '.join(self.choices)})" if self.choices else ""
        return f"{'.'.join(filter(None, (self.step, self.column)))}: {self.question}{choices}"


@dataclass(frozen=True)
class Plan:
    """Steps by name. A step is named after its target table, unless several fill the same one.

    >>> date = Fill(question="Day or month first?", choices={"day": "as_date(d, '%d/%m/%Y')"})
    >>> plan = Plan({"sale": Step("sale", columns={"date": date})})
    >>> print(*plan.open_items)
    sale.date: Day or month first? (day)
    >>> plan.settle(plan.open_items[0], "day").open_items
    []
    """

    steps: Mapping[str, Step]
    # For messages: the file's name.
    name: str = field(default="the plan", compare=False)

    def fills(self) -> Iterator[tuple[str, str, Fill]]:
        """Each filled column: the step's name, the column's name, and how it is filled."""
        for name, step in self.steps.items():
            for column, fill in step.columns.items():
                yield name, column, fill

    @property
    def open_items(self) -> list[OpenItem]:
        items = [OpenItem(n, "", s.question, {}) for n, s in self.steps.items() if s.question]
        for name, column, fill in self.fills():
            if not fill.sql:
                items.append(OpenItem(name, column, fill.question, fill.choices))
            items += [
                OpenItem(name, column, f"What does {value!r} become?", {}, value)
                for value, partner in (fill.values or {}).items()
                if partner == UNDECIDED
            ]
        return items

    def settle(self, item: OpenItem, answer: str | None) -> Plan:
        """This plan with an open item answered.

        Args:
            item: One of `open_items`.
            answer: A choice's name or an expression; for a value, what it becomes. None leaves
                the column or value empty. For a doubt about a whole step, any answer accepts
                the step as it stands, and None removes it.
        """
        step = self.steps[item.step]
        if not item.column:
            if answer is None:
                return replace(self, steps={n: s for n, s in self.steps.items() if n != item.step})
            return replace(self, steps={**self.steps, item.step: replace(step, question="")})
        fill = step.columns[item.column]
        if item.value is None:
            fill = replace(fill, sql="NULL" if answer is None else answer)
        else:
            fill = replace(fill, values={**(fill.values or {}), item.value: answer})
        return self.with_fill(item.step, item.column, fill)

    def with_fill(self, step: str, column: str, fill: Fill) -> Plan:
        changed = replace(self.steps[step], columns={**self.steps[step].columns, column: fill})
        return replace(self, steps={**self.steps, step: changed})

    def open_lines(self) -> list[str]:
        """The first open items, as indented lines for a message."""
        items = self.open_items
        more = [f"and {len(items) - _MOST_NAMED:,} more"] if len(items) > _MOST_NAMED else []
        return [f"  {line}" for line in (*items[:_MOST_NAMED], *more)]

    def require_settled(self) -> None:
        """Raise InputError, naming the open items, if there is one."""
        if self.open_items:
            listed = "".join(f"\n{line}" for line in self.open_lines())
            raise InputError(
                f"{self.name}: has open items. Fill in each `answer`, replace each {UNDECIDED}, "
                f"and delete a table's `open` once it is right:{listed}"
            )
