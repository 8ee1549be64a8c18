"""Prompt-Matcher's belief: an explicit list of whole results, of which one is taken to be right."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import entr, softmax

from askalign.inference.belief import RoundSpec
from askalign.inference.ranking.subsets import Selector, select_subset
from askalign.support.arrays import Floats, Mask

# Stands in for a person's infinite log-odds, so that results still rank if all contradict one.
_CERTAIN = 50.0


@dataclass(frozen=True, eq=False)
class ResultsBelief:
    names: tuple[str, ...]
    # Indexed [result, pair].
    truth: Mask
    prior: Floats
    answers: Floats
    selector: Selector | None = None
    cutoff: float = 0.5

    @cached_property
    def probabilities(self) -> Floats:
        with np.errstate(divide="ignore"):
            prior = np.log(self.prior)
        evidence = self.truth @ np.clip(self.answers, -_CERTAIN, _CERTAIN)
        probabilities: Floats = softmax(prior + evidence)
        return probabilities

    @cached_property
    def log_odds(self) -> Floats:
        held, lacked = (self.probabilities @ t + np.exp(-30) for t in (self.truth, ~self.truth))
        return np.where(np.isinf(self.answers), self.answers, np.log(held / lacked))

    @property
    def competition(self) -> Floats:
        final = np.isinf(self.answers)
        before = self.given(np.zeros(len(final))).log_odds
        return np.where(final, 0, self.log_odds) - np.where(final, 0, before + self.answers)

    @property
    def entropy(self) -> float:
        return float(entr(self.probabilities).sum())

    @property
    def ranking(self) -> tuple[tuple[str, float], ...]:
        order = np.argsort(-self.probabilities, kind="stable").tolist()
        return tuple((self.names[at], float(self.probabilities[at])) for at in order)

    def given(self, answers: Floats) -> Self:
        return replace(self, answers=answers)

    def select(self, spec: RoundSpec) -> list[list[int]]:
        askable = np.flatnonzero(spec.askable)
        selected = select_subset(
            self.truth[:, askable],
            self.probabilities,
            np.array([spec.cost([pair]) for pair in askable.tolist()]),
            spec.budget,
            sensitivity=spec.error_rates.sensitivity,
            specificity=spec.error_rates.specificity,
            selector=self.selector,
            rng=spec.rng,
        )
        return [[int(askable[at])] for at in selected]

    def decide(self) -> Mask:
        best = self.truth[self.probabilities.argmax()]
        return np.where(np.isinf(self.answers), self.answers > 0, best)
