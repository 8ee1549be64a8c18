"""Which pairs a mapping holds, and what it says of each."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

lazy import numpy as np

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


@cache
def public_name(verifier: str) -> str:
    """A verifier's name without its server's address, or the folders that it was loaded from."""
    kind, _, place = re.sub(r"@https?://.*", "", verifier).partition(":")
    if kind in ("replay", "simulate") or _ROOTED.match(place):
        place = PureWindowsPath(place).name
    return f"{kind}:{place}" if place else kind


def rows(alignment: Alignment, pairs: Iterable[Pair]) -> Iterator[tuple[Any, ...]]:
    """The values under `HEADER`."""
    for source, target, probability, chosen, decided_by, *_ in pairs:
        labels = alignment.source[source].label, alignment.target[target].label
        yield source, target, float(probability), bool(chosen), decided_by, *labels


def columns(alignment: Alignment, *, all: bool = False) -> dict[str, list[Any]]:
    """The chosen pairs, or all candidates, column by column: what a data frame is made from."""
    found = list(rows(alignment, alignment.candidates if all else alignment.pairs))
    return {name: [row[at] for row in found] for at, name in enumerate(HEADER)}


def reasons(alignment: Alignment, pairs: Sequence[Pair], digits: int) -> list[list[float | str]]:
    """Each pair's contributions. JSON has no infinity, so that is given as a word."""
    places = {pair: at for at, pair in enumerate(alignment.candidates)}
    shape = len(alignment.contributions), len(alignment.candidates)
    table = np.array(list(alignment.contributions.values()), float).reshape(shape)
    table = table.T[[places[pair] for pair in pairs]].round(digits)
    found: list[list[float | str]] = table.tolist()
    for row, column in np.argwhere(~np.isfinite(table)).tolist():
        found[row][column] = json.dumps(found[row][column])
    return found


def number(value: float) -> str:
    """Significant digits, so that unlikely candidates keep their order."""
    return f"{value:.6g}"
