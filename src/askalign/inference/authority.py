"""What a verifier's open answers are worth.

A strong model has already seen all that the matchers saw, so where it attends to a source its
answer nearly replaces the prior. Any verifier may also lapse, and name something plausible or
nothing at all; there the prior stands. How often it lapses is judged where the truth is known: on
near-certain pairs and people's answers. Disagreeing with the prior on doubtful pairs costs it
nothing, unless its picks are no better than chance, or it insists on a partner for every source.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax

from askalign.support.arrays import Floats, Ints, Mask

# Kinds of verifier: five that attend less and less, one that names the likest candidate whether or
# not there is a partner, and one that picks blindly. For each, the share of answers it attends to.
ATTENTION = np.array([1.0, 0.95, 0.85, 0.7, 0.3, 0.0, 0.0])
# For all but the blind, how often it: names a near-certain partner rather than another; lapses into
# silence; makes up a partner; and gives a surprising source a target that it has given another too.
AGREES = np.array([1.0, 0.95, 0.85, 0.7, 0.3, 0.9])
OMITS = np.array([0.0, 0.0, 0.0, 0.0, 0.35, 0.0])
INVENTS = np.array([0.0, 0.0, 0.0, 0.0, 0.7, 0.97])
COLLIDES = np.array([0.25, 0.25, 0.3, 0.35, 0.5, 0.6])


class Setting(NamedTuple):
    """What to expect of answers, by the kind of question."""

    # How common each kind of verifier is.
    kinds: tuple[float, ...]
    # A prior is surer than it should be on an unfamiliar job, so its log-odds are shrunk by this.
    shrinkage: float = 0.9
    # How often a lapse names a source's likeliest candidate. Later ones go by the inverse square.
    lapse_names_first: float = 0.25
    # Whether many sources are meant to share a target, so that repeating one tells nothing.
    shared_targets: bool = False


WHOLE_TARGET = Setting((0.59, 0.1, 0.1, 0.12, 0.03, 0.01, 0.05))
# Shortlists are shown for the hardest sources of a large job. There the prior is well calibrated,
# and hosted models' recorded answers are far from flawless.
SHORTLISTS = Setting((0.05, 0.48, 0.25, 0.1, 0.05, 0.02, 0.05), shrinkage=1, lapse_names_first=0.5)
# Nearly every row of a list has a link, and many share one, so naming one for each is no fault.
BEST_LINKS = Setting((0.3, 0.35, 0.2, 0.1, 0.0, 0.0, 0.05), shared_targets=True)
# An attentive answer, in log-odds. The weights of a named pair are rounded from a fit on recordings
# (`python -m benchmarks authority`). Being passed over is set milder than that fit would have it.
STATED_WEIGHT, PRIOR_WEIGHT = 1.0, 0.1
PASSED_WEIGHT, PASSED_OFFSET, MIN_PASSED_PENALTY = 0.45, -3.7, 1.5
# A partner named without a probability counts as one named with this.
BARE_PROBABILITY = 0.9
# No prior is trusted beyond these log-odds.
MAX_PRIOR_LOG_ODDS = 6.0
# A pair's truth is known from this probability on. Of the doubt that is left, this share is about
# which partner the source has, and the rest about whether it has one. References, too, can err.
NEAR_CERTAIN, WHICH_SHARE, REFERENCE_ERROR = 0.9, 0.25, 0.005
# Of a competent verifier's picks, this share is a surprise to the prior; and it finds no partner
# for this share of the sources that have one.
SURPRISES, SILENCES = 0.12, 0.15
# A source seems to have no partner if its best candidate is below this. A job's prior overlooks the
# partners of one of these shares of such sources, each with the chance beside it.
SEEMS_UNMATCHED = 0.1
OVERLOOKED = np.array([0.03, 0.15, 0.4, 0.9])
OVERLOOKED_PRIOR = np.array([0.65, 0.23, 0.06, 0.06])
# A verifier makes a partner up only if it states at least this. A hedged guess is honest.
FIRM = 0.75
# Below these log-odds, a strict rule of one partner has ruled the pair out.
_RULED_OUT = -40.0


class OpenJudgements(NamedTuple):
    """One verifier's open answers, with an entry for each candidate pair that it was shown."""

    # Each pair's ends, by any numbering, and how many targets were shown for its source.
    sources: Ints
    targets: Ints
    shown: Ints
    named: Mask
    # Of a named pair. NaN if none was stated.
    stated: Floats


class OpenEvidence(NamedTuple):
    # Each pair's probability, given the answers.
    probabilities: Floats
    # The expected share of answers that the verifier attends to.
    authority: float


def weigh_open(judgements: OpenJudgements, others: Floats, setting: Setting) -> OpenEvidence:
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
    expected = np.where(np.isinf(others), 0.01 + 0.98 * prior, expit(setting.shrinkage * bounded))
    by_lapse = setting.lapse_names_first / (1 + _ranks(judgements.sources, others)) ** 2
    by_lapse = np.maximum(by_lapse * (1 - prior), setting.lapse_names_first / judgements.shown)
    attended = ATTENTION[:, None] * np.where(named, expected, 1 - expected)
    lapsed = (1 - ATTENTION[:, None]) * np.where(named, by_lapse, 1 - by_lapse)

    kinds = _kinds(judgements, prior, setting)
    trusted = kinds @ (attended / (attended + lapsed))
    trusted[np.isinf(others) | (others < _RULED_OUT)] = 0
    return OpenEvidence(trusted * attentive + (1 - trusted) * prior, float(kinds @ ATTENTION))


def _ranks(sources: Ints, log_odds: Floats) -> Ints:
    """Each pair's place among its source's pairs, from 0."""
    order = np.lexsort((-log_odds, sources))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(sources[order], sources[order])
    return ranks


def _kinds(judgements: OpenJudgements, prior: Floats, setting: Setting) -> Floats:
    """How likely the verifier is to be of each kind in ATTENTION.

    On an unfamiliar job the prior errs about whether a source has a partner far more than about
    which. So the two are judged apart, and only the second can expose an occasional lapse.
    """
    yes = judgements.named & ~(judgements.stated < 0.5)
    # For each pair: whether the verifier says yes to any of its source's pairs.
    speaks = (np.bincount(judgements.sources, yes) > 0)[judgements.sources]
    known = speaks & (prior >= NEAR_CERTAIN)
    hit = AGREES[:, None] * (1 - REFERENCE_ERROR - WHICH_SHARE * (1 - prior[known]))
    which = np.log(np.where(yes[known], hit, 1 - hit)).sum(axis=1)

    favourite = _ranks(judgements.sources, prior) == 0
    firm = judgements.named & ~(judgements.stated < FIRM)
    insists = (np.bincount(judgements.sources, firm) > 0)[judgements.sources]
    whether = _whether(prior[favourite], speaks[favourite], insists[favourite])
    surprising = firm & np.isin(
        judgements.sources, judgements.sources[favourite & (prior < SEEMS_UNMATCHED)]
    )
    # By target, since `code_1` to `code_12` may all rightly go to one.
    shared = np.bincount(judgements.targets, yes)[np.unique(judgements.targets[surprising])] > 1
    if not setting.shared_targets:
        whether += _binomial(shared, COLLIDES)
    usual = np.array(setting.kinds)
    edge = _picks_edge(judgements, prior) + _readiness_edge(prior[favourite], speaks[favourite])
    useless = expit(logit(usual[-1]) - edge)
    with np.errstate(divide="ignore"):  # A kind that a setting rules out.
        return np.append((1 - useless) * softmax(np.log(usual[:-1]) + which + whether), useless)


def _whether(best: Floats, speaks: Mask, insists: Mask) -> Floats:
    """Each competent kind's log-likelihood of naming partners for just these sources."""
    invents = OVERLOOKED + (1 - OVERLOOKED) * INVENTS[:, None]
    unmatched = _binomial(insists[best < SEEMS_UNMATCHED], invents) + np.log(OVERLOOKED_PRIOR)
    # Where the prior is this sure, a good verifier is silent half as often as elsewhere.
    matched = _binomial(~speaks[best >= NEAR_CERTAIN], SILENCES / 2 + OMITS)
    total: Floats = matched + np.logaddexp.reduce(unmatched, axis=1)
    return total


def _picks_edge(judgements: OpenJudgements, prior: Floats) -> float:
    """The log Bayes factor against blind picks: are its picks among those the prior favours?"""
    sources, _, shown, named, _ = judgements
    floor = expit(-MAX_PRIOR_LOG_ODDS)
    weights = np.maximum(prior, floor)
    unlisted = np.maximum(shown - np.bincount(sources)[sources], 0)
    share = weights / (np.bincount(sources, weights)[sources] + unlisted * floor)
    return float(np.log(SURPRISES + (1 - SURPRISES) * share * shown)[named].sum())


def _readiness_edge(best: Floats, speaks: Mask) -> float:
    """The same for naming any partner: does it do so more readily where the prior expects one?"""
    count = max(len(best), 1)
    blind = np.clip(speaks.sum() / count, 0.02, 0.98)
    leaning = (SURPRISES + best) / (SURPRISES + best.sum() / count)
    competent = np.maximum(blind * leaning, (best > 0.5) * best * (1 - SILENCES))
    competent = np.minimum(competent, max(blind, 1 - SILENCES))
    return float(np.log(np.where(speaks, competent / blind, (1 - competent) / (1 - blind))).sum())


def _binomial(outcomes: Mask, rates: Floats) -> Floats:
    """The log-likelihood of the outcomes at each rate."""
    likelihood: Floats = outcomes.sum() * np.log(rates) + (~outcomes).sum() * np.log1p(-rates)
    return likelihood
