"""The verifier: a round of questions at a time, each within what was reserved for it."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import NamedTuple

from askalign.errors import InputError, ModelError
from askalign.privacy import hidden_ids, parts
from askalign.questions import Answer, Cost, Question, Unit, Verdict, Verifier
from askalign.schema import Schema
from askalign.verifiers.endpoint.conversation import FREE, Conversation
from askalign.verifiers.endpoint.dialect import predicates
from askalign.verifiers.endpoint.prices import Price, Usage
from askalign.verifiers.endpoint.replies import Reply, every
from askalign.verifiers.endpoint.server import OPENAI, Server
from askalign.verifiers.endpoint.wording import word
from askalign.verifiers.prompts import Prompt

# Output tokens: enough for an answer, then for a model that cannot be kept from thinking.
_CAPS = (32, 2048, 8192)
# Seconds to wait for the next reply in flight, already paid for, once the run has to stop.
_GRACE = 5


class _Allowance(NamedTuple):
    cap: int = _CAPS[0]
    # For what the server puts around a prompt: its chat template and system message.
    wrapping: int = 128

    def after(self, reply: Reply, bound: Usage) -> _Allowance:
        """The allowance that this reply would have needed."""
        cap = next((cap for cap in _CAPS if cap > self.cap), self.cap)
        used = reply.usage or FREE
        return _Allowance(
            cap if reply.starved else self.cap,
            # Not by the excess alone: the slack in this prompt's bound hid part of the wrapping.
            max(self.wrapping, used.input if used.input > bound.input else 0),
        )


class EndpointVerifier(Verifier):
    """A model behind an OpenAI-compatible server.

    `price` is dollars per million input and output tokens. `timeout` and `backoff`, the first
    wait after a failure, are in seconds.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        share_values: bool = False,
        hide_values: Collection[str] = (),
        domain: str = "",
        prompt: Prompt | None = None,
        price: tuple[float, float] | None = None,
        concurrency: int = 16,
        timeout: float = 120.0,
        backoff: float = 1.0,
    ) -> None:
        if not model.strip():
            raise InputError("name the model, as in --verifier openai:MODEL")
        if concurrency < 1:
            raise InputError(f"concurrency {concurrency}: it must be at least 1")
        self._model, self._server = model, Server(base_url, timeout)
        self._conversation = Conversation(self._server, model, backoff)
        self._share_values, self._domain, self._prompt = share_values, domain, prompt
        self._hide_values = hide_values
        self._hidden: tuple[Schema, Schema, list[set[str]]] | None = None
        self._stated_price = None if price is None else Price.stated(*price)
        self._concurrency = concurrency
        self._allowance = _Allowance()
        url = self._server.url
        self.name = f"openai:{model}" if url == OPENAI else f"openai:{model}@{url}"
        self.width = 1 if prompt else 5
        self.batch = 2 * concurrency

    @cached_property
    def price(self) -> Price | None:
        return self._stated_price or Price.listed(self._model, self._server.url)

    def prompt(self, question: Question) -> str:
        share_values = self._share_values and not self._hides(question)
        if self._prompt:
            return self._prompt(question, share_values=share_values)
        return word(question, share_values=share_values, domain=self._domain)

    def _hides(self, question: Question) -> bool:
        source, target = question.source, question.target
        if not (self._hidden and self._hidden[0] is source and self._hidden[1] is target):
            self._hidden = source, target, hidden_ids(source, target, self._hide_values)
        sides = zip(self._hidden[2], ([question.element], question.candidates), strict=True)
        return any(ids & parts(element) for ids, elements in sides for element in elements)

    def cost(self, question: Question, unit: Unit) -> float:
        if unit is Unit.PAIRS:
            return len(question.candidates)
        if unit is Unit.USD and self.price is None:
            raise InputError(
                f"{self.name} has no known price: pass --price IN,OUT "
                "(dollars per million input and output tokens)"
            )
        return self._bill(self._bound(question))[unit]

    def answer(self, questions: Sequence[Question]) -> Iterator[Answer]:
        waiting = deque(enumerate(questions))
        flying: dict[int, Usage] = {}
        arrived: SimpleQueue[tuple[int, Reply | Exception]] = SimpleQueue()
        stop, error = Event(), ""
        # The round was reserved under this allowance, so a larger one waits for the next.
        reserved = needed = self._allowance

        def work(index: int, text: str) -> None:
            try:
                width = len(questions[index].candidates)
                arrived.put((index, self._conversation.ask(text, width, reserved.cap, stop)))
            except Exception as bug:
                arrived.put((index, bug))

        try:
            while flying or (waiting and not error and needed == reserved):
                # The first question goes alone, to learn the dialect or that the key is bad.
                limit = self._concurrency if self._conversation.settled else 1
                while waiting and len(flying) < limit and not error and needed == reserved:
                    index, question = waiting.popleft()
                    flying[index] = self._bound(question)
                    # Daemons, unlike a pool's threads, do not hold up an interrupted process.
                    Thread(target=work, args=(index, self.prompt(question)), daemon=True).start()
                try:
                    index, reply = arrived.get(timeout=_GRACE if error else None)
                except Empty:
                    break
                if isinstance(reply, Exception):
                    raise reply
                bound = flying.pop(index)
                wanted = reserved.after(reply, bound)
                needed = _Allowance(*map(max, needed, wanted, strict=False))
                if reply.usage and reply.usage.output > bound.output + reserved.wrapping:
                    reply = reply._replace(error="the server ignores the cap on output tokens")
                if error := error or reply.error:
                    stop.set()
                if wanted.cap > reserved.cap:
                    yield self._failure(questions[index], reply.usage or bound)
                # A question that only met the error was never taken up, and owes no answer.
                elif not (error and reply.usage == FREE):
                    yield self._answer(questions[index], reply, bound)
        finally:
            stop.set()
            self._allowance = needed
        for index, bound in flying.items():
            yield self._failure(questions[index], bound)
        if error:
            raise ModelError(f"{self.name}: {error}")
        # Sent now, these would be cut off as well, or cost more than was reserved.
        for _, question in waiting:
            yield self._failure(question, FREE)

    def _bound(self, question: Question) -> Usage:
        # The server's tokenizer is unknown, but none makes more than one token of a byte.
        input = len(self.prompt(question).encode()) + self._allowance.wrapping
        if self._conversation.dialect.decisions:
            input += sum(map(len, predicates(len(question.candidates))))
        return Usage(input, self._allowance.cap, cache_write=input)

    def _bill(self, usage: Usage, pairs: int = 0) -> Cost:
        return Cost(pairs, usage.input + usage.output, self.price.of(usage) if self.price else 0.0)

    def _answer(self, question: Question, reply: Reply, bound: Usage) -> Answer:
        pairs = sum(judgement.verdict is not Verdict.FAILED for judgement in reply.judgements)
        cost = self._bill(reply.usage or bound, pairs)
        return Answer(question, reply.judgements, self.name, cost)

    def _failure(self, question: Question, usage: Usage) -> Answer:
        return self._answer(question, Reply(every(Verdict.FAILED, len(question.candidates))), usage)
