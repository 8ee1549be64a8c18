import signal
import socket
import subprocess
import sys
import threading

import pytest

from askalign.errors import ModelError
from askalign.questions import Cost, Judgement, Unit, Verdict
from askalign.verifiers.endpoint import EndpointVerifier, conversation, rounds
from tests.fake_endpoint import DROP, HANG, Raw, error


def until_error(verifier, questions, cause):
    answers = []
    with pytest.raises(ModelError, match=cause):
        answers.extend(verifier.answer(questions))
    return answers


class Waits(threading.Event):
    """Notes how long each wait would be, in place of waiting."""

    def __init__(self):
        super().__init__()
        self.seconds = []

    def wait(self, timeout=None):
        self.seconds.append(timeout)
        return self.is_set()


@pytest.mark.parametrize(
    "fault",
    [
        *(error(500, "oops"), error(503, "busy"), error(408, "slow"), DROP, HANG),
        *(Raw(200, b"{cut"), Raw(200, b"[" * 100_000)),
    ],
)
def test_a_lost_reply_fails_at_the_worst_cost_and_is_not_retried(fault, serve, connect, question):
    server = serve(script=[None, fault])
    verifier = connect(server, timeout=0.5 if fault is HANG else 30, concurrency=1)
    _, lost, after = verifier.answer([question("a"), question("b"), question("c")])
    worst = [verifier.cost(lost.question, unit) for unit in (Unit.TOKENS, Unit.USD)]
    assert lost.judgements == (Judgement(Verdict.FAILED),)
    assert lost.cost == Cost(0, *worst)
    assert after.judgements[0].verdict is Verdict.YES
    assert len(server.billed) == 3


def test_rate_limits_are_waited_out_and_failures_backed_off(serve, connect, question, monkeypatch):
    waits = Waits()
    monkeypatch.setattr(rounds, "Event", lambda: waits)
    server = serve(script=[DROP, DROP, error(429, "slow down", [("retry-after", "40")])])
    *_, answer = connect(server, backoff=3).answer([question("a"), question("b"), question("c")])
    assert answer.judgements[0].verdict is Verdict.YES
    assert server.billed.count(server.requests[-1].prompt) == 1
    assert [seconds for seconds in waits.seconds if seconds] == [3, 6, pytest.approx(40, abs=2)]


def test_an_endless_rate_limit_stops_the_run(serve, connect, question, monkeypatch):
    monkeypatch.setattr(conversation, "MAX_THROTTLED_SECONDS", 0.05)
    server = serve(script=[error(429, "slow down")] * 1000)
    assert until_error(connect(server), [question()], "rate limit") == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(429, "pay up", type="insufficient_quota"), "quota or credit.*pay up"),
        (error(400, "Your credit balance is too low"), "quota or credit"),
        (error(402, "pay up"), "quota or credit"),
        (error(401, "revoked"), "check ASKALIGN_API_KEY.*revoked"),
        (error(404, "model not found"), "no such model.*model not found"),
        (error(429, "daily limit", [("retry-after", "86400")]), "rate limit.*daily limit"),
        (error(429, "no", [("retry-after-ms", "86400000")]), "rate limit"),
        (error(429, "no", [("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")]), "rate limit"),
        (Raw(400, [{"error": {"message": "API key not valid"}}]), "HTTP 400: API key not valid"),
    ],
)
def test_a_hopeless_fault_stops_after_the_answers_in_hand(fault, cause, serve, connect, question):
    server = serve(script=[None, None, fault])
    answers = until_error(connect(server, concurrency=1), [question()] * 9, cause)
    assert [answer.cost.pairs for answer in answers] == [1, 1]
    assert len(server.billed) == 2


def test_replies_in_flight_are_kept_or_charged_on_a_stop(serve, connect, question, monkeypatch):
    monkeypatch.setattr(rounds, "GRACE_SECONDS", 0.7)
    server = serve(script=[None, HANG, None, None, error(402, "pay up")], latency=0.1)
    answers = until_error(connect(server, concurrency=4), [question()] * 5, "quota")
    assert [answer.cost.pairs for answer in answers] == [1, 1, 1, 0]
    assert answers[-1].cost.usd > 0


def test_a_bad_key_is_found_with_one_question(serve, connect, question):
    server = serve(key="right")
    questions = [question(str(i)) for i in range(50)]
    assert until_error(connect(server), questions, "ASKALIGN_API_KEY") == []
    assert len({request.prompt for request in server.requests}) == 1


def test_persistent_failure_stops_the_run_and_every_attempt_is_charged(serve, connect, question):
    server = serve(script=[None] + [error(500, "on fire")] * 500)
    answers = until_error(connect(server), [question()] * 500, "keep failing.*on fire")
    assert len(answers) == len(server.billed) < 200


def test_failures_in_flight_together_count_once(serve, connect, question):
    server = serve(script=[None] + [error(502, "blip")] * 16, latency=0.2)
    answers = list(connect(server).answer([question()] * 20))
    assert sum(answer.cost.pairs for answer in answers) == 4


def test_an_unreachable_server_stops_the_run(question):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unserved.getsockname()[1]}/v1"
        verifier = EndpointVerifier("model", base_url=url)
        assert until_error(verifier, [question()], f"cannot reach {url}") == []


def test_a_bad_proxy_setting_stops_the_run_free_of_charge(serve, connect, question, monkeypatch):
    monkeypatch.setenv("https_proxy", "gopher://127.0.0.1")
    monkeypatch.setenv("no_proxy", "")
    server = serve()
    verifier = connect(server, base_url=server.url.replace("http:", "https:"))
    assert until_error(verifier, [question()], "proxy") == []


def test_one_filtered_or_overlong_prompt_does_not_stop_the_run(serve, connect, question):
    script = [error(400, "no", code="content_filter"), error(400, "over the context length")]
    answers = list(connect(serve(script=script), concurrency=1).answer([question()] * 3))
    assert [answer.judgements[0].verdict for answer in answers] == ["unsure", "unanswered", "yes"]
    assert answers[1].cost == Cost()


def test_requests_overlap_up_to_the_limit(serve, connect, question):
    together = threading.Barrier(4)

    def judge(source, _):
        if source != "first":
            together.wait(10)
        return 0.9

    server = serve(judge=judge, latency=0.05)
    answers = connect(server, concurrency=4).answer([question("first")] + [question()] * 12)
    assert sum(answer.cost.pairs for answer in answers) == 13
    assert server.most_busy <= 4


def test_closing_cancels_what_is_queued(serve, connect, question):
    server = serve()
    before = set(threading.enumerate())
    answers = connect(server, concurrency=4).answer([question()] * 100)
    next(answers), next(answers)
    answers.close()
    for thread in set(threading.enumerate()) - before:
        if "work" in thread.name:
            thread.join()
    assert len(server.billed) <= 5


INTERRUPTED = """
import signal, sys
from askalign.questions import Question
from askalign.schema import Element, Kind, Schema
from askalign.verifiers.endpoint import EndpointVerifier
signal.signal(signal.SIGINT, signal.default_int_handler)
one = Element("a", Kind.COLUMN)
question = Question(one, (one,), Schema("s", (one,)), Schema("t", (one,)))
for answer in EndpointVerifier("model", base_url=sys.argv[1]).answer([question] * 99):
    print("answered", flush=True)
"""


def test_an_interrupted_process_exits_while_requests_hang(serve):
    server = serve(script=[None] + [HANG] * 99)
    command = [sys.executable, "-c", INTERRUPTED, server.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"answered"
        while server.busy < 16 and process.poll() is None:
            server.closing.wait(0.01)
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=30)[1]
    assert len(server.billed) == 17
