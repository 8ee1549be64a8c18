"""Which pairs a mapping holds, and what it says of each."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import Any

from askalign.alignment import Alignment, Pair
from askalign.questions import PERSON

HEADER = ("source", "target", "probability", "chosen", "decided_by", "source_label", "target_label")
_FORMULA = re.compile(r"'*[=+\-@]")
_ROOTED = re.compile(r"[/\\~.]|\w:")


def inert(text: str) -> str:
    """Keep a spreadsheet from running a cell as a formula. Readers take the apostrophe off."""
    return f"'{text}" if _FORMULA.match(text) else text


def decided(alignment: Alignment, *, all: bool = False) -> list[Pair]:
    """The chosen pairs and those that a person rejected, or all candidates."""
    return [p for p in alignment.candidates if all or p.chosen or p.decided_by == PERSON]


def public_name(verifier: str) -> str:
    """A verifier's name without the folders of the file that it was loaded from."""
    kind, _, place = verifier.partition(":")
    if kind in ("replay", "simulate") or _ROOTED.match(place):
        return f"{kind}:{PureWindowsPath(place).name}" if place else kind
    return verifier


def records(alignment: Alignment, pairs: Iterable[Pair]) -> list[dict[str, Any]]:
    return [
        {
            "source": pair.source,
            "target": pair.target,
            "probability": float(pair.probability),
            "chosen": bool(pair.chosen),
            "decided_by": pair.decided_by,
            "source_label": alignment.source[pair.source].label,
            "target_label": alignment.target[pair.target].label,
        }
        for pair in pairs
    ]


def columns(alignment: Alignment, *, all: bool = False) -> dict[str, list[Any]]:
    """The chosen pairs, or all candidates, column by column: what a data frame is made from."""
    rows = records(alignment, alignment.candidates if all else alignment.pairs)
    return {name: [row[name] for row in rows] for name in HEADER}


def reasons(alignment: Alignment, pair: Pair, digits: int) -> dict[str, float | str]:
    """Log-odds for JSON, which has no infinity. Python and JavaScript both parse these words."""
    return {
        why: round(part, digits) if math.isfinite(part) else json.dumps(part)
        for why, part in alignment.reasons(pair).items()
    }


def cell(value: str | float | bool) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    # Significant digits, so that unlikely candidates keep their order.
    return inert(value) if isinstance(value, str) else f"{value:.6g}"
