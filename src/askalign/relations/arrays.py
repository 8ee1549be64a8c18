"""Small steps on the pairs of a job, which are ordered by source."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from askalign.matchers.vectors import group_max
from askalign.support.arrays import Floats, Ints


def at_pairs(rows: csr_array, ends: Ints) -> Floats:
    """The entries of a sparse matrix at (row, column) pairs."""
    if not ends.size:
        return np.zeros(0, np.float32)
    rows.sort_indices()
    return np.asarray(rows[ends[0], ends[1]], np.float32)


def averaging(rows: csr_array) -> csr_array:
    """The matrix with each row scaled to add up to one, if it has entries."""
    return csr_array(diags_array(1 / np.maximum(rows.sum(axis=1), 1e-9)) @ rows)


def ranks(scores: Floats, groups: Ints) -> Ints:
    """Each score's place in its group, from 0 for the highest."""
    order = np.lexsort((-scores, groups))
    places = np.empty(len(order), int)
    places[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return places


def shares(log_odds: Floats, groups: Ints) -> Floats:
    """Each one's probability, if at most one in a group is true. The odds are against none."""
    count = groups.max(initial=0) + 1
    most = group_max(log_odds, groups, count)
    odds = np.exp(log_odds - most[groups])
    return np.asarray(odds / (np.bincount(groups, odds, count) + np.exp(-most))[groups])
