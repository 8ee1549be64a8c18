"""Evidence into log-odds: two weighted sums, the second of which sees the first's alignment."""

import csv
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from askalign.matchers.candidates import SITUATIONS, Candidates
from askalign.matchers.pool import Evidence
from askalign.matchers.rivals import CLEAR_LEAD, leads
from askalign.schema import Kind
from askalign.support.arrays import Floats

WEIGHTS_FILE = Path(__file__).with_name("weights.tsv")
SHARING = "sharing"
# Unless told otherwise, a second partner always needs better evidence than a first.
MOST_SHARING = 0.5

# For each kind of evidence and measure, a weight in each situation.
Weights = Mapping[tuple[str, str], Floats]


class Prior(NamedTuple):
    # What each kind of evidence adds to each pair's log-odds.
    contributions: dict[str, Floats]
    # For the source and the target: the factor on the odds of an element's extra partners.
    sharing: Floats

    @property
    def log_odds(self) -> Floats:
        total: Floats = np.sum(list(self.contributions.values()), axis=0)
        return total


@cache
def read_weights(path: Path = WEIGHTS_FILE) -> tuple[Weights, Weights]:
    """The weights of the first pass and of the second."""
    passes: tuple[dict[tuple[str, str], Floats], ...] = ({}, {})
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            weights = np.array([float(row[situation]) for situation in SITUATIONS])
            passes[int(row["pass"]) - 1][row["kind"], row["measure"]] = weights
    return passes[0], passes[1]


def weigh(
    candidates: Candidates, weights: tuple[Weights, Weights], believe: Callable[[Prior], Floats]
) -> Prior:
    """`believe` turns a prior into each pair's probability."""
    first = _sum(candidates, candidates.evidence, crowding(candidates, None), weights[0])
    evidence = candidates.in_context(first.log_odds, believe(first))
    return _sum(candidates, evidence, crowding(candidates, first.log_odds), weights[1])


def crowding(candidates: Candidates, log_odds: Floats | None) -> Evidence:
    """For each side, the signs that its elements have several partners."""
    sizes = np.maximum(candidates.sizes, 1)
    pool = candidates.pool
    tables = np.array([pool.are(Kind.TABLE)[side].sum() for side in pool.sides])
    signs: Evidence = {
        "any element": np.ones(2),
        "the other side is larger": np.clip(np.log(sizes[::-1] / sizes), -2, 2) / 2,
        # A column seldom has two partners in one table, but often one in each of several.
        "the other side has several tables": np.log(np.clip(tables[::-1], 1, 8)),
    }
    if log_odds is not None:
        lead = leads(candidates.ends, log_odds).min(axis=0)
        clear = np.clip(lead / CLEAR_LEAD, 0, 1).sum() / (sizes.min() + 1)
        signs["elements have clear favourites"] = np.full(2, 3 * clear)
    return signs


def _sum(
    candidates: Candidates, evidence: dict[str, Evidence], signs: Evidence, weights: Weights
) -> Prior:
    situations = candidates.situations
    contributions = {kind: np.zeros(len(candidates)) for kind in evidence}
    for kind, measures in evidence.items():
        for name, measure in measures.items():
            contributions[kind] += weights[kind, name][situations] * measure
    usual = np.bincount(situations, minlength=1).argmax()
    level = np.sum([weights[SHARING, name][usual] * sign for name, sign in signs.items()], 0)
    return Prior(dict(contributions), MOST_SHARING * expit(level))
