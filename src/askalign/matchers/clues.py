"""Evidence that all but settles a pair, whatever the names.

No suite has enough of it to learn from, so it is weighed by rule, after scoring.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from askalign.matchers.candidates import Candidates
from askalign.matchers.ends import among, positions
from askalign.matchers.index import ElementIndex
from askalign.matchers.scoring import Prior
from askalign.matchers.vectors import group_max
from askalign.readers.ontologies.xrefs import own_ids
from askalign.schema import DataType, Element, Scope
from askalign.support.arrays import Floats, Ints

# A clue of full strength lifts its pair to these log-odds, 0.97, or else by at least `_LEAST_LIFT`.
_SETTLED, _LEAST_LIFT = 3.5, 1.0
# What so many elements of one side share is a category, and no clue.
_MAX_HOLDERS = 4
# Columns with fewer different values can be equal by chance.
_MIN_DISTINCT = 5
# The strength of a label that is another term's exact synonym.
_SYNONYM = 0.6


class Clue(NamedTuple):
    reason: str
    ends: Ints
    # For each pair, from 0 to 1.
    strengths: Floats
    # In log-odds, what the other pairs of the two elements lose by it.
    penalty: float


def clues(index: ElementIndex) -> Iterator[Clue]:
    """Cross-references and exact synonyms between terms, and columns whose contents are equal."""
    if any(element.xrefs for element in index.elements):
        ids = [
            dict(zip((element.id for element in schema), own_ids(schema), strict=True))
            for schema in index.schemas
        ]
        # Two files may use one namespace for other things, so equal ids alone are no clue.
        cited = {xref for element in index.elements for xref in element.xrefs}
        keys = (
            {*element.xrefs, *ids[at >= index.source_count][element.id] & cited}
            for at, element in enumerate(index.elements)
        )
        yield Clue("cross-references", *_sharing_a_key(index, keys), penalty=5)
    # In a large ontology, most such pairs are not in the reference: its synonyms are loose.
    if not index.many_terms:
        ends, strengths = _sharing_a_key(index, _labels_and_synonyms(index))
        yield Clue("names", ends, _SYNONYM * strengths, penalty=0)
    if index.has_values.any():
        yield Clue("values", *_sharing_a_key(index, map(_contents, index.elements)), penalty=3)


def with_clue(prior: Prior, candidates: Candidates, clue: Clue) -> Prior:
    """The prior, with the clue's pairs lifted and their rivals lowered."""
    if not (clue.ends.size and len(candidates)):
        return prior
    strengths = np.zeros(len(candidates))
    kept = among(clue.ends, candidates.ends)
    np.maximum.at(strengths, positions(clue.ends[:, kept], candidates.ends), clue.strengths[kept])
    ends = candidates.rivalries
    strongest = group_max(np.tile(strengths, 2), ends.ravel(), ends.max() + 1)[ends].max(axis=0)
    lift = np.maximum(_SETTLED - prior.belief(candidates).log_odds, _LEAST_LIFT)
    return prior.adding(clue.reason, strengths * lift - clue.penalty * (strongest - strengths))


def _sharing_a_key(index: ElementIndex, keys: Iterable[Iterable[Hashable]]) -> tuple[Ints, Floats]:
    """The pairs that have a key in common. The more elements have it, the weaker each pair."""
    holders: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for element, own in enumerate(keys):
        for key in own if index.matchable[element] else ():
            holders[key][element >= index.source_count].append(element)
    shared = [sides for sides in holders.values() if max(map(len, sides)) <= _MAX_HOLDERS]
    ends = [pair for sides in shared for pair in product(*sides)]
    strengths = [1 / (len(s) * len(t)) for s, t in shared for _ in product(s, t)]
    return np.array(ends, int).reshape(-1, 2).T, np.array(strengths)


def _labels_and_synonyms(index: ElementIndex) -> Iterator[list[Hashable]]:
    """Keys by which a label that the other side lacks meets an exact synonym there."""
    labels = [{index.elements[at].label.casefold() for at in side} for side in index.sides]
    for at, element in enumerate(index.elements):
        side, label = int(at >= index.source_count), element.label.casefold()
        synonyms = (name.text for name in element.names if name.scope is Scope.EXACT)
        keys: list[Hashable] = [(1 - side, s.casefold()) for s in synonyms if not s.isupper()]
        yield keys + [(side, label)] * (label not in labels[1 - side])


def _contents(element: Element) -> list[Hashable]:
    counts = element.values.counts
    if element.values.permitted or len(counts) < _MIN_DISTINCT:
        return []
    # Any two tables can number their rows alike.
    if element.type is DataType.INTEGER:
        numbers = [int(value) for value in counts if value.isdecimal() and len(value) < 20]
        if numbers and max(numbers) - min(numbers) < 2 * len(numbers):
            return []
    return [frozenset(counts.items())]
