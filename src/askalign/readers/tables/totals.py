"""A last row of totals, which is no record."""

import math
import re
from collections.abc import Iterable, Sequence

from askalign.readers.tables.cells import number
from askalign.readers.tables.evidence import filled
from askalign.readers.tables.grid import Row

_LABEL = re.compile(r"(grand )?totals?:?|sum(me)?:?|gesamt:?|totaal:?|totale:?", re.IGNORECASE)
# The figures above a total may each have been rounded.
_TOLERANCE = 1e-3
# The row of totals, and the footnotes that may follow it.
MAX_CLOSING_ROWS = 10


def find_totals(rows: Sequence[Row]) -> int | None:
    """The position of a row labelled as totals, with nothing but footnotes under it."""
    for at in reversed(range(len(rows))[-MAX_CLOSING_ROWS:]):
        cells = filled(rows[at])
        if cells and _LABEL.fullmatch(cells[0]):
            return at
        if len(cells) > 1 or len(rows[at]) == 1:
            break
    return None


def adds_up(totals: Row, records: Iterable[Row]) -> bool:
    """Whether a figure is the sum of its column. `Total` is also the name of a company.

    >>> records = [["Fork", "1,50"], ["Hose", "2"]]
    >>> adds_up(["Total", "3,50"], records), adds_up(["Total", "7"], records)
    (True, False)
    """
    stated = {
        (at, point): figure
        for at, cell in enumerate(totals)
        for point in ".,"
        if (figure := number(cell, point=point))
    }
    sums = dict.fromkeys(stated, 0.0)
    count = 0
    for row in records if stated else ():
        count += 1
        for at, point in stated:
            sums[at, point] += number(row[at], point=point) or 0
    equal = (math.isclose(sums[key], stated[key], rel_tol=_TOLERANCE) for key in stated)
    return count > 1 and any(equal)
