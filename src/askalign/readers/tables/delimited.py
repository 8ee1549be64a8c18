"""The rows of a CSV file, or of any other with a separator."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from askalign.errors import InputError
from askalign.readers.files import GZIP_MAGIC, MAX_LINE, Text, check_width, reading
from askalign.readers.input_file import InputFile
from askalign.readers.tables.dialect import DECLARATION, detect_dialect
from askalign.readers.tables.grid import HEAD_ROWS, Numbered, Row
from askalign.readers.tables.layout import NULL, Layout
from askalign.readers.tables.totals import MAX_CLOSING_ROWS, find_totals

# A smaller file is read through in about a second.
MIN_BYTES_TO_SPOT = 32 << 20
# A jump can land inside a cell with line breaks. If more than this share do, they are no help.
_MAX_MISSED_SHARE = 0.1
# Enough for the last row of the widest table.
_TAIL_BYTES = 1 << 18
_FENCE = "```"


class DelimitedFile:
    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.text = Text(file)
        self.dialect = detect_dialect(self.text)
        # For the rows at the top, by number: how many lines come before them.
        self._lines_before: dict[int, int] = {}

    def rows(self) -> Iterator[Numbered]:
        """The rows that hold anything, with their numbers."""
        reader = self.dialect.reader(self.text.lines())
        declared = DECLARATION.match(self.text.head) is not None
        # A table copied from a chat or a README may have brought its code fence along.
        fence = [_FENCE] if self.text.head.startswith(_FENCE) else None
        line = 1  # Where the next row starts.
        width = short_rows = 0
        is_short = False
        try:
            for number, row in enumerate(reader, 1):
                if is_short := 0 < len(row) < width:
                    short_rows += 1
                elif len(row) > width:
                    check_width(f"{self.file}, line {line}", width := len(row))
                if number <= 2 * HEAD_ROWS:
                    self._lines_before[number] = line - 1
                if reader.line_num > line:
                    self._check_is_one_record(row, line)
                line = reader.line_num + 1
                is_filled = row and (row[0].strip() or "".join(row).strip())
                if is_filled and row != fence and (number > 1 or not declared):
                    yield number, _without_nulls(row) if NULL in row else row
        except csv.Error as error:
            raise InputError(f"{self.file}, line {line}: {_cause(error)}") from None
        if is_short and short_rows == 1 and not self.text.ends_line and not fence:
            raise InputError(
                f"{self.file}, line {line - 1}: the last row lacks cells, so the file looks cut "
                "short; if it is whole, end it with a line break"
            )

    def _check_is_one_record(self, row: list[str], line: int) -> None:
        trusted = self.file.separator is not None or not self.dialect.separator
        if not trusted and self.dialect.swallows_rows(row):
            raise InputError(
                f"{self.file}, line {line}: a quote here makes one cell of lines that look like "
                "records. Put a cell with a quote between quotes, and double its own; or, if "
                f"this is one cell, give {self.file.option('separator', 'CHARACTER')}"
            )

    def layout(self, first_record: int) -> Layout | None:
        """`first_record` is the number of a row that `rows` has reached."""
        if first_record not in self._lines_before or self._may_end_in_totals():
            return None
        quote = '"' if self.dialect.quoted else ""
        return Layout(
            Path(self.file),
            self.text.encoding,
            separator=self.dialect.separator,
            quote=quote,
            escape="\\" if self.dialect.backslashed else quote,
            null=NULL,
            lines_before_data=self._lines_before[first_record],
            spaced=self.dialect.spaced,
        )

    def _may_end_in_totals(self) -> bool:
        """Another reader would take them for a record."""
        with reading(self.file), Path(self.file).open("rb") as stream:
            stream.seek(max(0, stream.seek(0, io.SEEK_END) - _TAIL_BYTES))
            tail = stream.read().decode(self.text.encoding, errors="replace")
        lines = [*filter(str.strip, tail.replace('"', "").splitlines())][-MAX_CLOSING_ROWS:]
        separator = self.dialect.separator or "\n"
        return any(find_totals([line.split(separator)]) is not None for line in lines)

    def spot_rows(self, count: int, *, width: int) -> list[Row] | None:
        """Rows from evenly spaced places in a large file, without reading what lies between."""
        path, encoding = Path(self.file), self.text.encoding
        rows: list[Row] = []
        with reading(self.file), path.open("rb") as stream:
            size = path.stat().st_size
            can_jump = stream.read(2) != GZIP_MAGIC and not encoding.startswith(
                ("utf-16", "utf-32")
            )
            if size < MIN_BYTES_TO_SPOT or not can_jump:
                return None
            for place in range(size // (2 * count), size, size // count)[:count]:
                if place < stream.tell():
                    return None  # So few rows are soon read.
                stream.seek(place)
                stream.readline(MAX_LINE)
                line = stream.readline(MAX_LINE).decode(encoding)
                try:
                    row = next(self.dialect.reader(io.StringIO(line, "")), [])
                except csv.Error:
                    continue
                if len(row) == width:
                    rows.append(_without_nulls(row))
        return rows if len(rows) >= (1 - _MAX_MISSED_SHARE) * count else None


def _without_nulls(row: Row) -> Row:
    return ["" if cell == NULL else cell for cell in row]


def _cause(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a quote is never closed, or a cell is over the limit of {MAX_LINE >> 20} MB"
    if "end of data" in str(error):
        return "the file ends inside a quoted cell: it is cut short, or a quote is not closed"
    return "a quote is misplaced or never closed; put its cell between quotes, and double it"
