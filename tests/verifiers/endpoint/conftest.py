import os
from contextlib import ExitStack

import pytest

from askalign.questions import Question
from askalign.schema import Element, Kind, Name, Schema
from askalign.verifiers.endpoint import EndpointVerifier
from tests.fake_endpoint import FakeEndpoint


@pytest.fixture(autouse=True)
def no_ambient_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name == "ASKALIGN_API_KEY":
            monkeypatch.delenv(name)


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(FakeEndpoint(*args, **options))


@pytest.fixture
def connect():
    def connect(server, **options):
        options = {"base_url": server.url, "backoff": 0.001, "price": (1, 4)} | options
        return EndpointVerifier("model", **options)

    return connect


@pytest.fixture
def question():
    def question(source="city", *candidates):
        element, *others = (
            Element(f"{name}{i}", Kind.COLUMN, (Name(name),))
            for i, name in enumerate([source, *(candidates or [source])])
        )
        others = tuple(others)
        return Question(element, others, Schema("source", (element,)), Schema("target", others))

    return question
