"""Rows of cells, before and after their header is known."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from askalign.readers.files import check_width
from askalign.readers.tables.layout import Layout

type Row = Sequence[str]
# With its number as a spreadsheet shows it.
type Numbered = tuple[int, Row]

# How many rows the header and the kind of a table are judged by.
HEAD_ROWS = 100


@dataclass
class Grid:
    """A header, and a stream of untouched cells."""

    # The file, and the sheet if there are several: what a message starts with.
    where: str
    header: Row
    # Each is as wide as the header, and none is empty.
    rows: Iterator[Numbered]
    sheet: str = ""
    notes: list[str] = field(default_factory=list)
    # Of each column, from rows of units or questions under the header; empty if there are none.
    descriptions: Row = ()
    # What the table is called among the others of its input, and its file's name in a folder.
    name: str = ""
    stem: str = ""
    # Notes on the whole input, which its first table carries.
    input_notes: list[str] = field(default_factory=list)
    layout: Layout | None = None
    # For a large file: about so many rows from all over it, or None if it must be read through.
    spot_rows: Callable[[int], list[Row] | None] = lambda count: None
    # Why some cells read as empty that are not. A sample can do without them; a copy cannot.
    unreadable: str = ""

    def __post_init__(self) -> None:
        check_width(self.where, len(self.header))

    def peek(self) -> list[Row]:
        """The first rows, which stay in the stream."""
        head = list(islice(self.rows, HEAD_ROWS))
        self.rows = chain(head, self.rows)
        return [row for _, row in head]
