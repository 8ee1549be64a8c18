"""What a verifier's open answers are worth.

A strong model has already seen all that the matchers saw, so where it attends to a source its
answer nearly replaces the prior. Any verifier may also lapse, and name something plausible or
nothing at all; there the prior stands. How often it lapses is judged where the truth is known: on
near-certain pairs and people's answers. Disagreeing with the prior on doubtful pairs costs it
nothing, unless its picks are no better than chance.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax

from askalign.support.arrays import Floats, Ints, Mask

# The share of its answers that a verifier may be attending to, and how common each kind of verifier
# is among those that people choose. The last kind knows nothing.
ATTENTION = np.array([1.0, 0.95, 0.85, 0.7, 0.0])
ATTENTION_PRIOR = np.array([0.6, 0.1, 0.1, 0.15, 0.05])
# Shortlists are shown for the hardest sources of a large job, and with less to compare. Hosted
# models' recorded answers on such pairs are far from flawless.
SHORTLIST_ATTENTION_PRIOR = np.array([0.05, 0.5, 0.3, 0.1, 0.05])
# An attentive answer, in log-odds. Rounded from `python -m benchmarks authority`.
STATED_WEIGHT, PRIOR_WEIGHT = 1.0, 0.1
PASSED_WEIGHT, PASSED_OFFSET, MIN_PASSED_PENALTY = 0.45, -3.7, 1.5
# A partner named without a probability counts as one named with this.
BARE_PROBABILITY = 0.9
# The prior is surer than it should be on an unfamiliar job, so its log-odds are bounded and shrunk.
MAX_PRIOR_LOG_ODDS, PRIOR_SHRINKAGE = 6.0, 0.9
# A pair's truth is known from this probability on. Of the doubt that is left, this share is about
# which partner the source has, and the rest about whether it has one. References, too, can err.
NEAR_CERTAIN, WHICH_SHARE, REFERENCE_ERROR = 0.9, 0.25, 0.005
# How often a lapse names a source's likeliest candidate. Later ones follow by the inverse square.
LAPSE_NAMES_FIRST = 0.25
# Of a competent verifier's picks, this share is a surprise to the prior; and it finds no partner
# for this share of the sources that have one.
SURPRISES, SILENCES = 0.12, 0.15
# Below these log-odds, a strict rule of one partner has ruled the pair out.
_RULED_OUT = -40.0


class OpenJudgements(NamedTuple):
    """One verifier's open answers, with an entry for each candidate pair that it was shown."""

    # Each pair's source, by any numbering, and how many targets were shown for that source.
    sources: Ints
    shown: Ints
    named: Mask
    # Of a named pair. NaN if none was stated.
    stated: Floats


class OpenEvidence(NamedTuple):
    # Each pair's probability, given the answers.
    probabilities: Floats
    # The expected share of answers that the verifier attends to.
    authority: float


def weigh_open(judgements: OpenJudgements, others: Floats, *, whole_target: bool) -> OpenEvidence:
    """`others` is each pair's log-odds from all but this verifier. Infinite ones are final."""
    named, prior = judgements.named, expit(others)
    stated = np.clip(np.nan_to_num(judgements.stated, nan=BARE_PROBABILITY), 0.01, 0.99)
    bounded = np.clip(others, -MAX_PRIOR_LOG_ODDS, MAX_PRIOR_LOG_ODDS)
    attentive = expit(
        np.where(
            named,
            STATED_WEIGHT * logit(stated) + PRIOR_WEIGHT * bounded,
            np.minimum(PASSED_WEIGHT * bounded + PASSED_OFFSET, others - MIN_PASSED_PENALTY),
        )
    )
    # The chance that a pair is named by an attentive answer, and by a lapse.
    expected = np.where(np.isinf(others), 0.01 + 0.98 * prior, expit(PRIOR_SHRINKAGE * bounded))
    by_lapse = LAPSE_NAMES_FIRST / (1 + _ranks(judgements.sources, others)) ** 2
    by_lapse = np.maximum(by_lapse * (1 - prior), LAPSE_NAMES_FIRST / judgements.shown)
    attended = ATTENTION[:, None] * np.where(named, expected, 1 - expected)
    lapsed = (1 - ATTENTION[:, None]) * np.where(named, by_lapse, 1 - by_lapse)

    kinds = _kinds(
        judgements, prior, ATTENTION_PRIOR if whole_target else SHORTLIST_ATTENTION_PRIOR
    )
    trusted = kinds @ (attended / (attended + lapsed))
    trusted[np.isinf(others) | (others < _RULED_OUT)] = 0
    return OpenEvidence(trusted * attentive + (1 - trusted) * prior, float(kinds @ ATTENTION))


def _ranks(sources: Ints, log_odds: Floats) -> Ints:
    """Each pair's place among its source's pairs, from 0."""
    order = np.lexsort((-log_odds, sources))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(sources[order], sources[order])
    return ranks


def _kinds(judgements: OpenJudgements, prior: Floats, usual: Floats) -> Floats:
    """How likely the verifier is to be of each kind in ATTENTION.

    On an unfamiliar job the prior errs about whether a source has a partner far more than about
    which. So only naming another partner in place of a near-certain one counts as a lapse.
    """
    yes = judgements.named & ~(judgements.stated < 0.5)
    # For each pair: whether the verifier says yes to any of its source's pairs.
    speaks = (np.bincount(judgements.sources, yes) > 0)[judgements.sources]
    known = speaks & (prior >= NEAR_CERTAIN)
    hit = ATTENTION[:-1, None] * (1 - REFERENCE_ERROR - WHICH_SHARE * (1 - prior[known]))
    fit = np.log(np.where(yes[known], hit, 1 - hit)).sum(axis=1)
    useless = expit(logit(usual[-1]) - _better_than_chance(judgements, prior, speaks))
    return np.append((1 - useless) * softmax(np.log(usual[:-1]) + fit), useless)


def _better_than_chance(judgements: OpenJudgements, prior: Floats, speaks: Mask) -> float:
    """The log Bayes factor of a competent verifier against one that names targets blindly."""
    sources, shown, named, _ = judgements
    # Are its picks among those that the prior favours?
    floor = expit(-MAX_PRIOR_LOG_ODDS)
    weights = np.maximum(prior, floor)
    unlisted = np.maximum(shown - np.bincount(sources)[sources], 0)
    share = weights / (np.bincount(sources, weights)[sources] + unlisted * floor)
    picks = np.log(SURPRISES + (1 - SURPRISES) * share * shown)[named].sum()
    # Does it name a partner more readily where the prior expects one?
    favourite = _ranks(sources, prior) == 0
    blind = np.clip(speaks[favourite].sum() / max(favourite.sum(), 1), 0.02, 0.98)
    expected = favourite & (prior > 0.5)
    competent = np.maximum(prior[expected] * (1 - SILENCES), blind)
    ratios = np.where(speaks[expected], competent / blind, (1 - competent) / (1 - blind))
    return float(picks + np.log(ratios).sum())
