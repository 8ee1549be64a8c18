from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from askalign.inference.matching.belief import MatchingBelief
from askalign.inference.matching.marginals import competition


def enumerated(ends, log_odds, sharing):
    """Each pair's probability, from the weight of every subset of the pairs."""
    total, held = 0.0, np.zeros(len(log_odds))
    for subset in map(np.array, product([False, True], repeat=len(log_odds))):
        if subset[log_odds == -np.inf].any() or not subset[log_odds == np.inf].all():
            continue
        extra = np.maximum(np.bincount(ends[:, subset].ravel(), minlength=len(sharing)) - 1, 0)
        weight = np.exp(log_odds[subset & np.isfinite(log_odds)].sum()) * np.prod(sharing**extra)
        total += weight
        held += weight * subset
    return held / total


def marginals(ends, log_odds, sharing):
    return expit(log_odds + competition(ends, log_odds, sharing))


def graph(rng, side, pairs):
    chosen = np.sort(rng.choice(side * side, pairs, replace=False))
    sharing = np.repeat(rng.choice([0, 0.05, 0.5, 1], 2), side)
    return np.stack([chosen // side, side + chosen % side]), sharing


@pytest.mark.parametrize("seed", range(40))
def test_small_graphs_are_exact(seed):
    rng = np.random.default_rng(seed)
    ends, sharing = graph(rng, 4, rng.integers(1, 11))
    log_odds = rng.uniform(-2.9, 7, ends.shape[1])
    expected = enumerated(ends, log_odds, sharing)
    assert marginals(ends, log_odds, sharing) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_final_answers_condition_the_rest(seed):
    rng = np.random.default_rng(seed)
    ends, sharing = graph(rng, 3, 7)
    sharing = np.maximum(sharing, 0.2)
    log_odds = rng.uniform(0.5, 4, 7)
    log_odds[rng.choice(7, 2, replace=False)] = np.inf, -np.inf
    expected = enumerated(ends, log_odds, sharing)
    assert marginals(ends, log_odds, sharing) == pytest.approx(expected, abs=1e-3)


def test_loopy_graphs_stay_close():
    errors = []
    for rng in map(np.random.default_rng, range(12)):
        ends, sharing = graph(rng, 5, 12)
        log_odds = rng.normal(0, 2.5, 12)
        errors += [abs(marginals(ends, log_odds, sharing) - enumerated(ends, log_odds, sharing))]
    assert np.mean(errors) < 0.01
    assert np.max(errors) < 0.12


def test_twins_are_not_told_apart_by_a_whisker():
    ends = np.array([[0, 0, 1, 1], [2, 3, 2, 3]])
    probabilities = marginals(ends, np.array([9.2, 9, 9, 9.2]), np.zeros(4))
    assert probabilities[0] == pytest.approx(expit(0.4), abs=1e-3)


def test_contradicting_people_both_stand_under_a_strict_rule():
    ends = np.array([[0, 0, 0], [1, 2, 3]])
    belief = MatchingBelief(ends, np.full(3, 5.0), np.zeros(4)).given(np.array([np.inf, np.inf, 0]))
    assert belief.decide().tolist() == [True, True, False]
    assert belief.probabilities == pytest.approx([1, 1, 0])


@pytest.mark.parametrize("seed", range(10))
def test_a_strict_rule_holds_in_the_decision(seed):
    rng = np.random.default_rng(seed)
    ends, _ = graph(rng, 8, 50)
    chosen = MatchingBelief(ends, rng.normal(3, 1, 50), np.zeros(16)).decide()
    assert np.bincount(ends[:, chosen].ravel()).max() == 1
