"""Sending a round of requests at once, each within the bound that was reserved for it."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import NamedTuple

from askalign.errors import ModelError
from askalign.verifiers.endpoint.conversation import FREE, Conversation
from askalign.verifiers.endpoint.dialect import Request
from askalign.verifiers.endpoint.prices import Usage
from askalign.verifiers.endpoint.replies import Reply, Status

# Seconds to wait for the next reply in flight, already paid for, once the run has to stop.
GRACE_SECONDS = 5


class Margins(NamedTuple):
    """The tokens that a request may take beyond its prompt and its answer."""

    # For a model that cannot be kept from reasoning.
    reasoning: int = 0
    # For what the server puts around a prompt: its chat template and system message.
    template: int = 128


class Delivery(NamedTuple):
    """What became of one request."""

    position: int
    reply: Reply
    # What the server counted, or else the request's bound.
    charged: Usage
    # The model ran out of room to reason, and the next round gives it more.
    needs_room: bool = False


class Sender:
    """Sends one kind of request, and learns what margins it needs.

    Args:
        conversation: With the model.
        reasoning_steps: The margins for reasoning to try, in rising order.
        concurrency: The most requests in flight.
    """

    def __init__(
        self, conversation: Conversation, *, reasoning_steps: Sequence[int], concurrency: int
    ) -> None:
        self._conversation, self._concurrency = conversation, concurrency
        self._reasoning_steps = reasoning_steps
        self._margins = Margins()
        self._seen_reasoning = False

    def bound(self, request: Request) -> Usage:
        """The most that the request can use, if it is sent in the next round."""
        # The server's tokenizer is unknown, but none makes more than one token of a byte.
        input = len(request.text.encode(errors="replace")) + self._margins.template
        if self._conversation.dialect.decisions:
            input += sum(map(len, request.predicates))
        return Usage(input, request.cap + self._margins.reasoning, cache_write=input)

    def send(
        self,
        requests: Sequence[Request],
        *,
        answered: Callable[[int, Reply], bool],
        wanted: Callable[[], bool] = lambda: True,
        trusted: Callable[[], bool] = lambda: True,
    ) -> Iterator[Delivery]:
        """Yield each request's delivery as it arrives. Raise ModelError if there is no going on.

        Args:
            requests: The round.
            answered: Whether a reply holds an answer to the request at that position.
            wanted: Whether the requests that are still waiting are worth sending.
            trusted: Whether the model is known to cope. Until it is, requests go one at a time.
        """
        waiting = deque(enumerate(requests))
        flying: dict[int, Usage] = {}
        arrived: SimpleQueue[tuple[int, Reply | Exception]] = SimpleQueue()
        stop, error = Event(), ""
        # The round was reserved under these margins, so larger ones wait for the next.
        reserved = self._margins

        def work(position: int, request: Request) -> None:
            try:
                arrived.put((position, self._conversation.ask(request, stop)))
            except Exception as bug:
                arrived.put((position, bug))

        def may_send() -> bool:
            return bool(waiting) and not error and self._margins == reserved and wanted()

        try:
            while flying or may_send():
                # The first request goes alone, to learn the dialect or that the key is bad.
                limit = self._concurrency if self._conversation.settled and trusted() else 1
                while len(flying) < limit and may_send():
                    position, request = waiting.popleft()
                    flying[position] = bound = self.bound(request)
                    capped = request._replace(cap=bound.output)
                    # Daemons, unlike a pool's threads, do not hold up an interrupted process.
                    Thread(target=work, args=(position, capped), daemon=True).start()
                try:
                    position, reply = arrived.get(timeout=GRACE_SECONDS if error else None)
                except Empty:
                    break
                if isinstance(reply, Exception):
                    raise reply
                bound = flying.pop(position)
                used = reply.usage or bound
                needs_room = self._learn_reasoning(reply, reserved, answered(position, reply))
                if used.input > bound.input:
                    # Not by the excess alone: the slack in the bound hid part of the template.
                    template = max(self._margins.template, used.input)
                    self._margins = self._margins._replace(template=template)
                if used.output > bound.output + reserved.template:
                    error = error or "the server ignores the cap on output tokens"
                if error := error or reply.error:
                    stop.set()
                # A request that only met the error was never taken up, and is owed no answer.
                if not (error and used == FREE):
                    yield Delivery(position, reply, used, needs_room)
        finally:
            stop.set()
        for position, bound in flying.items():
            yield Delivery(position, Reply(Status.LOST), bound)
        if error:
            raise ModelError(f"{self._conversation.name}: {error}")
        for position, _ in waiting:
            yield Delivery(position, Reply(Status.UNSENT), FREE)

    def _learn_reasoning(self, reply: Reply, reserved: Margins, answered: bool) -> bool:
        """Adjust the margin for reasoning. True if this reply lacked room, and there is more."""
        self._seen_reasoning |= reply.reasoned
        if reserved.reasoning and reply.text and not self._seen_reasoning and not answered:
            at_most = reserved.reasoning == max(self._reasoning_steps, default=0)
            if reply.status is Status.COMPLETE or at_most:
                # It was given room and only rambled, so it need not be given any again.
                self._reasoning_steps = ()
                self._margins = self._margins._replace(reasoning=0)
        # Where the chat template opens the thinking block, cut reasoning looks like any other text.
        starved = reply.status is Status.CUT and (reply.reasoned or not answered)
        more = next((step for step in self._reasoning_steps if step > reserved.reasoning), 0)
        if starved and more:
            self._margins = self._margins._replace(reasoning=max(self._margins.reasoning, more))
        return starved and bool(more)
