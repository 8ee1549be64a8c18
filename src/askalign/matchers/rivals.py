"""Evidence from comparison: with an element's other candidates, and with the job's other pairs."""

from __future__ import annotations

import numpy as np

from askalign.arrays import Floats, Ints, Mask
from askalign.matchers.pool import Evidence
from askalign.matchers.vectors import largest

# Names that explain less of each other than this are unlike.
_ALIKE = 0.6
# A lead of this much in log-odds is as clear as any.
CLEAR_LEAD = 4.0


def leads(ends: Ints, measure: Floats, applies: Mask | bool = True) -> Floats:
    """For each end of each pair, how far it is ahead of that element's best other pair."""
    least, count = float(measure.min(initial=0)), int(ends.max(initial=0)) + 1
    scores, owners = np.tile(np.where(applies, measure, least), 2), ends.ravel()
    top = largest(scores, owners, count, least)[owners]
    first = (scores == top) & (np.bincount(owners, scores == top, count)[owners] == 1)
    second = largest(scores[~first], owners[~first], count, least)[owners]
    margins: Floats = applies * (scores - np.where(first, second, top)).reshape(2, -1)
    return margins


def below_the_norm(measure: Floats, probabilities: Floats, applies: Mask) -> Floats:
    """If this job's matches all have like names, or like values, lacking them is telling."""
    sure = applies * probabilities**2
    norm = sure @ measure / (sure.sum() + 1e-9)
    spread = np.sqrt(sure @ (measure - norm) ** 2 / (sure.sum() + 1e-9))
    shortfall = applies * np.clip((norm - measure) / (spread + 0.1), 0, 3)
    evidence: Floats = -shortfall * sure.sum() / (sure.sum() + 2)
    return evidence


def overlap(
    ends: Ints, log_odds: Floats, probabilities: Floats, likeness: Floats, sizes: list[int]
) -> Evidence:
    """Signs of how much of the job matches, above all among the elements with unlike names.

    When the leftovers of two schemas do correspond, each has one clear favourite and is its
    favourite in turn. When they do not, their best candidates barely lead.
    """
    lead = leads(ends, log_odds).min(axis=0)
    alike = likeness >= _ALIKE
    leftovers = max(min(sizes) - int((alike & (lead > 0) & (probabilities > 0.5)).sum()), 0)
    # A pair is no witness for itself: the last two leftovers always favour each other.
    clarity, mutual = (
        (each.sum() - each) / (leftovers + 1.5)
        for each in (~alike * np.clip(lead / CLEAR_LEAD, 0, 1), 1.0 * (~alike & (lead > 0)))
    )
    matched = probabilities.sum()
    unlike = 1 - likeness
    return {
        "share of the smaller side matched": np.full(
            len(lead), min((matched + 1) / (min(sizes) + 2), 1)
        ),
        "unlike names: leftovers have clear favourites": unlike * 3 * clarity,
        "unlike names: leftovers favour each other": unlike * (mutual - 0.4),
        "unlike names: few rivals": unlike * 2 * ((max(*sizes, 8) / 8 + 0.5) ** -0.5 - 0.4),
    }
