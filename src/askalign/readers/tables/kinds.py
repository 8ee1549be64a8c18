"""What a table's rows are: records, descriptions of columns, or lists of permitted values."""

from askalign.readers.input_file import InputFile
from askalign.readers.relational import Table
from askalign.readers.tables.data import data_table
from askalign.readers.tables.dictionary import dictionary_tables
from askalign.readers.tables.dictionary_headers import column_roles, is_dictionary
from askalign.readers.tables.grid import Grid
from askalign.readers.tables.sources import named_grids
from askalign.readers.tables.value_lists import are_value_lists, value_lists_table
from askalign.readers.terms.roles import looks_like_terms


def described_tables(file: InputFile) -> list[Table]:
    """The tables that a file or folder holds or, if it is a data dictionary, describes."""
    tables = []
    for grid in named_grids(file):
        found = _read_as_its_kind(grid, file)
        for table in found:
            table.name, table.schema = table.name or grid.name, table.schema or grid.stem
            if grid.name:
                table.notes = [f"{table.name}: {note}" for note in table.notes]
        found[0].notes += grid.input_notes
        tables += found
    return tables


def _read_as_its_kind(grid: Grid, file: InputFile) -> list[Table]:
    format = file.format
    otherwise = f"if it is data, give {file.option('format', 'table')}"
    if grid.unreadable:
        grid.notes.append(grid.unreadable)
    if format is None and is_dictionary(grid, file):
        format = "dictionary"
        if "table" not in column_roles(grid.header):
            grid.notes.append(f"read as a data dictionary; {otherwise}")
    elif format is None and are_value_lists(grid):
        format = "value-lists"
        grid.notes.append(f"read each column as a list of permitted values; {otherwise}")
    elif format is None and not grid.name and looks_like_terms(grid.header):
        terms = file.option("format", "terms")
        grid.notes.append(f"looks like a list of terms; to map its rows, give {terms}")
    if format == "dictionary":
        return dictionary_tables(grid)
    return [value_lists_table(grid) if format == "value-lists" else data_table(grid)]
