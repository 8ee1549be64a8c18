"""Prompt-Matcher's choice of the correspondences to ask about in one round."""

from enum import StrEnum

import numpy as np

from askalign.errors import InputError
from askalign.inference.ranking.subset_search import (
    LARGEST_TABLE,
    NOTHING,
    Search,
    TooLarge,
    binary_entropy,
    entropy_terms,
    extend,
)
from askalign.support.arrays import Floats, Ints, Mask

# Bounds on a search's work, in table cells: if it is asked for by name, and if it is only tried.
_PATIENT = 400e6
_QUICK = 20e6
# The table of answers doubles with each question, so longer rounds are not even tried.
_QUICK_QUESTIONS = 16
# The sampled selector's imagined runs, and how many gains it works out afresh for each question.
_SAMPLES = 256
_SHORTLIST = 256


class Selector(StrEnum):
    # The paper's: the best pair, against every triple extended by gain per cost.
    GREEDY = "greedy"
    # The optimum that brute force would find.
    EXACT = "exact"
    # Gain per cost, estimated from sampled answers. For rounds of any size.
    SAMPLED = "sampled"
    RANDOM = "random"


def information(
    truth: Mask, probabilities: Floats, sensitivity: float, specificity: float
) -> float:
    """The expected fall in the results' entropy, in nats, from asking about every column."""
    yes = _chances_of_yes(truth, sensitivity, specificity)
    prior = np.asarray(probabilities) / np.sum(probabilities)
    noise = binary_entropy(yes) @ prior
    table = prior[None, :, None]
    for question in yes:
        if table.size > LARGEST_TABLE:
            raise InputError(f"{len(yes)} questions have too many possible answers to go through")
        table = extend(table, question[None], perfect=not noise.any())
    return max(0.0, float(entropy_terms(table.sum(axis=1)).sum() - noise.sum()))


def select_subset(
    truth: Mask,
    probabilities: Floats,
    costs: Floats,
    budget: float,
    *,
    sensitivity: float,
    specificity: float,
    selector: Selector | None,
    rng: np.random.Generator,
) -> list[int]:
    """The columns of `truth`, indexed [result, correspondence], to ask about within the budget.

    With no selector, the choice is exact if that is quick, and otherwise sampled.
    """
    costs = np.asarray(costs, float)
    if selector == Selector.RANDOM:
        return _fill(rng.permutation(len(costs)), costs, budget)

    possible = np.asarray(probabilities) > 0
    truth = np.asarray(truth, bool)[possible]
    prior = np.asarray(probabilities)[possible] / np.sum(probabilities)
    yes = _chances_of_yes(truth, sensitivity, specificity)
    noise = binary_entropy(yes) @ prior
    useful = np.flatnonzero((binary_entropy(yes @ prior) - noise > NOTHING) & (costs <= budget))
    useful = useful[np.argsort(costs[useful], kind="stable")]
    truth, yes, costs = truth[:, useful], yes[useful], costs[useful]

    most = len(_fill(np.arange(len(costs)), costs, budget))
    perfect = not noise.any()
    if most == len(costs):
        chosen = list(range(most))
    elif selector == Selector.SAMPLED or (not selector and not perfect and most > _QUICK_QUESTIONS):
        chosen = _sampled(yes, prior, costs, budget, rng)
    else:
        # If both errors are equally likely, a column tells as much as its complement.
        patterns = truth ^ truth[0] if sensitivity == specificity else truth
        kinds = np.unique(np.packbits(patterns, axis=0), axis=1, return_inverse=True)[1].ravel()
        greedy, work = selector == Selector.GREEDY, _PATIENT if selector else _QUICK
        try:
            chosen = Search(yes, prior, costs, kinds, budget, greedy=greedy, work=work).run()
        except TooLarge:
            if selector:
                raise InputError(
                    f"the {selector} selector cannot finish a round of up to {most:,} "
                    f"questions from {len(costs):,} correspondences: use --selector sampled, "
                    "or more --rounds"
                ) from None
            chosen = _sampled(yes, prior, costs, budget, rng)
    if perfect:
        chosen = _without_repeats(chosen, truth)
    return [int(useful[at]) for at in chosen]


def _chances_of_yes(truth: Mask, sensitivity: float, specificity: float) -> Floats:
    """P(yes | result), indexed [correspondence, result]."""
    return np.ascontiguousarray(np.where(truth, float(sensitivity), 1 - specificity).T)


def _fill(order: Ints, costs: Floats, budget: float) -> list[int]:
    chosen, spent = [], 0.0
    for at in order.tolist():
        if spent + costs[at] <= budget:
            chosen.append(at)
            spent += costs[at]
    return chosen


def _without_repeats(chosen: list[int], truth: Mask) -> list[int]:
    """A perfect verifier adds nothing unless a question parts results that still look alike."""
    kept, alike = [], np.zeros(len(truth), np.intp)
    for at in chosen:
        parted = np.unique(2 * alike + truth[:, at], return_inverse=True)[1]
        if parted.max() > alike.max():
            kept.append(at)
            alike = parted
    return kept


def _sampled(
    yes: Floats, prior: Floats, costs: Floats, budget: float, rng: np.random.Generator
) -> list[int]:
    """Greedy by gain per cost. Each sample imagines a right result and the answers so far."""
    # Unlikely results hold much of the entropy, so they are drawn too often and weighted down.
    drawn = np.sqrt(prior) / np.sqrt(prior).sum()
    right = np.searchsorted(drawn.cumsum()[:-1], (np.arange(_SAMPLES) + rng.random()) / _SAMPLES)
    weights = prior[right] / drawn[right] / _SAMPLES
    beliefs = np.tile(prior, (_SAMPLES, 1))
    noise = binary_entropy(yes)
    price = np.maximum(costs, NOTHING)
    # Once every sample is sure of its result, what is left is ordered by its worth alone.
    alone = (binary_entropy(yes @ prior) - noise @ prior) / price
    worth = alone.copy()

    chosen, spent = [], 0.0
    open = costs <= budget
    while open.any():
        # Gains only shrink, so the best is very likely among those that were best when last seen.
        short = np.flatnonzero(open)
        short = short[np.argsort(-worth[short], kind="stable")[:_SHORTLIST]]
        gains = weights @ binary_entropy(beliefs @ yes[short].T) - noise[short] @ (
            weights @ beliefs
        )
        worth[short] = gains / price[short] + 1e-9 * alone[short]
        best = int(short[worth[short].argmax()])
        chosen.append(best)
        spent += costs[best]
        open &= spent + costs <= budget
        open[best] = False
        said_yes = rng.random(_SAMPLES) < yes[best, right]
        beliefs *= np.where(said_yes[:, None], yes[best], 1 - yes[best])
        beliefs /= beliefs.sum(axis=1, keepdims=True)
    return chosen
