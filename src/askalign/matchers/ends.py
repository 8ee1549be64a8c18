"""Sets of pairs, each held as `ends`: a row of source numbers over a row of target numbers."""

import numpy as np

from askalign.support.arrays import Ints, Mask

NO_PAIRS: Ints = np.zeros((2, 0), int)


def distinct(ends: Ints, elements: int) -> Ints:
    """Each pair once, ordered by source and then target."""
    return np.stack(np.divmod(np.unique(ends[0].astype(np.int64) * elements + ends[1]), elements))


def among(ends: Ints, others: Ints) -> Mask:
    """Which of the pairs are also in `others`."""
    return np.isin([1 << 32, 1] @ ends, [1 << 32, 1] @ others)


def positions(ends: Ints, ordered: Ints) -> Ints:
    """Where each pair is in `ordered`, which has them all and is ordered as by `distinct`."""
    return np.searchsorted([1 << 32, 1] @ ordered, [1 << 32, 1] @ ends)
