"""Data tables: a column for each header, with values from rows sampled across the whole."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from askalign.readers.relational import Column, Table
from askalign.readers.tables.cells import MAX_RAW_CELL, clean, has_decimal_comma
from askalign.readers.tables.grid import Grid, Row
from askalign.readers.tables.totals import find_totals
from askalign.schema import DataType, Values
from askalign.support.progress import progress_bar
from askalign.text.tokens import phrase
lazy from askalign.readers.tables.typed import frame_rows

# Enough to see a value that one row in 500 has.
SAMPLE_ROWS = 2000
# Spreadsheets count days from here. The serial numbers taken for dates are those of 1927 to 2063.
_DAY_ZERO = date(1899, 12, 30)
_SERIAL = re.compile(r"[1-5]\d{4}")
_DATE_HEADER = re.compile(r"\b(date|dob|dt)\b(?! (id|key|code)\b)")
# So many rows tell whether the table has decimal commas.
_ROWS_FOR_DECIMALS = 20
# A shorter table is read before a progress bar could be.
_ROWS_BEFORE_PROGRESS, _ROWS_PER_UPDATE = 100_000, 1000


def data_table(grid: Grid) -> Table:
    if spotted := grid.spot_rows(SAMPLE_ROWS):
        rows = [*map(shortened, spotted)]
    else:
        rows = sample(map(itemgetter(1), _with_progress(grid.rows)), shortened)
    # A rule of dashes is no record, unless the table has only such signs.
    rows = [row for row in rows if any(map(str.isalnum, "".join(row)))] or rows
    if totals := find_totals(rows):
        del rows[totals:]
        grid.notes.append("took no values from the row of totals")
    table = sampled_table(grid.header, rows)
    for column, description in zip(table.columns, grid.descriptions, strict=False):
        column.description = description
    table.notes[:0] = grid.notes
    return table


def frame_table(frame: Any) -> Table:
    """A pandas or Polars frame, without importing either."""
    by_position = frame.iloc if hasattr(frame, "iloc") else (frame := frame.lazy().collect())
    rows = [*frame_rows(by_position[sample(range(len(frame)))])] if len(frame) else []
    return sampled_table([*map(str, frame.columns)], rows)


def sampled_table(header: Row, rows: Sequence[Row]) -> Table:
    first_cells = chain.from_iterable(rows[:_ROWS_FOR_DECIMALS])
    decimal_comma = has_decimal_comma([*filter(None, first_cells)])
    table = Table("")
    columns = zip(*rows, strict=True) if rows else [()] * len(header)
    for at, (name, cells) in enumerate(zip(header, columns, strict=True), 1):
        values, type, guess = clean(cells, decimal_comma)
        if type is DataType.INTEGER and (dates := _serial_dates(name, values)):
            values, type, guess = dates, DataType.DATE, "read numbers as a spreadsheet's dates"
        table.columns.append(Column(name, type, values=values))
        if guess:
            table.notes.append(f"column {name or at!r}: {guess}")
    return table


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
    if not _DATE_HEADER.search(phrase(name)) or not all(map(_SERIAL.fullmatch, values.counts)):
        return None
    dates = tuple(cell and str(_DAY_ZERO + timedelta(int(cell))) for cell in values.cells)
    return Values(dates, written=values.written or values.cells)


def _with_progress[T](rows: Iterator[T]) -> Iterator[T]:
    yield from islice(rows, _ROWS_BEFORE_PROGRESS)
    for row in rows:
        yield row
        with progress_bar("Reading", None, "rows") as bar:
            for count, row in enumerate(rows, 1):
                yield row
                if not count % _ROWS_PER_UPDATE:
                    bar.update(_ROWS_PER_UPDATE)
