"""How a column spells its dates and times, given in strftime's codes."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from askalign.errors import InputError
from askalign.plans.numbers import escaped

# POSIX's rule for a year of two digits: 69 is 1969, and 68 is 2068.
FIRST_YEAR = 1969
# How each month's name begins in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTHS = (
    ("jan", "jän", "ene", "gen"),
    ("feb", "fév", "fev"),
    ("mar", "mär", "mrz", "mrt", "maa"),
    ("apr", "avr", "abr"),
    ("may", "mai", "mag", "mei"),
    ("jun", "jui", "giu"),
    ("jul", "lug"),
    ("aug", "aoû", "aou", "ago"),
    ("sep", "set"),
    ("oct", "okt", "ott", "out"),
    ("nov",),
    ("dec", "dez", "déc", "dic"),
)
# French June and July begin alike.
FRENCH_JULY = ("juil", "jul")
LETTERS = "abcdefghijklmnopqrstuvwxyzäçéû"
# Formats that count from a day: its date, and how many of their units make a second.
COUNTED = {
    "unix": ("1970-01-01", 1.0),
    "unix ms": ("1970-01-01", 1000.0),
    "excel": ("1899-12-30", 1 / 86400),
}
COUNT = "-?[0-9]+([.][0-9]+)?"
ISO_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
ISO_TIME = "[0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]{1,6}0*)?)?"

_WORD = f"[{LETTERS}{LETTERS.upper()}]{{3,}}[.]?"
_OFFSET = "Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?"
_PATTERNS = {
    "%Y": "[0-9]{4}",
    "%y": "[0-9]{2}",
    "%M": "[0-9]{2}",
    "%S": "[0-9]{2}(?:[.][0-9]{1,6}0*)?",
    "%p": "[AaPp][Mm]",
    **dict.fromkeys(("%m", "%d", "%H"), "[0-9]{1,2}"),
    "%I": "0?[1-9]|1[0-2]",
    **dict.fromkeys(("%b", "%a"), _WORD),
    # The first is taken off to give UTC. The second is passed over, leaving the time on the clock.
    **dict.fromkeys(("%z", "%Z"), _OFFSET),
}
_SAME = {"%B": "%b", "%A": "%a", "%-d": "%d", "%-m": "%m", "%-H": "%H", "%-I": "%I", ".%f": ""}
DIGIT_CODES = ("%Y", "%y", "%m", "%d", "%H", "%I", "%M", "%S")


def month_number(word: str) -> int | None:
    start = word.lower().replace(*FRENCH_JULY)[:3]
    return next((at for at, starts in enumerate(MONTHS, 1) if start in starts), None)


@dataclass(frozen=True)
class DateFormat:
    """
    >>> DateFormat("%d. %b %y").read("3. März 21")
    datetime.datetime(2021, 3, 3, 0, 0)
    """

    text: str
    # A year of two digits is this one or one of the next 99.
    first_year: int = FIRST_YEAR

    @cached_property
    def parts(self) -> list[str]:
        """Its codes, and the text between them."""
        parts = [_SAME.get(part, part) for part in re.split(r"(\.%f|%-?.)", self.text)]
        return list(filter(None, parts))

    @cached_property
    def codes(self) -> list[str]:
        return [part for part in self.parts if part.startswith("%")]

    @property
    def has_date(self) -> bool:
        return self.text in COUNTED or "%d" in self.codes or self._has("%Y", "%y")

    @property
    def has_time(self) -> bool:
        return self.text in COUNTED or self._has("%H", "%I")

    def _has(self, *codes: str) -> bool:
        return any(code in self.codes for code in codes)

    def check(self) -> None:
        if unknown := [code for code in self.codes if code not in _PATTERNS]:
            raise InputError(f"{unknown[0]} in {self.text!r} is none of {' '.join(_PATTERNS)}")
        whole_date = self._has("%Y", "%y") and self._has("%m", "%b")
        if self.text not in COUNTED and (
            not (whole_date if self.has_date else self.has_time)
            or self._has("%I") != self._has("%p")
            or len(set(self.codes)) < len(self.codes)
        ):
            raise InputError(
                f"{self.text!r} is no whole date or time: write one such as '%d.%m.%Y %H:%M', "
                f"or one of {', '.join(COUNTED)}"
            )

    def is_packed(self, at: int) -> bool:
        """Whether a part touches another of digits, so that only its width tells where it ends."""
        beside = self.parts[max(at - 1, 0) : at] + self.parts[at + 1 : at + 2]
        return self.parts[at] in DIGIT_CODES and any(part in DIGIT_CODES for part in beside)

    @cached_property
    def pattern(self) -> str:
        """A regular expression with one group for each of `codes`."""
        pieces = []
        for at, part in enumerate(self.parts):
            if part not in self.codes:
                pieces.append(re.sub(" +", " +", escaped(part)))
            elif self.is_packed(at) and part in ("%m", "%d", "%H", "%I"):
                pieces.append("([0-9]{2})")
            else:
                pieces.append(f"({_PATTERNS[part]})")
        return "".join(pieces)

    def read(self, text: str) -> datetime | None:
        """The time on the clock in a trimmed cell, or None if the plan's SQL refuses the cell."""
        try:
            if self.text in COUNTED:
                start, per_second = COUNTED[self.text]
                elapsed = timedelta(seconds=float(text) / per_second)
                return datetime.fromisoformat(start) + elapsed
            found = re.fullmatch(self.pattern, text)
            return (
                self._moment(dict(zip(self.codes, found.groups(), strict=True))) if found else None
            )
        except ValueError, OverflowError:
            return None

    def _moment(self, fields: dict[str, str]) -> datetime:
        year = int(fields.get("%Y", 1900))
        if "%y" in fields:
            year = self.first_year + (int(fields["%y"]) - self.first_year) % 100
        month = month_number(fields["%b"]) or 0 if "%b" in fields else int(fields.get("%m", 1))
        hour, minute = int(fields.get("%H", 0)), int(fields.get("%M", 0))
        if "%I" in fields:
            hour = int(fields["%I"]) % 12 + 12 * (fields["%p"][0] in "Pp")
        day, seconds = datetime(year, month, int(fields.get("%d", 1))), float(fields.get("%S", 0))
        elapsed = timedelta(hours=hour, minutes=minute, seconds=seconds)
        if minute > 59 or seconds >= 60 or elapsed > timedelta(days=1):
            raise ValueError(elapsed)
        return day + elapsed
