from datetime import UTC, datetime

import genai_prices
import pytest

from askalign.errors import InputError, ModelError
from askalign.questions import Cost, Unit, Verdict
from askalign.verifiers.endpoint import EndpointVerifier
from askalign.verifiers.endpoint.prices import Price, Usage
from askalign.verifiers.endpoint.server import OPENAI
from tests.fake_endpoint import Raw, completion, error


def test_an_answer_costs_what_the_server_counted_or_else_the_most(serve, connect, question):
    uncounted = completion("yes")
    del uncounted["usage"]
    script = [Raw(200, completion("yes", usage=(100, 3))), Raw(200, uncounted)]
    verifier = connect(serve(script=script))
    counted, unknown = verifier.answer([question()] * 2)
    assert counted.cost == Cost(1, 103, pytest.approx(112e-6))
    assert unknown.cost == Cost(*(verifier.cost(question(), unit) for unit in Unit))


def test_prompts_and_costs_send_nothing_and_allow_a_token_a_byte(serve, connect, question):
    server = serve()
    verifier, dense = connect(server), question("\U0001f9ec" * 100)
    assert verifier.cost(dense, Unit.TOKENS) > len(verifier.prompt(dense).encode()) + 32
    assert server.requests == []


@pytest.mark.parametrize("model", ["gpt-4o-mini", "gpt-6-luna"])
def test_list_prices_agree_with_their_source(model):
    usage = genai_prices.Usage(input_tokens=3000, output_tokens=70, cache_write_tokens=2000)
    listed = genai_prices.calc_price(usage, model, provider_id="openai").total_price
    assert EndpointVerifier(model).price().of(Usage(3000, 70, 2000)) == pytest.approx(float(listed))


@pytest.mark.parametrize(
    ("model", "url"),
    [("sonar", "https://api.perplexity.ai"), ("deepseek-chat", "https://api.deepseek.com")],
)
def test_list_prices_cover_a_fee_per_request_and_the_dearest_hour(model, url):
    usage = genai_prices.Usage(input_tokens=200, output_tokens=1)
    listed = [
        genai_prices.calc_price(usage, model, provider_api_url=url, genai_request_timestamp=time)
        for time in (datetime.now(UTC).replace(hour=hour) for hour in range(24))
    ]
    dearest = float(max(found.total_price for found in listed))
    assert Price.listed(model, url).of(Usage(200, 1)) == pytest.approx(dearest)
    assert Price.listed(model, url).of(Usage(0, 0)) == 0


def test_a_name_has_no_price_on_another_host():
    assert Price.listed("gpt-4o-mini", OPENAI)
    assert Price.listed("gpt-4o-mini", "https://mine.openai.azure.com/openai/v1") is None
    assert Price.listed("no-such-model", OPENAI) is None


def test_dollars_need_a_price(serve, connect, question):
    server = serve()
    verifier = EndpointVerifier("gpt-4o-mini", base_url=server.url)
    with pytest.raises(InputError, match="--price IN,OUT"):
        verifier.cost(question(), Unit.USD)
    assert verifier.cost(question(), Unit.TOKENS) > 0
    assert connect(server, price=(0, 0)).cost(question(), Unit.USD) == 0
    with pytest.raises(InputError, match="--price"):
        connect(server, price=(-1, 2))


def test_a_thinking_model_gets_a_larger_cap_from_the_next_round(serve, connect, question):
    server = serve("gemini")
    verifier = connect(server)
    small = verifier.cost(question(), Unit.TOKENS)
    first, *rest = verifier.answer([question()] * 10)
    assert first.judgements[0].verdict is Verdict.FAILED
    assert (first.cost.pairs, first.cost.tokens) == (0, len(server.billed[0]) // 4 + 32)
    assert [answer.cost for answer in rest] == [Cost()] * 9
    assert len(server.billed) == 1
    assert verifier.cost(question(), Unit.TOKENS) > small + 1000


@pytest.mark.parametrize(
    "cut",
    [
        Raw(200, completion("", finish="length")),
        error(400, "max_tokens or model output limit was reached"),
    ],
)
def test_thinking_past_the_largest_cap_is_unsure(cut, serve, connect, question):
    verifier = connect(serve(script=[cut] * 3))
    rounds = [next(iter(list(verifier.answer([question()])))) for _ in range(3)]
    assert [answer.judgements[0].verdict for answer in rounds] == [
        "unanswered",
        "unanswered",
        "unsure",
    ]


def test_a_long_hidden_system_message_raises_the_bound(serve, connect, question):
    server = serve(script=[Raw(200, completion("yes", usage=(900, 1)))])
    verifier = connect(server)
    first, second = verifier.answer([question()] * 2)
    assert (first.cost.tokens, second.cost) == (901, Cost())
    assert verifier.cost(question(), Unit.TOKENS) > 901


def test_a_server_that_ignores_the_cap_stops_the_run(serve, connect, question):
    server = serve(script=[Raw(200, completion("yes", usage=(50, 5000)))])
    answers = connect(server).answer([question()] * 2)
    assert next(answers).cost.tokens == 5050
    with pytest.raises(ModelError, match="ignores the cap"):
        next(answers)


def caps_and_verdicts(server, verifier, question, rounds):
    answers = [answer for _ in range(rounds) for answer in verifier.answer([question])]
    caps = [request.body["max_tokens"] for request in server.requests[-rounds:]]
    return caps, [answer.judgements[0].verdict for answer in answers]


def test_reasoning_that_the_chat_template_opened_gets_room_too(serve, connect, question):
    cut = Raw(200, completion("Okay, the user asks whether", finish="length"))
    server = serve("llama.cpp", script=[cut, "Okay, the user asks whether.</think>\n\nyes"])
    found = caps_and_verdicts(server, connect(server), question(), 2)
    assert found == ([32, 2048], ["unanswered", "yes"])


def test_a_model_that_only_rambles_goes_back_to_the_small_cap(serve, connect, question):
    cut = Raw(200, completion("Columns are", finish="length"))
    server = serve("llama.cpp", script=[cut, "Columns are nice.", cut, cut])
    found = caps_and_verdicts(server, connect(server), question(), 4)
    assert found == ([32, 2048, 32, 32], ["unanswered", "unsure", "unsure", "unsure"])


@pytest.mark.parametrize("tokens", [100_000, 200_000, 200_001, 300_000])
def test_a_long_request_is_priced_at_its_own_tier(tokens):
    model, url = "gemini-2.5-pro", "https://generativelanguage.googleapis.com/v1beta/openai"
    usage = genai_prices.Usage(input_tokens=tokens, output_tokens=500)
    listed = genai_prices.calc_price(usage, model, provider_api_url=url).total_price
    price = EndpointVerifier(model, base_url=url).price(tokens)
    assert price.of(Usage(tokens, 500)) == pytest.approx(float(listed))
