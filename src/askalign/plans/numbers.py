"""How a column spells its numbers, given by an example such as `1.234,56` or `($1,234.56)`."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from askalign.errors import InputError

# The minus sign, and the dash that word processors put for it.
MINUS, DASH = "\u2212", "\u2013"
SPACES = " \u00a0\u202f\u2009"
# Marks between thousands that stand for each other.
_ALIKE = {" ": SPACES, "'": "'\u2019"}
_EXAMPLE = re.compile(
    rf"(?P<open>[({MINUS}]?)(?P<before>[^\d()]*)1(?P<thousands>[., ']?)234(?:(?P<point>[.,])56)?"
    r"(?P<after>[^\d()]*?) ?(?P<close>[-)]|DR|)"
)


def escaped(text: str) -> str:
    """Text as a regular expression that Python, DuckDB and PostgreSQL read alike."""
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)


class Form(NamedTuple):
    """One way to write a number, and how to make it plain."""

    pattern: str
    replacements: tuple[tuple[str, str], ...]
    # To put in front once the replacements are made.
    sign: str = ""
    # What such a number ends with, for engines that have no regular expressions.
    ending: str = ""


@dataclass(frozen=True)
class NumberSpelling:
    """
    >>> spelling = NumberSpelling.parse("(1.234,56 €)")
    >>> spelling.read("(2.000,50 €)"), spelling.read("7"), spelling.read("2.5")
    (Decimal('-2000.50'), Decimal('7'), None)
    """

    point: str = "."
    thousands: str = ""
    # A currency or a unit. A number may lack it, but may not have another.
    before: str = ""
    after: str = ""
    # Accepted besides a leading hyphen: `)`, a trailing `-`, `DR`, or the typographic minus.
    negative: str = ""

    @classmethod
    def parse(cls, example: str) -> NumberSpelling:
        found = _EXAMPLE.fullmatch(example)
        if not found or found["thousands"] == found["point"]:
            raise InputError(
                f"{example!r} is no spelling of numbers: write 1234.56 as the source would, "
                "such as '1.234,56' or '($1,234.56)'"
            )
        return cls(
            point=found["point"] or ("," if found["thousands"] == "." else "."),
            thousands=found["thousands"],
            before=found["before"].strip(),
            after=found["after"].strip(),
            negative=found["close"] or found["open"].strip("("),
        )

    def __str__(self) -> str:
        before = self.before + " " * self.before[-1:].isalpha()
        after = " " * (self.after not in ("", "%")) + self.after
        number = f"{before}1{self.thousands}234{self.point}56{after}"
        signs = {")": "({})", "-": "{}-", "DR": "{} DR", MINUS: MINUS + "{}", "": "{}"}
        return signs[self.negative].format(number)

    @cached_property
    def forms(self) -> list[Form]:
        marks, point = _ALIKE.get(self.thousands, self.thousands), f"[{self.point}]"
        whole = "[0-9]+"
        if marks:  # In India, groups of two come before the last.
            groups = f"([{marks}][0-9]{{3}})+|([{marks}][0-9]{{2}})+[{marks}][0-9]{{3}}"
            whole = f"([0-9]+|[1-9][0-9]{{0,2}}({groups}))"
        digits = f"({whole}({point}[0-9]*)?|{point}[0-9]+)"
        before = f"({escaped(self.before)}[{SPACES}]?)?" if self.before else ""
        after = f"([{SPACES}]?{escaped(self.after)})?" if self.after else ""
        spaces = SPACES if self.before or self.after else " " * (self.negative == "DR")
        dropped = dict.fromkeys(filter(None, (self.before, self.after, *marks, *spaces)), "")
        plain = (*dropped.items(), *([(",", ".")] if self.point == "," else []))

        sign = f"[-+{MINUS}{DASH}]?" if self.negative == MINUS else "[-+]?"
        start = f"({sign}{before}|{before}{sign})" if before else sign
        exponent = "" if self.before or self.after else "([eE][-+]?[0-9]{1,3})?"
        minus = ((MINUS, "-"), (DASH, "-")) if self.negative == MINUS else ()
        forms = [Form(start + digits + exponent + after, plain + minus)]
        unsigned = before + digits + after
        if self.negative == ")":
            pattern = rf"{before}\({unsigned}\){after}"
            forms.append(Form(pattern, (*plain, ("(", ""), (")", "")), "-", ")"))
        elif self.negative == "-":
            # A digit must come first: in a shop, 5,- is five and no cents.
            ending_in_digit = unsigned.replace(f"{point}[0-9]*", f"{point}[0-9]+")
            forms.append(Form(f"{ending_in_digit}-", (*plain, ("-", "")), "-", "-"))
        elif self.negative == "DR":
            forms.append(Form(f"{unsigned} ?DR", (("DR", ""), *plain), "-", "DR"))
            forms.append(Form(f"{unsigned} ?CR", (("CR", ""), *plain), "", "CR"))
        return forms

    def read(self, text: str) -> Decimal | None:
        """What the plan's SQL makes of a trimmed cell, or None if it refuses it."""
        for form in self.forms:
            if re.fullmatch(form.pattern, text):
                for old, new in form.replacements:
                    text = text.replace(old, new)
                return Decimal(form.sign + text)
        return None
