"""Rows that do not fit the target, as people are told of them."""

from collections.abc import Sequence
from typing import NamedTuple

from askalign.errors import InputError

# So many rows are named for each cause, and so many causes in one message.
EXAMPLES, _CAUSES = 3, 20


class Refusal(NamedTuple):
    """The rows of one step that fail for one cause."""

    step: str
    # A target column, a join or the filter.
    place: str
    cause: str
    rows: int
    # The first few: a source row's number, and the value at fault.
    examples: Sequence[tuple[int, str | None]]

    def __str__(self) -> str:
        named = (f"row {row}" + f" {value!r}" * (value is not None) for row, value in self.examples)
        more = f" and {self.rows - len(self.examples):,} more" * (self.rows > len(self.examples))
        return f"{self.step}.{self.place} {self.cause}: {', '.join(named)}{more}"


def described(refusals: Sequence[Refusal]) -> list[str]:
    more = [f"and {len(refusals) - _CAUSES:,} more causes"] if len(refusals) > _CAUSES else []
    return [*map(str, refusals[:_CAUSES]), *more]


class RowsRefused(InputError):
    """Some rows do not fit the target, so nothing was written. `refusals` says which, and why."""

    def __init__(self, rows: int, refusals: Sequence[Refusal]) -> None:
        self.refusals = refusals
        lines = "".join(f"\n  {line}" for line in described(refusals))
        super().__init__(
            f"{rows:,} {'row does' if rows == 1 else 'rows do'} not fit, so nothing was written:"
            f"{lines}\nMend the source or the plan, or set such rows aside with --rejects FILE."
        )
