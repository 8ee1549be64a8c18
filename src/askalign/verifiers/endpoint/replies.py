"""What came back for a request, before anything is made of its words."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from askalign.verifiers.endpoint.prices import Usage

# What reading a body of an unexpected form can raise.
MALFORMED = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError)


class Status(Enum):
    # The model wrote all that it meant to.
    COMPLETE = auto()
    # The cap on output tokens ran out.
    CUT = auto()
    # By the model, or by a content filter.
    REFUSED = auto()
    # The request is too large for the model.
    TOO_LONG = auto()
    # It was sent, and nothing usable came back.
    LOST = auto()
    UNSENT = auto()


class Reply(NamedTuple):
    status: Status
    # None if the server did not say, in which case it may have cost anything up to its bound.
    usage: Usage | None = None
    # What a chat model wrote after any reasoning, and those tokens with their log-probabilities.
    text: str = ""
    tokens: Sequence[Any] = ()
    # A decision's probability for each predicate; None for one that it refused.
    probabilities: Sequence[float | None] = ()
    # Whether there is any sign that the model reasoned.
    reasoned: bool = False
    # Why it is pointless to ask more, if it is.
    error: str = ""


def read_body(body: Any, predicates: int) -> Reply | None:
    """Read a decision on so many predicates, or a chat completion. None if the body is neither."""
    try:
        return _decision(body, predicates) if "answers" in body else _completion(body)
    except MALFORMED:
        return None


def _decision(body: Any, predicates: int) -> Reply:
    answers = [body["answers"][i] for i in range(predicates)]
    stated = [None if one["type"] == "refusal" else float(one["probability"]) for one in answers]
    return Reply(
        Status.COMPLETE,
        _usage(body, "input_tokens", "output_tokens"),
        probabilities=[p if p is not None and 0 <= p <= 1 else None for p in stated],
    )


def _completion(body: Any) -> Reply:
    usage = _usage(body, "prompt_tokens", "completion_tokens")
    choice = (body["choices"] or [{}])[0]
    message, finish = choice.get("message") or {}, choice.get("finish_reason")
    if message.get("refusal") or finish == "content_filter":
        return Reply(Status.REFUSED, usage)
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    # Some chat templates open the block themselves, so that only its end is in the reply.
    thoughts, _, rest = content.rpartition("</think>")
    text, unclosed, _ = rest.partition("<think>")
    details = (body.get("usage") or {}).get("completion_tokens_details") or {}
    reasoned = bool(unclosed or details.get("reasoning_tokens")) or any(
        part and str(part).replace("<think>", "").strip()
        for part in (thoughts, message.get("reasoning"), message.get("reasoning_content"))
    )
    cut = finish == "length"
    return Reply(
        Status.CUT if cut else Status.COMPLETE,
        usage,
        text=text,
        # Once a model has reasoned its way to an answer, its probabilities only repeat that answer.
        tokens=() if reasoned else (choice.get("logprobs") or {}).get("content") or (),
        reasoned=reasoned or (cut and not text.strip()),
    )


def _usage(body: Any, input: str, output: str) -> Usage | None:
    """None if the counts are missing or impossible, which does not spoil the answer."""
    try:
        usage = body["usage"]
        # Some servers count reasoning in the total only.
        written = max(usage[output], (usage.get("total_tokens") or 0) - usage[input])
        cached = (usage.get(f"{input}_details") or {}).get("cache_write_tokens") or 0
        found = Usage(int(usage[input]), int(written), int(cached))
    except MALFORMED:
        return None
    return found if found.input and all(0 <= count < 10**9 for count in found) else None
