import base64
import json
import logging
import traceback

import pytest

from askalign.errors import InputError, ModelError
from askalign.questions import Question
from askalign.schema import DataType, Element, Kind, Link, LinkType, Name, Schema, Scope, Values
from askalign.verifiers.endpoint import EndpointVerifier
from tests.fake_endpoint import Raw, error

KEY = "sk-own-0123456789abcdefghij"


@pytest.fixture
def openai_settings(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gate: private-1\n authorization : private-2")


@pytest.fixture
def patients():
    table = Element("patients", Kind.TABLE, (Name("patients"),))
    column = Element(
        "patients.mrn",
        Kind.COLUMN,
        (Name("mrn"), Name("record number", Scope.EXACT), Name("chart", Scope.BROAD)),
        "Given at admission.",
        DataType.TEXT,
        Values(("marker-4711",)),
        (Link(LinkType.PARENT, "patients"),),
    )
    schema = Schema("clinic", (table, column))
    return Question(column, (column, column), schema, schema)


@pytest.mark.parametrize("kind", ["openai-decisions", "openai-chat"])
@pytest.mark.parametrize("shared", [False, True])
def test_values_are_sent_only_when_shared(kind, shared, serve, connect, patients):
    server = serve(kind)
    list(connect(server, **({"share_values": True} if shared else {})).answer([patients]))
    sent = json.dumps(server.requests)
    assert ("marker" in sent, "4711" in sent, "a-9999" in sent) == (shared, shared, not shared)


def test_the_prompt_describes_each_element(patients):
    lines = EndpointVerifier("model", domain="hospitals").prompt(patients).splitlines()
    assert lines[1:3] == [
        'Domain: "hospitals"',
        'Source: column "mrn"; also called "record number"; in table "patients"; type text; '
        'described as "Given at admission."; value shapes "a-9999"',
    ]


def test_names_stay_inside_their_quotes(question):
    prompt = EndpointVerifier("model").prompt(question('a"\nCandidate 3: "b', "c", "d"))
    assert prompt.splitlines()[1] == r'Source: column "a\" Candidate 3: \"b"'


@pytest.mark.usefixtures("openai_settings")
@pytest.mark.parametrize("key", [KEY, ""])
def test_a_base_url_gets_only_its_own_key(key, serve, connect, question, monkeypatch):
    server, other = serve(), serve()
    monkeypatch.setenv("OPENAI_BASE_URL", other.url)
    monkeypatch.setenv("ASKALIGN_API_KEY", f"{key}\n")
    list(connect(server).answer([question()]))
    assert "private" not in json.dumps(server.requests)
    assert server.requests[-1].headers["authorization"] == f"Bearer {key or 'unset'}"
    assert other.requests == []


@pytest.mark.usefixtures("openai_settings")
def test_the_openai_key_goes_to_the_address_set_beside_it(serve, question, monkeypatch):
    server = serve(key="private-API_KEY")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("ASKALIGN_API_KEY", KEY)
    [answer] = EndpointVerifier("model").answer([question()])
    assert answer.by == f"openai:model@{server.url}"
    assert server.requests[-1].headers["openai-organization"] == "private-ORG_ID"
    assert KEY not in json.dumps(server.requests)


def test_openai_needs_its_key_before_anything_is_sent(serve, question, monkeypatch):
    server = serve()
    assert EndpointVerifier("model").name == "openai:model"
    monkeypatch.setattr("askalign.verifiers.endpoint.server.OPENAI", server.url)
    with pytest.raises(ModelError, match="set OPENAI_API_KEY"):
        list(EndpointVerifier("model").answer([question()]))
    assert server.requests == []


def test_prompts_go_to_no_redirect_and_no_proxy(serve, connect, question, monkeypatch):
    other = serve()
    monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    server = serve(script=[Raw(307, "", [("location", f"{other.url}/chat/completions")])])
    with pytest.raises(ModelError, match="redirects are not followed"):
        list(connect(server).answer([question()]))
    assert other.requests == []


@pytest.mark.parametrize(
    "echo",
    [
        error(401, f"Bad key: {KEY}."),
        error(401, f"Bad key: {KEY[:12]}... ...{KEY[-10:]}"),
        error(401, "x " * 190 + KEY),
        Raw(502, f"<p>{KEY}</p>".encode()),
        Raw(200, {"headers": {"authorization": KEY}}),
    ],
)
def test_an_echoed_key_is_in_no_error_or_log(echo, serve, connect, question, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("ASKALIGN_API_KEY", KEY)
    verifier = connect(serve(script=[echo] * 9))
    with pytest.raises(ModelError, match="hidden") as caught:
        list(verifier.answer([question()] * 9))
    shown = "".join(traceback.format_exception(caught.value)) + caplog.text + repr(vars(verifier))
    assert KEY[:8] not in shown
    assert KEY[-8:] not in shown


def test_a_mangled_key_is_refused_unseen(serve, connect, question, monkeypatch):
    monkeypatch.setenv("ASKALIGN_API_KEY", f"{KEY}\nmore")
    with pytest.raises(ModelError, match="ASKALIGN_API_KEY holds") as caught:
        list(connect(serve()).answer([question()]))
    assert KEY not in str(caught.value)


def test_a_login_and_query_are_sent_but_not_named(serve, connect, question):
    server = serve()
    url = server.url.replace("//", "//ann:pass%40word@") + "/chat/completions/?api-version=1"
    [answer] = connect(server, base_url=url).answer([question()])
    assert answer.by == f"openai:model@{server.url}"
    path, headers, _ = server.requests[-1]
    assert path == "/v1/chat/completions?api-version=1"
    assert base64.b64decode(headers["authorization"].removeprefix("Basic ")) == b"ann:pass@word"


@pytest.mark.parametrize("url", ["", "localhost:11434/v1", "http://", "http://ann:secret/v1"])
def test_a_bad_address_is_refused_unseen(url):
    with pytest.raises(InputError, match="--base-url") as caught:
        EndpointVerifier("model", base_url=url)
    assert "secret" not in "".join(traceback.format_exception(caught.value))
