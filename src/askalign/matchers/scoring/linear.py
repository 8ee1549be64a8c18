"""The scorer for terms: two weighted sums, the second of which sees the first's alignment."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit

from askalign.matchers.candidates import Candidates, Estimate, Features
from askalign.matchers.features import Evidence, direct_evidence, flattened, in_context
from askalign.matchers.features.rivals import CLEAR_LEAD, leads
from askalign.matchers.scoring import Prior
from askalign.matchers.vectors import both
from askalign.schema import Kind
from askalign.support.arrays import Floats, Ints

SHARING = "sharing"
# Unless told otherwise, a second partner always needs better evidence than a first.
MOST_SHARING = 0.5

# Each has its own weights, since the same score means more in one than in another.
SITUATIONS = ("translated terms", "properties", "many classes", "few classes", "classes")
# With no more terms than this on a side, a pair has too few rivals for beating them to mean much.
FEW_TERMS = 20

# For each kind of evidence and measure, a weight in each situation.
type Weights = Mapping[tuple[str, str], Floats]


@dataclass(frozen=True)
class LinearScorer:
    first: Weights
    second: Weights

    def __call__(self, candidates: Candidates) -> Prior:
        evidence = direct_evidence(candidates)
        first = _sum(candidates, evidence, crowding(candidates, None), self.first)
        probabilities = first.belief(candidates).probabilities
        estimate = Estimate(first.log_odds, probabilities, flattened(evidence))
        evidence = in_context(evidence, candidates, estimate)
        return _sum(candidates, evidence, crowding(candidates, first.log_odds), self.second)

    @classmethod
    def load(cls, file: Path) -> Self:
        passes: tuple[dict[tuple[str, str], Floats], ...] = ({}, {})
        with file.open(encoding="utf-8", newline="") as lines:
            for row in csv.DictReader(lines, delimiter="\t"):
                weights = np.array([float(row[situation]) for situation in SITUATIONS])
                passes[int(row["pass"]) - 1][row["kind"], row["measure"]] = weights
        return cls(*passes)


def crowding(candidates: Candidates, log_odds: Floats | None) -> Features:
    """For each side, the signs that its elements have several partners."""
    sizes = np.maximum(candidates.sizes, 1)
    signs: Features = {
        "any element": np.ones(2),
        "the other side is larger": np.clip(np.log(sizes[::-1] / sizes), -2, 2) / 2,
    }
    if log_odds is not None:
        lead = leads(candidates.ends, log_odds).min(axis=0)
        clear = np.clip(lead / CLEAR_LEAD, 0, 1).sum() / (sizes.min() + 1)
        signs["elements have clear favourites"] = np.full(2, 3 * clear)
    return signs


def _sum(candidates: Candidates, evidence: Evidence, signs: Features, weights: Weights) -> Prior:
    situations = situations_of(candidates)
    contributions = {kind: np.zeros(len(candidates)) for kind in evidence}
    for kind, measures in evidence.items():
        for name, measure in measures.items():
            contributions[kind] += weights[kind, name][situations] * measure
    usual = np.bincount(situations, minlength=1).argmax()
    level = np.sum([weights[SHARING, name][usual] * sign for name, sign in signs.items()], 0)
    return Prior(
        contributions,
        np.repeat(MOST_SHARING * expit(level), [len(side) for side in candidates.index.sides]),
    )


def situations_of(candidates: Candidates) -> Ints:
    """Each pair's place in `SITUATIONS`."""
    embeddings, ends = candidates.profiles.embeddings, candidates.ends
    situations = [
        embeddings.foreign(ends),
        both(candidates.index.are(Kind.PROPERTY), ends),
        np.full(len(candidates), embeddings.by_words),
        np.full(len(candidates), max(candidates.sizes) <= FEW_TERMS),
    ]
    return np.select(situations, range(len(situations)), len(situations))
