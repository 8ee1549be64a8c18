import numpy as np
import pytest
from scipy.special import expit

from askalign.inference.calibration import Judgements, calibrate, face_value
from askalign.questions import Judgement, Trust, Verdict


def world(seed, count=3000):
    rng = np.random.default_rng(seed)
    prior = rng.normal(0, 2.5, count)
    return rng, prior, rng.random(count) < expit(prior)


def verdicts(yes, confidence=np.nan, passed=False):
    return Judgements(yes, np.broadcast_to(passed, len(yes)), np.broadcast_to(confidence, len(yes)))


@pytest.mark.parametrize(
    ("sensitivity", "specificity"), [(0.92, 0.92), (0.95, 0.4), (0.3, 0.97), (0.7, 0.8), (1, 1)]
)
def test_error_rates_are_recovered_without_labels(sensitivity, specificity):
    rng, prior, truth = world(0)
    yes = rng.random(len(truth)) < np.where(truth, sensitivity, 1 - specificity)
    fitted = calibrate(verdicts(yes), prior, Trust())
    assert fitted.verdicts == pytest.approx((sensitivity, specificity), abs=0.04)
    if max(sensitivity, specificity) < 0.95:
        assert fitted.weights[yes] == pytest.approx(
            np.log(sensitivity / (1 - specificity)), abs=0.3
        )


def test_a_shy_models_scores_are_recentred():
    rng, prior, truth = world(1)
    scores = rng.normal(np.where(truth, -1.0, -2.0), 0.5)
    judgements = Judgements.of([Judgement.from_probability(p) for p in expit(scores)])
    fitted = calibrate(judgements, prior, Trust(doubt=3))
    assert fitted.verdicts.sensitivity < 0.1
    assert np.mean((fitted.weights > 0) == truth) > 0.8
    assert fitted.error_rates == pytest.approx((0.84, 0.84), abs=0.05)


def test_an_anchored_model_corrects_a_prior_that_is_too_high_throughout():
    rng, prior, truth = world(5)
    prior, truth = prior[prior < -1], truth[prior < -1]
    scores = rng.normal(np.where(truth, 1.0, -1.0), 1.4)
    judgements = Judgements.of([Judgement.from_probability(p) for p in expit(scores)])

    def excess(anchored):
        weights = calibrate(judgements, prior + 2, Trust(1, 0.1, 0, anchored)).weights
        return expit(prior + 2 + weights).mean() - truth.mean()

    assert 0 < excess(1) < excess(0.4) < excess(0)


@pytest.mark.parametrize("confidence", [np.nan, 0.999999])
@pytest.mark.parametrize("share_of_yes", [0, 0.5, 1])
def test_a_useless_verifier_is_worth_nothing_however_sure(share_of_yes, confidence):
    rng, prior, _ = world(2, 1000)
    fitted = calibrate(verdicts(rng.random(1000) < share_of_yes, confidence), prior, Trust())
    assert np.abs(fitted.weights).max() < 0.25


def test_peoples_answers_are_labels():
    rng = np.random.default_rng(3)
    truth = rng.random(400) < 0.5
    yes = truth ^ (rng.random(400) < 0.3)
    fitted = calibrate(verdicts(yes), np.where(truth, np.inf, -np.inf), Trust())
    assert fitted.verdicts == pytest.approx((yes[truth].mean(), 1 - yes[~truth].mean()), abs=0.01)


def test_being_passed_over_has_its_own_weight():
    rng, prior, truth = world(4)
    passed = rng.random(len(truth)) < 0.4
    yes = ~passed & (truth ^ (rng.random(len(truth)) < 0.1))
    weights = calibrate(verdicts(yes, passed=passed), prior, Trust()).weights
    assert weights[passed] == pytest.approx(0, abs=0.25)
    assert weights[~passed & ~yes].max() < -1.5


def test_face_value_ranks_every_yes_above_every_no():
    said = [(Verdict.YES, 0.9), (Verdict.YES, 0.45), (Verdict.NO, 0.4), (Verdict.NO, 0.99)]
    judgements = Judgements.of([Judgement(*judgement) for judgement in said])
    weights = face_value(judgements, 0.918, stated=True).weights
    assert weights[0] > weights[1] > 0 > weights[2] > weights[3]
    fixed = face_value(judgements, 0.8, stated=False).weights
    assert expit(fixed) == pytest.approx([0.8, 0.8, 0.2, 0.2])
