import math
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import entr

from askalign.errors import InputError
from askalign.inference.ranking.subsets import Selector, information, select_subset

# Symmetric, asymmetric, never wrong about a match, perfect, and worse than chance.
CHANNELS = [(0.918, 0.918), (0.95, 0.6), (1.0, 0.8), (1.0, 1.0), (0.3, 0.3)]
INFORMED = [None, Selector.GREEDY, Selector.EXACT, Selector.SAMPLED]


def instance(seed, results, correspondences):
    rng = np.random.default_rng(seed)
    truth = rng.random((results, correspondences)) < rng.uniform(0.1, 0.9, correspondences)
    truth[:, 1], truth[:, 2] = truth[:, 0], ~truth[:, 0]
    return truth, rng.dirichlet(np.ones(results)), rng.integers(15, 41, correspondences) * 1.0


def select(truth, prior, costs, budget, selector, error_rates=CHANNELS[0], seed=0):
    chosen = select_subset(
        truth,
        prior,
        costs,
        budget,
        sensitivity=error_rates[0],
        specificity=error_rates[1],
        selector=selector,
        rng=np.random.default_rng(seed),
    )
    assert len(set(chosen)) == len(chosen)
    assert costs[chosen].sum() <= budget
    return chosen


def by_definition(truth, prior, sensitivity, specificity):
    """The entropy now, less the mean entropy after each list of answers."""
    yes = np.where(truth, sensitivity, 1 - specificity)
    left = 0.0
    for answers in product([True, False], repeat=truth.shape[1]):
        joint = prior * np.where(answers, yes, 1 - yes).prod(axis=1)
        if joint.sum():
            left += joint.sum() * entr(joint / joint.sum()).sum()
    return entr(prior).sum() - left


def partial_enumeration(value, costs, budget, affordable):
    best = max(value(subset) for subset in affordable if len(subset) <= 2)
    for subset in (subset for subset in affordable if len(subset) == 3):
        while fitting := [
            c for c in range(len(costs)) if c not in subset and costs[[*subset, c]].sum() <= budget
        ]:
            ratios = [(value((*subset, c)) - value(subset)) / costs[c] for c in fitting]
            subset = tuple(sorted((*subset, fitting[np.argmax(ratios)])))
        best = max(best, value(subset))
    return best


@pytest.mark.parametrize("error_rates", CHANNELS)
@pytest.mark.parametrize("size", [0, 1, 4, 7])
def test_information_is_the_expected_fall_in_entropy(error_rates, size):
    truth, prior, _ = instance(size, 6, 7)
    expected = by_definition(truth[:, :size], prior, *error_rates)
    assert information(truth[:, :size], prior, *error_rates) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("error_rates", CHANNELS)
@pytest.mark.parametrize("seed", range(12))
def test_selectors_against_plain_enumeration(error_rates, seed):
    truth, prior, costs = instance(seed, 3 + seed, 10)
    costs[seed % 10] *= [1, 0.1, 3][seed % 3]
    budget = 60 + 11 * seed

    @cache
    def value(subset):
        return information(truth[:, list(subset)], prior, *error_rates)

    subsets = (subset for size in range(11) for subset in combinations(range(10), size))
    affordable = [subset for subset in subsets if costs[list(subset)].sum() <= budget]
    optimum = max(map(value, affordable))
    found = {s: value(tuple(select(truth, prior, costs, budget, s, error_rates))) for s in INFORMED}
    assert found[Selector.EXACT] == found[None] == pytest.approx(optimum, abs=1e-9)
    assert found[Selector.GREEDY] >= (1 - 1 / math.e) * optimum
    papers = partial_enumeration(value, costs, budget, affordable)
    assert found[Selector.GREEDY] == pytest.approx(papers, abs=1e-9)


@pytest.mark.parametrize("error_rates", CHANNELS)
def test_sampled_is_close_to_exact(error_rates):
    shares = []
    for seed in range(10):
        truth, prior, costs = instance(seed, 14, 24)
        sampled, exact = (
            information(
                truth[:, select(truth, prior, costs, 150, s, error_rates)], prior, *error_rates
            )
            for s in (Selector.SAMPLED, Selector.EXACT)
        )
        shares.append(sampled / exact)
    assert min(shares) > 0.85
    assert np.mean(shares) > 0.96


@pytest.mark.parametrize("selector", INFORMED)
@pytest.mark.parametrize("budget", [2, math.inf])
def test_what_can_tell_nothing_is_not_asked(selector, budget):
    # The last result is ruled out, so the first three columns are settled.
    truth = np.array([[1, 0, 1, 1, 1, 0], [1, 0, 1, 0, 0, 1], [1, 0, 0, 0, 1, 1]], bool)
    job = truth, np.array([0.5, 0.5, 0]), np.ones(6), budget, selector
    assert len(select(*job)) == min(budget, 3)
    assert set(select(*job)) <= {3, 4, 5}
    assert select(*job, error_rates=(1, 1)) in ([3], [4], [5])
    assert select(*job, error_rates=(0.7, 0.3)) == []


@pytest.mark.parametrize("selector", [*INFORMED, Selector.RANDOM])
def test_edges_of_the_budget(selector):
    truth, prior, costs = instance(0, 20, 8)
    assert select(truth, prior, costs, 14, selector) == []
    assert select(truth[:, :0], prior, costs[:0], 100, selector) == []
    costs[[3, 5]] = 0
    assert sorted(select(truth, prior, costs, 0, selector)) == [3, 5]
    assert {3, 5} < set(select(truth, prior, costs, 60, selector))
    assert len(select(truth, prior, costs, math.inf, selector)) == 8


def test_random_draws_from_everything_affordable():
    job = np.ones((2, 4), bool), np.array([0.5, 0.5]), np.array([1, 1, 1, 2]), 1, Selector.RANDOM
    assert {tuple(select(*job, seed=seed)) for seed in range(30)} == {(0,), (1,), (2,)}


def test_a_large_round_is_sampled_repeatably():
    truth, prior, _ = instance(0, 100, 2000)
    job = truth, prior, np.ones(2000), 50
    chosen = select(*job, None)
    assert len(chosen) == 50
    assert chosen == select(*job, Selector.SAMPLED)
    with pytest.raises(InputError, match="too many possible answers"):
        information(truth[:, chosen], prior, 0.9, 0.9)


@pytest.mark.parametrize(
    ("selector", "size", "budget"),
    [(Selector.EXACT, 2000, 50), (Selector.GREEDY, 2000, 50), (Selector.EXACT, 200, 8)],
)
def test_a_search_that_cannot_finish_is_refused(selector, size, budget):
    truth, prior, _ = instance(0, 100, size)
    with pytest.raises(InputError, match="--selector sampled, or more --rounds"):
        select(truth, prior, np.ones(size), budget, selector)
    assert len(select(truth, prior, np.ones(size), budget, None)) == budget
