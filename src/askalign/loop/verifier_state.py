"""One verifier's part in a job: what it has said, what that cost, and what it is worth."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from scipy.special import expit

from askalign.alignment import Preview, Spending
from askalign.errors import InputError
from askalign.inference.calibration import Calibrator
from askalign.loop.account import Account
from askalign.loop.answer_log import AnswerLog
from askalign.loop.closed_answers import EVIDENCE_VERDICTS, ClosedAnswers
from askalign.loop.open_answers import OpenAnswers
from askalign.proposals.proposal import Proposal
from askalign.questions import (
    Budget,
    Cost,
    Judgement,
    OpenQuestion,
    OpenVerifier,
    Question,
    Unit,
    Verdict,
    Verifier,
)
from askalign.support.arrays import Floats

PROMPTS_PREVIEWED = 3


class VerifierState:
    """Starts from the verifier's logged answers."""

    def __init__(
        self,
        verifier: Verifier,
        *,
        budget: Budget,
        calibrator: Calibrator,
        log: AnswerLog,
        proposal: Proposal,
    ) -> None:
        self.account = Account(verifier, budget, log)
        self.closed = ClosedAnswers(self.account, log, proposal, calibrator)
        self.open = OpenAnswers(self.account, log)
        if proposal.open_ended:
            self.open.recall(proposal)
        self.closed.recall(proposal)
        self.remembered = self.answered

    @property
    def name(self) -> str:
        return self.account.verifier.name

    @property
    def answered(self) -> int:
        """In a budget's pairs: an open answer counts one for each source."""
        return len(self.closed.said(*EVIDENCE_VERDICTS, Verdict.UNSURE)) + len(self.open.shown)

    def open_verifier(self, proposal: Proposal) -> OpenVerifier | None:
        """The verifier, if it is to be asked open questions."""
        verifier = self.account.verifier
        if isinstance(verifier, OpenVerifier) and verifier.capacity and proposal.open_ended:
            return verifier
        return None

    def judgements(self, proposal: Proposal) -> dict[int, Judgement]:
        """What it said of each pair, but for those that an open answer passed over in silence."""
        said = {
            pair: judgement
            for pair, judgement in self.closed.judgements.items()
            if judgement.verdict is not Verdict.FAILED
        }
        for pair, partner in self.open.seen(proposal).named.items() if self.open.shown else ():
            stated = partner.probability
            judgement = (
                Judgement(Verdict.YES) if stated is None else Judgement.from_probability(stated)
            )
            said[pair] = judgement._replace(relation=partner.relation)
        return said

    def spending(self, proposal: Proposal, log_odds: Floats) -> Spending:
        sensitivity, specificity = self.closed.errors.verdicts
        if self.open.shown and len((seen := self.open.seen(proposal)).pairs):
            truth = expit(log_odds[seen.pairs])
            yes = seen.judgements.named & ~(seen.judgements.stated < 0.5)
            sensitivity = float(np.average(yes, weights=truth + 1e-12))
            specificity = float(np.average(~yes, weights=1 - truth + 1e-12))
        return Spending(
            verifier=self.name,
            budget=self.account.budget,
            cost=self.account.cost,
            answered=self.answered,
            remembered=self.remembered,
            sensitivity=sensitivity,
            specificity=specificity,
            authority=self.open.authority if self.open.shown else None,
        )

    def notes(self) -> Iterator[str]:
        name, account = self.name, self.account
        if account.lost != Cost():
            lost = Budget(account.lost[account.budget.unit], account.budget.unit)
            yield f"An interrupted run had sent {name} up to {lost} more, which count as spent."
        if self.remembered == self.answered > 0 and not account.left:
            yield f"Logged answers have used up the budget of {name}. Raise it to ask more."
        if failed := len(self.closed.said(Verdict.FAILED)):
            yield f"{name} gave no reply about {failed:,} pairs. Run again to ask about them."
        if (silent := len(self.open.unanswered)) and not self.closed.judgements:
            yield f"{name} gave no answer about {silent:,} sources. Run again to ask about them."
        if unsure := len(self.closed.said(Verdict.UNSURE)):
            yield f"{name} gave neither yes nor no for {unsure:,} pairs."

    def preview_closed(self, first: Sequence[Question], every: Iterator[Question]) -> Preview:
        """`every` has a question for each pair that could be asked about."""
        verifier, left = self.account.verifier, Budget(self.account.left, self.account.budget.unit)
        most = [left]
        if left.unit is Unit.PAIRS:
            with suppress(InputError):  # It has no price.
                # Asking about several candidates at once never costs more than one at a time.
                costs = sorted((verifier.cost(q, Unit.USD) for q in every), reverse=True)
                most.append(Budget(sum(costs[: int(min(left.amount, len(costs)))]), Unit.USD))
        prompts = tuple(map(verifier.prompt, first[:PROMPTS_PREVIEWED]))
        return Preview(self.name, prompts, tuple(most))

    def preview_open(
        self, verifier: OpenVerifier, planned: Sequence[OpenQuestion], *, final: bool
    ) -> Preview:
        """`planned` is all that is worth asking now. Unless it is `final`, answers may add more."""
        unit, left = self.account.budget.unit, self.account.left
        spent = sum(verifier.open_cost(question, unit) for question in planned)
        scale = 1 if final or not spent or np.isinf(left) else left / spent
        most = []
        for each in Unit:
            with suppress(InputError):  # It has no price.
                most.append(Budget(scale * sum(verifier.open_cost(q, each) for q in planned), each))
        prompts = tuple(map(verifier.open_prompt, planned[:PROMPTS_PREVIEWED]))
        return Preview(self.name, prompts, tuple(most))
