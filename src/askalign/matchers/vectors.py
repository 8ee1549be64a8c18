"""Sparse and dense rows, compared pair by pair."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix
lazy from sparse_dot_topn import sp_matmul_topn

from askalign.models.store import workers
from askalign.support.arrays import Floats, Ints, Mask

Rows = csr_array | Floats

# Pairs are compared this many at a time, which bounds memory.
_CHUNK = 8192
# One product of all rows is quicker while it has at most so many cells for each pair that is
# wanted: for sparse rows, and for dense ones.
_BLOCK_RATIO, _MAX_BLOCK = (20, 60), 10_000_000


def matrix(rows: Ints, columns: Ints, values: Floats | float, shape: tuple[int, int]) -> csr_array:
    """Repeated entries add up."""
    data = np.broadcast_to(np.asarray(values, np.float32), len(rows))
    return csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def counted(bags: Iterable[Mapping[str, float]]) -> csr_array:
    """A row for each bag and a column for each distinct key."""
    bags = list(bags)
    columns, width = numbered([key for bag in bags for key in bag])
    rows = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    values = np.array([count for bag in bags for count in bag.values()], float)
    return matrix(rows, columns, values, (len(bags), width))


def numbered(items: Sequence[Hashable]) -> tuple[Ints, int]:
    """Give equal items one number, in order of first appearance; and count the numbers."""
    numbers = {item: number for number, item in enumerate(dict.fromkeys(items))}
    return np.fromiter(map(numbers.__getitem__, items), np.int64, len(items)), len(numbers)


def ngrams(texts: Sequence[str], size: int) -> csr_array:
    """Counts of each text's runs of up to three characters."""
    letters = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    owner = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    count = max(len(letters) - size + 1, 0)
    code = np.zeros(count, np.int64)
    for offset in range(size):
        code = code << 21 | letters[offset : offset + count]
    whole = owner[:count] == owner[size - 1 :]
    distinct, columns = np.unique(code[whole], return_inverse=True)
    return matrix(owner[:count][whole], columns, 1, (len(texts), len(distinct)))


def idf(rows: csr_array) -> Floats:
    """Each column's inverse document frequency."""
    holders = np.bincount(rows.indices, minlength=rows.shape[1])
    return np.log1p(rows.shape[0] / np.maximum(holders, 1)).astype(np.float32)


def unit_rows(rows: csr_array, weights: Floats | None = None) -> csr_array:
    """Rows of length one from the counts' square roots, so that no one count dominates."""
    data = np.sqrt(rows.data) * (1 if weights is None else weights[rows.indices])
    owner = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    lengths = np.sqrt(np.bincount(owner, data**2, rows.shape[0]))
    scaled = (data / np.maximum(lengths[owner], 1e-12)).astype(np.float32)
    return csr_array((scaled, rows.indices, rows.indptr), shape=rows.shape)


def tf_idf(rows: csr_array) -> csr_array:
    return unit_rows(rows, idf(rows))


def normalised(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return scaled


def dots(rows: Rows, ends: Ints, others: Rows | None = None) -> Floats:
    """For each pair, the dot product of its first end's row and its second's (in `others`)."""
    others = rows if others is None else others
    if ends.size:
        lows, highs = ends.min(axis=1), ends.max(axis=1) + 1
        dense = isinstance(rows, np.ndarray)
        if (highs - lows).prod() <= min(_BLOCK_RATIO[dense] * ends.shape[1], _MAX_BLOCK):
            block: Any = rows[lows[0] : highs[0]] @ others[lows[1] : highs[1]].T
            cells: Floats = block if dense else block.toarray()
            return np.asarray(cells[ends[0] - lows[0], ends[1] - lows[1]], np.float32)
    products = np.zeros(ends.shape[1], np.float32)
    for start in range(0, len(products), _CHUNK):
        first, second = ends[:, start : start + _CHUNK]
        left, right = rows[first], others[second]
        products[start : start + _CHUNK] = (
            np.einsum("ij,ij->i", left, right)
            if isinstance(left, np.ndarray)
            else left.multiply(right).sum(axis=1)
        )
    return products


def top_products(queries: csr_array, rows: csr_array, count: int, least: float = 0) -> csr_array:
    """For each query, its largest dot products with the rows, of those above `least`."""
    if not (queries.nnz and rows.nnz):
        return csr_array(queries @ rows.T)
    left, right = csr_matrix(queries), csr_matrix(rows.T)
    return csr_array(sp_matmul_topn(left, right, count, least, n_threads=workers()))


def cross_parts(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Cross the parts of each pair's two ends, where item i has parts starts[i]:starts[i + 1].

    Returns the pairs of parts, and which pair each came from.
    """
    counts = np.diff(starts)[ends]
    sizes = counts[0] * counts[1]
    pair = np.repeat(np.arange(len(sizes)), sizes)
    within = np.arange(len(pair)) - (np.cumsum(sizes) - sizes)[pair]
    return starts[ends][:, pair] + np.divmod(within, counts[1, pair]), pair


def both(mask: Mask, ends: Ints) -> Mask:
    """The pairs whose two ends are both in the mask."""
    pairs: Mask = mask[ends[0]] & mask[ends[1]]
    return pairs


def group_max(values: Floats, groups: Ints, count: int, least: float = 0.0) -> Floats:
    """The largest value in each group."""
    result = np.full(count, least, values.dtype)
    np.maximum.at(result, groups, values)
    return result


def centred(values: Floats, present: Mask) -> Floats:
    """Evidence that only some pairs have: above or below this job's usual, and zero if absent."""
    return np.where(present, values - (values[present].mean() if present.any() else 0), 0)
