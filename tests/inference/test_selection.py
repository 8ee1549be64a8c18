import numpy as np
import pytest

from askalign.inference.belief import RoundSpec
from askalign.inference.calibration import ErrorRates
from askalign.inference.matching.selection import information, select_questions


def select(ends, probabilities, **changes):
    ends, count = np.array(ends), len(probabilities)
    spec = {
        "askable": np.ones(count, bool),
        "refused": np.zeros(count, bool),
        "error_rates": ErrorRates(0.9, 0.9),
        "cost": len,
        "budget": 100,
        "count": 10,
        "width": 1,
        "controls": 0,
        "rng": np.random.default_rng(0),
    }
    competes = np.ones(ends.max() + 1, bool)
    return select_questions(ends, np.array(probabilities), competes, RoundSpec(**spec | changes))


@pytest.mark.parametrize("seed", range(10))
def test_information_is_the_expected_fall_in_entropy(seed):
    p, sensitivity, specificity = np.random.default_rng(seed).random(3)
    joint = np.array([[sensitivity, 1 - sensitivity], [1 - specificity, specificity]])
    joint *= [[p], [1 - p]]
    expected = (joint * np.log(joint / np.outer(joint.sum(1), joint.sum(0)))).sum()
    assert information(np.array([p]), ErrorRates(sensitivity, specificity)) == pytest.approx(
        expected
    )


def test_doubt_comes_first_and_certainty_is_left_alone():
    assert select([[0, 1, 2, 3], [4, 5, 6, 7]], [0.9999, 0.8, 0.5, 0.0001]) == [[2], [1]]


def test_rivals_wait_for_the_next_round():
    assert select([[0, 0, 1], [2, 3, 4]], [0.5, 0.45, 0.2]) == [[0], [2]]


def test_cheap_questions_go_first():
    costs = [100, 10, 10]
    chosen = select([[0, 1, 2], [3, 4, 5]], [0.5, 0.4, 0.3], cost=lambda pairs: costs[pairs[0]])
    assert chosen == [[1], [2]]


def test_a_coin_is_asked_nothing():
    assert select([[0], [1]], [0.5], error_rates=ErrorRates(0.5, 0.5)) == []


def test_a_wide_question_shrinks_to_fit_the_budget():
    ends = [[0, 0, 0, 0], [1, 2, 3, 4]]
    assert select(ends, [0.01, 0.5, 0.2, 0.1], width=3) == [[1, 2, 3]]
    assert select(ends, [0.01, 0.5, 0.2, 0.1], width=3, budget=2) == [[1, 2]]


def test_a_refused_source_is_asked_further_down_its_list():
    ends, asked = [[0, 0, 0, 0], [1, 2, 3, 4]], np.array([True, True, False, False])
    probabilities = [0.02, 0.02, 1e-5, 1e-4]
    assert select(ends, probabilities, width=2, askable=~asked) == []
    assert select(ends, probabilities, width=2, askable=~asked, refused=asked) == [[3, 2]]
