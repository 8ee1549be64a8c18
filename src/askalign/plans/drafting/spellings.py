"""Telling from a column's cells how it spells numbers and dates."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice

from askalign.plans import dates
from askalign.plans.dates import DateFormat
from askalign.plans.drafting.units import unit_named
from askalign.plans.numbers import DASH, MINUS, SPACES, NumberSpelling
from askalign.plans.tables import Column, Table
from askalign.schema import DataType

# A column is taken for numbers or dates if this share of its values are. The rest get refused.
MIN_SHARE = 0.6
# Other columns are only asked for a hint, which this many of their values give.
_HINT_CELLS = 200
_MAX_FORMATS = 8
# A typing slip or two does not make a second order of day and month.
_SLIPS = 0.05

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day first", "month first", "year first"
_ORDERS = {DAY_FIRST: "dmy", MONTH_FIRST: "mdy", YEAR_FIRST: "ymd"}
_MARKS = ((".", ""), (".", ","), (",", "."), (".", "'"), (",", " "), (".", " "), (",", "'"))
_NUMBER = re.compile(
    rf"[-+({MINUS}]?(?P<before>[^\d()+{MINUS}-]*?)[-+({MINUS}]?[.,]?\d[\d.,'\u2019{SPACES}]*"
    r"(?:[eE][-+]?\d+)?\)?(?P<after>[^\d()]*?) ?(?P<close>[-)]|DR|CR|)"
)
_CURRENCY = re.compile(r"[A-Z]{0,3}[$€£¥₹₩₽₺₪฿]|[A-Z]{3}|kr\.?|zł|Kč|Ft|Fr\.|R|Rs\.?|lei|%")
_TIME = re.compile(
    # Points divide a time only after a date, as Oracle and Finns write it.
    r"((?<![\d:])\d\d?(?=:)|(?<=\d )\d\d?(?=\.\d\d(\.\d\d(\.\d+)?)?( ?[ap]m)?$))(?P<mark>[:.])\d\d"
    r"(?P<seconds>(?P=mark)\d\d(\.\d+)?)?(?![\d:])(?P<half> ?[ap]m)?"
    r"(?P<zone> ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?))?",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)\w*\.?|\w+tag|mittwoch")
_FILLERS = ("st", "nd", "rd", "th", "er", "t", "of", "at", "de", "del", "um", "uhr", *"年月日")
_ISO = re.compile(rf"{dates.ISO_DATE}([T ]{dates.ISO_TIME})?|{dates.ISO_TIME}")
# Plausible counts: of days from 1927 to 2063, and of seconds from 1973 on.
_COUNTS = {"excel": r"[1-5]\d{4}(\.\d+)?", "unix": r"\d{9,10}(\.\d+)?", "unix ms": r"\d{12,13}"}


def _share(read: int, cells: Collection[str]) -> bool:
    return read >= MIN_SHARE * len(cells) and read > 0


def number_spellings(cells: Collection[str], point: str = "") -> list[NumberSpelling]:
    """The spellings that read the most of some distinct cells, one for each different reading.

    Args:
        point: The decimal mark to go by where the cells leave it open.
    """
    found = list(filter(None, (_NUMBER.fullmatch(c.replace(DASH, MINUS)) for c in cells)))
    before, after = (_commonest_mark(each[side] for each in found) for side in ("before", "after"))
    signs = Counter(
        ")" if ")" in each[0] else MINUS if MINUS in each[0] else each["close"].replace("CR", "DR")
        for each in found
    )
    negative = next((sign for sign, _ in signs.most_common() if sign), "")
    # Someone who writes a currency marks thousands too, even if no number here is that large.
    marks = _MARKS[bool(before or after or negative) :]
    readings: dict[tuple[object, ...], NumberSpelling] = {}
    for decimal, thousands in sorted(marks, key=lambda pair: pair[0] != (point or ".")):
        spelling = NumberSpelling(decimal, thousands, before, after, negative)
        readings.setdefault(tuple(map(spelling.read, cells)), spelling)
    counts = {spelling: len(read) - read.count(None) for read, spelling in readings.items()}
    most = max(counts.values())
    best = [spelling for spelling, count in counts.items() if count == most and _share(most, cells)]
    return [spelling for spelling in best if spelling.point == point][:1] or best


def marks_in(cells: Iterable[str]) -> set[str]:
    """The currencies and units that stand beside the numbers."""
    found = filter(None, map(_NUMBER.fullmatch, cells))
    return {mark for each in found for side in ("before", "after") if (mark := _mark(each[side]))}


def _mark(text: str) -> str:
    mark = text.strip(SPACES)
    return mark if _CURRENCY.fullmatch(mark) or unit_named(mark) else ""


def _commonest_mark(texts: Iterable[str]) -> str:
    counts = Counter(map(_mark, texts))
    mark = next((mark for mark, _ in counts.most_common() if mark), "")
    # A letter after a few numbers, as in 12s, is no unit of the column.
    return "" if unit_named(mark) and counts[mark] <= counts[""] else mark


def _hints(column: Column) -> list[str]:
    return list(islice(dict.fromkeys(filter(None, map(str.strip, column.cells))), _HINT_CELLS))


@lru_cache(maxsize=16)
def decimal_mark(table: Table) -> str:
    """The decimal mark that a table's columns show, if they agree on one."""
    shown = set()
    for column in table.columns.values():
        if column.element.type is DataType.NUMBER:
            spellings = number_spellings(_hints(column))
            shown |= {spellings[0].point} if len(spellings) == 1 else set()
    return shown.pop() if len(shown) == 1 else ""


def is_iso(cells: Iterable[str]) -> bool:
    return all(map(_ISO.fullmatch, cells))


def _format(cell: str, order: str) -> str | None:
    """The format of a cell, if its day, month and year come in this order."""
    time = ""
    if found := _TIME.search(cell):
        time = ("%I:%M" if found["half"] else "%H:%M") + ":%S" * bool(found["seconds"])
        time = time.replace(":", found["mark"])
        for group, code in (("half", "%p"), ("zone", "%z")):
            time += " " * found[group].startswith(" ") + code if found[group] else ""
        cell = f"{cell[: found.start()]}\0{cell[found.end() :]}"
    pieces = re.findall(r"\d+|[^\W\d_]{3,}\.?(?!\d)|[^\W\d_]+|.", cell.replace("%", "?"))
    for at, piece in enumerate(pieces):
        if piece[0].isalpha() and piece.lower() not in _FILLERS:
            is_day = at == 0 and _WEEKDAY.fullmatch(piece.lower())
            if not (is_day or dates.month_number(piece)):
                return None
            pieces[at] = "%a" if is_day else "%b"
    numbers = [at for at, piece in enumerate(pieces) if piece.isdecimal()]
    codes = _number_codes([pieces[at] for at in numbers], order, named_month="%b" in pieces)
    if codes is None or not (codes or time):
        return None
    for at, code in zip(numbers, codes, strict=True):
        pieces[at] = code
    return "".join(pieces).replace("\0", time)


def _number_codes(numbers: list[str], order: str, *, named_month: bool) -> list[str] | None:
    sizes = [len(number) for number in numbers]
    clock = {0: "", 4: "%H%M", 6: "%H%M%S"}
    if sizes and sizes[0] >= 6 and len(sizes) <= 2 and not named_month:
        rest = sizes[1] if len(sizes) == 2 else max(sizes[0] - 8, 0)
        day = "".join(f"%{code}" for code in order).replace("y", "y" if sizes[0] == 6 else "Y")
        if rest not in clock:
            return None
        return [day, clock[rest]] if len(sizes) == 2 else [day + clock[rest]]
    wanted = order.replace("m", "") if named_month else order
    if len(sizes) == len(wanted) - 1 and 4 in sizes:
        wanted = wanted.replace("d", "")
    if len(sizes) != len(wanted):
        return None if sizes else []
    return [
        f"%{'Y' if c == 'y' and size == 4 else c}" for c, size in zip(wanted, sizes, strict=True)
    ]


def date_formats(cells: Collection[str], first: str = "") -> dict[str, list[str]]:
    """For each order of day, month and year that fits some distinct cells, their formats.

    Args:
        first: The order to go by where the cells leave it open.
    """
    read: dict[str, dict[str, str]] = {}
    for name, order in _ORDERS.items():
        # Dates that begin with the year stand among those of any order.
        tried = ((c, _format(c, "ymd" if re.match(r"\d{4}\D", c) else order)) for c in cells)
        read[name] = {cell: f for cell, f in tried if f and _is_plausible(f, cell)}
    most = max(read.values(), key=len)
    if not _share(len(most), cells):
        counted = [name for name, pattern in _COUNTS.items() if _all_match(pattern, cells)]
        return {"": counted} if counted else {}

    def is_rival(own: Collection[str]) -> bool:
        only_here, only_there = len(set(own) - most.keys()), len(most.keys() - set(own))
        return only_here >= _SLIPS * only_there

    fitting = {
        name: [format for format, _ in Counter(found.values()).most_common(_MAX_FORMATS)]
        for name, found in read.items()
        if found and is_rival(found)
    }
    fitting = {n: f for n, f in fitting.items() if n == next(m for m in fitting if fitting[m] == f)}
    if all(len(read[name]) == len(most) for name in fitting):
        example = next(iter(most))
        if len(fitting) > 1 and re.match(r"\d+[/.]|\d+.[^\W\d]", example):
            fitting.pop(YEAR_FIRST, None)  # Nobody writes 21/03/04 for a day in 2021 unasked.
        first = first or (DAY_FIRST if re.match(r"\d\d?\.", example) else "")
        return {first: fitting[first]} if first in fitting else fitting
    return fitting


def _all_match(pattern: str, cells: Collection[str]) -> bool:
    return bool(cells) and all(re.fullmatch(pattern, cell) for cell in cells)


_known_format = lru_cache(DateFormat)


def _is_plausible(format: str, cell: str) -> bool:
    spelling = _known_format(format)
    moment = spelling.read(cell) if len(set(spelling.codes)) == len(spelling.codes) else None
    # Eight digits can be cut in several ways, but few of them give a year near ours.
    return moment is not None and (not spelling.is_packed(0) or 1900 <= moment.year < 2100)


def date_order(table: Table, column: Column) -> str:
    """The order of day and month that a column's header states, or that its neighbours show."""
    stated = f"{column.element.label} {column.element.description}".lower()
    if found := re.search(r"(dd|tt|jj)\W?mm|(mm\W?dd)\W?y", stated):
        return MONTH_FIRST if found[2] else DAY_FIRST
    return _shown_order(table)


@lru_cache(maxsize=16)
def _shown_order(table: Table) -> str:
    shown: set[str] = set()
    for column in table.columns.values():
        cells = [cell for cell in _hints(column) if re.match(r"\d\d?[-/]\d\d?[-/]\d", cell)]
        if column.element.type is DataType.DATE and len(orders := date_formats(cells)) == 1:
            shown |= orders.keys()
    return shown.pop() if len(shown) == 1 else ""
