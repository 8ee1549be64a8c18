"""Evidence from comparison: with an element's other candidates, and with the job's other pairs."""

import numpy as np

from askalign.matchers.pool import Evidence
from askalign.matchers.vectors import largest
from askalign.support.arrays import Floats, Ints, Mask

# Names that explain less of each other than this are unlike.
_ALIKE = 0.6
# A lead of this much in log-odds is as clear as any.
CLEAR_LEAD = 4.0
_SOFTNESS = 0.2


def leads(ends: Ints, measure: Floats, applies: Mask | bool = True) -> Floats:
    """For each end of each pair, how far it is ahead of that element's best other pair."""
    least, count = float(measure.min(initial=0)), int(ends.max(initial=0)) + 1
    scores, owners = np.tile(np.where(applies, measure, least), 2), ends.ravel()
    top = largest(scores, owners, count, least)[owners]
    first = (scores == top) & (np.bincount(owners, scores == top, count)[owners] == 1)
    second = largest(scores[~first], owners[~first], count, least)[owners]
    margins: Floats = applies * (scores - np.where(first, second, top)).reshape(2, -1)
    return margins


def stands_out(ends: Ints, measure: Floats, applies: Mask) -> Floats:
    """How far a pair is above the soft maximum of its ends' other pairs.

    Some names resemble everything, and resembling them means little.
    """
    odds = np.tile(applies * np.exp(measure.astype(float) / _SOFTNESS), 2)
    others = np.bincount(ends.ravel(), odds)[ends.ravel()] - odds
    count = np.bincount(ends.ravel(), np.tile(applies, 2))[ends.ravel()] - 1
    usual = _SOFTNESS * np.log((others + 1) / (np.clip(count, 0, 10) + 1))
    margins: Floats = applies * (measure - usual.reshape(2, -1).mean(axis=0))
    return margins


def contest(ends: Ints, log_odds: Floats, probabilities: Floats) -> Evidence:
    """How a pair fared against its rivals in a first estimate.

    A new kind of input can raise all log-odds together, until sharing no longer holds back a
    column's tenth partner. These measures do.
    """
    others = np.bincount(ends.ravel(), np.tile(probabilities, 2))[ends] - probabilities
    return {
        "likely rivals": -np.log1p(np.maximum(others.max(axis=0), 0)),
        "behind rivals": np.clip(leads(ends, log_odds), -CLEAR_LEAD, 0).mean(axis=0),
    }


def overlap(
    ends: Ints,
    log_odds: Floats,
    probabilities: Floats,
    likeness: Floats,
    sizes: list[int],
    terms: Mask,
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
    unlike = 1 - likeness
    matched = probabilities[lead > 0].sum() / max(min(sizes), 1)
    return {
        # For columns, this would mostly magnify the first estimate's mistakes.
        "share of terms matched": terms * (matched - 0.4),
        "unlike names: leftovers have clear favourites": unlike * 3 * clarity,
        "unlike names: leftovers favour each other": unlike * (mutual - 0.4),
        "unlike names: few rivals": unlike * 2 * ((max(*sizes, 8) / 8 + 0.5) ** -0.5 - 0.4),
    }
