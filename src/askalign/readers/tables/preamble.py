"""Finding a table's names below whatever precedes it: titles, comments and details of an export."""

from askalign.readers.tables.evidence import (
    WORDED,
    Evidence,
    filled,
    has_header_word,
    header_word_share,
    is_all_text,
    weigh,
)
from askalign.readers.tables.grid import Row
from askalign.readers.tables.head import Head, second_table_error
from askalign.readers.tables.stacked import describes_columns, groups_next_row, is_title

# More lines such as `Account, 12345678` are a table.
_MAX_DETAILS = 20


def find_start(head: Head) -> tuple[int, bool]:
    """The position of the row of names and True; or, if there is none, of the first record."""
    start = _past_details(head, _first_full_row(head))
    evidence, share = head.weigh(start), header_word_share(head.rows[start])
    if evidence.is_header and (evidence.unlike or share > WORDED):
        return start, True
    if (above := _names_above(head, start, evidence)) is not None:
        return above, True
    if evidence.is_record:
        return _first_record(head, start), False
    if evidence.may_be_record:
        raise head.ambiguous(f"row {head.numbers[start]} may be a header or a record", [start], [])
    return start, True


def _names_above(head: Head, start: int, evidence: Evidence) -> int | None:
    """A header with blanks looks like a title. `evidence` is of the first full row, at `start`."""
    share = header_word_share(head.rows[start])
    for at in reversed(range(start)):
        row, adjoins = head.rows[at], head.adjoins_next(at)
        cause = f"the header may be row {head.numbers[at]} or row {head.numbers[start]}"
        if is_title(row) and adjoins and _may_be_name(row):
            if len(row) == 1:
                cause += f", or it is one column ({head.file.option('separator', 'none')})"
            raise head.ambiguous(cause, [at], [start], [])
        if not _may_be_names(row) or _has_wordier_row_above(head, at):
            continue
        own = head.weigh(at)
        undoubted = adjoins and not own.may_be_record and not evidence.header_words
        if evidence.alike and (own.is_header or undoubted) and not _is_detail(row):
            return at
        if not adjoins and (evidence.is_header or _is_detail(row)):
            continue
        if groups_next_row(head, at):
            return None
        if header_word_share(row) > WORDED > share:
            return at
        if not (own.may_be_record and evidence.is_record):
            raise head.ambiguous(cause, [at], [start], [])
    return None


def _may_be_names(row: Row) -> bool:
    return is_all_text(row) and not is_title(row) and not _is_comment(row)


def _has_wordier_row_above(head: Head, at: int) -> bool:
    if not at or not head.adjoins_next(at - 1) or not _may_be_names(head.rows[at - 1]):
        return False
    return header_word_share(head.rows[at - 1]) >= header_word_share(head.rows[at])


def check_no_table_above(head: Head, top: int) -> None:
    """Whatever is above the header is skipped, so it must not be a narrower table."""
    for at, row in enumerate(head.rows[:top]):
        width = head.widths[at]
        if width < 2 or _is_comment(row) or _is_detail(row) or not head.adjoins_next(at):
            continue
        records = [head.rows[n] for n in range(at + 1, top) if 1 < head.widths[n] <= width]
        evidence = weigh(row, records)
        # Two or three lines of two cells are as often `Report, Sales` above a few dates.
        large = len(records) + width > 3
        typed = evidence.unlike and (width > 2 or len(records) > 2)
        if records and large and not evidence.alike and (typed or header_word_share(row) == 1):
            raise second_table_error(head.where, head.numbers[top], head.file)


def _first_full_row(head: Head) -> int:
    """The first that is no remark, and fills more than half of the table's width."""
    rows = [at for at, row in enumerate(head.rows) if not _is_comment(row)] or [0]
    most = max(head.widths[at] for at in rows)
    # A header may be commented out, or begin with `# of items`.
    last = rows[0] - 1
    fits = last >= 0 and head.widths[last] >= most > 1 and head.adjoins_next(last)
    if fits and head.weigh(last).is_header and not head.weigh(rows[0]).is_header:
        return last
    full = (at for at in rows if 2 * head.widths[at] > most and not _is_detail(head.rows[at]))
    return next(full, rows[0])


def _past_details(head: Head, start: int) -> int:
    """Lines such as `Exported, 2024-01-31` fill most of a narrow table's width."""
    for at in range(start + 1, min(start + _MAX_DETAILS, len(head))):
        wider = head.widths[at] > max(head.widths[start:at])
        apart = not head.adjoins_next(at - 1)
        if (wider or apart) and head.widths[at] > 1 and _is_header_below(head, at, start):
            return start if groups_next_row(head, at - 1) or describes_columns(head, at) else at
        if head.widths[at] > 2:
            break
    return start


def _is_header_below(head: Head, at: int, top: int) -> bool:
    """Whether a row has the better claim to be the header than the one at the top."""
    lower, share = head.weigh(at), header_word_share(head.rows[at])
    upper = weigh(head.rows[top], head.rows[top + 1 : at])
    wider = head.widths[at] > head.widths[top]
    if not lower.is_header or lower.alike:
        return False
    upper_share = header_word_share(head.rows[top])
    if not upper.alike and upper_share > WORDED and upper_share >= share:
        return False
    if upper.unlike and not upper.alike and not wider:
        return False
    worded = share > WORDED if wider or upper.alike else share == 1
    # Words directly above, with no figure among them, may as well be a header with blanks.
    contested = head.adjoins_next(at - 1) and not upper.alike
    only_words = worded and not lower.unlike and not upper.alike and (contested or not wider)
    if only_words and not groups_next_row(head, at - 1):
        cause = f"the header may be row {head.numbers[top]} or row {head.numbers[at]}"
        raise head.ambiguous(cause, [top], [at])
    return worded or lower.unlike > contested


def _first_record(head: Head, start: int) -> int:
    """Records with many empty cells may precede the first full one."""
    while start and not is_title(above := head.rows[start - 1]):
        if _is_comment(above) or _is_detail(above):
            break
        if not head.adjoins_next(start - 1):
            cause = f"row {head.numbers[start - 1]} may be a remark or a record"
            raise head.ambiguous(cause, [start - 1], [])
        start -= 1
    return start


def _is_comment(row: Row) -> bool:
    cells = filled(row)
    return cells[0].startswith(("# ", "##")) or (len(cells) == 1 and cells[0].startswith("#"))


def _is_detail(row: Row) -> bool:
    """`Owner:, Ann`, but not the header `Name:, Comments`."""
    label, *values = filled(row)
    if len(values) != 1 or not label.endswith(":") or values[0].endswith(":"):
        return False
    return not has_header_word(values[0])


def _may_be_name(title: Row) -> bool:
    """A lone cell may head blanks, or one column whose cells hold the separator."""
    (cell,) = filled(title)
    return (cell.isidentifier() or has_header_word(cell)) and cell.lower() not in ("title", "table")
