from dataclasses import replace

import pytest

from askalign.errors import ModelError
from askalign.questions import Budget, Capacity, Cost, OpenQuestion, Partner, Unit, Verdict
from askalign.schema import Element, Kind, Name, Relation, Schema, Values
from tests.fake_endpoint import DROP, KINDS, Raw, completion, error


def open_question(sources=3, targets=3):
    """`c0` is the partner of `c0`, and so on."""
    sides = [
        tuple(
            Element(f"c{n}", Kind.COLUMN, (Name(f"c{n}"),), values=Values((f"marker{n}",)))
            for n in range(count)
        )
        for count in (sources, targets)
    ]
    return OpenQuestion(*sides, Schema("s", sides[0]), Schema("t", sides[1]))


@pytest.mark.parametrize("kind", KINDS)
def test_every_server_answers_within_the_bound(kind, serve, connect):
    server, question = serve(kind), open_question(3, 2)
    verifier = connect(server)
    most = [verifier.open_cost(question, unit) for unit in Unit]
    [answer] = verifier.answer_open([question])
    assert answer.partners == {"c0": (Partner("c0", 0.9),), "c1": (Partner("c1", 0.9),), "c2": ()}
    assert all(0 < answer.cost[unit] <= bound for unit, bound in zip(Unit, most, strict=True))
    assert len(server.billed) == 1
    assert not any("logprobs" in request.body for request in server.requests)


def test_closed_questions_still_get_probabilities_afterwards(serve, connect, question):
    verifier = connect(serve("vllm"))
    list(verifier.answer_open([open_question()]))
    [answer] = verifier.answer([question()])
    assert answer.judgements[0].confidence == pytest.approx(0.9)


def test_values_are_sent_only_when_shared_and_not_hidden(serve, connect):
    server, question = serve(), open_question(1, 1)
    for options in ({}, {"share_values": True}, {"share_values": True, "hide_values": ["c0"]}):
        list(connect(server, **options).answer_open([question]))
    assert ["marker" in prompt for prompt in server.billed] == [False, True, False]


def test_a_prompt_of_ones_own_rules_out_open_questions(serve, connect):
    assert connect(serve()).capacity == Capacity()
    assert connect(serve(), prompt=lambda question, share_values: "?").capacity is None


def test_a_cut_reply_keeps_its_whole_lines_and_later_questions_are_shorter(serve, connect):
    cut = completion("c0 -> c0 90%\nc1 -> c1 90%", finish="length")
    verifier = connect(serve(script=[Raw(200, cut)]))
    first, unsent = verifier.answer_open([open_question(20)] * 2)
    assert (list(first.partners), first.cost.pairs) == (["c0"], 1)
    assert (unsent.partners, unsent.cost) == ({}, Cost())
    assert verifier.capacity == Capacity(elements=10)


@pytest.mark.parametrize("thoughts", ["", "<think>c0 -> none\n", "Okay, the user wants"])
def test_a_model_that_reasons_gets_room_and_keeps_its_capacity(thoughts, serve, connect):
    verifier = connect(serve(script=[Raw(200, completion(thoughts, finish="length"))]))
    before = verifier.open_cost(open_question(), Unit.TOKENS)
    [answer] = verifier.answer_open([open_question()])
    assert (answer.partners, verifier.capacity) == ({}, Capacity())
    assert verifier.open_cost(open_question(), Unit.TOKENS) > before + 4000


def sizes_tried(verifier):
    """Ask the largest question that the verifier takes, until it answers or takes none."""
    sizes = []
    while verifier.capacity:
        question = open_question(*verifier.capacity[:2])
        sizes.append(len(question.elements))
        [answer] = verifier.answer_open([question])
        if answer.partners:
            break
    return sizes


def test_a_model_that_cannot_follow_the_format_ends_with_closed_questions(serve, connect):
    rambling = Raw(200, completion("These columns are all very nice.", usage=(9000, 9)))
    verifier = connect(serve(script=[rambling] * 9))
    assert (sizes_tried(verifier), verifier.capacity) == ([200, 25, 4], None)


def test_a_few_unanswered_sources_do_not_count_against_a_good_model(serve, connect):
    verifier = connect(serve(script=[None, "c0 -> ghost 90%"]), concurrency=1)
    list(verifier.answer_open([open_question(), open_question(1)]))
    assert verifier.capacity == Capacity()


def test_questions_shrink_to_fit_the_context_free_of_charge(serve, connect):
    server = serve(context=2048)
    assert sizes_tried(connect(server)) == [200, 100, 50, 25, 12]
    assert len(server.billed) == 1
    verifier = connect(serve(context=300))
    sizes_tried(verifier)
    assert verifier.capacity is None


@pytest.mark.parametrize(
    "fault",
    [
        error(400, "max_tokens is too large: 10000. It supports at most 4096", param="max_tokens"),
        error(400, "max_tokens: 10000 > 8192, which is the maximum allowed"),
        error(429, "Request too large for model on tokens per min (TPM): Limit 3000"),
        Raw(413, b"<html>"),
        # The start of the prompt was dropped without a word.
        Raw(200, completion("c0 -> none", usage=(2048, 5))),
    ],
)
def test_other_signs_of_too_large_a_request(fault, serve, connect):
    verifier = connect(serve(script=[fault]))
    [answer] = verifier.answer_open([open_question(200, 1500)])
    assert answer.partners == {}
    assert verifier.capacity[:2] == (100, 750)


def test_a_lost_reply_is_charged_its_bound_and_a_hopeless_fault_stops(serve, connect):
    verifier, question = connect(serve(script=[DROP, error(402, "pay up")])), open_question()
    [lost] = verifier.answer_open([question])
    assert (lost.partners, lost.cost.tokens) == ({}, verifier.open_cost(question, Unit.TOKENS))
    with pytest.raises(ModelError, match="quota"):
        list(verifier.answer_open([question]))


def test_a_closed_question_carries_its_relation(serve, connect, question):
    server = serve("openai-decisions", script=["1 target-broader"])
    [answer] = connect(server).answer([replace(question("saw", "tool"), relations=True)])
    assert answer.judgements == ((Verdict.YES, None, Relation.BROADER),)
    assert "target-broader" in server.billed[0]


def test_any_prompt_is_completed_within_its_budget(serve, connect):
    server = serve(script=[Raw(200, completion("", finish="length")), "<think>Hm.</think>a || b"])
    verifier = connect(server)
    assert verifier.complete("Join them.", Budget(100, Unit.TOKENS)) == (None, Cost())
    assert server.requests == []
    text, cost = verifier.complete("Join them.", Budget(1))
    assert (text, cost.pairs, cost.tokens) == ("a || b", 1, 102)
