"""The records of data tables, untouched, for those who copy or convert them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from askalign.errors import InputError
from askalign.readers.formats import TABLE_FORMATS, file_format
from askalign.readers.input_file import InputFile
from askalign.readers.relational import Column, Table, table_elements
from askalign.readers.tables.data import is_totals
from askalign.readers.tables.grid import Grid, Numbered
from askalign.readers.tables.layout import Layout
from askalign.readers.tables.sources import named_grids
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


def _records(grid: Grid) -> Iterator[Numbered]:
    expected = empty = 0
    row: Sequence[str] = ()
    for number, row in grid.rows:
        if expected and number > expected:
            if len(row) == 1:  # In a lone column, an empty line is a missing value.
                yield from ((skipped, [""]) for skipped in range(expected, number))
            else:
                empty += number - expected
        expected = number + 1
        yield number, row
    if row and is_totals(row):
        grid.notes.append(f"kept row {expected - 1} as a record, though it looks like totals")
    if empty:
        grid.notes.append(f"skipped rows with nothing in them: {empty:,}")
