"""Finding the tables of pairs in a delimited file or a workbook."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from askalign.errors import InputError
from askalign.readers.tables.grids import sheets

type Row = Sequence[str]
# With its number as a spreadsheet shows it.
type NumberedRow = tuple[int, Row]

SIDE_WORDS = (("source", "target"), ("src", "tgt"), ("from", "to"), ("old", "new"))
# The headers of the two ids, best first.
_ID_HEADERS = [
    (source + noun, target + noun)
    for source, target in SIDE_WORDS
    for noun in ("", "entity", "column", "field", "id", "iri", "code", "name")
] + [("subjectid", "objectid"), ("srcentity", "tgtcandidates"), ("entity1", "entity2")]
# SSSOM's metadata stands above the header, and can list thousands of prefixes.
MAX_ROWS_ABOVE_HEADER = 5000


def header_key(header: str) -> str:
    """`Decided by`, `decided_by` and `decidedBy` are one header."""
    return re.sub(r"[\W_]+", "", header.lower())


@dataclass(frozen=True)
class Table:
    """One tab, or a whole delimited file. Rows under a header are as wide as it is."""

    # The file, and the tab if it has tabs: what a message starts with.
    where: str
    header: Row
    rows: Sequence[NumberedRow]
    # The tab's name, and the lines above the header.
    titles: Sequence[str] = ()
    row_noun: str = "row"

    @cached_property
    def keys(self) -> list[str]:
        return [header_key(name) for name in self.header]

    @cached_property
    def id_columns(self) -> tuple[int, int]:
        source, target = id_headers(self.keys) or self.keys[:2]
        return self.keys.index(source), self.keys.index(target)

    def at(self, number: int) -> str:
        return f"{self.where}, {self.row_noun} {number}"

    def records(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Where each row is, and its cells by header key."""
        if repeated := [key for at, key in enumerate(self.keys) if key and key in self.keys[:at]]:
            raise InputError(f"{self.where}: has two columns called {repeated[0]!r}")
        for number, row in self.rows:
            yield self.at(number), dict(zip(self.keys, row, strict=True))


def id_headers(keys: Sequence[str]) -> tuple[str, str] | None:
    return next(filter(set(keys).issuperset, _ID_HEADERS), None)


def read_tables(path: Path) -> list[Table]:
    """Each tab that holds anything. One with no header that names both sides gets none."""
    tables = []
    for tab, stream, *_ in sheets(path):
        where = f"{path}, sheet {tab}" if tab else str(path)
        if not (rows := list(stream)):
            continue
        if (at := _find_header(rows)) is None:
            tables.append(Table(where, header=(), rows=rows, titles=[tab]))
        else:
            header, titles = rows[at][1], [tab, *(" ".join(row) for _, row in rows[:at])]
            body = [(n, fit(f"{where}, row {n}", row, len(header))) for n, row in rows[at + 1 :]]
            tables.append(Table(where, header=header, rows=body, titles=titles))
    return tables


def _find_header(rows: Sequence[NumberedRow]) -> int | None:
    widest_above = 0
    for at, (_, row) in enumerate(rows[:MAX_ROWS_ABOVE_HEADER]):
        width = sum(bool(cell.strip()) for cell in row)
        # Further down a list with no header, `from,to` is a pair like any other.
        if width > min(widest_above, 3) and id_headers([header_key(cell) for cell in row]):
            return at
        if not row[0].startswith("#") and not row[0].rstrip().endswith(":"):
            widest_above = max(widest_above, width)
    return None


def fit(where: str, row: Row, width: int) -> Row:
    """The row, padded or trimmed to a width. Only blank cells may go."""
    if len(row) == width:
        return row
    if any(map(str.strip, row[width:])):
        raise InputError(
            f"{where}: {len(row)} cells under a header of {width}; "
            "quote cells that hold the separator, or name the extra columns"
        )
    return [*row[:width], *[""] * (width - len(row))]
