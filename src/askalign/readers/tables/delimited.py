"""The rows of a CSV file, whatever separates and quotes its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from askalign.errors import InputError
from askalign.readers.files import MAX_LINE, Text, check_width, ending
from askalign.readers.input_file import InputFile
from askalign.readers.tables.cells import is_number_or_date


def _try(head: str, dialect: dict[str, Any]) -> tuple[list[list[str]], bool]:
    """The first rows in a dialect, and whether its way of quoting held."""
    rows: list[list[str]] = []
    try:
        rows += islice(filter(None, csv.reader(io.StringIO(head, ""), strict=True, **dialect)), 200)
    except csv.Error as error:
        return rows, "end of data" in str(error)
    return rows, True


def _evenness(rows: list[list[str]]) -> tuple[int, int]:
    """How many rows are split alike, and into how many cells."""
    widths = [len(row) for row in rows if len(row) > 1]
    if not widths:
        return 0, 0
    # Below a lone cell, this is a table under its title only if the rows go on being split.
    start = next(at for at, row in enumerate(rows) if len(row) > 1)
    if start and (
        len(widths) < 0.6 * (len(rows) - start) or all(map(is_number_or_date, rows[start]))
    ):
        return 0, 0
    return max((count, width) for width, count in Counter(widths).items())


def _dialect(text: Text) -> dict[str, Any]:
    if (given := InputFile.of(text.path).delimiter) is not None:
        return {"delimiter": given or "\uffff"}
    if declared := re.match(r'"?sep=([^"\r\n])"?[\r\n]', text.head):
        return {"delimiter": declared[1]}
    head = re.sub(r"\A(#.*\n)++(?=.*\n.)", "", text.head[: 1 << 20])
    # A single column has no separator.
    best: tuple[tuple[int, int], dict[str, Any]] = (0, 0), {"delimiter": "\uffff"}
    for mark in "\t,;|" if ending(text.path) == ".tsv" else ",;\t|":
        first = next((line for line in head.splitlines() if mark in line), mark)
        spaced = first.count(mark) == first.count(f"{mark} ")
        usual = {
            "delimiter": mark,
            "skipinitialspace": spaced and 2 * head.count(f"{mark} ") > head.count(mark),
        }
        other = {"quoting": csv.QUOTE_NONE} if mark == "\t" else {"escapechar": "\\"}
        for dialect in (usual, usual | other):
            rows, held = _try(head, dialect)
            if (evenness := _evenness(rows)) > best[0]:
                best = evenness, dialect
            if held:
                break
    return best[1]


def csv_rows(text: Text) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, with their numbers."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    reader = csv.reader(text.lines(), strict=True, **_dialect(text))
    start, width, short_rows, short = 1, 0, 0, False
    try:
        for number, row in enumerate(reader, 1):
            if short := 0 < len(row) < width:
                short_rows += 1
            elif len(row) > width:
                check_width(f"{text.path}, line {start}", width := len(row))
            start = reader.line_num + 1
            filled = row and (row[0].strip() or "".join(row).strip())
            if filled and (number > 1 or not row[0].startswith("sep=")):
                yield number, row
    except csv.Error as error:
        cause = f"a quote is misplaced or never closed ({error})"
        if "field limit" in str(error):
            cause = f"a quote is never closed, or a cell is over the limit of {MAX_LINE >> 20} MB"
        elif "end of data" in str(error):
            cause = "the file ends inside a quoted cell: it is cut short, or a quote is not closed"
        raise InputError(f"{text.path}, line {start}: {cause}") from None
    if short and short_rows == 1 and not text.ends_line:
        raise InputError(
            f"{text.path}, line {start - 1}: the last row lacks cells, so the file looks cut "
            "short; if it is whole, end it with a line break"
        )
