"""The verifier inside the loop."""

import pytest

import askalign
from askalign.readers import read_schema
from tests.fake_endpoint import Raw, completion

# Nothing but the model could find this pair.
SURPRISE = ("fax", "Currency")


def judge(source, target):
    return 0.97 if (source, target) in {SURPRISE, ("e_mail", "EmailAddress")} else 0.02


def is_open(prompt):
    return "\n# Sources\n" in prompt


def test_a_small_job_is_one_open_question(serve, tables):
    server = serve("vllm", judge=judge)
    for _ in range(2):
        alignment = askalign.match(*tables[:2], verifier="openai:model", base_url=server.url)
        assert SURPRISE in [pair[:2] for pair in alignment.candidates]
        assert list(map(is_open, server.billed)) == [True]


def test_a_small_context_gets_smaller_open_questions(serve, connect, tables):
    server = serve("vllm", judge=judge, context=900)
    alignment = askalign.match(*tables[:2], verifier=connect(server))
    assert len(server.billed) > 1
    assert all(map(is_open, server.billed))
    assert alignment.spending[0].cost.pairs == len(read_schema(tables[0]))


@pytest.mark.parametrize(
    "trouble", [{"context": 250}, {"script": [Raw(200, completion("Nice columns!"))] * 2}]
)
def test_a_model_that_fails_at_open_questions_gets_closed_ones(trouble, serve, connect, tables):
    server = serve("vllm", judge=judge, **trouble)
    alignment = askalign.match(*tables[:2], verifier=connect(server), budget=30)
    assert sum(map(is_open, server.billed)) == len(trouble.get("script", ()))
    assert alignment.spending[0].answered > 0


@pytest.mark.parametrize("budget", [1500, 2500, 4000])
def test_a_token_budget_holds_through_a_cut_reply(budget, serve, connect, tables):
    cut = Raw(200, completion("", finish="length", usage=(500, 100)))
    server = serve("vllm", judge=judge, script=[cut])
    alignment = askalign.match(*tables[:2], verifier=connect(server), budget=f"{budget}tokens")
    assert 0 < alignment.spending[0].cost.tokens <= budget
