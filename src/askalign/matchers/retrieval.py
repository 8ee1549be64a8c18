"""Candidate pairs: each element's nearest on the other side, under several kinds of vector."""

from collections.abc import Iterator

import numpy as np

from askalign.matchers import abbreviations
from askalign.matchers.ends import NO_PAIRS, among, distinct
from askalign.matchers.index import ElementIndex
from askalign.matchers.nearest import nearest
from askalign.matchers.profiles import Profiles
from askalign.matchers.vectors import Rows, matrix, normalised
from askalign.schema import Kind
from askalign.support.arrays import Ints

# Up to this many pairs, all are candidates.
ALL_PAIRS = 10_000
# So are all of a table's pairs with this many like tables, unless two are very wide.
_NEAREST_TABLES, _MAX_PAIRS_OF_TABLES = 2, 2500
# How many neighbours an element gets in each space.
_NEAREST = range(4, 16)


def retrieve(
    profiles: Profiles,
    *,
    suggested: Ints = NO_PAIRS,
    excluded: Ints = NO_PAIRS,
    required: Ints = NO_PAIRS,
) -> Ints:
    """The candidate pairs' ends, ordered by source: those found or suggested, less the excluded,
    and all that are required."""
    index, found = profiles.index, [suggested]
    for sources, targets in _comparable(index):
        if len(sources) * len(targets) <= ALL_PAIRS:
            found.append(np.stack(np.meshgrid(sources, targets)).reshape(2, -1))
            continue
        for rows, owners in _views(profiles):
            sides = [np.flatnonzero(np.isin(owners, side)) for side in (sources, targets)]
            for side, elements in enumerate((sources, targets)):
                # The fewer elements a side has, the further each can afford to look.
                count = int(np.clip(2000 // len(elements), _NEAREST[0], _NEAREST[-1]))
                own, other = sides[side], sides[1 - side]
                near = nearest(rows[own], rows[other], count)
                ends = owners[np.stack([own[near[0]], other[near[1]]])]
                found.append(ends[::-1] if side else ends)
    ends = np.hstack([*found, *_within_like_tables(profiles)])
    return distinct(np.hstack([ends[:, ~among(ends, excluded)], required]), len(index))


def _within_like_tables(profiles: Profiles) -> Iterator[Ints]:
    """Every pair of columns of each table and its nearest: there, unlike names may match too."""
    index, tables = profiles.index, profiles.tables
    if max(tables.counts) < 2:
        return
    columns = np.flatnonzero(index.are(Kind.COLUMN) & index.matchable)
    members = matrix(tables.of[columns], columns, 1, (len(tables), len(index)))
    vectors = profiles.embeddings.of_elements
    titles = vectors[tables.elements] * (tables.elements >= 0)[:, None]
    vectors = normalised(normalised(members @ (vectors - vectors.mean(axis=0))) + titles)
    sides = [np.flatnonzero((tables.widths > 0) & (tables.on_target == on)) for on in (0, 1)]
    for step in (1, -1) if min(tables.counts) else ():
        own, other = sides[::step]
        near = nearest(vectors[own], vectors[other], _NEAREST_TABLES)
        for pair in zip(own[near[0]], other[near[1]], strict=True):
            if tables.widths[list(pair)].prod() <= _MAX_PAIRS_OF_TABLES:
                sources, targets = (members[[table]].indices for table in pair[::step])
                yield np.stack(np.meshgrid(sources, targets)).reshape(2, -1)


def _views(profiles: Profiles) -> Iterator[tuple[Rows, Ints]]:
    """Each space to search: a matrix of unit rows, and the element that owns each row."""
    index, embeddings = profiles.index, profiles.embeddings
    each, columns = np.arange(len(index)), index.are(Kind.COLUMN)
    yield profiles.names.searchable(), index.owners
    yield embeddings.of_elements, each
    yield profiles.values.rare_values, each
    if columns.any():
        yield abbreviations.sketches(index), each
    if (embeddings.described & columns).any():
        yield embeddings.of_descriptions, each


def _comparable(index: ElementIndex) -> Iterator[tuple[Ints, Ints]]:
    """A property is never a class or a concept; a column may be any of them."""
    columns, properties = index.are(Kind.COLUMN), index.are(Kind.PROPERTY)
    on_source = np.arange(len(index)) < index.source_count
    for left, right in (
        (columns, index.matchable),
        (properties, properties | columns),
        (~columns & ~properties, ~properties),
    ):
        sources = np.flatnonzero(left & index.matchable & on_source)
        targets = np.flatnonzero(right & index.matchable & ~on_source)
        if len(sources) and len(targets):
            yield sources, targets
