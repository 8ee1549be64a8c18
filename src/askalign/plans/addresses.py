"""Addresses written on one line, given by a layout such as `street, postcode city`."""

import re

from askalign.errors import InputError
from askalign.plans.numbers import escaped

_PATTERNS = {
    "street": "[^,]*[^, ]",
    "number": "[0-9]+[A-Za-z]?(?:[-/][0-9]+[A-Za-z]?)?",
    # The Netherlands; most countries; Britain and Canada.
    "postcode": "[0-9]{4} ?[A-Z]{2}|[0-9]{4,6}(?:-[0-9]{3,4})?"
    "|[A-Z]{1,2}[0-9][A-Z0-9]? ?[0-9][A-Z][A-Z0-9]",
    "city": "[^,0-9]*[^,0-9 ]",
    "state": "[A-Z]{2,3}",
    "country": "[^,0-9]*[^,0-9 ]",
}
PARTS = tuple(_PATTERNS)


def layout_parts(layout: str) -> list[str]:
    return re.findall(r"\w+", layout)


def layout_pattern(layout: str) -> str:
    """A regular expression with one group for each part of the layout."""
    pieces = []
    for piece in re.split(r"(\w+)", layout):
        if piece.isalnum() and piece not in _PATTERNS:
            raise InputError(f"{piece!r} in {layout!r} is none of {', '.join(PARTS)}")
        between = " *, *" if piece.strip() == "," else escaped(piece).replace(" ", " +")
        pieces.append(f"({_PATTERNS[piece]})" if piece in _PATTERNS else between)
    return "".join(pieces)
