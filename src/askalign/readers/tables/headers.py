"""Which rows at the top of a table are its header, and where the records begin.

A record taken for a header is lost to `apply` and shown to models. So each step needs positive
evidence, and a table that can be read in two ways is refused.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from askalign.errors import InputError
from askalign.readers.tables.grid import Row
from askalign.readers.tables.head import MAX_STACKED_ROWS, Head
from askalign.readers.tables.preamble import check_no_table_above, find_start
from askalign.readers.tables.stacked import (
    check_is_record,
    describes_columns,
    groups_next_row,
    joined_descriptions,
    joined_names,
)


@dataclass
class Header:
    # Blank for a table without a header.
    names: Row
    # The position of the first record in the `Head`.
    first_record: int
    descriptions: Row = ()
    notes: list[str] = field(default_factory=list)


def given_header(head: Head, numbers: Sequence[int]) -> Header:
    """The header in the rows that the user named. With none, columns are known by position."""
    if not numbers:
        return Header(_blank_names(head.rows), 0)
    rows = [row for number, row in zip(head.numbers, head.rows, strict=True) if number in numbers]
    if not rows:
        raise InputError(f"{head.where}: row {numbers[0]}, given as the header, holds nothing")
    return Header(joined_names(rows), sum(number <= numbers[-1] for number in head.numbers))


def detect_header(head: Head) -> Header:
    """Find the header, or raise an error that names the option to give."""
    start, has_names = find_start(head)
    if not has_names:
        return _no_header(head, start)
    top = bottom = start
    while bottom - top + 1 < MAX_STACKED_ROWS and groups_next_row(head, bottom):
        bottom += 1
    while bottom - top + 1 < MAX_STACKED_ROWS and top and groups_next_row(head, top - 1):
        top -= 1
    check_no_table_above(head, top)
    end = bottom + 1
    while end - bottom <= MAX_STACKED_ROWS and describes_columns(head, end):
        end += 1
    check_is_record(head, end, names=bottom)

    header = Header(joined_names(head.rows[top : bottom + 1]), end)
    if top or bottom > top:
        skipped = " and skipped what is above it" if top else ""
        header.notes.append(f"took {_rows(head, top, bottom)} as the header{skipped}")
    if end > bottom + 1:
        header.descriptions = joined_descriptions(head.rows[bottom + 1 : end])
        header.notes.append(
            f"took {_rows(head, bottom + 1, end - 1)} as descriptions of the columns; "
            f"to keep records there, give {head.option(*range(top, bottom + 1))}"
        )
    return header


def _no_header(head: Head, start: int) -> Header:
    skipped = " and skipped what is above it" if start else ""
    note = (
        f"found no header, so columns are known by position; took row {head.numbers[start]} as a "
        f"record{skipped}. If it is the header, give {head.option(start)}"
    )
    return Header(_blank_names(head.rows[start:]), start, notes=[note])


def _blank_names(rows: Sequence[Row]) -> Row:
    return [""] * max(map(len, rows))


def _rows(head: Head, first: int, last: int) -> str:
    if first == last:
        return f"row {head.numbers[first]}"
    return f"rows {head.numbers[first]} to {head.numbers[last]}"
