"""The records of data tables, untouched, for those who copy or convert them."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from operator import itemgetter
from pathlib import Path

from askalign.errors import InputError
from askalign.readers.formats import TABLE_FORMATS, file_format
from askalign.readers.input_file import InputFile
from askalign.readers.relational import Column, Table, table_elements
from askalign.readers.tables.grid import Grid, Numbered
from askalign.readers.tables.layout import Layout
from askalign.readers.tables.sources import named_grids
from askalign.readers.tables.totals import MAX_CLOSING_ROWS, adds_up, find_totals
from askalign.schema import Kind, Values


@dataclass(frozen=True)
class TableRows:
    """One table of a file, workbook or folder."""

    # The table's id in the input's Schema; "" if the input is this table alone.
    name: str
    # The columns' ids, one for each cell of a row. The Schema leaves out those with neither a
    # name nor a value.
    ids: list[str]
    # Each row with its number as a spreadsheet shows it. Can be gone through once. A missing
    # value is "".
    numbered_rows: Iterator[Numbered]
    # What was skipped or guessed. Complete once `rows` has ended.
    notes: list[str]
    # Only a delimited file has one.
    layout: Layout | None = None

    @property
    def rows(self) -> Iterator[Sequence[str]]:
        """The same stream, without the numbers."""
        return map(itemgetter(1), self.numbered_rows)


def read_tables(path: str | os.PathLike[str]) -> list[TableRows]:
    """Open each table of a file, workbook or folder, taking its rows as records.

    Args:
        path: A path, or an `InputFile` with options.

    >>> (table,) = read_tables("examples/crm.csv")
    >>> table.name, len(table.ids) == len(next(table.rows))
    ('', True)
    """
    file = InputFile.of(path)
    if not Path(file).is_dir() and (format := file_format(file)) not in (None, *TABLE_FORMATS):
        raise InputError(f"{file}: this is {format}, where a data table is needed")
    grids = named_grids(file)
    for grid in grids:
        if grid.unreadable:
            raise InputError(f"{grid.where}: {grid.unreadable}")
    grids[0].notes += grids[0].input_notes
    for at, grid in enumerate(grids):
        if file.header is None:
            grid.rows = _without_totals(grid.rows, file=file, table=at, notes=grid.notes)
    return [
        TableRows(name, ids, numbered_rows=_records(grid), notes=grid.notes, layout=grid.layout)
        for grid, (name, ids) in zip(grids, _ids(grids), strict=True)
    ]


def read_rows(path: str | os.PathLike[str]) -> tuple[list[str], Iterator[Sequence[str]], list[str]]:
    """The column ids, rows and notes of an input that must be a single table."""
    table, *others = read_tables(path)
    if others:
        raise InputError(f"{path}: has several sheets or tables, where a single one is needed")
    return table.ids, table.rows, table.notes


def _ids(grids: list[Grid]) -> Iterator[tuple[str, list[str]]]:
    """Each table's id and its columns', made by the code that makes a Schema's."""
    filled = Values(("any",))
    tables = [
        Table(grid.name, [Column(name, values=filled) for name in grid.header], schema=grid.stem)
        for grid in grids
    ]
    elements = table_elements(tables)[0]
    table_ids = (element.id for element in elements if element.kind is Kind.TABLE)
    column_ids = (element.id for element in elements if element.kind is Kind.COLUMN)
    for grid in grids:
        yield next(table_ids) if grid.name else "", [next(column_ids) for _ in grid.header]


def _without_totals(
    rows: Iterator[Numbered], *, file: InputFile, table: int, notes: list[str]
) -> Iterator[Numbered]:
    """Few tables end in totals, so those are read twice, sparing the others any adding."""
    closing = deque(islice(rows, MAX_CLOSING_ROWS))
    for row in rows:
        yield closing.popleft()
        closing.append(row)
    end = len(closing)
    if (at := find_totals([cells for _, cells in closing])) is not None:
        number, totals = closing[at]
        above = takewhile(lambda other: other[0] < number, named_grids(file)[table].rows)
        if adds_up(totals, map(itemgetter(1), above)):
            notes.append(f"ended before row {number}, which adds up the rows above it")
            end = at
        else:
            notes.append(f"kept row {number} as a record, though it looks like totals")
    yield from islice(closing, end)


def _records(grid: Grid) -> Iterator[Numbered]:
    expected = empty = 0
    for number, row in grid.rows:
        if expected and number > expected:
            if len(row) == 1:  # In a lone column, an empty line is a missing value.
                yield from ((skipped, [""]) for skipped in range(expected, number))
            else:
                empty += number - expected
        expected = number + 1
        yield number, row
    if empty:
        grid.notes.append(f"skipped rows with nothing in them: {empty:,}")
