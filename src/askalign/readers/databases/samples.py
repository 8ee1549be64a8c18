"""Values for a declared table, from a sample of its rows."""

from collections.abc import Iterable, Sequence
from typing import Any

from askalign.readers.relational import Table
from askalign.readers.tables.data import sample, sampled_table, shortened
from askalign.readers.tables.typed import cell_text
from askalign.schema import DataType


def add_sample(table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Give the columns of `table` values drawn from `rows`, and types where those say more."""
    cells = sample(rows, lambda row: shortened([*map(cell_text, row)]))
    data = sampled_table([column.name for column in table.columns], cells)
    table.notes += [f"{table.name}: {note}" for note in data.notes]
    for column, found in zip(table.columns, data.columns, strict=True):
        column.values = found.values
        # SQLite keeps dates as text, and so do staging tables.
        if found.type and column.type in (DataType.UNKNOWN, DataType.TEXT):
            column.type = found.type
