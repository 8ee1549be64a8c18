import pytest

from askalign.questions import Judgement, Verdict
from askalign.schema import Relation
from askalign.verifiers.endpoint.judgements import judge
from askalign.verifiers.endpoint.replies import read_body
from tests.fake_endpoint import completion, token

BARE_YES = (Judgement(Verdict.YES),)


def judged(body, width, **options):
    return judge(read_body(body, width), width, **options)


def letters(body, width, **options):
    judgements = judged(body, width, **options)
    return "".join(one.verdict[0] for one in judgements) if judgements else "u" * width


def confidences(body, width):
    return [judgement.confidence for judgement in judged(body, width)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(text, "y") for text in ("yes", " YES.", "**Yes**, both are towns", "Answer: yes")],
        *[(text, "n") for text in ("No", "no - they differ", "<think>yes?</think>\nNo.")],
        *[(text, "u") for text in ("", None, "No idea", "Not sure", "Nope?", "yes or no")],
        *[(text, "u") for text in ("yes/no", "No-one knows", "No, I can't help with that.")],
        ("There is no reason to doubt it", "u"),
        *[(text, "pyp") for text in ("2", "2.", "Candidate 2", "[2]", "2\n\n1 is a code.")],
        *[(text, "ypy") for text in ("1, 3", "3,1", "1 and 3", "1\n3", "The answer is 1, 3.")],
        *[(text, "nnn") for text in ("none", "None.", "None of the above", "none\nThey differ.")],
        *[(text, "uuu") for text in ("4", "0", "1, 12", "1 is wrong", "none but 2", "no idea")],
        *[(text, "uuu") for text in ("1. zip: no\n2. city: yes", "None of them except 2")],
    ],
)
def test_bare_verdicts(text, expected):
    assert letters(completion(text), len(expected)) == expected


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("yes, 0.9", 0.9),
        ("no 0.7", 0.7),
        ("No (80%)", 0.8),
        ("Yes.\nConfidence: .75", 0.75),
        ("yes, 7", None),
        ("Yes, 1 column holds both", None),
        ("Yes, both hold 0.5", None),
    ],
)
def test_stated_confidence(text, stated):
    assert confidences(completion(text), 1) == [stated]


def test_variants_of_yes_and_no_are_summed_and_outrank_a_stated_confidence():
    first = token("Yes", {"Yes": 0.4, " yes": 0.2, "NO": 0.2, "The": 0.2, "no": 0})
    body = completion("**Yes**, 0.99", [token("**", {"**": 0.6}), first])
    assert confidences(body, 1) == [pytest.approx(0.75)]


@pytest.mark.parametrize(("word", "expected"), [("no", "u"), ("none", "uu")])
def test_an_answer_with_little_of_the_mass_is_unsure(word, expected):
    body = completion(word, [token(word, {word: 0.2, "I": 0.19, "The": 0.19})])
    assert letters(body, len(expected)) == expected


def test_a_later_pick_gets_the_probability_of_reaching_it():
    tokens = [
        token("1", {"1": 0.7, "3": 0.2, "none": 0.1}),
        token(",", {",": 0.5, "<end>": 0.5}),
        token(" 3", {" 3": 0.8, " 2": 0.2}),
    ]
    expected = [0.7, 1 - 0.7 * 0.5 * 0.2, 0.2 + 0.7 * 0.5 * 0.8]
    assert confidences(completion("1, 3", tokens), 3) == pytest.approx(expected)


def test_a_probability_that_follows_reasoning_is_a_bare_verdict():
    tokens = [token("no", {"no": 0.9, "yes": 0.1}), token("yes", {"yes": 1, "no": 0})]
    for body in (
        completion("yes", tokens, reasoning="no, wait"),
        completion("yes", tokens, reasoning_content="no, wait"),
        completion("<think>no, wait</think>yes", tokens),
    ):
        assert judged(body, 1) == BARE_YES


def test_refused_and_filtered_replies_are_unsure():
    assert letters(completion("no", refusal="I refuse"), 1) == "u"
    assert letters(completion("no", finish="content_filter"), 1) == "u"
    assert letters({"choices": []}, 1) == "u"


@pytest.mark.parametrize(
    ("text", "expected", "reasoned"),
    [
        ("", "u", True),
        ("<think>no", "u", True),
        ("no", "u", False),
        ("Let us look at", "u", False),
        ("1, 2", "uuu", False),
        ("No. The first is", "n", False),
    ],
)
def test_replies_that_reach_the_cap(text, expected, reasoned):
    body = completion(text, finish="length")
    assert letters(body, len(expected)) == expected
    assert read_body(body, len(expected)).reasoned is reasoned


def test_reasoning_counted_only_in_the_total_is_output():
    body = completion("yes")
    body["usage"]["total_tokens"] = 90
    assert read_body(body, 1).usage == (50, 40, 0)


@pytest.mark.parametrize("body", [None, "<html>", [], {}, {"answers": []}, {"choices": [3]}])
def test_other_bodies_are_not_replies(body):
    assert read_body(body, 1) is None


@pytest.mark.parametrize("count", [-5, 10**400, float("nan"), "many", None])
def test_impossible_usage_is_ignored_and_the_answer_kept(count):
    body = completion("yes")
    body["usage"]["prompt_tokens"] = count
    assert (judged(body, 1), read_body(body, 1).usage) == (BARE_YES, None)


@pytest.mark.parametrize("logprob", [float("nan"), None, "low"])
@pytest.mark.parametrize(("word", "rival", "width"), [("yes", "no", 1), ("1", "2", 2)])
def test_a_broken_probability_leaves_a_bare_verdict(word, rival, width, logprob):
    first = token(word, {word: 0.6, rival: 0.4})
    first["top_logprobs"][1]["logprob"] = logprob
    assert judged(completion(word, [first]), width)[:1] == BARE_YES


@pytest.mark.parametrize(
    ("text", "expected"),
    [("2 exact", "py"), ("None.", "nn"), ("2", "uu"), ("2 broader", "uu"), ("3 exact", "uu")],
)
def test_a_link_needs_a_candidate_and_a_relation(text, expected):
    assert letters(completion(text), 2, relations=True) == expected


@pytest.mark.parametrize(
    ("text", "relation"),
    [
        ("1 target-broader", Relation.BROADER),
        ("Candidate 1: **source-broader**.", Relation.NARROWER),
    ],
)
def test_a_relation_names_its_broader_side(text, relation):
    assert judged(completion(text), 1, relations=True)[0].relation is relation
