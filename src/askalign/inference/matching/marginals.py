"""Marginals of the distribution over all matchings of the candidate pairs.

A matching's weight is the product of its pairs' odds, times an element's `sharing` (0 to 1) for
each partner that the element has beyond its first. Sharing 0 is a strict one-partner rule, and 1
is no competition. `ends` has two rows, each pair's source and target, numbered in one sequence.
"""

from functools import cache

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from askalign.support.arrays import Floats, Ints

# Stands in for zero: small enough to be strict, large enough to keep logarithms finite.
STRICT = 1e-30
# Past these log-odds, sums of odds lose their smaller terms to rounding.
_LIMIT = 16.0
_SWEEPS = 60
_TOLERANCE = 1e-3
_ENUMERATED_PAIRS = 10
_NEGLIGIBLE_ODDS = 0.05


def competition(ends: Ints, log_odds: Floats, sharing: Floats) -> Floats:
    """What its rivals add to each pair's log-odds. Infinite log-odds are final."""
    sharing = np.maximum(sharing, STRICT)
    # Beside a certain partner, every other partner is an extra one, at a fixed price.
    taken = np.bincount(ends[:, log_odds == np.inf].ravel(), minlength=len(sharing)) > 0
    price = np.where(taken, np.log(sharing), 0.0)[ends].sum(axis=0)
    sharing = np.where(taken, 1.0, sharing)
    final = np.isinf(log_odds)
    odds = np.where(final, 0.0, np.exp(np.minimum(log_odds + price, _LIMIT)))

    messages = _propagate(ends, odds, sharing)
    effect = np.log(messages).sum(axis=0)
    # Propagation is exact on trees, but overconfident in a tight loop such as two twins a side.
    groups = _small_loops(ends, odds, len(sharing))
    if groups:
        outside = odds * messages[::-1]
        outside[:, np.concatenate(groups)] = 0
        first = _message(_totals(ends, np.log1p(sharing[ends] * outside), len(sharing)), sharing)
        for group in groups:
            effect[group] = _enumerate(ends[:, group], odds[group], first, sharing)
    return np.where(final, 0.0, price + effect)


def _totals(ends: Ints, terms: Floats, elements: int) -> Floats:
    return np.bincount(ends.ravel(), terms.ravel(), elements)


def _message(rivals: Floats, sharing: Floats) -> Floats:
    """The factor on a pair's odds, given the sum of log(1 + sharing * odds) over its rivals."""
    some_rival = np.expm1(np.clip(rivals, 0, 300))
    message: Floats = sharing * (1 + some_rival) / (sharing + some_rival)
    return message


def _propagate(ends: Ints, odds: Floats, sharing: Floats) -> Floats:
    """Belief propagation: the factor that each pair gets from its source and from its target."""
    messages = np.ones(ends.shape)
    shares = sharing[ends]
    previous = np.zeros(len(odds))
    for _ in range(_SWEEPS):
        for side in (0, 1):
            terms = np.log1p(shares[side] * odds * messages[1 - side])
            totals = _totals(ends[side], terms, len(sharing))
            messages[side] = _message(totals[ends[side]] - terms, shares[side])
        current = 1 / (1 + odds * messages[0] * messages[1])
        if np.abs(current - previous).max(initial=0) < _TOLERANCE:
            break
        previous = current
    return messages


def _small_loops(ends: Ints, odds: Floats, elements: int) -> list[Ints]:
    """The connected groups of plausible pairs that hold a cycle and can be enumerated."""
    live = np.flatnonzero(odds > _NEGLIGIBLE_ODDS)
    graph = coo_array((np.ones(len(live)), tuple(ends[:, live])), shape=(elements, elements))
    count, component = connected_components(graph, directed=False)
    of_pair = component[ends[0, live]]
    pairs = np.bincount(of_pair, minlength=count)
    wanted = ((pairs >= np.bincount(component)) & (pairs <= _ENUMERATED_PAIRS))[of_pair]
    order = np.argsort(of_pair[wanted], kind="stable")
    starts = np.unique(of_pair[wanted][order], return_index=True)[1]
    return np.split(live[wanted][order], starts)[1:]


@cache
def _subsets(count: int) -> Floats:
    return (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(float)


def _enumerate(ends: Ints, odds: Floats, first: Floats, sharing: Floats) -> Floats:
    """Exact competition in one group. `first` is the factor on an element's first partner."""
    elements = np.unique(ends)
    chosen = _subsets(len(odds))
    partners = chosen @ (ends[:, :, None] == elements).any(axis=0)
    matched = np.minimum(partners, 1)
    log_weights = (
        chosen @ np.log(odds)
        + matched @ np.log(first[elements])
        + (partners - matched) @ np.log(sharing[elements])
    )
    weights = np.exp(log_weights - log_weights.max())
    effect: Floats = np.log(weights @ chosen) - np.log(weights @ (1 - chosen)) - np.log(odds)
    return effect
