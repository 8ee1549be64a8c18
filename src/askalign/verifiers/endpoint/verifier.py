"""The verifier: questions become requests, and replies become answers with their costs."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from askalign.errors import InputError
from askalign.privacy import parts
from askalign.questions import (
    Answer,
    Budget,
    Capacity,
    Cost,
    OpenAnswer,
    OpenQuestion,
    OpenVerifier,
    Question,
    Unit,
    Verdict,
    estimate_tokens,
)
from askalign.verifiers.endpoint.closed_prompt import closed_prompt, predicates
from askalign.verifiers.endpoint.conversation import Conversation
from askalign.verifiers.endpoint.dialect import FOR_PROBABILITIES, FOR_TEXT, Request
from askalign.verifiers.endpoint.fallback import Fallback, saw_only_part
from askalign.verifiers.endpoint.judgements import every, judge
from askalign.verifiers.endpoint.prices import Price, Usage, tier_size
from askalign.verifiers.endpoint.replies import Reply, Status
from askalign.verifiers.endpoint.rounds import Sender
from askalign.verifiers.endpoint.server import OPENAI, Server
from askalign.verifiers.open_prompt import HiddenValues, OpenPrompt, Partners, read_reply
from askalign.verifiers.prompts import Prompt

# Caps on output tokens. A closed question's answer is a word or a few numbers.
CLOSED_CAP = 32
# An open question's is a tag, perhaps some chatter, and for each source its name and about three
# graded partners.
OPEN_CAP = 128
OPEN_CAP_PER_SOURCE = 48
COMPLETION_CAP = 4096
# Added to those for a model that cannot be kept from reasoning, one step at a time.
CLOSED_REASONING = (2048 - CLOSED_CAP, 8192 - CLOSED_CAP)
OPEN_REASONING = (4096, 16_384)

_listed_price = cache(Price.listed)


class EndpointVerifier(OpenVerifier):
    """A model behind an OpenAI-compatible server. Making one sends nothing.

    Args:
        model: Its name on the server.
        base_url: The server, if it is not OpenAI's.
        share_values: Send sample values in place of their shapes.
        hide_values: Columns or tables whose values are not sent even so.
        domain: The subject, as a hint.
        prompt: Words a yes/no question about one pair. With it, no open question is asked.
        price: Dollars per million input and output tokens, in place of the list price.
        capacity: The largest open question to try; None for closed questions only.
        concurrency: The most requests in flight.
        timeout: Seconds to wait for a short reply. A long one gets more.
        backoff: Seconds to wait after a first failure.

    >>> EndpointVerifier("small", base_url="http://localhost:8080/v1").name
    'openai:small@http://localhost:8080/v1'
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
        capacity: Capacity | None = OpenVerifier.capacity,
        concurrency: int = 16,
        timeout: float = 120.0,
        backoff: float = 1.0,
    ) -> None:
        if not model.strip():
            raise InputError("name the model, as in --verifier openai:MODEL")
        if concurrency < 1:
            raise InputError(f"concurrency {concurrency}: it must be at least 1")
        server = Server(base_url, timeout)
        self._model, self._url = model, server.url
        self.name = f"openai:{model}" if self._url == OPENAI else f"openai:{model}@{self._url}"
        self.width = 1 if prompt else 5
        self.batch = 2 * concurrency
        self.capacity = None if prompt else capacity
        self.share_values = share_values
        self._domain, self._prompt = domain, prompt
        self._hidden = HiddenValues(hide_values)
        self._open_prompt = OpenPrompt(
            share_values=share_values, hide_values=hide_values, domain=domain
        )
        self._stated_price = None if price is None else Price.stated(*price)
        self._fallback = Fallback()
        self._for_probabilities, self._for_text = (
            Sender(
                Conversation(server, model, name=self.name, dialect=dialect, backoff=backoff),
                reasoning_steps=steps,
                concurrency=concurrency,
            )
            for dialect, steps in (
                (FOR_PROBABILITIES, CLOSED_REASONING),
                (FOR_TEXT, OPEN_REASONING),
            )
        )

    def prompt(self, question: Question) -> str:
        share_values = self.share_values and not self._hides(question)
        if self._prompt:
            return self._prompt(question, share_values=share_values)
        return closed_prompt(question, share_values=share_values, domain=self._domain)

    def cost(self, question: Question, unit: Unit) -> float:
        if unit is Unit.PAIRS:
            return len(question.candidates)
        return self._most(self._sender(question), self._request(question), unit)

    def answer(self, questions: Sequence[Question]) -> Iterator[Answer]:
        for sender in (self._for_probabilities, self._for_text):
            yield from self._answer([q for q in questions if self._sender(q) is sender], sender)

    def open_prompt(self, question: OpenQuestion) -> str:
        return self._open_prompt(question)

    def open_cost(self, question: OpenQuestion, unit: Unit) -> float:
        if unit is Unit.PAIRS:
            return len(question.elements)
        return self._most(self._for_text, self._open_request(question), unit)

    def answer_open(self, questions: Sequence[OpenQuestion]) -> Iterator[OpenAnswer]:
        requests = [self._open_request(question) for question in questions]
        planned_for = self.capacity

        def read(position: int, reply: Reply) -> Partners:
            cut = reply.status is Status.CUT
            return read_reply(questions[position], reply.text, cut=cut, untagged=True)

        for position, reply, charged, needs_room in self._for_text.send(
            requests,
            answered=lambda position, reply: bool(read(position, reply)),
            wanted=lambda: self.capacity == planned_for,
            trusted=lambda: self._fallback.follows_format,
        ):
            question, prompt = questions[position], requests[position].text
            if saw_only_part(prompt, reply):
                # Its "none" may mean only that it never saw the partner.
                reply, needs_room = Reply(Status.TOO_LONG), False
            partners = read(position, reply)
            if self.capacity and not needs_room:
                size = Capacity(
                    len(question.elements), len(question.candidates), estimate_tokens(prompt)
                )
                self.capacity = self._fallback.after(
                    self.capacity, size=size, status=reply.status, answered=len(partners)
                )
            yield OpenAnswer(question, partners, self.name, self._bill(charged, len(partners)))

    def complete(self, prompt: str, budget: Budget) -> tuple[str | None, Cost]:
        """The model's whole reply to any prompt, or None if there is none, and what that cost.

        Nothing is sent unless the budget covers the most that it can cost.
        """
        request, spent = Request(prompt, COMPLETION_CAP), Cost()
        while True:
            in_pairs = budget.unit is Unit.PAIRS
            most = 1 if in_pairs else self._most(self._for_text, request, budget.unit)
            if spent[budget.unit] + most > budget.amount:
                return None, spent
            [delivery] = self._for_text.send([request], answered=lambda _, reply: bool(reply.text))
            complete = delivery.reply.status is Status.COMPLETE
            spent += self._bill(delivery.charged, pairs=int(complete))
            if not delivery.needs_room:
                return delivery.reply.text if complete else None, spent

    def price(self, input_tokens: int = 0) -> Price | None:
        """What tokens cost in a request of this size. Some providers charge more in long ones."""
        return self._stated_price or _listed_price(self._model, self._url, tier_size(input_tokens))

    def _answer(self, questions: Sequence[Question], sender: Sender) -> Iterator[Answer]:
        def answered(position: int, reply: Reply) -> bool:
            return (
                judge(reply, len(questions[position].candidates), relations=relations) is not None
            )

        relations = sender is self._for_text
        requests = [self._request(question) for question in questions]
        for position, reply, charged, needs_room in sender.send(requests, answered=answered):
            width = len(questions[position].candidates)
            judgements = judge(reply, width, relations=relations)
            unheard = reply.status in (Status.TOO_LONG, Status.LOST, Status.UNSENT)
            if judgements is None and (needs_room or unheard):
                judgements, pairs = every(Verdict.FAILED, width), 0
            else:
                judgements, pairs = judgements or every(Verdict.UNSURE, width), width
            yield Answer(questions[position], judgements, self.name, self._bill(charged, pairs))

    def _sender(self, question: Question) -> Sender:
        """A relation has to be written out. It cannot be read from one probability."""
        written = question.relations and not self._prompt
        return self._for_text if written else self._for_probabilities

    def _request(self, question: Question) -> Request:
        return Request(self.prompt(question), CLOSED_CAP, predicates(len(question.candidates)))

    def _open_request(self, question: OpenQuestion) -> Request:
        # At two bytes a token, even names in other scripts fit.
        names = sum(len(element.title.encode(errors="replace")) for element in question.elements)
        cap = OPEN_CAP + OPEN_CAP_PER_SOURCE * len(question.elements) + names // 2
        return Request(self.open_prompt(question), cap)

    def _hides(self, question: Question) -> bool:
        hidden = self._hidden.ids(question.source, question.target)
        sides = zip(hidden, ([question.element], question.candidates), strict=True)
        return any(ids & parts(element) for ids, elements in sides for element in elements)

    def _most(self, sender: Sender, request: Request, unit: Unit) -> float:
        if unit is Unit.USD and self.price() is None:
            raise InputError(
                f"{self.name} has no known price: pass --price IN,OUT "
                "(dollars per million input and output tokens)"
            )
        return self._bill(sender.bound(request))[unit]

    def _bill(self, usage: Usage, pairs: int = 0) -> Cost:
        price = self.price(usage.input)
        return Cost(pairs, usage.input + usage.output, price.of(usage) if price else 0.0)
