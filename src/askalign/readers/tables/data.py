"""Data tables: a column for each header, with values from rows sampled across the whole."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import chain, islice
from operator import itemgetter
from typing import Any, TypeVar

from askalign.readers.relational import Column, Table
from askalign.readers.tables.cells import MAX_RAW_CELL, clean, has_decimal_comma, is_number_or_date
from askalign.readers.tables.grids import Grid, Row, cell_text, polars_rows
from askalign.schema import DataType, Values
from askalign.support.progress import progress_bar
from askalign.text.tokens import phrase

SAMPLE_ROWS = 2000
# Spreadsheets count days from here. The serial numbers taken for dates are those of 1927 to 2063.
_DAY_ZERO = date(1899, 12, 30)
_SERIAL = re.compile(r"[1-5]\d{4}")
_DATE_HEADER = re.compile(r"\b(date|dob)\b(?! (id|key|code)\b)")
_FIGURES = (DataType.INTEGER, DataType.NUMBER, DataType.DATE)

T = TypeVar("T")


def sample[T](rows: Iterable[T], keep: Callable[[T], T] = lambda row: row) -> list[T]:
    """A uniform sample in the rows' order. Which are taken depends only on how many there are."""
    chance = random.Random(0).random
    rest = enumerate(rows)
    kept = [(position, keep(row)) for position, row in islice(rest, SAMPLE_ROWS)]
    for position, row in rest:
        if (slot := chance() * (position + 1)) < SAMPLE_ROWS:
            kept[int(slot)] = position, keep(row)
    return [row for _, row in sorted(kept)]


def shortened(row: Row) -> Row:
    """A sample of whole documents or images would not fit in memory."""
    return row if len("".join(row)) < 10 * MAX_RAW_CELL else [cell[:MAX_RAW_CELL] for cell in row]


def _serial_dates(name: str, values: Values) -> Values | None:
    """Dates that a spreadsheet saved as bare numbers. Only the header tells them from counts."""
    if _DATE_HEADER.search(phrase(name)) and all(map(_SERIAL.fullmatch, values.counts)):
        return Values(
            tuple(cell and str(_DAY_ZERO + timedelta(int(cell))) for cell in values.cells)
        )
    return None


def sampled_table(header: Row, rows: Sequence[Row]) -> Table:
    decimal_comma = has_decimal_comma([*filter(None, chain.from_iterable(rows[:20]))])
    table = Table("")
    columns = zip(*rows, strict=True) if rows else [()] * len(header)
    for name, cells in zip(header, columns, strict=True):
        values, type, guess = clean(cells, decimal_comma)
        if type is DataType.INTEGER and (dates := _serial_dates(name, values)):
            values, type, guess = dates, DataType.DATE, "read numbers as a spreadsheet's dates"
        table.columns.append(Column(name, type, values=values))
        if guess:
            table.notes.append(f"column {name!r}: {guess}")
    return table


def _with_progress[T](rows: Iterator[T]) -> Iterator[T]:
    """Only long tables pay for a progress bar."""
    yield from islice(rows, 100_000)
    for row in rows:
        yield row
        with progress_bar("Reading", None, "rows") as bar:
            for count, row in enumerate(rows, 1):
                yield row
                if not count % 1000:
                    bar.update(1000)


def _has_units(rows: Sequence[Row]) -> bool:
    """Whether the first row is mostly words such as `kg` that stand above figures."""
    if len(rows) < 3 or any(map(is_number_or_date, filter(None, rows[0]))):
        return False
    columns = [cells for cells in zip(*rows[:10], strict=True) if cells[0].strip()]
    words = (cells for cells in columns if clean(cells[:1]).type is DataType.TEXT)
    return 2 * sum(clean(cells[1:]).type in _FIGURES for cells in words) > len(columns)


def data_table(grid: Grid) -> Table:
    if _has_units(grid.peek()):
        grid.notes.append(f"took no values from row {next(grid.rows)[0]}, which looks like units")
    rows = sample(map(itemgetter(1), _with_progress(grid.rows)), shortened)
    # A rule of dashes or a closing code fence is no record, unless the table has only such signs.
    rows = [row for row in rows if any(map(str.isalnum, "".join(row)))] or rows
    if len(rows) > 1 and re.fullmatch(r"(grand )?totals?:?", rows[-1][0].strip().lower()):
        rows.pop()
        grid.notes.append("took no values from the row of totals")
    table = sampled_table(grid.header, rows)
    table.notes[:0] = grid.notes
    return table


def frame_rows(frame: Any) -> Iterator[Row]:
    """The rows of a pandas or Polars frame, without importing either."""
    if not hasattr(frame, "iloc"):
        return polars_rows(frame.lazy().collect())
    cells = frame.astype(object).where(frame.notna(), None)
    return ([*map(cell_text, row)] for row in cells.itertuples(index=False, name=None))


def frame_table(frame: Any) -> Table:
    by_position = frame.iloc if hasattr(frame, "iloc") else (frame := frame.lazy().collect())
    rows = [*frame_rows(by_position[sample(range(len(frame)))])] if len(frame) else []
    return sampled_table([*map(str, frame.columns)], rows)
