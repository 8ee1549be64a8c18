"""Text for a terminal. Users' text cannot move the cursor or set colours."""

import re

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """One line, with control characters spelt out."""
    return escaped(" ".join(text.splitlines()).replace("\t", " "))


def escaped(text: str) -> str:
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    plural = re.sub(r"s$", "se", noun).replace("property", "propertie") + "s"
    return f"{count:,} {noun if count == 1 else plural}"
