"""One round of questions about a matching: the most expected information for the cost."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from askalign.inference.belief import RoundSpec
from askalign.inference.calibration import ErrorRates
from askalign.inference.ranking.subset_search import binary_entropy
from askalign.support.arrays import Floats, Ints, Mask

# A question that is expected to tell less than this many nats is not worth asking.
MIN_INFORMATION = 0.01
# Once all of a source's likely candidates are refused, the rest are given at least this chance:
# the prior has just been shown wrong there.
_SECOND_CHANCE = 0.05
# That chance ends after this many refusals.
_MAX_REFUSALS = 10
# Toss-ups cannot tell a good verifier from a coin. Pairs about this certain can.
_CONTROL_PROBABILITY = 0.93
# With fewer pairs in doubt than this, a verifier can do too little harm to be worth testing.
_MIN_WORTH_TESTING = 3


def information(probabilities: Floats, error_rates: ErrorRates) -> Floats:
    """The mutual information between each pair's truth and an answer about it."""
    noise = binary_entropy(np.array(error_rates))
    yes = probabilities * error_rates.sensitivity + (1 - probabilities) * (
        1 - error_rates.specificity
    )
    nats: Floats = binary_entropy(yes) - probabilities * noise[0] - (1 - probabilities) * noise[1]
    return nats


def select_questions(
    ends: Ints, probabilities: Floats, competes: Mask, spec: RoundSpec
) -> list[list[int]]:
    """Greedy by information per cost.

    An answer about one pair also speaks of its rivals, so they wait for a later round.
    """
    sources = ends[0]
    worth = _worth(sources, probabilities, spec)
    ranked = np.flatnonzero(worth >= MIN_INFORMATION)
    ranked = ranked[np.argsort(-worth[ranked], kind="stable")]
    busy: set[int] = set()

    def questions(pairs: Ints) -> Iterator[tuple[list[int], float]]:
        for pair in pairs.tolist():
            rivalries = {end for end in ends[:, pair].tolist() if competes[end]}
            if spec.width > 1:
                rivalries.add(int(sources[pair]))
            if busy.isdisjoint(rivalries):
                question = _with_rivals(pair, sources, probabilities, spec)
                while question and (cost := spec.cost(question)) > spec.budget:
                    question.pop()
                if question:
                    busy.update(rivalries)
                    yield question, cost

    # Costs need prompts, so only a shortlist is priced.
    shortlist = list(islice(questions(ranked), 3 * spec.count))
    shortlist.sort(key=lambda priced: -worth[priced[0]].sum() / max(priced[1], 1e-12))
    # Testing the verifier pays when much more will be asked of it, or the budget has room to spare.
    controls: list[tuple[list[int], float]] = []
    spare = spec.budget > 2 * (sum(cost for _, cost in shortlist) + spec.controls)
    if len(ranked) > 10 * spec.count or (spare and len(ranked) >= _MIN_WORTH_TESTING):
        free = np.setdiff1d(np.flatnonzero(spec.askable), [q[0] for q, _ in shortlist])
        for level in (_CONTROL_PROBABILITY, 1 - _CONTROL_PROBABILITY):
            nearest = free[np.argsort(np.abs(probabilities[free] - level))[: 4 * spec.controls]]
            controls += islice(questions(nearest), spec.controls // 2)

    selected, left = [], spec.budget
    for question, cost in chain(shortlist[: spec.count - len(controls)], controls):
        if cost <= left and question not in selected:
            selected.append(question)
            left -= cost
    return selected


def _worth(sources: Ints, probabilities: Floats, spec: RoundSpec) -> Floats:
    if spec.width > 1:
        refusals = np.bincount(sources, spec.refused)
        lost = (refusals > 0) & (refusals < _MAX_REFUSALS)
        lost &= np.bincount(sources, probabilities) < 0.5
        floor = lost[sources] * (probabilities > 0) * _SECOND_CHANCE * (1 + probabilities)
        probabilities = np.maximum(probabilities, floor)
    return np.where(spec.askable, information(probabilities, spec.error_rates), 0)


def _with_rivals(pair: int, sources: Ints, probabilities: Floats, spec: RoundSpec) -> list[int]:
    """The pair, then its source's likeliest other open pairs."""
    if spec.width == 1:
        return [pair]
    rivals = np.flatnonzero(sources == sources[pair])
    rivals = rivals[spec.askable[rivals] & (rivals != pair)]
    likeliest = rivals[np.argsort(-probabilities[rivals], kind="stable")]
    return [pair, *likeliest[: spec.width - 1].tolist()]
