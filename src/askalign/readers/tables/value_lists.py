"""A standard saved as lists side by side: under each header, the values that the column permits."""

from dataclasses import replace
from math import comb, prod

from askalign.readers.relational import Column, Table
from askalign.readers.tables.cells import clean
from askalign.readers.tables.grid import Grid
from askalign.schema import Declaration

# Lists start at the top and repeat nothing. This share of the columns must: in the GDC
# standard one in seven is two lists put end to end.
_MIN_TIDY_SHARE = 0.7
# Two lengths are also what stacking two tables gives.
_MIN_LENGTHS = 3
# Records with as many gaps must be at least this unlikely to have them all at the bottom.
_MIN_ODDS = 300


def are_value_lists(grid: Grid) -> bool:
    """Whether the columns end at rows of their own, as lists do and records do not."""
    rows = grid.peek()
    columns = [[cell.strip() for cell in cells] for cells in zip(*rows, strict=True)]
    columns = [cells for cells in columns if any(cells)]
    lengths = [length for cells in columns if (length := _list_length(cells))]
    short = [length for length in lengths if length < len(rows)]
    return (
        len(lengths) >= _MIN_TIDY_SHARE * len(columns)
        and len(set(lengths)) >= _MIN_LENGTHS
        and 2 * len(short) > len(columns)
        and prod(comb(len(rows), length) for length in short) >= _MIN_ODDS
    )


def _list_length(cells: list[str]) -> int:
    """How many values there are, or 0 if one is repeated or stands below a gap."""
    values = [*filter(None, cells)]
    return len(values) if all(cells[: len(values)]) and len(set(values)) == len(values) else 0


def value_lists_table(grid: Grid) -> Table:
    lists: list[dict[str, None]] = [{} for _ in grid.header]
    for _, row in grid.rows:
        for values, cell in zip(lists, row, strict=True):
            if cell:
                values[cell] = None
    table = Table("", notes=grid.notes)
    for name, cells in zip(grid.header, lists, strict=True):
        cleaned = clean([*cells])
        listed = replace(cleaned.values, permitted=bool(cells))
        declaration = Declaration(permitted=tuple(cells)) if cells else None
        table.columns.append(Column(name, cleaned.type, values=listed, declaration=declaration))
    return table
