"""The belief over every matching of the candidate pairs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit, logit

from askalign.inference.belief import RoundSpec
from askalign.inference.matching.marginals import STRICT, competition
from askalign.inference.matching.selection import select_questions
from askalign.inference.ranking.subset_search import binary_entropy
from askalign.support.arrays import Floats, Ints, Mask

# However little else matches, a pair less likely than this is not proposed.
MIN_CHOSEN = 0.15


@dataclass(frozen=True, eq=False)
class MatchingBelief:
    """See `marginals` for the model."""

    ends: Ints
    prior: Floats
    sharing: Floats
    answers: Floats | float = 0.0
    # A fixed cut-off, in place of the one that maximises expected F1.
    threshold: float | None = None
    # Marginal log-odds that are given from outside, and NaN for the other pairs.
    pinned: Floats | None = None
    ranking: tuple[tuple[str, float], ...] = ()

    @cached_property
    def _own(self) -> Floats:
        own = self.prior + self.answers
        return own if self.pinned is None else np.where(np.isnan(self.pinned), own, self.pinned)

    @cached_property
    def competition(self) -> Floats:
        effect = competition(self.ends, self._own, self.sharing)
        return effect if self.pinned is None else np.where(np.isnan(self.pinned), effect, 0)

    @cached_property
    def log_odds(self) -> Floats:
        return self._own + self.competition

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

    def pinning(self, pairs: Ints, probabilities: Floats) -> Self:
        """Fix these pairs' marginals. They still compete with the other pairs.

        Whoever saw all of an element's candidates at once has weighed the rivals already. Only a
        strict rule of one partner is enforced on top.
        """
        ends = self.ends[:, pairs]
        totals = np.bincount(ends.ravel(), np.tile(probabilities, 2), len(self.sharing))
        excess = np.where(self.sharing == 0, np.maximum(totals, 1), 1)[ends].max(axis=0)
        pinned = np.full(len(self.prior), np.nan) if self.pinned is None else self.pinned.copy()
        pinned[pairs] = logit(np.clip(probabilities / excess, STRICT, 1 - 1e-9))
        return replace(self, pinned=pinned)

    def select(self, spec: RoundSpec) -> list[list[int]]:
        return select_questions(self.ends, self.probabilities, self.sharing < 1, spec)

    @cached_property
    def cutoff(self) -> float:
        if self.threshold is not None:
            return self.threshold
        ranked = np.sort(self.probabilities[self.probabilities >= MIN_CHOSEN])[::-1]
        # One more pair raises expected F1 while its probability is above half of that F1.
        so_far, expected = np.r_[0, np.cumsum(ranked)], self.probabilities.sum()
        half_f1 = so_far / (np.arange(len(so_far)) + expected + 1e-12)
        count = np.logical_and.accumulate(ranked >= half_f1[:-1]).sum()
        return max(float(half_f1[count]), MIN_CHOSEN)

    def decide(self) -> Mask:
        order = np.flatnonzero(self.probabilities >= self.cutoff)
        order = order[np.argsort(-self.log_odds[order], kind="stable")]
        # Choosing nothing is wholly right if nothing matches.
        expected_f1 = (
            2 * self.probabilities[order].sum() / (len(order) + self.probabilities.sum() + 1e-12)
        )
        if self.threshold is None and expected_f1 < np.prod(1 - self.probabilities):
            order = order[:0]

        chosen = np.zeros(len(self.prior), bool)
        full: set[int] = set()
        for pair, ends in zip(order.tolist(), self.ends.T[order].tolist(), strict=True):
            if full.isdisjoint(ends) or self.log_odds[pair] == np.inf:
                chosen[pair] = True
                full.update(end for end in ends if self.sharing[end] == 0)
        return chosen
