"""The rows of a CSV file, whatever separates and quotes its cells."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from askalign.errors import InputError
from askalign.readers.cells import is_number_or_date
from askalign.readers.files import MAX_LINE, Text, ending

_QUOTINGS: list[dict[str, Any]] = [{}, {"escapechar": "\\"}]


def _fit(head: str, dialect: dict[str, Any]) -> tuple[int, int]:
    """How many of the first rows a dialect splits evenly, and into how many cells."""
    rows = []
    try:
        for row in islice(
            filter(any, csv.reader(io.StringIO(head, ""), strict=True, **dialect)), 200
        ):
            rows.append(row)
    except csv.Error:
        pass  # The head may end inside a cell. A wrong dialect loses by stopping early.
    widths = [len(row) for row in rows if len(row) > 1]
    if not widths:
        return 0, 0
    # Below a lone cell, this is a table under its title only if the rows go on being split.
    start = next(i for i, row in enumerate(rows) if len(row) > 1)
    if start and (
        len(widths) < 0.6 * (len(rows) - start) or all(map(is_number_or_date, rows[start]))
    ):
        return 0, 0
    return max((count, width) for width, count in Counter(widths).items())


def _dialect(text: Text) -> dict[str, Any]:
    head = text.head
    if declared := re.match(r'"?sep=([^"\r\n])"?[\r\n]', head):
        return {"delimiter": declared[1]}
    marks = "\t,;|" if ending(text.path) == ".tsv" else ",;\t|"
    dialects = [
        {"delimiter": mark, **quoting} for quoting in _QUOTINGS for mark in marks if mark in head
    ]
    best = max(dialects, key=lambda dialect: _fit(head, dialect), default={})
    if _fit(head, best) == (0, 0):
        return {"delimiter": "\0"}
    mark = best["delimiter"]
    line = next(line for line in head.splitlines() if mark in line)
    return {**best, "skipinitialspace": line.count(mark) == line.count(f"{mark} ")}


def csv_rows(text: Text) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    reader = csv.reader(text.lines(), strict=True, **_dialect(text))
    start = 1
    try:
        for row in reader:
            yield [] if start == 1 and row and row[0].startswith("sep=") else row
            start = reader.line_num + 1
    except csv.Error as error:
        cause = f"a quote is misplaced or never closed ({error})"
        if "end of data" in str(error):
            cause = "the file ends inside a quoted cell: it is cut short, or a quote is not closed"
        raise InputError(f"{text.path}, line {start}: {cause}") from None
