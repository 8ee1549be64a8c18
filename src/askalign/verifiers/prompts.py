"""How a question about one pair is put into words."""

from __future__ import annotations

import json
import textwrap
from dataclasses import dataclass
from typing import Protocol

from askalign.questions import Question
from askalign.words import phrase


class Prompt(Protocol):
    def __call__(self, question: Question, *, share_values: bool) -> str:
        """A yes/no question about one candidate. It holds cell values only if they are shared."""


def quote(text: str, limit: int = 120) -> str:
    """Users' text as one quoted string, which it cannot break out of."""
    words = " ".join(text.split())
    short = words if len(words) <= limit else textwrap.wrap(words[: 2 * limit], limit)[0] + "..."
    return json.dumps(short, ensure_ascii=False)


@dataclass(frozen=True)
class ShortPrompt:
    """The default for local models. Longer prompts cost more and did no better with them."""

    domain: str = ""

    def __call__(self, question: Question, *, share_values: bool) -> str:
        first, second = (
            quote(phrase(e.label), 60) for e in (question.element, *question.candidates)
        )
        return f"Do {first} and {second} mean the same thing? Answer yes or no."
