"""The first rows of a table, while it is not yet known which of them is the header."""

from collections.abc import Sequence
from itertools import pairwise

from askalign.errors import InputError
from askalign.readers.input_file import InputFile
from askalign.readers.tables.evidence import Evidence, filled, is_all_text, weigh
from askalign.readers.tables.grid import Numbered, Row

# Of names, and again of descriptions. Survey tools write two rows of those.
MAX_STACKED_ROWS = 3


class Head:
    """Rows that hold anything. They are known here by position, and to users by number."""

    def __init__(self, rows: Sequence[Numbered], *, where: str, file: InputFile) -> None:
        self.where, self.file = where, file
        self.numbers = [number for number, _ in rows]
        self.rows = [row for _, row in rows]
        self.widths = [len(filled(row)) for row in self.rows]
        # Some programs write an empty line after every row.
        steps = [lower - upper for upper, lower in pairwise(self.numbers)]
        self._step = 2 if len(steps) > 1 and not any(step % 2 for step in steps) else 1

    def __len__(self) -> int:
        return len(self.rows)

    def adjoins_next(self, at: int) -> bool:
        return at + 1 < len(self) and self.numbers[at + 1] == self.numbers[at] + self._step

    def weigh(self, at: int) -> Evidence:
        """A row against the table below it, which ends where words follow an empty row."""
        below: list[Row] = []
        for lower in range(at + 1, len(self)):
            row = self.rows[lower]
            words_apart = not self.adjoins_next(lower - 1) and is_all_text(row)
            if words_apart and not all(map(is_all_text, below)):
                break
            if row != self.rows[at]:
                below.append(row)
        # Rows of units or questions would hide the form of a short table's columns.
        typed = (n for n, row in enumerate(below[: MAX_STACKED_ROWS + 1]) if not is_all_text(row))
        return weigh(self.rows[at], below[next(typed, 0) :])

    def option(self, *rows: int) -> str:
        """The option that makes these rows the header."""
        numbers = [self.numbers[at] for at in rows]
        value = numbers[0] if len(numbers) == 1 else ",".join(map(str, numbers)) or "none"
        return self.file.option("header", value)

    def ambiguous(self, cause: str, *readings: Sequence[int]) -> InputError:
        options = " or ".join(self.option(*rows) for rows in readings)
        return InputError(f"{self.where}: {cause}; give {options}")


def second_table_error(where: str, number: int, file: InputFile) -> InputError:
    return InputError(
        f"{where}: row {number} looks like the header of a second table. Save each table in a "
        f"file or sheet of its own; or give {file.option('header', number)} to skip what is above "
        "it; or give the first header's row, to take all below that for records"
    )
