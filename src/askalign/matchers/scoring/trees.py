"""A sum of small decision trees, evaluated with NumPy."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from askalign.support.arrays import Floats, Ints

# A tree's leaves are the bits of one 16-bit number.
MAX_LEAVES = 16
# Rows are taken this many at a time, so that their comparisons stay in the processor's cache.
_CHUNK = 1024


@dataclass(frozen=True, eq=False)
class Trees:
    """Each array has a row for each tree. Leaves are numbered from the left.

    No tree is walked. Every split that sends a row to the right rules out the leaves on its left,
    and the row's leaf is the first that remains (QuickScorer: Lucchese et al. 2015).
    """

    # For each split: its feature, the most that goes left, and the leaves on its left as bits.
    features: Ints
    thresholds: Floats
    left_leaves: Ints
    # For each leaf, its value divided among any number of accounts.
    values: Floats

    def __call__(self, columns: Floats) -> Floats:
        """Each row's total in each account. `columns` has one row for each feature."""
        trees, leaves, accounts = self.values.shape
        totals = np.zeros((columns.shape[1], accounts), np.float32)
        values, firsts = self.values.reshape(-1, accounts), leaves * np.arange(trees, dtype="i4")
        for start in range(0, len(totals) if trees else 0, _CHUNK):
            chunk = np.ascontiguousarray(columns[:, start : start + _CHUNK])
            count = chunk.shape[1]
            ruled_out = np.zeros((trees, count), np.uint16)
            for feature, threshold, left in zip(
                self.features.T, self.thresholds.T, self.left_leaves.T, strict=True
            ):
                ruled_out |= (chunk[feature] > threshold[:, None]) * left[:, None]
            # The number of ones before the first zero.
            leaf = np.bitwise_count(ruled_out & ~(ruled_out + 1)).T + firsts
            reached = csr_array(
                (np.ones(leaf.size, np.float32), leaf.ravel(), trees * np.arange(count + 1)),
                shape=(count, len(values)),
            )
            totals[start : start + count] = reached @ values
        return totals
