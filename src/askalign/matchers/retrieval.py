"""Candidate pairs: each element's nearest on the other side, under several kinds of vector."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from askalign.arrays import Floats, Ints
from askalign.matchers.pool import Pool
from askalign.matchers.vectors import Rows
from askalign.models.store import workers
from askalign.schema import Kind

NO_PAIRS: Ints = np.zeros((2, 0), int)
# Up to this many pairs, all are candidates.
ALL_PAIRS = 10_000
_NEAREST = range(4, 16)
# Dense similarities are computed this many at a time.
_BLOCK = 4_000_000
# A sparse feature that would link more pairs than this per element is too common to search by.
_LINKS_PER_ELEMENT = 5


def retrieve(pool: Pool, views: Sequence[tuple[Rows, Ints]]) -> Ints:
    """A view is a matrix of unit rows, and the element that owns each row."""
    found = [NO_PAIRS]
    for sources, targets in _comparable(pool):
        if len(sources) * len(targets) <= ALL_PAIRS:
            found.append(np.stack(np.meshgrid(sources, targets)).reshape(2, -1))
            continue
        for rows, owners in views:
            sides = [np.flatnonzero(np.isin(owners, side)) for side in (sources, targets)]
            for side, elements in enumerate((sources, targets)):
                # The fewer elements a side has, the further each can afford to look.
                count = int(np.clip(2000 // len(elements), _NEAREST[0], _NEAREST[-1]))
                own, other = sides[side], sides[1 - side]
                near = nearest(rows[own], rows[other], count)
                ends = owners[np.stack([own[near[0]], other[near[1]]])]
                found.append(ends[::-1] if side else ends)
    return distinct(np.hstack(found), len(pool))


def distinct(ends: Ints, elements: int) -> Ints:
    """Each pair once, ordered by source and then target."""
    return np.stack(np.divmod(np.unique(ends[0].astype(np.int64) * elements + ends[1]), elements))


def _comparable(pool: Pool) -> Iterator[tuple[Ints, Ints]]:
    """A property is never a class or a concept; a column may be any of them."""
    columns, properties = pool.are(Kind.COLUMN), pool.are(Kind.PROPERTY)
    on_source = np.arange(len(pool)) < pool.split
    for left, right in (
        (columns, pool.matchable),
        (properties, properties | columns),
        (~columns & ~properties, ~properties),
    ):
        sources = np.flatnonzero(left & pool.matchable & on_source)
        targets = np.flatnonzero(right & pool.matchable & ~on_source)
        if len(sources) and len(targets):
            yield sources, targets


def nearest(queries: Rows, rows: Rows, count: int) -> Ints:
    """For each query, the rows with the largest positive dot products, as (query, row) pairs."""
    if isinstance(queries, csr_array) and isinstance(rows, csr_array):
        return _nearest_sparse(queries, rows, count)
    return _nearest_dense(np.asarray(queries), np.asarray(rows), count)


def _nearest_sparse(queries: csr_array, rows: csr_array, count: int) -> Ints:
    from sparse_dot_topn import sp_matmul_topn

    holders = [np.bincount(m.indices, minlength=m.shape[1]) for m in (queries, rows)]
    limit = max(_LINKS_PER_ELEMENT * (queries.shape[0] + rows.shape[0]), 10 * ALL_PAIRS)
    useful = np.flatnonzero(holders[0] * holders[1] <= limit)
    left, right = csr_matrix(queries[:, useful]), csr_matrix(rows[:, useful].T)
    if not (left.nnz and right.nnz):
        return NO_PAIRS
    return np.stack(sp_matmul_topn(left, right, count, n_threads=workers()).nonzero())


def _nearest_dense(queries: Floats, rows: Floats, count: int) -> Ints:
    found = []
    step = max(_BLOCK // len(rows), 1)
    for start in range(0, len(queries), step):
        block = queries[start : start + step] @ rows.T
        # A few passes for the maximum are quicker than one partial sort.
        for _ in range(min(count, len(rows))):
            at = np.stack([np.arange(len(block)), block.argmax(axis=1)])
            found.append(at[:, block[tuple(at)] > 0] + [[start], [0]])
            block[tuple(at)] = -1
    return np.hstack(found)
