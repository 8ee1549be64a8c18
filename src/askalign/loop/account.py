"""One verifier's budget in one job, and what it has spent."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple

import numpy as np

from askalign.errors import ModelError
from askalign.loop.answer_log import AnswerLog
from askalign.loop.records import Reservation
from askalign.questions import Budget, Cost, Unit, Verifier

# The most that one attempt at a question can cost.
type Pricing[Q] = Callable[[Q, Unit], float]


class Account:
    def __init__(self, verifier: Verifier, budget: Budget, log: AnswerLog) -> None:
        self.verifier, self.budget, self._log = verifier, budget, log
        self.cost = Cost()
        # Asked about without a reply. They count, though a verifier charges only for answers.
        self.unanswered_pairs = 0
        # What runs that were killed had sent, and may have been charged for.
        self.lost = _unsettled(log, verifier.name)

    @property
    def spent(self) -> float:
        return (self.cost + self.lost + Cost(pairs=self.unanswered_pairs))[self.budget.unit]

    @property
    def left(self) -> float:
        return max(self.budget.amount - self.spent, 0)

    def affordable[Q](self, questions: Sequence[Q], pricing: Pricing[Q]) -> Sequence[Q]:
        costs = np.cumsum([pricing(question, self.budget.unit) for question in questions])
        return questions[: int((costs <= self.left).sum())]

    @contextmanager
    def reserving[Q](self, questions: Sequence[Q], pricing: Pricing[Q]) -> Iterator[None]:
        """Send the questions within this. If the run dies there, the next counts them as spent."""
        verifier = self.verifier
        if verifier.logged:
            self._log.check()
        if not (verifier.logged and verifier.billed):
            yield
            return
        most = {
            unit: sum(pricing(q, unit) for q in questions)
            for unit in (Unit.PAIRS, self.budget.unit)
        }
        cost = Cost(int(most[Unit.PAIRS]), int(most.get(Unit.TOKENS, 0)), most.get(Unit.USD, 0.0))
        self._log.append(Reservation(verifier.name, cost))
        try:
            yield
        except ModelError:  # A verifier that gives up has first reported all that it was charged.
            self._log.append(Reservation(verifier.name, Cost()))
            raise
        self._log.append(Reservation(verifier.name, Cost()))


def _unsettled(log: AnswerLog, by: str) -> Cost:
    """What was reserved for today's inputs, less the answers that came, and never settled."""
    lost, outstanding = Cost(), Cost()
    for record, _, same_inputs in log.records:
        if record.by != by or not same_inputs:
            continue
        if isinstance(record, Reservation):
            lost += outstanding if record.cost != Cost() else Cost()
            outstanding = record.cost
        elif outstanding != Cost():
            amounts = zip(astuple(outstanding), astuple(record.cost), strict=True)
            outstanding = Cost(*(max(reserved - paid, 0) for reserved, paid in amounts))
    return lost + outstanding
