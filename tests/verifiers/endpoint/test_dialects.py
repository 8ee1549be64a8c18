import openai
import pytest

from askalign.questions import Judgement, Unit, Verdict
from tests.fake_endpoint import KINDS, Raw, error

YES, NO, PASSED = Verdict.YES, Verdict.NO, Verdict.PASSED
THINKERS = ("openai-reasoning", "gemini")


def verdicts(answer):
    return [judgement.verdict for judgement in answer.judgements]


@pytest.mark.parametrize("kind", KINDS)
def test_each_server_is_understood_within_the_reserved_cost(kind, serve, connect, question):
    server = serve(kind)
    verifier = connect(server)
    expected = {
        question("city", "zip", "City", "name"): [PASSED, YES, PASSED],
        question("city", "CITY", "zip", "City"): [YES, PASSED, YES],
        question("city", "zip", "name"): [NO, NO],
        question("city", "City"): [YES],
        question("city", "zip"): [NO],
    }
    prompts = [verifier.prompt(one) for one in expected]
    for _ in range(2 if kind in THINKERS else 1):
        server.billed.clear()
        reserved = {(one, unit): verifier.cost(one, unit) for one in expected for unit in Unit}
        answers = list(verifier.answer(list(expected)))
        assert len(answers) == len(expected)
        assert all(a.cost[unit] <= reserved[a.question, unit] for a in answers for unit in Unit)
        assert len(server.billed) == len(set(server.billed))
    assert {answer.question: verdicts(answer) for answer in answers} == expected
    assert sorted(server.billed) == sorted(prompts)
    assert [verifier.prompt(one) for one in expected] == prompts
    bare = {j.confidence is None for answer in answers for j in answer.judgements}
    assert bare == {kind in (*THINKERS, "anthropic")}
    assert all(a.cost.pairs == len(a.judgements) and a.by == verifier.name for a in answers)
    assert kind == "openai-decisions" or server.requests[-1].body["store"] is False


@pytest.mark.parametrize(
    ("kind", "sent"),
    [
        ("azure", {"top_logprobs": 5}),
        ("ollama", {"max_tokens": 32, "reasoning_effort": "none"}),
        ("vllm", {"chat_template_kwargs": {"enable_thinking": False}}),
        ("openai-reasoning", {"max_completion_tokens": 32, "reasoning_effort": "low"}),
    ],
)
def test_the_dialect_is_learned_once(kind, sent, serve, connect, question):
    server = serve(kind)
    verifier = connect(server)
    list(verifier.answer([question()]))
    assert sent.items() <= server.requests[-1].body.items()
    server.requests.clear()
    list(verifier.answer([question()]))
    assert len(server.requests) == 1


def test_a_decision_request_is_the_one_the_sdk_makes(serve, connect, question):
    server = serve("openai-decisions", judge=lambda _, name: {"a": 0.8, "b": None, "c": 0.3}[name])
    [answer] = connect(server).answer([question("x", "a", "b", "c")])
    assert answer.judgements == (
        Judgement(YES, 0.8),
        Judgement(Verdict.UNSURE),
        Judgement(PASSED, 0.7),
    )
    client = openai.OpenAI(base_url=server.url, api_key="k")
    decision = client.decisions.create(**server.requests[0].body)
    ours, theirs = server.requests
    assert (ours.path, ours.body) == (theirs.path, theirs.body)
    assert answer.cost.tokens == decision.usage.total_tokens


def test_an_unexplained_objection_leads_to_plainer_requests(serve, connect, question):
    server = serve("llama.cpp", script=[error(400, "bad"), error(422, "bad")])
    [answer] = connect(server).answer([question()])
    assert answer.judgements == (Judgement(YES),)
    assert server.requests[-1].body["store"] is False


@pytest.mark.parametrize(
    "script", [[Raw(200, {"error": "Unexpected endpoint"})], [error(500, "no route")] * 2]
)
def test_chat_is_used_where_an_unknown_path_gives_no_404(script, serve, connect, question):
    server = serve("openai-decisions", script=script)
    *_, answer = connect(server).answer([question()] * 3)
    assert verdicts(answer) == [YES]
    assert server.requests[-1].path == "/v1/chat/completions"


def test_a_given_prompt_is_sent_as_it_is(serve, connect, question):
    server = serve(script=["Yes, 0.85"])
    verifier = connect(server, prompt=lambda q, share_values: f"{q.element.label} {share_values}")
    [answer] = verifier.answer([question()])
    assert (verifier.width, connect(server).width) == (1, 5)
    assert server.billed == ["city False"]
    assert answer.judgements == (Judgement(YES, 0.85),)
