"""What the loop needs of a probability distribution over whole alignments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from askalign.inference.calibration import ErrorRates
from askalign.support.arrays import Floats, Mask


@dataclass(frozen=True, kw_only=True)
class RoundSpec:
    """What can be asked in one round. A question is a list of pairs that share their source."""

    # The pairs that this verifier can be asked about, and those that it has refused.
    askable: Mask
    refused: Mask
    error_rates: ErrorRates
    cost: Callable[[Sequence[int]], float]
    budget: float
    # How many questions make a good round, and the most pairs in one.
    count: int
    width: int
    # How many of the questions may go to testing the verifier.
    controls: int = 0
    rng: np.random.Generator


class Belief(Protocol):
    @property
    def log_odds(self) -> Floats:
        """Each pair's marginal."""

    @property
    def competition(self) -> Floats:
        """What the other pairs, and the answers about them, add to each pair's log-odds."""

    @property
    def cutoff(self) -> float:
        """The probability from which a pair is chosen, other things being equal."""

    @property
    def entropy(self) -> float: ...

    @property
    def ranking(self) -> tuple[tuple[str, float], ...]:
        """Whole results and their probabilities, best first, if they are few enough to list."""

    def given(self, answers: Floats) -> Self:
        """The prior, updated by a log-likelihood ratio for each pair. An infinite one is final."""

    def select(self, spec: RoundSpec) -> list[list[int]]:
        """The questions that remove the most uncertainty for their cost, within the budget."""

    def decide(self) -> Mask:
        """The pairs of the best alignment."""
