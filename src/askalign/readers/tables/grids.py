"""Anything with rows and columns, as a header and a stream of untouched cells."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any
lazy import zipfile

lazy import polars as pl
lazy from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
)

from askalign.errors import InputError
from askalign.readers.files import (
    MAX_COLUMNS,
    MAX_NAME,
    WORKBOOKS,
    File,
    Text,
    check_size,
    check_unpacked,
    check_width,
    ending,
    reading,
)
from askalign.readers.input_file import InputFile
from askalign.readers.tables.cells import is_number_or_date
from askalign.readers.tables.delimited import csv_rows
from askalign.readers.tables.layout import Layout

Row = Sequence[str]
# With its number as a spreadsheet shows it.
Numbered = tuple[int, Row]

HEAD_ROWS = 100
_PROSE = re.compile(r"read ?_?me|notes?|about|info|instructions|cover|legend|contents", re.I)


@dataclass
class Grid:
    # The file, and the sheet if there are several: what a message starts with.
    where: str
    header: Row
    # Each is as wide as the header, and none is empty.
    rows: Iterator[Numbered]
    sheet: str = ""
    notes: list[str] = field(default_factory=list)
    name: str = ""
    stem: str = ""
    input_notes: list[str] = field(default_factory=list)
    layout: Layout | None = None

    def __post_init__(self) -> None:
        check_width(self.where, len(self.header))

    def peek(self) -> list[Row]:
        head = list(islice(self.rows, HEAD_ROWS))
        self.rows = chain(head, self.rows)
        return [row for _, row in head]


def cell_text(value: object) -> str:
    """A typed cell as it would be written in a CSV file."""
    if type(value) is str:
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value) if value.is_integer() else float(value))
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return value.hex()
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _is_wordy(cells: Sequence[str]) -> bool:
    """Whether cells could all be headers: words, or a series of years."""
    figures = [cell for cell in cells[:HEAD_ROWS] if is_number_or_date(cell)]
    return len(figures) != 1 and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in figures)


def find_header(rows: Sequence[Row]) -> int:
    """The position of the first row that is not a title or a remark above the table."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    most = max(map(len, filled))

    def is_remark(at: int) -> bool:
        first, last, count = filled[at][0], filled[at][-1], len(filled[at])
        if first.startswith("# ") or (first.endswith(":") and not last.endswith(":")):
            return True
        stops_short = not any(rows[at][most - 1 :])
        return 2 * count <= most or (stops_short and (first[0] == "#" or is_number_or_date(last)))

    at = next((at for at in range(len(rows)) if not is_remark(at)), 0)
    # A header with blanks looks like a title, but what follows it is data.
    above = next((above for above in range(at, -1, -1) if _is_wordy(filled[above])), at)
    return above if len(filled[above]) > 1 or (most <= 2 and above == at - 1) else at


def with_header(where: str, rows: Iterator[Numbered], head: list[Numbered], at: int) -> Grid:
    """The table under `head[at]`; `rows` are those after `head`."""
    number, header = head[at]
    width = len(header)

    def body() -> Iterator[Numbered]:
        for number, row in chain(head[at + 1 :], rows):
            if len(row) != width:
                if any(map(str.strip, row[width:])):
                    raise InputError(
                        f"{where}, row {number}: {len(row)} cells under a header of {width}; "
                        "quote cells that hold the separator, or name the extra columns"
                    )
                row = [*row[:width], *[""] * (width - len(row))]
            yield number, row

    notes = [f"took row {number} as the header and skipped what is above it"] if at else []
    return Grid(where, header, body(), notes=notes)


def _sheet_rows(sheet: CalamineSheet) -> Iterator[Numbered]:
    rows: Iterable[Sequence[object]] = sheet.iter_rows(preserve_errors=True) if sheet.height else ()
    for number, cells in enumerate(rows, 1):
        # One stray cell can put a million empty rows into a sheet.
        if cells.count("") < len(cells):
            row = [cell_text(cell.value if type(cell) is CellError else cell) for cell in cells]
            if "".join(row).strip():
                yield number, row


def sheets(path: File) -> Iterator[tuple[str, Iterator[Numbered], list[str]]]:
    """The name, rows and notes of each sheet of a workbook, or of a CSV file's only one."""
    if ending(path) not in WORKBOOKS:
        text = Text(path)
        yield "", csv_rows(text), text.notes
        return

    with reading(f"{path} (workbook)", CalamineError, zipfile.BadZipFile):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
            check_unpacked(path, Path(path).stat().st_size, size)
            check_size(path, size)
        with CalamineWorkbook.from_path(path) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ == SheetTypeEnum.WorkSheet:
                    sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                    yield about.name, _sheet_rows(sheet), []


def _json_records(text: Text) -> Iterator[tuple[int, dict[str, Any]]]:
    # Numbers keep their spelling: 1.10, or an id too long for a float.
    decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode
    for number, line in enumerate(text.lines(), 1):
        if line.isspace():
            continue
        try:
            if not isinstance(record := decode(line), dict):
                raise ValueError("expected a JSON object")
            if dict in map(type, record.values()):
                record = dict(islice(_flatten(record), MAX_COLUMNS + 1))
                check_width(text.path, len(record))
            if list in map(type, record.values()):
                # A list is written out as JSON again, where its numbers must not be quoted.
                record |= {k: v for k, v in _flatten(json.loads(line)) if type(v) is list}
        except ValueError, RecursionError:
            # Entering this for each line would take as long as parsing it.
            with reading(f"{text.path}, line {number}", ValueError):
                raise
        yield number, record


def _json_lines(path: File) -> Grid:
    text = Text(path)
    # A key may first appear in the last record, so the header takes a pass of its own.
    keys: dict[str, Any] = {}
    for _, record in _json_records(text):
        keys |= record
        check_width(path, len(keys))

    def row(values: Iterable[object]) -> Row:
        cells = [*map(cell_text, values)]
        return cells if "".join(cells).isascii() else [*map(encodable, cells)]

    rows = ((number, row(map(record.get, keys))) for number, record in _json_records(text))
    return Grid(str(path), row(keys), rows, notes=text.notes)


def encodable(text: str) -> str:
    """JSON can spell half of an emoji, which no output could hold."""
    return text.encode(errors="replace").decode()


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    if len(prefix) > MAX_NAME:
        raise ValueError(f"a key is over the limit of {MAX_NAME:,} characters")
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def polars_rows(frame: pl.DataFrame) -> Iterator[Row]:
    texts = (
        pl.Series([*map(cell_text, column.to_list())], dtype=pl.String)
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object)
        else column.alias("").cast(pl.String).fill_null("")
        for column in frame
    )
    return zip(*(text.to_list() for text in texts), strict=True)


def _parquet(path: File) -> Grid:
    def rows() -> Iterator[Row]:
        with reading(f"{path} (Parquet)", pl.exceptions.PolarsError):
            scan = pl.scan_parquet(Path(path).resolve(), glob=False)
            yield (header := scan.collect_schema().names())
            for batch in scan.collect_batches(chunk_size=1 + 500_000 // (len(header) or 1)):
                yield from polars_rows(batch)

    stream = rows()
    return Grid(str(path), next(stream), enumerate(stream, 1))


def read_grids(path: File) -> list[Grid]:
    """Every table in a file. There is at least one."""
    if ending(path) in (".jsonl", ".ndjson"):
        return [_json_lines(path)]
    if ending(path) == ".parquet":
        return [_parquet(path)]
    grids = []
    for sheet, rows, notes in sheets(path):
        if head := list(islice(rows, HEAD_ROWS)):
            where = f"{path}, sheet {sheet}" if sheet else str(path)
            given = InputFile.of(path).header_rows
            at = find_header([row for _, row in head])
            if given is not None:
                named = [row for number, row in head if number in given]
                width = max(len(row) for _, row in head)
                names = [
                    " ".join(c for row in named for c in row[i : i + 1] if c) for i in range(width)
                ]
                last = max(given, default=0)
                head, at = [(last, names), *(r for r in head if r[0] > last)], 0
            grid = with_header(where, rows, head, at)
            grid.sheet, grid.notes = sheet, notes + grid.notes
            grids.append(grid)
    if not grids:
        raise InputError(f"{path}: every cell is empty")
    prose = [grid.sheet for grid in grids if len(grid.header) < 3 and _PROSE.fullmatch(grid.sheet)]
    if prose and (tables := [grid for grid in grids if grid.sheet not in prose]):
        tables[0].notes.append(f"skipped the sheet {', '.join(prose)}, which is not a table")
        return tables
    return grids
