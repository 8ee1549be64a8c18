"""Room for the true pairs that retrieval never proposed.

Their number has a Gamma prior, which is updated by how many have turned up in the part of the job
that somebody has searched in full. They lie where both elements still lack a partner.
"""

import numpy as np

from askalign.support.arrays import Floats, Ints, Mask

# Of the true pairs, retrieval misses about this share on the benchmarks where it has to choose.
UNLISTED_SHARE = 0.015
# The prior's shape: it counts like this many pairs found.
PSEUDO_PAIRS = 2.0
# An element that has a partner is this much as likely as one without to have an unlisted one.
SECOND_PARTNER = 0.05


def unlisted_partners(
    ends: Ints,
    *,
    prior: Floats,
    posterior: Floats,
    matchable: list[Mask],
    unsearched: list[Floats],
    found: float,
) -> list[Floats]:
    """For each side and element, how many partners it is expected to have among no candidates.

    Args:
        ends: Each candidate pair's source and target, numbered within their sides.
        prior, posterior: The candidates' probabilities before any answer, and now.
        unsearched: For each element, the share of the other side not yet searched for it.
        found: How many true pairs the searches have found outside the candidates.
    """

    def lacking(side: int, probabilities: Floats) -> Floats:
        partners = np.bincount(ends[side], probabilities, len(matchable[side]))
        weights: Floats = matchable[side] * np.maximum(1 - partners, SECOND_PARTNER)
        return weights

    before = [lacking(side, prior) for side in (0, 1)]
    totals = [max(weights.sum(), 1e-9) for weights in before]
    searched = 1 - np.prod([before[side] @ unsearched[side] / totals[side] for side in (0, 1)])
    untried = max(1 - len(prior) / max(matchable[0].sum() * matchable[1].sum(), 1), 0)
    expected = UNLISTED_SHARE * untried * posterior.sum()
    total = expected * (PSEUDO_PAIRS + found) / (PSEUDO_PAIRS + expected * searched)
    shares = [lacking(side, posterior) * unsearched[side] / totals[side] for side in (0, 1)]
    return [total * shares[side] * shares[1 - side].sum() for side in (0, 1)]
