"""Any file with rows and columns, as one `Grid` for each of its tables."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from askalign.errors import InputError
from askalign.readers.files import WORKBOOKS, File, ending
from askalign.readers.input_file import InputFile
from askalign.readers.tables.delimited import DelimitedFile
from askalign.readers.tables.evidence import filled
from askalign.readers.tables.grid import HEAD_ROWS, Grid, Numbered
from askalign.readers.tables.head import Head
from askalign.readers.tables.headers import detect_header, given_header
from askalign.readers.tables.records import records
lazy from askalign.readers.tables.json_records import json_grid
lazy from askalign.readers.tables.parquet import parquet_grid
lazy from askalign.readers.tables.workbooks import workbook_sheets

_PROSE_SHEET = re.compile(r"read ?_?me|notes?|about|info|instructions|cover|legend|contents", re.I)
# A wider sheet is a table, whatever it is called.
_MAX_PROSE_COLUMNS = 2
# Some instruments write hundreds of comment lines above their table.
_MAX_COMMENT_ROWS = 10_000


def read_grids(file: InputFile) -> list[Grid]:
    """Every table in a file. There is at least one."""
    if ending(file) in (".json", ".jsonl", ".ndjson"):
        return [json_grid(file)]
    if ending(file) == ".parquet":
        return [parquet_grid(file)]
    grids = _workbook_grids(file) if ending(file) in WORKBOOKS else _delimited_grids(file)
    if not grids:
        raise InputError(f"{file}: every cell is empty")
    return grids


def sheets(path: File) -> Iterator[tuple[str, Iterator[Numbered], list[str]]]:
    """The name, rows and notes of each sheet, or of a CSV file's only one, header and all."""
    if ending(path) in WORKBOOKS:
        for sheet in workbook_sheets(path):
            yield sheet.name, sheet.rows, [sheet.unreadable] if sheet.unreadable else []
    else:
        delimited = DelimitedFile(InputFile.of(path))
        yield "", delimited.rows(), delimited.text.notes


def _delimited_grids(file: InputFile) -> list[Grid]:
    delimited = DelimitedFile(file)
    if not (head := _head(rows := delimited.rows(), file)):
        return []
    grid, first_record = _grid(head, rows, where=str(file), file=file)
    grid.notes[:0] = delimited.text.notes
    grid.layout = delimited.layout(first_record)
    grid.spot_rows = partial(delimited.spot_rows, width=len(grid.header))
    return [grid]


def _workbook_grids(file: InputFile) -> list[Grid]:
    found = [(sheet, head) for sheet in workbook_sheets(file) if (head := _head(sheet.rows, file))]
    # A hidden sheet mostly feeds drop-down lists, and whoever sent the file may not know of it.
    skipped = [sheet.name for sheet, head in found if sheet.hidden or _is_prose(sheet.name, head)]
    if len(skipped) == len(found):
        skipped = []
    grids = []
    for sheet, head in found:
        if sheet.name not in skipped:
            grid, _ = _grid(head, sheet.rows, where=f"{file}, sheet {sheet.name}", file=file)
            grid.sheet, grid.unreadable = sheet.name, sheet.unreadable
            grids.append(grid)
    if grids and ending(file) in (".xls", ".xlsb"):
        lost = "zeros that only a number format shows, as in 02139, are not read from this format"
        grids[0].input_notes.append(f"{lost}; to keep them, save it as .xlsx")
    if skipped:
        names = ", ".join(skipped)
        grids[0].input_notes.append(f"skipped the sheet {names}, which is hidden or not a table")
    return grids


def _is_prose(name: str, head: list[Numbered]) -> bool:
    narrow = all(len(filled(row)) <= _MAX_PROSE_COLUMNS for _, row in head)
    return narrow and _PROSE_SHEET.fullmatch(name) is not None


def _head(rows: Iterator[Numbered], file: InputFile) -> list[Numbered]:
    """Take from the stream enough rows to hold the header and some records."""
    head = []
    last_given = max(file.header_rows or [0])
    for number, row in rows:
        head.append((number, row))
        is_comment = row[0].startswith("#") and number < _MAX_COMMENT_ROWS and file.header is None
        if number >= last_given and not is_comment:
            break
    return [*head, *islice(rows, HEAD_ROWS)]


def _grid(
    head: list[Numbered], rest: Iterator[Numbered], *, where: str, file: InputFile
) -> tuple[Grid, int]:
    """The table, and the number of its first record (0 if it has none)."""
    # A row of nothing but NULLs is a record, yet no help in finding the header.
    if not (telling := [(number, row) for number, row in head if filled(row)]):
        raise InputError(f"{where}: every cell at the top is empty")
    judged = Head(telling, where=where, file=file)
    numbers = file.header_rows
    header = detect_header(judged) if numbers is None else given_header(judged, numbers)
    last_skipped = judged.numbers[header.first_record - 1] if header.first_record else 0
    first = [(number, row) for number, row in head if number > last_skipped]
    rows = records(chain(first, rest), header.names, where=where, file=file, notes=header.notes)
    grid = Grid(where, header.names, rows, notes=header.notes, descriptions=header.descriptions)
    grid.peek()  # So that what is wrong at the top is found however the rest is read.
    return grid, first[0][0] if first else 0
