"""What to send: ask for the most, then give up whatever the server objects to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

_WANTED: Mapping[str, Any] = {
    "store": False,
    "temperature": 0,
    "logprobs": True,
    "top_logprobs": 20,
    # Two ways to turn thinking off: OpenAI's and Ollama's, then vLLM's and llama.cpp's.
    "reasoning_effort": "none",
    "chat_template_kwargs": {"enable_thinking": False},
}
_NEXT_BEST: Mapping[str, object] = {"20": 5, "none": "minimal", "minimal": "low"}
# How an objection may name each field. Giving up `top_logprobs` gives up `logprobs` with it.
_MENTIONS = {
    "chat_template_kwargs": r"chat_template|enable_thinking",
    "top_logprobs": r"log_?probs",
    "temperature": r"temperature",
    "store": r"\bstore\b",
    "reasoning_effort": r"reasoning|\bthink",
}


class Request(NamedTuple):
    text: str
    # The most output tokens.
    cap: int
    # The statements about the text to put to a server that makes decisions.
    predicates: Sequence[str] = ()


@dataclass(frozen=True)
class Dialect:
    decisions: bool = True
    # The older name goes first: a server that lacks the newer one may ignore it and have no cap.
    cap_field: str = "max_tokens"
    options: Mapping[str, Any] = field(default_factory=lambda: _WANTED)

    def encode(self, request: Request) -> tuple[str, dict[str, Any]]:
        """The path and the body."""
        if self.decisions:
            questions = [{"type": "predicate", "instructions": one} for one in request.predicates]
            return "/decisions", {"input": request.text, "questions": questions}
        body = {
            "messages": [{"role": "user", "content": request.text}],
            self.cap_field: request.cap,
        }
        return "/chat/completions", body | dict(self.options)

    def heeding(self, objection: str) -> Dialect | None:
        """The next dialect to try, or None if the objection is to nothing that can be changed."""
        if self.cap_field == "max_tokens" and "max_tokens" in objection:
            return replace(self, cap_field="max_completion_tokens")
        for name, mention in _MENTIONS.items():
            if name in self.options and re.search(mention, objection, re.IGNORECASE):
                if next_best := _NEXT_BEST.get(str(self.options[name])):
                    return replace(self, options={**self.options, name: next_best})
                return self.without(name, name.removeprefix("top_"))
        return None

    def plainer(self) -> Dialect | None:
        """The next dialect to try when a server objects without saying to what."""
        if self.decisions:
            return replace(self, decisions=False)
        # `store` is a promise of privacy, so it goes only when it is named.
        for name in _MENTIONS:
            if name in self.options and name != "store":
                return self.without(name, name.removeprefix("top_"))
        return None

    def without(self, *names: str) -> Dialect:
        kept = {name: value for name, value in self.options.items() if name not in names}
        return replace(self, options=kept)


FOR_PROBABILITIES = Dialect()
FOR_TEXT = Dialect(decisions=False).without("logprobs", "top_logprobs")
