"""A result, or a part of one, as the data that pages draw. `assets/job.js` reads it back.

Rows are tuples, and name elements by their place in the snapshot, which keeps a report small.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import compress, count
from operator import itemgetter
from typing import Any

import numpy as np

from askalign.alignment import Alignment, Pair
from askalign.questions import NO_PARTNER, PERSON, Side
from askalign.schema import Element, Kind, LinkType, Relation, Schema
from askalign.writers.disclosure import MIN_DOUBT, Disclosure
from askalign.writers.rows import public_name

# A chosen pair below this probability is marked for checking.
MIN_SURE = 0.9
# Of the hopeless candidates, which would be most of a report, each element keeps this many.
MIN_CANDIDATES = 2
# JSON has no infinity, so the weight of a final decision is written as this.
FINAL_WEIGHT = 1e9

type Data = dict[str, Any]
# For each element of one side, by its id, its place in the snapshot.
type Numbers = dict[str, int]


class Status(StrEnum):
    CONFIRMED = "confirmed"
    MATCH = "match"
    DOUBTFUL = "doubtful"
    RUNNER_UP = "runner-up"
    REJECTED = "rejected"
    # A person gave one of its elements other partners, or none.
    RULED_OUT = "ruled-out"


def status(alignment: Alignment, pair: Pair) -> Status:
    if pair.rejected:
        return Status.REJECTED
    if pair.decided_by == PERSON:
        # A job for equivalences does not choose a link of another kind, though a person made it.
        other_kind = not alignment.relations and pair.relation is not Relation.EXACT
        return Status.CONFIRMED if pair.chosen or other_kind else Status.RULED_OUT
    if pair.chosen:
        return Status.MATCH if pair.probability >= MIN_SURE else Status.DOUBTFUL
    return Status.RUNNER_UP


def noun(schema: Schema) -> str:
    tabular = any(element.kind in (Kind.TABLE, Kind.COLUMN) for element in schema.elements[:1])
    return "column" if tabular else "term"


def whole(
    alignment: Alignment, sides: Sequence[Disclosure], *, all: bool = False, described: bool = True
) -> Data:
    """Every element and answer, and the pairs worth a look.

    Args:
        all: Even the hopeless candidates.
        described: False leaves out the sides and their elements, for a page that has them.
    """
    mentioned = {(one.source, one.target) for one in alignment.exchanges} | {*alignment.comments}
    sources: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    places = []
    for place, pair in enumerate(alignment.candidates):
        sources[pair.source] += 1
        targets[pair.target] += 1
        among_best = min(sources[pair.source], targets[pair.target]) <= MIN_CANDIDATES
        plausible = pair.chosen or pair.rejected or pair.probability >= MIN_DOUBT
        if all or among_best or plausible or pair[:2] in mentioned:
            places.append(place)
    numbers = [_numbered(element.id for element in side.schema) for side in sides]
    return _pairs(alignment, numbers, places) | (_sides(sides, numbers) if described else {})


def around(alignment: Alignment, sides: Sequence[Disclosure], ids: Sequence[set[str]]) -> Data:
    """Some elements of each side, the pairs between them, and their matches and relatives."""
    family = [_family(side.schema, own) for side, own in zip(sides, ids, strict=True)]
    (sources, targets), (near_sources, near_targets) = ids, family
    near = {place for side in Side for place in touching(alignment, side, family[side])}
    places = [
        place
        for place in sorted(near)
        if (pair := alignment.candidates[place]).chosen
        or (pair.source in sources and pair.target in targets)
    ]
    for pair in map(alignment.candidates.__getitem__, places):
        near_sources.add(pair.source)
        near_targets.add(pair.target)
    numbers = [_numbered(sorted(own)) for own in family]
    return _pairs(alignment, numbers, places) | _sides(sides, numbers)


def touching(alignment: Alignment, side: Side, ids: set[str]) -> Iterator[int]:
    """The places of these elements' candidates. Every answer waits for this, so no Python loops."""
    return compress(count(), map(ids.__contains__, map(itemgetter(side), alignment.candidates)))


def _family(schema: Schema, ids: Iterable[str]) -> set[str]:
    """The elements, their children and all their ancestors."""
    found, waiting = set(), list(ids)
    children = {child.id for id in waiting for child in schema.children(schema[id])}
    while waiting:
        if (id := waiting.pop()) not in found:
            found.add(id)
            waiting += schema[id].linked(LinkType.PARENT)
    return found | children


def _numbered(ids: Iterable[str]) -> Numbers:
    return {id: number for number, id in enumerate(ids)}


def _sides(sides: Sequence[Disclosure], numbers: Sequence[Numbers]) -> Data:
    return {
        "sides": [
            {"name": side.schema.name, "noun": noun(side.schema), "elements": _elements(side, own)}
            for side, own in zip(sides, numbers, strict=True)
        ]
    }


def _pairs(alignment: Alignment, numbers: Sequence[Numbers], places: list[int]) -> Data:
    """`places` are positions among the alignment's candidates."""
    # An answer or a comment on one element has nothing at its other end.
    sources, targets = ({NO_PARTNER: -1} | own for own in numbers)
    weights = np.array([np.asarray(part)[places] for part in alignment.contributions.values()])
    weights = np.nan_to_num(weights, posinf=FINAL_WEIGHT, neginf=-FINAL_WEIGHT).round(2)
    reasons = weights.reshape(len(alignment.contributions), len(places)).T.tolist()
    pairs = [alignment.candidates[place] for place in places]
    return {
        "reasons": [public_name(why) for why in alignment.contributions],
        "pairs": [
            (
                *(sources[pair.source], targets[pair.target], _rounded(pair.probability)),
                *(status(alignment, pair), public_name(pair.decided_by), pair.relation),
                [weight or 0 for weight in own],
            )
            for pair, own in zip(pairs, reasons, strict=True)
        ],
        "answers": [
            (sources[s], targets[t], public_name(by), *said, _rounded(before), _rounded(after))
            for by, s, t, said, before, after in alignment.exchanges
            if s in sources and t in targets
        ],
        "comments": [
            (sources[s], targets[t], text)
            for (s, t), text in alignment.comments.items()
            if s in sources and t in targets
        ],
        "relations": alignment.relations,
        "minDoubt": MIN_DOUBT,
        "finalWeight": FINAL_WEIGHT,
    }


def _elements(side: Disclosure, numbers: Numbers) -> list[tuple[Any, ...]]:
    def linked(element: Element, link: LinkType) -> list[int]:
        return [numbers[id] for id in element.linked(link) if id in numbers]

    return [
        (
            *(element.id, element.title, _role(element), element.required, side.facts(element)),
            [name.text for name in element.names if name.text != element.title],
            *(linked(element, LinkType.PARENT), linked(element, LinkType.MEMBER)),
        )
        for element in map(side.schema.__getitem__, numbers)
    ]


def _role(element: Element) -> str:
    if element.kind is Kind.TABLE:
        return "table"
    if not element.matchable:
        return "context"
    return "group" if element.linked(LinkType.MEMBER) else "single"


def _rounded(probability: float) -> float:
    """Significant digits, so that unlikely candidates keep their order."""
    return float(f"{probability:.4g}")
