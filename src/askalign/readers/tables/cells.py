"""One spelling for each number, date, boolean and missing value, decided column by column."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import NamedTuple
from unicodedata import normalize

from askalign.schema import DataType, Values

# Matching looks at no more of a cell than this.
MAX_CELL = 300
# How much of a cell is kept until its spaces are tidied.
MAX_RAW_CELL = 10 * MAX_CELL
# The share of a column's cells that must be numbers, or dates, for the column to be one.
_MOST = 0.9
_MISSING = {"", "null", "(null)", "\\n", "nan", "nat", "n/a", "<na>"}
_MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
# These mean something among words, and nothing among numbers or dates.
_PLACEHOLDERS = {"na", "none", "-", "--", "\u2013", "\u2014", "?", ".", "inf", "-inf", "infinity"}
_MISSING_OR_PLACEHOLDER = _MISSING | _PLACEHOLDERS
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d\u2212", "''\"\"-")
_UNIT = re.compile(r" ?[$\u20ac\u00a3\u00a5%] ?")
_TRUTH = {"true": "true", "yes": "true", "false": "false", "no": "false"}

_PLAIN = r"(?!-0(?:\.0+)?\n)-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?+"
_PLAIN_LINES = re.compile(rf"(?:(?:{_PLAIN})?+\n)*+")
_PADDED = re.compile(r"0\d+")
_DECIMALS = re.compile(r"-?\d+(?:[.,]\d{3})*([.,])\d\d?")
_NUMBERS = {
    point: re.compile(
        rf"(?!\+\d{{8}})([-+]?)(?=[{point}]?\d)"
        rf"(0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|)"
        rf"(?:[{point}](\d+))?([eE][-+]?\d\d?)?",
        re.ASCII,
    )
    for point, group in (".,", ",.")
}
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/., ]+)(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+"
    r"(\d{1,4})(?:[t, ]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)?"
    r" ?(?:z|utc|gmt)?(?:[-+]\d\d:?(?:\d\d)?)?)?",
    re.ASCII,
)
_ISO_DATE = re.compile(r"(\d{4}-\d\d-\d\d[T ](?!24)\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d$)Z?", re.ASCII)
_YEAR = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: at for at, name in enumerate(_YEAR.split(), 1) for size in (3, 4, 9)}


class Cleaned(NamedTuple):
    values: Values
    type: DataType
    # What had to be guessed, if anything.
    guess: str = ""


def _tidy(cell: str) -> str:
    cell = cell[:MAX_RAW_CELL].rstrip("\0")  # Fixed-width exports pad with these.
    text = cell if cell.isascii() else normalize("NFKC", cell).translate(_QUOTES)
    return " ".join(text.split())[:MAX_CELL]


def _number(point: str, text: str) -> str | None:
    text = _UNIT.sub("", text, 1)
    # How accounts write a loss: (7.75) or 7.75-
    if text.endswith("-") or (text.startswith("(") and text.endswith(")")):
        text = "-" + text[:-1].removeprefix("(")
    if not (found := _NUMBERS[point].fullmatch(text)):
        return None
    sign, whole, fraction, exponent = found.groups("")
    whole = whole if whole.isdigit() else re.sub(r"\D", "", whole)
    plain = f"{Decimal(f'{whole or 0}.{fraction}0{exponent}'):f}"
    plain = plain.rstrip("0").rstrip(".") if "." in plain else plain
    return plain if sign in "+" or plain == "0" else f"-{plain}"


def _date(day_first: bool, text: str) -> str | None:
    if found := _ISO_DATE.fullmatch(text):  # The commonest form has a faster way.
        try:
            datetime.fromisoformat(found[1])
        except ValueError:
            return None
        return found[1].replace(" ", "T").removesuffix("T00:00:00")
    if not (found := _DATE.fullmatch(text.lower())):
        return None
    first, mark, second, year, hour, minute, seconds, half = found.groups("")
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, year
    elif first in _MONTHS or second in _MONTHS:
        day, month = (second, first) if first in _MONTHS else (first, second)
    elif mark == " " or (mark == "." and len(first + second + year) < 6):
        return None  # 1.2.10 is a version
    else:
        day, month = (first, second) if day_first else (second, first)
    if len(year) == 2:
        year = ("19" if year > "68" else "20") + year
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour or 0)
    try:
        date = (int(year), _MONTHS.get(month) or int(month), int(day))
        moment = datetime(*date, hours, int(minute or 0), int(seconds or 0))
    except ValueError:
        return None
    return moment.isoformat().removesuffix("T00:00:00") if len(year) == 4 else None


def is_absent(cell: str) -> bool:
    """Whether a cell is empty, or says so as `NULL`, `n/a` and `-` do."""
    return _tidy(cell).lower() in _MISSING_OR_PLACEHOLDER


def is_number(cell: str) -> bool:
    return any(_number(point, _tidy(cell)) for point in ".,")


def number(cell: str, *, point: str) -> float | None:
    """The cell's figure, if it is one where `point` marks the decimals."""
    return None if (plain := _number(point, _tidy(cell))) is None else float(plain)


def is_date(cell: str) -> bool:
    return any(_date(day_first, _tidy(cell)) for day_first in (True, False))


def is_number_or_date(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def has_decimal_comma(cells: Sequence[str]) -> bool:
    return {found[1] for found in map(_DECIMALS.fullmatch, cells) if found} == {","}


def _read_most(read: Callable[[str], str | None], counts: Counter[str]) -> dict[str, str]:
    """What `read` makes of each value, or nothing as soon as it has failed on too many."""
    spare = (1 - _MOST) * counts.total()
    found = {}
    for text, count in counts.items():
        if (value := read(text)) is not None:
            found[text] = value
        elif (spare := spare - count) < 0:
            return {}
    return found


def _respell(counts: Counter[str], decimal_comma: bool) -> tuple[dict[str, str], DataType, str]:
    """New spellings for a column's values, its type, and what was guessed."""
    lowered = {text.lower() for text in counts}
    truth = _TRUTH
    if lowered in ({"y", "n"}, {"t", "f"}):
        truth = {"y": "true", "t": "true", "n": "false", "f": "false"}
    if lowered <= truth.keys():
        return {text: truth[text.lower()] for text in counts}, DataType.BOOLEAN, ""

    dotted = any("." in text[1:3] for text in counts)
    readings = (
        (DataType.NUMBER, [partial(_number, point) for point in (",." if decimal_comma else ".,")]),
        (DataType.DATE, [partial(_date, day_first) for day_first in (dotted, not dotted)]),
    )
    for type, readers in readings:
        usual, other = (_read_most(read, counts) for read in readers)
        if not (best := max(usual, other, key=len)) or any(map(_PADDED.fullmatch, counts)):
            continue
        guess = ""
        if len(usual) == len(other) and usual != other:
            text = min(text for text in usual if usual[text] != other.get(text))
            if type is DataType.DATE:
                first = "day" if dotted else "month"
                guess = f"dates could be day or month first; read {first} first"
            elif ("." if decimal_comma else ",") in text:
                guess = "numbers could have decimals or thousands marked; read as thousands"
        if type is DataType.NUMBER and not any("." in value for value in best.values()):
            type = DataType.INTEGER
        return best, type, guess

    # "Yes", "No", "Unknown" must still overlap with a column of only "yes" and "no".
    if lowered & {"yes", "true", "false"}:
        return {text: truth.get(text.lower(), text) for text in counts}, DataType.TEXT, ""
    return {}, DataType.TEXT, ""


def _plain_numbers(distinct: Collection[str]) -> dict[str, str] | None:
    """Most numeric columns need only lose trailing zeros, and one pass can check all of that."""
    lines = "\n".join(distinct) + "\n"
    if not _PLAIN_LINES.fullmatch(lines) or lines.count("\n") != len(distinct):
        return None
    if "." not in lines:
        return {}
    return {
        text: text.rstrip("0").rstrip(".")
        for text in distinct
        if "." in text[:-1] and text[-1] == "0"
    }


def clean(cells: Sequence[str], decimal_comma: bool = False) -> Cleaned:
    """A column's cells in one spelling, and its type.

    Args:
        cells: As they are written.
        decimal_comma: How to read 1,234 and 1.234 where the column itself does not tell.

    >>> clean(["1.234,50", "n/a", "7"]).values.cells
    ('1234.5', '', '7')
    """
    # Most cells of a wide table may be empty, and those are the quickest to pass over.
    written = Counter(filter(None, cells))
    if not written:
        return Cleaned(Values(tuple(cells)), DataType.UNKNOWN)
    guess = ""
    spelling = None if decimal_comma else _plain_numbers(written)
    if spelling is not None and max(map(len, written)) <= MAX_CELL:
        fractions = any("." in spelling.get(text, text) for text in written)
        type = DataType.NUMBER if fractions else DataType.INTEGER
    else:
        tidied = [*map(_tidy, written)]
        counts: Counter[str] = Counter()
        absent = {}
        for text, count in zip(tidied, written.values(), strict=True):
            if text.lower() in _MISSING_OR_PLACEHOLDER:
                absent[text] = ""
            else:
                counts[text] = counts.get(text, 0) + count
        new, type, guess = _respell(counts, decimal_comma) if counts else ({}, DataType.UNKNOWN, "")
        if type is DataType.TEXT:
            # NA is R's missing value, and among short codes Namibia or North America.
            codes = all(len(text) <= 4 and text.isupper() and len(text) > 1 for text in counts)
            absent = {t: "" for t in absent if t.lower() in _MISSING or (t == "NA" and not codes)}
        respelled = zip(written, map((new | absent).get, tidied, tidied, strict=False), strict=True)
        spelling = {cell: text for cell, text in respelled if cell != text}
    if not spelling:
        return Cleaned(Values(tuple(cells)), type, guess)
    respelled_cells = tuple(map(spelling.get, cells, cells, strict=True))
    return Cleaned(Values(respelled_cells, written=tuple(cells)), type, guess)
