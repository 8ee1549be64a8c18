"""The scorer for columns: a weighted sum, corrected by boosted trees that see its alignment.

It predicts each pair's probability outright, with its rivals already taken into account.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import expit

from askalign.alignment import COMPETITION
from askalign.inference.matching.marginals import competition
from askalign.matchers.candidates import Candidates, Estimate
from askalign.matchers.features import BASE_RATE, Evidence, direct_evidence, flattened, in_context
from askalign.matchers.scoring import Prior
from askalign.matchers.scoring.trees import Trees
from askalign.support.arrays import Floats, Ints

# Later stages pass over the pairs with lower log-odds than this, which are most.
HOPELESS = -7.0
# The factor on the odds of a column's second partner. It sets how far a yes to one pair counts
# against its rivals.
SHARING = 0.15
# Competition is inverted until no probability is further than this from the prediction.
_SWEEPS, _TOLERANCE = 12, 0.003


@dataclass(frozen=True, eq=False)
class Stage:
    """One correction to the log-odds, divided among reasons."""

    features: Sequence[str]
    reasons: Sequence[str]
    # Indexed [feature, reason].
    weights: Floats
    intercept: float
    trees: Trees

    def __call__(self, columns: Floats) -> Floats:
        """Indexed [pair, reason]. `columns` is from `feature_matrix`."""
        parts: Floats = columns.T @ self.weights + self.trees(columns)
        parts[:, self.reasons.index(BASE_RATE)] += self.intercept
        return parts


def feature_matrix(evidence: Evidence, names: Iterable[str], pairs: Ints) -> Floats:
    """A row for each named feature and a column for each pair. What a job lacks is zero."""
    features, zeros = flattened(evidence), np.zeros(len(pairs))
    rows = [features[name][pairs] if name in features else zeros for name in names]
    return np.array(rows, np.float32)


def with_estimate(evidence: Evidence, candidates: Candidates, log_odds: Floats) -> Evidence:
    """The evidence, with what follows from an earlier stage's log-odds."""
    estimate = Estimate(log_odds, expit(log_odds), flattened(evidence))
    evidence = in_context(evidence, candidates, estimate)
    return evidence | {BASE_RATE: evidence[BASE_RATE] | {"earlier log-odds": log_odds}}


@dataclass(frozen=True)
class BoostedScorer:
    stages: Sequence[Stage]

    def __call__(self, candidates: Candidates) -> Prior:
        direct, log_odds = direct_evidence(candidates), np.zeros(len(candidates))
        contributions: dict[str, Floats] = {}
        for number, stage in enumerate(self.stages):
            evidence = with_estimate(direct, candidates, log_odds) if number else direct
            live = np.flatnonzero(log_odds > HOPELESS)
            parts = stage(feature_matrix(evidence, stage.features, live))
            for reason, part in zip(stage.reasons, parts.T, strict=True):
                # A kind of evidence that the job lacks is one of its circumstances.
                reason = reason if evidence.get(reason) else BASE_RATE
                contributions.setdefault(reason, np.zeros(len(candidates)))[live] += part
                log_odds[live] += part
        sharing = np.full(len(candidates.index), SHARING)
        undone = before_competition(candidates.ends, log_odds, sharing) - log_odds
        contributions[COMPETITION] = contributions.get(COMPETITION, 0) + undone
        return Prior(contributions, sharing)

    def save(self, file: Path) -> None:
        arrays: dict[str, Any] = {}
        for number, stage in enumerate(self.stages):
            own = asdict(stage)
            own |= {f"tree {name}": array for name, array in own.pop("trees").items()}
            arrays |= {f"{number} {name}": array for name, array in own.items()}
        np.savez_compressed(file, count=len(self.stages), **arrays)

    @classmethod
    def load(cls, file: Path) -> Self:
        with np.load(file) as arrays:
            stages = [
                Stage(
                    features=arrays[f"{number} features"].tolist(),
                    reasons=arrays[f"{number} reasons"].tolist(),
                    weights=arrays[f"{number} weights"],
                    intercept=float(arrays[f"{number} intercept"]),
                    trees=Trees(
                        *(arrays[f"{number} tree {name}"] for name in Trees.__annotations__)
                    ),
                )
                for number in range(arrays["count"])
            ]
        return cls(stages)


def before_competition(ends: Ints, marginals: Floats, sharing: Floats) -> Floats:
    """The log-odds that competition turns into the given marginal log-odds."""
    own, wanted = marginals, expit(marginals)
    for _ in range(_SWEEPS):
        effect = competition(ends, own, sharing)
        error = np.abs(expit(own + effect) - wanted).max(initial=0)
        own = marginals - effect
        if error < _TOLERANCE:
            break
    return own
