import random
from itertools import permutations
from statistics import fmean

import pytest

from askalign.alignment import Alignment, Pair
from askalign.alignment import Correspondence as Row
from askalign.evaluation import evaluate
from askalign.questions import NO_PARTNER
from askalign.schema import Element, Kind, Relation, Schema, group_id


def rows(*pairs):
    return [Row(*pair) for pair in pairs]


def alignment(sources, targets, *pairs):
    schemas = (
        Schema("s", tuple(Element(id, Kind.COLUMN) for id in ids)) for ids in (sources, targets)
    )
    return Alignment(*schemas, [Pair(*pair) for pair in pairs])


def test_counts():
    result = [*rows("ax", "ax", "by", "cz", "dw"), Row("e", "v", False)]
    reference = [*rows("ax", "ev", "fu", "gt"), Row("b", "y", None), Row("c", "z", False)]
    scores = evaluate(iter(result), iter(reference))
    assert (scores.correct, scores.found, scores.expected) == (1, 3, 4)
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 3, 1 / 4, 2 / 7))
    assert (scores.hits, scores.mrr, scores.calibration_error, scores.notes) == ({}, None, None, ())


def test_nothing_found_or_expected():
    scores = evaluate([], [])
    assert (scores.precision, scores.recall, scores.f1) == (0, 0, 0)
    assert "no matches" in scores.notes[0]


def test_ranking_takes_the_best_true_target_and_counts_a_missing_one_as_zero():
    result = rows(
        ("a", "?", True, 0.95),
        ("a", "w", True, 0.9),
        ("a", "x", False, 0.5),
        ("a", "y", False, 0.1),
        ("b", "z", True, 0.8),
    )
    scores = evaluate(result, rows("ax", "ay", "bz", "cv", ("a", "?", None)))
    assert scores.mrr == pytest.approx((1 / 2 + 1 + 0) / 3)
    assert (scores.hits[1], scores.hits[3]) == pytest.approx((1 / 3, 2 / 3))


@pytest.mark.parametrize("seed", range(20))
def test_ties_score_the_mean_of_every_order(seed):
    rng = random.Random(seed)
    result = [Row("a", target, False, rng.choice([0.2, 0.4])) for target in "uvwxyz"]
    true = rng.sample("uvwxyz", rng.randint(1, 3))
    orders = (sorted(order, key=lambda row: -row.probability) for order in permutations(result))
    ranks = [next(n for n, row in enumerate(order, 1) if row.target in true) for order in orders]
    scores = evaluate(result, [Row("a", target) for target in true])
    assert scores.mrr == pytest.approx(fmean(1 / rank for rank in ranks))
    assert scores.hits == pytest.approx({k: fmean(r <= k for r in ranks) for k in scores.hits})


def test_rejection_rate_needs_a_result_that_shows_rejections():
    result = rows("ax", "by", ("b", "z", False), ("c", "z", False), ("d", "z", False))
    assert evaluate(result, rows("ax")).rejection_rate == pytest.approx(2 / 3)
    assert evaluate(rows("ax", "by"), rows("ax")).rejection_rate is None


def test_calibration_leaves_out_the_plainly_wrong():
    result = [Row(s, "x", True, 1.0) for s in "abc"] + [Row("d", "x", False, 0.2)]
    result += [Row("e", str(n), False, 0.01) for n in range(50)]
    scores = evaluate(result, rows("ax", "bx", "dx"))
    assert scores.calibration_error == pytest.approx((3 * (1 / 3) + 0.8) / 4)


def test_groups():
    result = [Row(group_id("ab"), "x")]
    assert evaluate(result, [Row('["b","a"]', "x")]).f1 == 1
    assert evaluate(result, [Row(group_id("abc"), "x")]).f1 == 0
    scores = evaluate(result, rows("ax", "cx"))
    assert (scores.correct, scores.found) == (1, 2)


@pytest.mark.parametrize("name", ["[total]", "[1, 2]", "[]", "[[1]]"])
def test_a_name_in_brackets_is_no_group(name):
    scores = evaluate([Row(name, "x")], [Row(name, "x")])
    assert (scores.correct, scores.found) == (1, 1)


def test_a_swapped_reference_is_noted():
    assert "swapped" in evaluate(rows("ax", "by"), rows("xa", "zb")).notes[0]
    assert "swapped" in evaluate(alignment("ab", "xy"), rows("xa")).notes[0]
    assert evaluate(rows("aa", "bb"), rows("aa", "bb", "cc")).notes == ()


def test_unknown_ids_are_noted_only_when_the_result_can_tell():
    reference = rows("ax", "by", "cy")
    assert evaluate(rows("ax"), reference).notes == ()
    (note,) = evaluate(rows(("t.a", "x")), reference).notes
    assert "'a'" in note
    assert "'t.a'" in note
    scores = evaluate(
        alignment("ab", "xy", ("a", "x", 0.9, True), ("b", "y", 0.3, False)), reference
    )
    assert (scores.correct, scores.found) == (1, 1)
    assert scores.notes == ("The source lacks 1 of the reference's 3 source ids, such as 'c'.",)


def link(source, target, relation, probability=None, match=True):
    return Row(source, target, match, probability, relation=Relation(relation))


def test_only_equivalences_count_towards_f1():
    result = [link("a", "x", "exact"), link("b", "y", "broader"), Row("c", NO_PARTNER)]
    scores = evaluate(result, rows("ax", "by"))
    assert (scores.correct, scores.found, scores.expected) == (1, 1, 2)
    assert scores.best_link_accuracy is None
    scores = evaluate(rows("ax", "by"), result)
    assert (scores.correct, scores.found, scores.expected) == (1, 2, 1)


def test_best_links_are_scored_on_the_sources_that_the_reference_covers():
    reference = [
        *(link("a", "x", "broader"), link("a", "y", "related")),
        *(link("b", "x", "exact"), link("c", "x", "related"), link("d", "x", "narrower")),
        *(link("e", "x", "exact"), Row("f", NO_PARTNER)),
    ]
    result = [
        *(link("a", "z", "exact", 0.6), link("a", "x", "broader", 0.9)),
        *(link("b", "x", "broader", 0.9), link("c", "x", "exact", 0.9)),
        *(link("d", "z", "narrower", 0.9), link("e", "x", "exact", 0.3, match=False)),
        link("uncovered", "x", "exact", 0.5),
    ]
    scores = evaluate(result, reference)
    assert scores.best_link_accuracy == pytest.approx(4 / 6)
    assert scores.relation_accuracy == 1 / 2
    assert scores.best_link_calibration_error == pytest.approx(0.9 - 3 / 4)
