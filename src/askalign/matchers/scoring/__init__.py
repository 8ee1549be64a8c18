"""Scoring: from candidate pairs to prior log-odds, with the reasons for them."""

from typing import NamedTuple, Protocol

import numpy as np

from askalign.inference.matching.belief import MatchingBelief
from askalign.matchers.candidates import Candidates
from askalign.support.arrays import Floats


class Prior(NamedTuple):
    """What is believed of the candidates before any answer."""

    # What each kind of evidence adds to each pair's log-odds.
    contributions: dict[str, Floats]
    # For each element, the factor on the odds of its partners beyond the first.
    sharing: Floats

    @property
    def log_odds(self) -> Floats:
        """Each pair's log-odds before it competes with its rivals."""
        total: Floats = np.sum(list(self.contributions.values()), axis=0)
        return total

    def adding(self, reason: str, log_odds: Floats) -> Prior:
        """This prior with a further contribution."""
        total = self.contributions.get(reason, 0) + log_odds
        return self._replace(contributions=self.contributions | {reason: total})

    def belief(self, candidates: Candidates) -> MatchingBelief:
        return MatchingBelief(candidates.ends, self.log_odds, self.sharing)


class Scorer(Protocol):
    def __call__(self, candidates: Candidates) -> Prior:
        """Measure the candidates and weigh the evidence."""
