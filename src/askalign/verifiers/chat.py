"""The chat model that a person already has, reached by way of that person or their assistant."""

import math
from collections.abc import Collection, Iterator, Sequence

from askalign.questions import (
    CHAT,
    Answer,
    Budget,
    Capacity,
    OpenAnswer,
    OpenQuestion,
    OpenVerifier,
    Question,
)
from askalign.verifiers.open_prompt import OpenPrompt


class ChatVerifier(OpenVerifier):
    """Words open questions, but cannot be consulted: its replies come through `Aligner.hear`."""

    name = CHAT
    # Each prompt is taken by hand, so whoever takes them decides when to stop.
    default_budget = Budget(math.inf)
    billed = False

    def __init__(
        self,
        *,
        share_values: bool = False,
        hide_values: Collection[str] = (),
        domain: str = "",
        capacity: Capacity | None = OpenVerifier.capacity,
    ) -> None:
        self.capacity = capacity
        self._prompt = OpenPrompt(share_values=share_values, hide_values=hide_values, domain=domain)

    def open_prompt(self, question: OpenQuestion) -> str:
        return self._prompt(question)

    def prompt(self, question: Question) -> str:
        asked = (question.element,), question.candidates, question.source, question.target
        return self._prompt(OpenQuestion(*asked, question.relations))

    def answer(self, questions: Sequence[Question]) -> Iterator[Answer]:
        return iter(())

    def answer_open(self, questions: Sequence[OpenQuestion]) -> Iterator[OpenAnswer]:
        return iter(())
