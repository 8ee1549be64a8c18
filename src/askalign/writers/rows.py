"""Which pairs a mapping holds, and what it says of each."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

lazy import numpy as np

from askalign.alignment import EVIDENCE, Alignment, Pair
from askalign.questions import PERSON
from askalign.schema import Relation

HEADER = (
    *("source", "target", "probability", "chosen", "decided_by"),
    *("source_label", "target_label", "relation"),
)
_ROOTED = re.compile(r"[/\\~.]|\w:")


def stated(pair: Pair) -> Pair:
    """The pair as a file must put it, since a person's unchosen row reads back as their no."""
    if pair.chosen or pair.rejected or pair.decided_by != PERSON:
        return pair
    if pair.relation != Relation.EXACT:
        # A job for equivalences does not choose this link, but a person made it.
        return pair._replace(chosen=True, probability=1.0)
    return pair._replace(decided_by=EVIDENCE)


def every_pair(alignment: Alignment) -> list[Pair]:
    return [stated(pair) for pair in alignment.candidates]


def chosen_or_decided(alignment: Alignment) -> list[Pair]:
    """The chosen pairs, and those that a person linked or rejected."""
    return [pair for pair in every_pair(alignment) if pair.chosen or pair.decided_by == PERSON]


@cache
def public_name(verifier: str) -> str:
    """A verifier's name without its server's address, or the folders that it was loaded from.

    >>> public_name("openai:small@http://inner/v1"), public_name("replay:/home/me/answers.tsv")
    ('openai:small', 'replay:answers.tsv')
    """
    kind, _, place = re.sub(r"@https?://.*", "", verifier).partition(":")
    if kind in ("replay", "simulate") or _ROOTED.match(place):
        place = PureWindowsPath(place).name
    return f"{kind}:{place}" if place else kind


def rows(alignment: Alignment, pairs: Iterable[Pair]) -> Iterator[tuple[Any, ...]]:
    """The values under `HEADER`."""
    for pair in pairs:
        yield (
            *(pair.source, pair.target, float(pair.probability), bool(pair.chosen)),
            pair.decided_by,
            *(alignment.source[pair.source].label, alignment.target[pair.target].label),
            str(pair.relation),
        )


def columns(alignment: Alignment, *, all: bool = False) -> dict[str, list[Any]]:
    """The chosen pairs or, with `all`, every candidate: a list for each column of a data frame."""
    found = list(rows(alignment, every_pair(alignment) if all else alignment.pairs))
    return {name: [row[at] for row in found] for at, name in enumerate(HEADER)}


def reasons(alignment: Alignment, pairs: Sequence[Pair], digits: int) -> list[list[float | str]]:
    """Each pair's contributions. JSON has no infinity, so that is given as a word."""
    places = {pair[:2]: at for at, pair in enumerate(alignment.candidates)}
    shape = len(alignment.contributions), len(alignment.candidates)
    table = np.array(list(alignment.contributions.values()), float).reshape(shape)
    table = table.T[[places[pair[:2]] for pair in pairs]].round(digits)
    found: list[list[float | str]] = table.tolist()
    for row, column in np.argwhere(~np.isfinite(table)).tolist():
        found[row][column] = json.dumps(found[row][column])
    return found


def number(value: float) -> str:
    """Significant digits, so that unlikely candidates keep their order."""
    return f"{value:.6g}"
