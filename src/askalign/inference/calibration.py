"""What a verifier's answers are worth, fitted during the run by EM against the belief.

An answer's log-likelihood ratio is linear in its score. Nothing else is assumed about how scores
are spread, so a verifier that always says the same, however firmly, comes out worth nothing. For
bare verdicts this is exactly a fitted sensitivity and specificity.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from askalign.questions import Judgement, Trust, Verdict
from askalign.support.arrays import Floats, Mask

# A bare verdict counts like one given with this confidence.
_BARE_CONFIDENCE = 0.985
# Being passed over starts out as a weaker no, by this much in log-odds, give or take one.
_PASSED_DISCOUNT = 0.5
# The default trust enters as this many imagined answers, half on each side of its centre.
_PSEUDO_ANSWERS = 6.0
_PSEUDO_SCORE = 3.0
_MAX_EM_STEPS = 200


class ErrorRates(NamedTuple):
    """A verifier seen as a noisy yes or no: how often it is right on true pairs, and on false."""

    sensitivity: float
    specificity: float


class ErrorModel(NamedTuple):
    # Each answer's log-likelihood ratio.
    weights: Floats
    # How often the evidence points the right way: what selection needs.
    error_rates: ErrorRates
    # How often the verdict is right: what users are told. A shy model can rank well and never
    # say yes.
    verdicts: ErrorRates
    # By how many standard errors its answers agree with the other evidence more than a coin's.
    agreement: float


class Judgements(NamedTuple):
    """One verifier's judgements, as arrays."""

    yes: Mask
    passed: Mask
    # NaN for a bare verdict.
    confidence: Floats

    @classmethod
    def of(cls, judgements: Sequence[Judgement]) -> Judgements:
        return cls(
            np.array([judgement.verdict is Verdict.YES for judgement in judgements], bool),
            np.array([judgement.verdict is Verdict.PASSED for judgement in judgements], bool),
            np.array([judgement.confidence for judgement in judgements], float),
        )

    def log_odds(self, bare: float) -> Floats:
        confidence = np.clip(np.nan_to_num(self.confidence, nan=bare), 1e-9, 1 - 1e-9)
        log_odds: Floats = np.where(self.yes, 1, -1) * logit(confidence)
        return log_odds


type Calibrator = Callable[[Judgements, Floats, Trust], ErrorModel]


def calibrate(judgements: Judgements, others: Floats, trust: Trust) -> ErrorModel:
    """Fit the error model. `others` is each pair's log-odds from everything but this verifier."""
    count = len(others)
    imagined = np.array([_PSEUDO_SCORE, -_PSEUDO_SCORE])
    # Chat models claim log-odds of 20 and more, which are little better than their 5.
    scores = 2 * np.arcsinh((judgements.log_odds(_BARE_CONFIDENCE) - trust.centre) / 2)
    design = np.column_stack(
        [np.r_[scores, imagined], np.r_[judgements.passed, 0, 0], np.ones(count + 2)]
    )
    mass = np.r_[np.ones(count), _PSEUDO_ANSWERS / 2, _PSEUDO_ANSWERS / 2]
    default = np.array([trust.slope, _PASSED_DISCOUNT, 0.0])
    precision = np.array([trust.doubt**-2, 1.0, 1e-6])

    line, base_rate = default, 0.0
    for _ in range(_MAX_EM_STEPS):
        fitted = design @ line
        truth = expit(np.r_[others + fitted[:count] - base_rate, trust.slope * imagined])
        base_rate = float(logit(np.average(truth, weights=mass)))
        # One Newton step of a logistic regression on the expected labels.
        predicted = expit(fitted)
        gradient = design.T @ (mass * (truth - predicted)) - precision * (line - default)
        curvature = design.T * (mass * (predicted * (1 - predicted) + 0.02)) @ design
        step = np.linalg.solve(curvature + np.diag(precision), gradient)
        # A verifier can prove useless, but its no is never taken for a yes.
        line = np.maximum(line + step, [0, -np.inf, -np.inf])
        if np.abs(step[1:] if line[0] == 0 else step).max() < 1e-4:
            break

    def rates(says_yes: Mask) -> ErrorRates:
        return ErrorRates(
            float(np.average(says_yes, weights=mass * truth)),
            float(np.average(~says_yes, weights=mass * (1 - truth))),
        )

    # Relative weights cannot tell that a whole job's prior is too high or too low.
    weights = trust.anchored * (design @ default) + (1 - trust.anchored) * (
        design @ line - base_rate
    )
    both_rates = rates(weights > 0), rates(np.r_[judgements.yes, True, False])
    return ErrorModel(weights[:count], *both_rates, _agreement(scores, expit(others)))


def _agreement(scores: Floats, probabilities: Floats) -> float:
    if not len(scores):
        return 0.0
    spread = scores.std() * probabilities.std() * len(scores) ** 0.5
    return float(scores @ (probabilities - probabilities.mean()) / (spread + 1e-6))


def face_value(judgements: Judgements, accuracy: float, *, stated: bool) -> ErrorModel:
    """Take answers as the papers do: at their stated confidence, or at one fixed accuracy."""
    # A yes that won with under half of the probability still ranks above every no.
    confidence = np.maximum(judgements.confidence, 0.5 + 1e-6 * judgements.confidence)
    judgements = judgements._replace(confidence=confidence if stated else confidence * np.nan)
    error_rates = ErrorRates(accuracy, accuracy)
    return ErrorModel(judgements.log_odds(accuracy), error_rates, error_rates, np.inf)
