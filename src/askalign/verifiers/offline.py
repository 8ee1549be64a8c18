"""Verifiers for experiments: recorded answers, and simulated ones. Neither is ever logged."""

import json
import random
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product

from askalign.errors import InputError
from askalign.questions import (
    Answer,
    Cost,
    Judgement,
    Question,
    Unit,
    Verdict,
    Verifier,
    estimate_tokens,
)
from askalign.schema import Element


class _Offline(Verifier):
    logged = False
    batch = 16

    @abstractmethod
    def judge(self, source: Element, target: Element) -> Judgement: ...

    def prompt(self, question: Question) -> str:
        return json.dumps(question.pairs)

    def cost(self, question: Question, unit: Unit) -> float:
        if unit is Unit.TOKENS:
            return sum(map(_tokens, (question.element, *question.candidates)))
        return super().cost(question, unit)

    def answer(self, questions: Sequence[Question]) -> Iterator[Answer]:
        for question in questions:
            cost = Cost(len(question.candidates), int(self.cost(question, Unit.TOKENS)))
            judgements = tuple(self.judge(question.element, one) for one in question.candidates)
            yield Answer(question, judgements, self.name, cost)


def _tokens(element: Element) -> int:
    """As in Prompt-Matcher, a pair costs the tokens of its names and three values each."""
    return estimate_tokens(" ".join([element.label, *element.values.examples(3)]))


class Replay(_Offline):
    def __init__(self, recorded: Mapping[tuple[str, str], Judgement], name: str = "replay") -> None:
        self.name, self._recorded = name, recorded

    def can_judge(self, source: Element, target: Element) -> bool:
        return (source.id, target.id) in self._recorded

    def judge(self, source: Element, target: Element) -> Judgement:
        return self._recorded[source.id, target.id]


class Simulation(_Offline):
    """Knows the reference, and errs at random. A pair's answer depends only on it and the seed."""

    def __init__(
        self, reference: Collection[tuple[str, str]], error_rate: float = 0.0, seed: int = 0
    ) -> None:
        if not 0 <= error_rate <= 1:
            raise InputError(f"the error rate must be from 0 to 1, not {error_rate}")
        self.name = "simulate"
        self._reference, self._error_rate, self._seed = set(reference), error_rate, seed

    def judge(self, source: Element, target: Element) -> Judgement:
        pair = source.id, target.id
        # A reference may give a group as its members' pairs.
        true = pair in self._reference or self._reference >= set(
            product(source.members, target.members)
        )
        wrong = random.Random(f"{self._seed}{pair}").random() < self._error_rate
        return Judgement(Verdict.YES if true != wrong else Verdict.NO)
