"""Evidence from comparison: with an element's other candidates, and with the job's other pairs."""

import numpy as np

from askalign.inference.matching.marginals import competition
from askalign.matchers.candidates import Candidates, Estimate, Features
from askalign.matchers.vectors import group_max
from askalign.schema import Kind
from askalign.support.arrays import Floats, Ints, Mask

# Names that explain less of each other than this are unlike.
_ALIKE = 0.6
# A lead of this much in log-odds is as clear as any.
CLEAR_LEAD = 4.0
# How far below the best a rival's similarity still counts.
_SOFTNESS = 0.2
# Rivals that are less likely than this, all together, are as good as none.
_NO_RIVAL = 0.1
# A nearly strict rule of one partner, to see which pairs would survive it.
_STRICT_SHARING = 0.05


def leads(ends: Ints, measure: Floats, applies: Mask | bool = True) -> Floats:
    """For each end of each pair, how far it is ahead of that element's best other pair."""
    least, count = float(measure.min(initial=0)), int(ends.max(initial=0)) + 1
    scores, owners = np.tile(np.where(applies, measure, least), 2), ends.ravel()
    top = group_max(scores, owners, count, least)[owners]
    first = (scores == top) & (np.bincount(owners, scores == top, count)[owners] == 1)
    second = group_max(scores[~first], owners[~first], count, least)[owners]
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


def relative(candidates: Candidates, name: str, feature: Floats, applies: Mask) -> Features:
    """A feature against its values on the two ends' other pairs."""
    ends = candidates.rivalries
    margin = leads(ends, feature, applies)
    return {
        f"{name}: behind rivals": np.minimum(margin, 0).mean(axis=0),
        f"{name}: ahead of rivals": np.maximum(margin, 0).mean(axis=0),
        f"{name}: best lead": margin.max(axis=0),
        f"{name}: stands out": stands_out(ends, feature, applies),
    }


def contest(candidates: Candidates, estimate: Estimate) -> Features:
    """How a pair fared against its rivals in an earlier estimate."""
    ends, probabilities = candidates.ends, estimate.probabilities
    others = np.bincount(ends.ravel(), np.tile(probabilities, 2))[ends] - probabilities
    return {
        "likely rivals": -np.log1p(np.maximum(others.max(axis=0), 0)),
        "behind rivals": np.clip(leads(ends, estimate.log_odds), -CLEAR_LEAD, 0).mean(axis=0),
    }


def by_end(candidates: Candidates, estimate: Estimate) -> Features:
    """The same for each end apart, since one column often fills two, or two fill one."""
    if not candidates.index.are(Kind.COLUMN).any():
        return {}
    log_odds, probabilities = estimate.log_odds, estimate.probabilities
    features: Features = {}
    smaller = int(np.argmin(candidates.sizes))
    for where, ends in ("", candidates.ends), (" in the tables", candidates.rivalries):
        others = np.bincount(ends.ravel(), np.tile(probabilities, 2))[ends] - probabilities
        crowds = -np.log(np.maximum(others, 0) + _NO_RIVAL)
        lead = np.clip(leads(ends, log_odds), -CLEAR_LEAD, CLEAR_LEAD)
        features |= {
            f"likely rivals{where}, more": crowds.min(axis=0),
            f"likely rivals{where}, fewer": crowds.max(axis=0),
            f"likely rivals{where} of the source": crowds[0],
            f"likely rivals{where} of the target": crowds[1],
            f"lead{where}, lower": lead.min(axis=0),
            f"lead{where}, higher": lead.max(axis=0),
            f"lead{where} on the smaller side": lead[smaller],
        }
    sharing = np.full(len(candidates.index), _STRICT_SHARING)
    features["competition"] = np.maximum(competition(candidates.ends, log_odds + 1, sharing), -6)
    return features


def overlap(candidates: Candidates, estimate: Estimate) -> Features:
    """Signs of how much of the job matches, above all among the elements with unlike names.

    When the leftovers of two schemas do correspond, each has one clear favourite and is its
    favourite in turn. When they do not, their best candidates barely lead.
    """
    ends, log_odds, probabilities = candidates.ends, estimate.log_odds, estimate.probabilities
    likeness, sizes = estimate.features["words explained"], candidates.sizes
    lead = leads(ends, log_odds).min(axis=0)
    alike = likeness >= _ALIKE
    leftovers = max(min(sizes) - int((alike & (lead > 0) & (probabilities > 0.5)).sum()), 0)
    # A pair is no evidence for itself: the last two leftovers always favour each other.
    clarity, mutual = (
        (each.sum() - each) / (leftovers + 1.5)
        for each in (~alike * np.clip(lead / CLEAR_LEAD, 0, 1), 1.0 * (~alike & (lead > 0)))
    )
    unlike = 1 - likeness
    matched = probabilities[lead > 0].sum() / max(min(sizes), 1)
    # The last columns left always favour each other, and are seldom partners for that.
    clarity *= not candidates.index.are(Kind.COLUMN).any()
    # Each is centred on its usual value, so that its weight leaves the base rate alone.
    return {
        "share matched": np.full(len(candidates), min(matched, 1) - 0.4),
        "unlike names: leftovers have clear favourites": unlike * 3 * clarity,
        "unlike names: leftovers favour each other": unlike * (mutual - 0.4),
        "unlike names: few rivals": unlike * 2 * ((max(*sizes, 8) / 8 + 0.5) ** -0.5 - 0.4),
    }
