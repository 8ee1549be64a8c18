"""Smaller open questions for a model that fails at large ones, and at last none at all."""

from askalign.questions import Capacity, estimate_tokens
from askalign.verifiers.endpoint.replies import Reply, Status

# An open question smaller than this has no advantage over closed ones.
SMALLEST = Capacity(elements=4, candidates=16, tokens=600)
# A lost reply may have been too slow to write, but is more often a passing fault.
MIN_ELEMENTS_AFTER_LOSS = 50
# Servers that drop the start of an overlong prompt, as Ollama does, have at least this context.
MIN_CONTEXT = 2048


def saw_only_part(prompt: str, reply: Reply) -> bool:
    """Whether the server counted far too few tokens to have read the whole prompt."""
    expected = estimate_tokens(prompt)
    return bool(reply.usage and expected > MIN_CONTEXT and reply.usage.input < expected / 2)


class Fallback:
    """Decides, from each reply, the largest open question that is still worth trying."""

    def __init__(self) -> None:
        self.follows_format = False

    def after(
        self, capacity: Capacity, *, size: Capacity, status: Status, answered: int
    ) -> Capacity | None:
        """The capacity after a question of this size, of whose sources so many were answered.

        New limits count from that question's size, so failures in flight together count once.
        """
        self.follows_format |= answered > 0
        half = size.elements // 2
        if status is Status.UNSENT or 2 * answered >= size.elements:
            return capacity
        if status is Status.TOO_LONG:
            short = size.tokens <= SMALLEST.tokens or size.candidates <= SMALLEST.candidates
            if short and size.elements <= SMALLEST.elements:
                return None
            limits = Capacity(half, size.candidates // 2, size.tokens // 2)
        elif status is Status.LOST:
            limits = capacity._replace(elements=max(half, MIN_ELEMENTS_AFTER_LOSS))
        elif size.elements <= SMALLEST.elements:
            # A model that has answered before has only met a few sources that it cannot name.
            return capacity if self.follows_format else None
        elif self.follows_format:
            limits = capacity._replace(elements=half)
        else:
            # Every try is paid for, so there are few: 200 sources, then 25, then 4.
            limits = Capacity(size.elements // 8, size.candidates // 4, size.tokens)
        each = zip(capacity, limits, SMALLEST, strict=True)
        return Capacity(*(min(old, max(new, least)) for old, new, least in each))
