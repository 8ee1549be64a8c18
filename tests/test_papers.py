import math

import pytest

import askalign
from askalign import InputError
from askalign.matchers.candidates import Candidates
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles import Profiles
from askalign.matchers.retrieval import retrieve
from askalign.matchers.single_matchers import single_matcher_results
from askalign.questions import Judgement, Verdict
from askalign.verifiers.offline import Replay, Simulation
from tests.synthetic import columns

SOURCE = columns("employee", "Name", "Email", "Address", "Sex")
TARGET = columns("staff", "First", "Last", "Mail", "Home", "Gender")
NAME, MAIL = ("Name", '["First", "Last"]'), ("Email", "Mail")
RESULTS = [
    [NAME, MAIL, ("Address", "Home")],
    [NAME, MAIL, ("Sex", "Gender")],
    [NAME, ("Address", "Mail")],
]


def rerank(results=RESULTS, **options):
    return askalign.rerank(SOURCE, TARGET, results, **{"verifier": "none"} | options)


def replay(answers):
    return Replay({pair: Judgement(Verdict(v), c) for pair, (v, c) in answers.items()})


def test_the_worked_example():
    verifier = replay({MAIL: ("yes", 0.8)})
    alignment = rerank(prior=[0.55, 0.25, 0.2], verifier=verifier, face_value=True)
    assert [p for _, p in alignment.ranking] == pytest.approx([0.647, 0.294, 0.059], abs=5e-4)
    assert [r.entropy for r in alignment.rounds] == pytest.approx([0.997, 0.808], abs=5e-4)
    assert {pair[:2] for pair in alignment} == set(RESULTS[0])


def test_a_fixed_accuracy_replaces_the_stated_confidence():
    alignment = rerank(verifier=replay({MAIL: ("no", 0.6)}), face_value=True, accuracy=0.918)
    assert alignment.ranking[0] == ("result 3", pytest.approx(0.918 / (0.918 + 2 * 0.082)))


@pytest.mark.parametrize("selector", [None, "greedy", "exact", "sampled", "random"])
def test_every_selector_finds_the_right_result_within_its_rounds(selector):
    alignment = rerank(
        prior=[0.5, 0.2, 0.3],
        verifier=Simulation(RESULTS[1]),
        selector=selector,
        budget="24tokens",
        rounds=3,
    )
    assert alignment.ranking[0][0] == "result 2"
    spent = [round.cost.tokens for round in alignment.rounds]
    assert spent[0] == 0 < spent[1] <= 8 < spent[2] <= 16


def test_duplicates_merge():
    alignment = rerank([RESULTS[0], RESULTS[1], RESULTS[1][::-1]])
    assert dict(alignment.ranking) == pytest.approx({"result 2": 2 / 3, "result 1": 1 / 3})
    assert alignment.notes == ("Merged, being the same: result 2, result 3.",)


def test_a_person_overrules_even_the_best_result(tmp_path):
    (tmp_path / "known.csv").write_text("source,target,verdict\nEmail,Mail,no\nAddress,Mail,no\n")
    alignment = rerank(prior=[0.6, 0.3, 0.1], known=tmp_path / "known.csv")
    assert {pair[:2] for pair in alignment} == set(RESULTS[0]) - {MAIL}


def test_without_results_seven_matchers_make_them(tables):
    profiles = Profiles.of(ElementIndex(*map(askalign.read_schema, tables[:2])))
    made = single_matcher_results(Candidates(profiles, retrieve(profiles)))
    assert len({name.partition(" >=")[0] for name in made}) == 7

    reference = askalign.read_mapping(tables[2])
    before, after = (
        askalign.rerank(*tables[:2], verifier=spec, face_value=True)
        for spec in ("none", f"simulate:{tables[2]}")
    )
    assert {name for name, _ in after.ranking} <= set(made)
    assert askalign.evaluate(after, reference).f1 > askalign.evaluate(before, reference).f1
    informed = askalign.rerank(*tables[:2], verifier="none")
    assert askalign.evaluate(informed, reference).f1 > askalign.evaluate(before, reference).f1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"prior": [0.5, 0.5]}, "2 numbers for 3 results"),
        ({"prior": [1, -1, 1]}, "negative"),
        ({"prior": [1, math.nan, 1]}, "negative"),
        ({"rounds": 0}, "rounds"),
        ({"selector": "best"}, "unknown selector"),
        ({"accuracy": 0.9}, "face value"),
        ({"results": [[("Mail", "Email")]]}, "swapped"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        rerank(**options)


ANSWERS = {
    ("Email", "Mail"): ("yes", 0.9),
    ("Email", "Home"): ("yes", 0.6),
    ("Address", "Home"): ("yes", 0.65),
    ("Sex", "First"): ("no", 0.7),
    ("Sex", "Last"): ("no", 0.99),
    ("Name", "Gender"): ("unsure", None),
}


@pytest.mark.parametrize(("threshold", "accepted"), [(None, 3), (0.65, 2)])
def test_face_value_asks_about_every_pair_and_ranks_as_the_paper(threshold, accepted):
    alignment = askalign.verify(
        SOURCE,
        TARGET,
        list(ANSWERS),
        verifier=replay(ANSWERS),
        face_value=True,
        threshold=threshold,
    )
    probabilities = [pair.probability for pair in alignment.candidates]
    assert probabilities == pytest.approx([0.9, 0.65, 0.6, 0.5, 0.3, 0.01])
    assert alignment.pairs == alignment.candidates[:accepted]


def test_an_audit_judges_exactly_the_given_pairs(tables):
    pairs = [("e_mail", "EmailAddress"), ("town", "FullName"), ("nothing", "City")]
    alignment = askalign.verify(*tables[:2], pairs, verifier="none")
    assert [(p.source, p.chosen) for p in alignment.candidates] == [
        ("e_mail", True),
        ("town", False),
    ]
    assert "nothing = City" in alignment.notes[-1]
