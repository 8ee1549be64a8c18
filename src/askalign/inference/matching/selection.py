"""One round of questions about a matching: the most expected information for the cost."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from askalign.inference.belief import Offer
from askalign.inference.calibration import Channel
from askalign.inference.ranking.subset_search import binary_entropy
from askalign.support.arrays import Floats, Ints, Mask

# A question that is expected to tell less than this many nats is not worth asking.
LEAST_INFORMATION = 0.01
# Once all of a source's likely candidates are refused, the rest are given at least this chance:
# the prior has just been shown wrong there.
_SECOND_CHANCE = 0.05
_DEEPEST = 10
# Toss-ups cannot tell a good verifier from a coin. Pairs about this certain can.
_CONTROL = 0.93


def information(probabilities: Floats, channel: Channel) -> Floats:
    """The mutual information between each pair's truth and an answer about it."""
    noise = binary_entropy(np.array(channel))
    yes = probabilities * channel.sensitivity + (1 - probabilities) * (1 - channel.specificity)
    nats: Floats = binary_entropy(yes) - probabilities * noise[0] - (1 - probabilities) * noise[1]
    return nats


def select_questions(
    ends: Ints, probabilities: Floats, competes: Mask, offer: Offer
) -> list[list[int]]:
    """Greedy by information per cost.

    An answer about one pair also speaks of its rivals, so they wait for a later round.
    """
    sources = ends[0]
    worth = _worth(sources, probabilities, offer)
    ranked = np.flatnonzero(worth >= LEAST_INFORMATION)
    ranked = ranked[np.argsort(-worth[ranked], kind="stable")]
    busy: set[int] = set()

    def questions(pairs: Ints) -> Iterator[tuple[list[int], float]]:
        for pair in pairs.tolist():
            rivalries = {end for end in ends[:, pair].tolist() if competes[end]}
            if offer.width > 1:
                rivalries.add(int(sources[pair]))
            if busy.isdisjoint(rivalries):
                question = _with_rivals(pair, sources, probabilities, offer)
                while question and (cost := offer.cost(question)) > offer.budget:
                    question.pop()
                if question:
                    busy.update(rivalries)
                    yield question, cost

    # Costs need prompts, so only a shortlist is priced.
    shortlist = list(islice(questions(ranked), 3 * offer.count))
    shortlist.sort(key=lambda priced: -worth[priced[0]].sum() / max(priced[1], 1e-12))
    # Testing the verifier pays only when much more will be asked of it.
    controls: list[tuple[list[int], float]] = []
    if len(ranked) > 10 * offer.count:
        free = np.setdiff1d(np.flatnonzero(offer.open), [q[0] for q, _ in shortlist])
        for level in (_CONTROL, 1 - _CONTROL):
            nearest = free[np.argsort(np.abs(probabilities[free] - level))[: 4 * offer.controls]]
            controls += islice(questions(nearest), offer.controls // 2)

    selected, left = [], offer.budget
    for question, cost in chain(shortlist[: offer.count - len(controls)], controls):
        if cost <= left and question not in selected:
            selected.append(question)
            left -= cost
    return selected


def _worth(sources: Ints, probabilities: Floats, offer: Offer) -> Floats:
    if offer.width > 1:
        refusals = np.bincount(sources, offer.refused)
        lost = (refusals > 0) & (refusals < _DEEPEST)
        lost &= np.bincount(sources, probabilities) < 0.5
        floor = lost[sources] * (probabilities > 0) * _SECOND_CHANCE * (1 + probabilities)
        probabilities = np.maximum(probabilities, floor)
    return np.where(offer.open, information(probabilities, offer.channel), 0)


def _with_rivals(pair: int, sources: Ints, probabilities: Floats, offer: Offer) -> list[int]:
    """The pair, then its source's likeliest other open pairs."""
    if offer.width == 1:
        return [pair]
    rivals = np.arange(*np.searchsorted(sources, [sources[pair], sources[pair] + 1]))
    rivals = rivals[offer.open[rivals] & (rivals != pair)]
    likeliest = rivals[np.argsort(-probabilities[rivals], kind="stable")]
    return [pair, *likeliest[: offer.width - 1].tolist()]
