"""The belief over every matching of the candidate pairs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from askalign.inference.belief import Offer
from askalign.inference.matching.marginals import competition
from askalign.inference.matching.selection import select_questions
from askalign.inference.ranking.subset_search import binary_entropy
from askalign.support.arrays import Floats, Ints, Mask

# However little else matches, a pair less likely than this is not proposed.
LEAST_CHOSEN = 0.15


@dataclass(frozen=True, eq=False)
class MatchingBelief:
    """See `marginals` for the model. Pairs are ordered by source."""

    ends: Ints
    prior: Floats
    sharing: Floats
    answers: Floats | float = 0.0
    # A fixed cut-off, in place of the one that maximises expected F1.
    threshold: float | None = None
    ranking: tuple[tuple[str, float], ...] = ()

    @cached_property
    def log_odds(self) -> Floats:
        own = self.prior + self.answers
        return own + competition(self.ends, own, self.sharing)

    @cached_property
    def probabilities(self) -> Floats:
        probabilities: Floats = expit(self.log_odds)
        return probabilities

    @property
    def entropy(self) -> float:
        """The sum over pairs, which bounds the entropy of the whole from above."""
        return float(binary_entropy(self.probabilities).sum())

    def given(self, answers: Floats) -> Self:
        return replace(self, answers=answers)

    def select(self, offer: Offer) -> list[list[int]]:
        return select_questions(self.ends, self.probabilities, self.sharing < 1, offer)

    def decide(self) -> Mask:
        order = np.argsort(-self.log_odds, kind="stable")
        ranked = self.probabilities[order]
        if self.threshold is not None:
            order = order[ranked >= self.threshold]
        else:
            # One more pair raises expected F1 while its probability is above half of that F1.
            so_far = np.cumsum(ranked) - ranked
            worthy = ranked >= so_far / (np.arange(len(ranked)) + ranked.sum() + 1e-12)
            order = order[np.logical_and.accumulate(worthy & (ranked >= LEAST_CHOSEN))]
            # Choosing nothing is wholly right if nothing matches.
            if 2 * ranked[: len(order)].sum() < (len(order) + ranked.sum()) * np.prod(1 - ranked):
                order = order[:0]

        chosen = np.zeros(len(ranked), bool)
        full: set[int] = set()
        for pair, ends in zip(order.tolist(), self.ends.T[order].tolist(), strict=True):
            if full.isdisjoint(ends) or self.log_odds[pair] == np.inf:
                chosen[pair] = True
                full.update(end for end in ends if self.sharing[end] == 0)
        return chosen
