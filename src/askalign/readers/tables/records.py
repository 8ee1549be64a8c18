"""The rows under a header: each as wide as it, and all of the same table."""

from collections.abc import Iterable, Iterator

from askalign.errors import InputError
from askalign.readers.input_file import InputFile
from askalign.readers.tables.dictionary_headers import column_roles
from askalign.readers.tables.evidence import WORDED, filled, header_word_share, weigh
from askalign.readers.tables.grid import HEAD_ROWS, Numbered, Row
from askalign.readers.tables.head import second_table_error

# As many records as show the forms of the columns.
_RECORDS_KEPT = 20
# Empty rows are routine once there have been so many, and one row in so many is.
_ROUTINE_GAPS = 4


def records(
    rows: Iterable[Numbered], header: Row, *, where: str, file: InputFile, notes: list[str]
) -> Iterator[Numbered]:
    """Pad short rows and skip repeats of the header. Stop at a long row or a second table."""
    width = len(header)
    repeated = [*header] if len(filled(header)) > 1 else None
    first: list[Row] = []
    has_repeats = False
    # In a data dictionary, every record is made of words such as `name`.
    roles = column_roles(header)
    wordy = "column" in roles and bool(roles.keys() & {"type", "description"})
    expected = apart_until = gaps = 0
    for number, row in rows:
        if number != expected and expected:
            gaps += 1
            # Some programs write an empty line after every row, which then sets nothing apart.
            if gaps < _ROUTINE_GAPS or _ROUTINE_GAPS * gaps < number:
                apart_until = number + 1  # A table after an empty row may have a title.
        expected = number + 1
        if row == repeated:
            if not has_repeats:
                notes.append(f"skipped row {number}, and any others that repeat the header")
            has_repeats = True
            continue
        if number <= apart_until or number <= HEAD_ROWS or len(first) < _RECORDS_KEPT:
            if file.header is None and _is_header(
                row, first, apart=number <= apart_until, wordy=wordy
            ):
                raise second_table_error(where, number, file)
            if len(first) < _RECORDS_KEPT and len(filled(row)) > 1:
                first.append(row)
        if len(row) != width:
            if any(map(str.strip, row[width:])):
                raise InputError(
                    f"{where}, row {number}: {len(row)} cells under a header of {width}; quote "
                    "cells that hold the separator or name the extra columns, or else give "
                    f"{file.option('separator', 'CHARACTER')} or {file.option('header', 'ROW')}"
                )
            row = [*row[:width], *[""] * (width - len(row))]
        yield number, row


def _is_header(row: Row, first: list[Row], *, apart: bool, wordy: bool) -> bool:
    """On two signs of three: an empty row above, header words, and words under figures."""
    cells = filled(row)
    if not first or len(cells) < 2 or any(cell[0].isdigit() for cell in cells):
        return False
    worded = not wordy and header_word_share(row) > WORDED >= max(map(header_word_share, first))
    if not (apart or (worded and len(first) > 1)):
        return False
    evidence = weigh(row, first)
    if evidence.alike or evidence.echoed or len(set(cells)) < len(cells):
        return False
    return apart + worded + (evidence.unlike > 0) > 1
