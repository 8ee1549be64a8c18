"""Nearest-neighbour search over sparse or dense rows."""

import numpy as np
from scipy.sparse import csr_array

from askalign.matchers.vectors import (
    Rows,
    matrix,
    normalised,
    top_products,
)
from askalign.support.arrays import Floats, Ints

# Dense similarities are computed this many at a time.
_BLOCK = 1_000_000
# A sparse search uses its rarest features, up to this many products for each row.
_PRODUCTS_PER_ROW = 1500
# Past this many pairs, a dense search looks only in the clusters nearest to each query.
MAX_EXACT_PAIRS = 50_000_000
_CLUSTERS_SEARCHED = 10


def nearest(queries: Rows, rows: Rows, count: int) -> Ints:
    """For each query, the rows with the largest positive dot products, as (query, row) pairs."""
    if isinstance(queries, csr_array) and isinstance(rows, csr_array):
        return _nearest_sparse(queries, rows, count)
    exact = queries.shape[0] * rows.shape[0] <= MAX_EXACT_PAIRS
    search = _nearest_dense if exact else _nearest_clustered
    best, scores = search(np.asarray(queries), np.asarray(rows), count)
    return np.stack([np.nonzero(scores > 0)[0], best[scores > 0]])


def _nearest_sparse(queries: csr_array, rows: csr_array, count: int) -> Ints:
    holders = [np.bincount(m.indices, minlength=m.shape[1]) for m in (queries, rows)]
    products = holders[0] * holders[1]
    rarest = np.argsort(products, kind="stable")
    affordable = products[rarest].cumsum() <= _PRODUCTS_PER_ROW * (queries.shape[0] + rows.shape[0])
    useful = np.sort(rarest[affordable])
    return np.stack(top_products(queries[:, useful], rows[:, useful], count).nonzero())


def _nearest_dense(queries: Floats, rows: Floats, count: int) -> tuple[Ints, Floats]:
    """For each query, its best rows and their scores."""
    best = np.zeros((len(queries), count), int)
    scores = np.full(best.shape, -1, np.float32)
    step = max(_BLOCK // max(len(rows), 1), 1)
    for start in range(0, len(queries), step):
        block, at = queries[start : start + step] @ rows.T, slice(start, start + step)
        each = np.arange(len(block))
        # A few passes for the maximum are quicker than one partial sort.
        for rank in range(min(count, len(rows))):
            best[at, rank] = top = block.argmax(axis=1)
            scores[at, rank], block[each, top] = block[each, top], -1
    return best, scores


def _nearest_clustered(queries: Floats, rows: Floats, count: int) -> tuple[Ints, Floats]:
    """The same, approximately: an inverted file over k-means clusters of the rows."""
    size = int(2 * len(rows) ** 0.5)
    centres = rows[np.linspace(0, len(rows) - 1, size).astype(int)]
    for _ in range(3):
        homes = _nearest_dense(rows, centres, 1)[0][:, 0]
        members = matrix(homes, np.arange(len(rows)), 1, (size, len(rows)))
        centres = normalised(members @ rows)
    searched = _nearest_dense(queries, centres, min(_CLUSTERS_SEARCHED, size))[0]
    askers = matrix(
        searched.ravel(), np.arange(searched.size) // searched.shape[1], 1, (size, len(queries))
    )

    best = np.zeros((len(queries), count), int)
    scores = np.full(best.shape, -1, np.float32)
    for cluster in np.flatnonzero(np.diff(members.indptr)):
        inside, asking = (
            m.indices[slice(*m.indptr[cluster : cluster + 2])] for m in (members, askers)
        )
        found, their = _nearest_dense(queries[asking], rows[inside], count)
        found, their = np.c_[best[asking], inside[found]], np.c_[scores[asking], their]
        top = np.arange(len(asking))[:, None], np.argsort(-their, axis=1, kind="stable")[:, :count]
        best[asking], scores[asking] = found[top], their[top]
    return best, scores
