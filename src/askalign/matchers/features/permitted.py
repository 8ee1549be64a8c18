"""Evidence from a standard's lists of permitted values: would a column's data be allowed?"""

import numpy as np
from scipy.sparse import csr_array

from askalign.matchers.candidates import Candidates, Features
from askalign.matchers.vectors import counted, dots, group_max, ngrams, tf_idf, top_products
from askalign.schema import DataType

# Of each column of data, this many of the commonest values are looked up.
_LOOKED_UP = 12
# Each is compared with so many permitted values, of those with at least this cosine of trigrams.
_NEAREST, _LEAST_LIKENESS = 30, 0.3
_LETTERS = 60
# A side is a standard if this share of its columns has a list.
_STANDARD_SHARE = 0.25


def compare(candidates: Candidates) -> Features:
    """How well one column's values, sampled or permitted, fit those that the other permits."""
    index, ends = candidates.index, candidates.ends
    permitted = candidates.profiles.values.permitted
    if not permitted.any():
        return {}
    side = int(np.argmax([permitted[side].sum() for side in index.sides]))
    lists, data = ends[side], ends[1 - side]
    on_list_side = np.isin(np.arange(len(index)), index.sides[side])
    bags = [
        {
            value: element.values.counts[value] ** 0.5
            for value in element.values.examples(len(element.values.counts) if own else _LOOKED_UP)
        }
        for element, own in zip(index.elements, on_list_side, strict=True)
    ]
    holdings = counted(bags)
    texts = list(dict.fromkeys(value for bag in bags for value in bag))
    on_list_side &= permitted
    trigrams = tf_idf(ngrams([f" {text[:_LETTERS]} " for text in texts], 3))
    holders = csr_array(holdings.multiply(on_list_side[:, None]).T.sign())
    wanted, offered = (np.unique(holdings[side].indices) for side in (~on_list_side, on_list_side))
    near = top_products(trigrams[wanted], trigrams[offered], _NEAREST, _LEAST_LIKENESS).tocoo()

    # For each value of the data and each list, how like it the list's likest value is.
    found = holders[offered[near.col]].tocoo()
    cells, count = np.unique(
        wanted[near.row][found.row].astype(np.int64) * len(index) + found.col, return_inverse=True
    )
    likeness = group_max(near.data[found.row], count, len(cells))
    values, columns = np.divmod(cells, len(index))
    # That a list permits `unknown` says little, since most do.
    lists_with = np.bincount(values, likeness**2, len(texts))
    telling = 1 - np.log(np.maximum(lists_with, 1)) / np.log(
        2 + (on_list_side & index.has_values).sum()
    )
    shares = csr_array(holdings.multiply(1 / np.maximum(holdings.sum(axis=1), 1)[:, None]))

    def share(weights: np.ndarray) -> np.ndarray:
        best = csr_array((weights, (columns, values)), shape=shares.shape)
        return dots(shares, np.stack([data, lists]), best)

    few = np.array(
        [
            bool(e.values)
            and e.type in (DataType.TEXT, DataType.BOOLEAN)
            and sum(not v[0].isdigit() for v in e.values.counts) > len(e.values.counts) / 2
            and len(e.values.counts) <= max(0.7 * e.values.counts.total(), 1)
            for e in index.elements
        ]
    )[data]
    has_list = permitted[lists]
    # Only a standard gives a list wherever it expects categories.
    standard = permitted[index.sides[side]].mean() > _STANDARD_SHARE
    plain = share(likeness)
    return {
        "values permitted": share(likeness * telling[values]),
        "values not permitted": has_list * index.has_values[data] * (plain - 1),
        "categories without a list": -1.0 * (few & ~has_list & standard),
        "a list without categories": -1.0 * (~few & has_list & index.has_values[data]),
    }
