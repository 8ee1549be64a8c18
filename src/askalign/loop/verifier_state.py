"""One verifier's part in a job: what it has said, what that cost, and what it is worth."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from askalign.alignment import Preview, Spending
from askalign.errors import InputError
from askalign.inference.calibration import Opinions, Weigher
from askalign.inference.matching.selection import LEAST_INFORMATION, information
from askalign.loop.answer_log import AnswerLog, digest
from askalign.questions import (
    Answer,
    Budget,
    Cost,
    Judgement,
    Question,
    Trust,
    Unit,
    Verdict,
    Verifier,
)
from askalign.schema import Schema
from askalign.support.arrays import Floats, Ints, Mask

# A question that gets no reply is put this many times, not counting those that cost nothing.
_ATTEMPTS = 3
_FREE_ATTEMPTS = 8
_REOPENING = 4
_CONTROL_PAIRS = 16
_PROVEN = 2.7
_PROMPTS_PREVIEWED = 3
_EVIDENCE = (Verdict.YES, Verdict.NO, Verdict.PASSED)


class Witness:
    """`positions` gives each pair's place among the candidates, by which all is kept here."""

    def __init__(
        self,
        verifier: Verifier,
        budget: Budget,
        trust: Trust,
        weigh: Weigher,
        askable: Mask,
        log: AnswerLog,
        positions: Mapping[tuple[str, str], int],
    ) -> None:
        self.verifier, self.budget, self.cost = verifier, budget, Cost()
        self._weigh, self._log, self._positions = weigh, log, positions
        self._trust, self._askable = trust, askable
        # Pairs that it had the chance to be asked about, in an earlier version of the inputs.
        self._passed_by = np.zeros(len(positions), bool)
        self.judgements: dict[int, Judgement] = {}
        # By the prompt's digest.
        self._replies: dict[str, tuple[Judgement, ...]] = {}
        self.remembered = 0
        self.errors = weigh(Opinions.of([]), np.zeros(0), trust)

    @property
    def spent(self) -> float:
        # A pair that never got its reply has been asked about all the same.
        return (self.cost + Cost(pairs=len(self.said(Verdict.FAILED))))[self.budget.unit]

    @property
    def controls(self) -> int:
        """How many of a round's questions may go to testing the verifier, until it is proven."""
        measured_beforehand = self._trust.doubt < Trust().doubt
        if measured_beforehand or self.errors.agreement >= _PROVEN:
            return 0
        return int(min(_CONTROL_PAIRS, self.budget.amount / 4)) // self.verifier.width

    def open(self, probabilities: Floats) -> Mask:
        """The pairs it can still be asked about. New inputs reopen only what they put in doubt."""
        slight = information(probabilities, self.errors.channel) < _REOPENING * LEAST_INFORMATION
        open: Mask = self._askable & ~(self._passed_by & slight)
        open[list(self.judgements)] = False
        return open

    def said(self, *verdicts: Verdict) -> Ints:
        """Sorted, so that the order in which answers arrived changes nothing."""
        pairs = [pair for pair, said in self.judgements.items() if said.verdict in verdicts]
        return np.array(sorted(pairs), int)

    def recall(self, source: Schema, target: Schema) -> None:
        """Take up the logged answers that are about this job's pairs, under the same prompts."""
        sources, targets = self._log.familiar(self.verifier.name)
        known = [at for (s, t), at in self._positions.items() if s in sources and t in targets]
        self._passed_by[known] = True
        for record in self._log.records:
            pairs = [self._positions.get((record.source, id)) for id in record.targets]
            present = [pair for pair in pairs if pair is not None]
            if record.by != self.verifier.name or not present:
                continue
            candidates = tuple(target[id] for id in record.targets if id in target)
            if (
                self._key(Question(source[record.source], candidates, source, target))
                != record.prompt
            ):
                self._passed_by[present] = False
                continue
            # One log serves `match`, `rerank` and `verify`, and each pays only for its own pairs.
            own = int(self._askable[present].sum())
            if record.same_inputs and own:
                self.cost += replace(record.cost, pairs=min(record.cost.pairs, own))
            if _replied(record.judgements):
                self._hear(pairs, record.judgements, record.prompt)
        self.remembered = len(self.judgements)

    def put(self, questions: Sequence[Question]) -> Iterator[Answer]:
        """Get one round's answers, logging each as it arrives. No prompt is answered twice."""
        if self.verifier.logged:
            self._log.check()
        keys = {tuple(question.pairs): self._key(question) for question in questions}
        waiting = {keys[tuple(question.pairs)]: question for question in questions}
        attempts: Counter[str] = Counter()
        for _ in range(_ATTEMPTS + _FREE_ATTEMPTS):
            asking = self._affordable(
                [
                    q
                    for k, q in waiting.items()
                    if k not in self._replies and attempts[k] < _ATTEMPTS
                ]
            )
            for answer in self.verifier.answer(asking) if asking else ():
                key = keys[tuple(answer.question.pairs)]
                attempts[key] += answer.cost != Cost()
                self._keep(answer, key)
                yield answer
        for question in questions:
            key = keys[tuple(question.pairs)]
            if self._positions[question.pairs[0]] not in self.judgements:
                nothing = (Judgement(Verdict.FAILED),) * len(question.candidates)
                self._keep(
                    Answer(question, self._replies.get(key, nothing), self.verifier.name), key
                )

    def evidence(self, others: Floats) -> Floats:
        """Refit the error model to the pairs' log-odds without it; return what it adds to each."""
        pairs = self.said(*_EVIDENCE)
        opinions = Opinions.of([self.judgements[pair] for pair in pairs.tolist()])
        self.errors = self._weigh(opinions, others[pairs], self._trust)
        evidence = np.zeros(len(others))
        evidence[pairs] = self.errors.weights
        return evidence

    def spending(self) -> Spending:
        answered = len(self.said(*_EVIDENCE, Verdict.UNSURE))
        name, reliability = self.verifier.name, self.errors.verdicts
        return Spending(name, self.budget, self.cost, answered, self.remembered, *reliability)

    def notes(self) -> Iterator[str]:
        name = self.verifier.name
        if self.remembered == len(self.judgements) > 0 and self.spent >= self.budget.amount:
            yield f"Logged answers have used up the budget of {name}. Raise it to ask more."
        if failed := len(self.said(Verdict.FAILED)):
            yield f"{name} gave no reply about {failed:,} pairs. Run again to ask about them."
        if unsure := len(self.said(Verdict.UNSURE)):
            yield f"{name} gave neither yes nor no for {unsure:,} pairs."

    def preview(self, first: Sequence[Question], every: Iterable[Question]) -> Preview:
        """`every` has a question for each pair that could be asked about."""
        most = [Budget(max(self.budget.amount - self.spent, 0), self.budget.unit)]
        if self.budget.unit is Unit.PAIRS:
            with suppress(InputError):  # It has no price.
                # Asking about several candidates at once never costs more than one at a time.
                costs = sorted((self.verifier.cost(q, Unit.USD) for q in every), reverse=True)
                most.append(Budget(sum(costs[: int(min(most[0].amount, len(costs)))]), Unit.USD))
        prompts = tuple(map(self.verifier.prompt, first[:_PROMPTS_PREVIEWED]))
        return Preview(self.verifier.name, prompts, tuple(most))

    def _affordable(self, questions: list[Question]) -> list[Question]:
        """A repeated attempt costs tokens and money again, but is about the same pairs."""
        if self.budget.unit is Unit.PAIRS:
            return questions
        costs = np.cumsum([self.verifier.cost(q, self.budget.unit) for q in questions])
        return questions[: np.count_nonzero(costs <= self.budget.amount - self.spent)]

    def _key(self, question: Question) -> str:
        return digest(self.verifier.prompt(question))

    def _keep(self, answer: Answer, key: str) -> None:
        if self.verifier.logged and (_replied(answer.judgements) or answer.cost != Cost()):
            self._log.append(answer, prompt=key)
        self.cost += answer.cost
        self._hear(
            [self._positions[pair] for pair in answer.question.pairs], answer.judgements, key
        )

    def _hear(
        self, pairs: Sequence[int | None], judgements: tuple[Judgement, ...], key: str
    ) -> None:
        self.judgements |= {p: j for p, j in zip(pairs, judgements, strict=True) if p is not None}
        if _replied(judgements):
            self._replies[key] = judgements


def _replied(judgements: Iterable[Judgement]) -> bool:
    return all(judgement.verdict is not Verdict.FAILED for judgement in judgements)
