"""Headers of several rows: groups above names, and units or questions below them."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise, zip_longest

from askalign.readers.relational import declared_type
from askalign.readers.tables.evidence import (
    VALUE_FORMS,
    WORDED,
    Form,
    filled,
    form,
    header_word_share,
    is_all_text,
)
from askalign.readers.tables.grid import Row
from askalign.readers.tables.head import Head

_SENTENCE_WORDS = 3
# One capital letter is more often a size or a grade.
_UNIT = re.compile(
    r"(?-i:(?![A-Z]$))(?:required|optional|mandatory|[(\[].{1,20}[)\]]|[%$\u20ac\u00a3#]"
    r"|units?|\u00b0 ?[cf]?|deg ?[cf]?"
    r"|([kcmnd\u00b5\u03bcu]?(g|m|l|s|w|wh|j|v|hz|pa|mol)[23\u00b2\u00b3]?)(/\S{1,8})?|mmhg|hpa|ppm"
    r"|lbs?|oz|ft|mph|bpm|pcs|min|h|hrs?|hours|days|years|yrs"
    r"|eur|usd|gbp|chf|[ymd]+[-/.][ymd/.-]+)",
    re.IGNORECASE,
)
# What Qualtrics writes under its questions: {"ImportId":"QID1"}
_MACHINE_LABEL = re.compile(r'\{\s*"ImportId":.*\}')


def is_title(row: Row) -> bool:
    """One cell, and not the name beside the blank that pandas puts above its index."""
    return len(filled(row)) == 1 and not (len(row) == 2 and row[1].strip())


def groups_next_row(head: Head, at: int) -> bool:
    """Whether a row names groups of the next one's names, as `Address` does `Street, City`."""
    if at + 1 >= len(head) or not (spans := _spans(head.rows[at], head.rows[at + 1])):
        return False
    # Past an empty row, the two belong together only if each names what the other leaves blank.
    cells = zip_longest(head.rows[at], head.rows[at + 1], fillvalue="")
    if not (head.adjoins_next(at) or any(up.strip() and not down.strip() for up, down in cells)):
        return False
    lower = head.weigh(at + 1)
    worded = header_word_share(head.rows[at + 1]) >= WORDED
    if lower.is_header and not lower.alike and (lower.unlike or worded):
        return not describes_columns(head, at + 1)
    if spans > 1 and not lower.alike and not lower.echoed:
        cause = f"row {head.numbers[at + 1]} may be a record or more of the header"
        raise head.ambiguous(cause, [at], [at, at + 1])
    return False


def _spans(upper: Row, lower: Row) -> int:
    """How many of the upper row's names reach over several of the lower's, as groups would."""
    pairs = zip_longest(map(str.strip, upper), map(str.strip, lower), fillvalue="")
    cells = [pair for pair in pairs if any(pair)]
    groups = [group for group, _ in cells if group]
    if any(name.endswith(":") or form(name) in VALUE_FORMS - {Form.YEAR} for name in groups):
        return 0
    # A name with no group is written in one row of the two, or in a cell merged over both.
    has_single = any(group and name in ("", group) for group, name in cells)
    # Without that or a gap, this is `Report` or `Author, Ann` above the real header.
    is_packed_left = all(group for group, _ in cells[: len(groups)])
    if len(groups) < 2 or (is_packed_left and not has_single and len({*groups}) == len(groups)):
        return 0
    return sum(
        bool(group and name not in ("", group) and next_name and next_group in ("", group))
        for (group, name), (next_group, next_name) in pairwise(cells)
    )


def describes_columns(head: Head, at: int) -> bool:
    """Whether a row holds units, types or questions, and not a record."""
    if at >= len(head) or not is_all_text(row := head.rows[at]):
        return False
    cells = [cell for cell in filled(row) if form(cell) is not Form.ABSENT]
    later = [cell for row in head.rows[at + 1 :] for cell in filled(row)]
    if any(map(_MACHINE_LABEL.fullmatch, cells)):
        return not any(map(_MACHINE_LABEL.fullmatch, later))
    evidence = head.weigh(at)
    questions = sum(cell.endswith("?") for cell in cells)
    if questions > 1 and 2 * questions >= len(cells) and not any(c.endswith("?") for c in later):
        return True
    if evidence.echoed or not evidence.unlike:
        return False
    units = sum(bool(_UNIT.fullmatch(cell) or declared_type(cell)) for cell in cells)
    sentences = sum(len(cell.split()) >= _SENTENCE_WORDS or cell.endswith("?") for cell in cells)
    explains = 2 * sentences > len(cells) and (evidence.unlike > 1 or questions > 0)
    # A few units that the pattern lacks are borne out by many that it has.
    return explains or units == len(cells) or units > max(2, len(cells) / 2)


def check_is_record(head: Head, at: int, *, names: int) -> None:
    """Refuse a first record that has words where the others have figures."""
    if at >= len(head) or not is_all_text(row := head.rows[at]) or row == head.rows[names]:
        return
    evidence, cells = head.weigh(at), filled(row)
    worded = len(cells) > 1 and header_word_share(row) > WORDED
    if len({*cells}) == len(cells) and not evidence.echoed and evidence.unlike + worded > 1:
        cause = f"row {head.numbers[at]} may be a record, or hold names"
        raise head.ambiguous(cause, [names], [at], [names, at])


def joined_names(rows: Sequence[Row]) -> Row:
    """One name a column. A group's name holds for the columns up to the next group.

    >>> joined_names([["ID", "Address", ""], ["", "Street", "City"]])
    ['ID', 'Address Street', 'Address City']
    """
    if len(rows) == 1:
        return rows[0]
    names = []
    groups: list[str] = []
    for column in zip_longest(*rows, fillvalue=""):
        parts = [cell.strip() for cell in column]
        inherited = groups[: next((level for level, part in enumerate(parts) if part), 0)]
        parts[: len(inherited)] = inherited
        names.append(" ".join(part for part, _ in groupby(filter(None, parts))))
        # A name with no other under it is no group.
        groups = [part if {*parts[at + 1 :]} - {"", part} else "" for at, part in enumerate(parts)]
    return names


def joined_descriptions(rows: Sequence[Row]) -> Row:
    return [
        "; ".join(" ".join(c.split()) for c in filled(column) if not _MACHINE_LABEL.fullmatch(c))
        for column in zip_longest(*rows, fillvalue="")
    ]
