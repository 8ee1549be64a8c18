"""One verifier's answers to closed questions: getting them, recalling them and weighing them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched

import numpy as np
from scipy.special import expit

from askalign.inference.belief import Belief, RoundSpec
from askalign.inference.calibration import Calibrator, Judgements, calibrate
from askalign.inference.matching.selection import MIN_INFORMATION, information
from askalign.loop.account import Account
from askalign.loop.answer_log import AnswerLog, digest
from askalign.loop.records import AnswerRecord
from askalign.proposals.proposal import Proposal
from askalign.questions import Answer, Cost, Judgement, Question, Trust, Unit, Verdict
from askalign.support.arrays import Floats, Ints, Mask

# A question that gets no reply is put this many times, not counting those that cost nothing.
MAX_ATTEMPTS = 3
MAX_FREE_ATTEMPTS = 8
# A pair that went unasked in earlier inputs is asked about only if it is this many times as
# informative as the least that is worth asking. Otherwise every new version would spend a budget.
REOPENING_FACTOR = 4
# A new verifier is tested on this many pairs a round, until it agrees with the other evidence by
# this many standard errors. A coin gets that far less than once in twenty jobs of many rounds.
CONTROL_PAIRS = 16
MIN_AGREEMENT_Z = 2.7
EVIDENCE_VERDICTS = (Verdict.YES, Verdict.NO, Verdict.PASSED)


class ClosedAnswers:
    def __init__(
        self, account: Account, log: AnswerLog, proposal: Proposal, calibrator: Calibrator
    ) -> None:
        self._account, self._log, self._calibrator = account, log, calibrator
        self._trust = account.verifier.trust(proposal.question([0])) if proposal else Trust()
        self.judgements: dict[int, Judgement] = {}
        # By the prompt's digest.
        self._replies: dict[str, tuple[Judgement, ...]] = {}
        self._askable = np.zeros(0, bool)
        # Pairs that it had the chance to be asked about, in an earlier version of the inputs.
        self._not_asked_before: set[int] = set()
        self.errors = calibrator(Judgements.of([]), np.zeros(0), self._trust)

    def said(self, *verdicts: Verdict) -> Ints:
        """Sorted, so that the order in which answers arrived changes nothing."""
        pairs = [pair for pair, said in self.judgements.items() if said.verdict in verdicts]
        return np.array(sorted(pairs), int)

    def askable(self, proposal: Proposal) -> Mask:
        """The pairs that the verifier can say something of."""
        verifier, new = self._account.verifier, range(len(self._askable), len(proposal))
        # At face value there is no other evidence for it to repeat.
        regardless = self._calibrator is not calibrate
        more = [
            verifier.can_judge(*pair) and (regardless or verifier.adds_to_evidence(*pair))
            for pair in map(proposal.elements, new)
        ]
        self._askable = np.r_[self._askable, np.array(more, bool)]
        askable: Mask = self._askable & proposal.in_scope
        return askable

    def recall(self, proposal: Proposal) -> None:
        """Take up the logged answers that are about this job's pairs, under the same prompts."""
        logged = self._log.select(AnswerRecord, self._account.verifier.name)
        if not logged:
            return
        if earlier := [version for _, version, same_inputs in logged if not same_inputs]:
            sources, targets = earlier[-1].unchanged
            pairs = enumerate(proposal.pairs)
            self._not_asked_before = {at for at, (s, t) in pairs if s in sources and t in targets}
        askable = self.askable(proposal)
        for record, _, same_inputs in logged:
            found = [proposal.positions.get((record.source, id)) for id in record.targets]
            if not (present := [pair for pair in found if pair is not None]):
                continue
            shown = tuple(proposal.target[id] for id in record.targets if id in proposal.target)
            if self._key(replace(proposal.question(present), candidates=shown)) != record.prompt:
                self._not_asked_before -= set(present)
                continue
            # One log serves `match`, `rerank` and `verify`, and each pays only for its own pairs.
            if same_inputs and (own := int(askable[present].sum())):
                self._account.cost += replace(record.cost, pairs=min(record.cost.pairs, own))
            if _replied(record.judgements):
                self._hear(found, record.judgements, record.prompt)

    def select(
        self, proposal: Proposal, belief: Belief, undecided: Mask, *, budget: float, seed: int
    ) -> list[Question]:
        """The next round: the questions that remove the most uncertainty for their cost."""
        verifier, answered = self._account.verifier, len(self.judgements)
        askable = undecided & self.askable(proposal)
        askable[list(self.judgements)] = False
        not_asked = list(self._not_asked_before)
        worth = information(expit(belief.log_odds[not_asked]), self.errors.error_rates)
        askable[not_asked] &= worth >= REOPENING_FACTOR * MIN_INFORMATION
        refused = np.zeros_like(askable)
        refused[self.said(Verdict.NO)] = True

        def question(pairs: Sequence[int]) -> Question:
            # Models favour the first candidate, which must not be the prior's choice.
            return proposal.question(
                sorted(pairs, key=lambda p: digest(f"{seed}{proposal.pairs[p]}"))
            )

        # Rounds grow, since each answer changes less of what should be asked next.
        size = max(verifier.batch, 0 if self._controls else answered // (4 * verifier.width))
        spec = RoundSpec(
            askable=askable,
            refused=refused,
            error_rates=self.errors.error_rates,
            cost=lambda pairs: verifier.cost(question(pairs), self._account.budget.unit),
            budget=budget,
            count=size,
            width=verifier.width,
            controls=min(self._controls, size),
            rng=np.random.default_rng([seed, answered]),
        )
        return list(map(question, belief.select(spec)))

    @property
    def _controls(self) -> int:
        """How many of a round's questions may go to testing the verifier, until it is proven."""
        measured_beforehand = self._trust.doubt < Trust().doubt
        if measured_beforehand or self.errors.agreement >= MIN_AGREEMENT_Z:
            return 0
        pairs = min(CONTROL_PAIRS, self._account.budget.amount / 4)
        return int(pairs) // self._account.verifier.width

    def put(self, proposal: Proposal, questions: Sequence[Question]) -> Iterator[Cost]:
        """Get one round's answers, logging each as it arrives. No prompt is answered twice."""
        account, verifier = self._account, self._account.verifier
        keys = {tuple(question.pairs): self._key(question) for question in questions}
        waiting = {keys[tuple(question.pairs)]: question for question in questions}
        attempts: Counter[str] = Counter()
        for _ in range(MAX_ATTEMPTS + MAX_FREE_ATTEMPTS):
            asking: Sequence[Question] = [
                question
                for key, question in waiting.items()
                if key not in self._replies and attempts[key] < MAX_ATTEMPTS
            ]
            # A repeated attempt costs tokens and money again, but is about the same pairs.
            if account.budget.unit is not Unit.PAIRS:
                asking = account.affordable(asking, verifier.cost)
            # A batch at a time, so that a kill forfeits little more than was in flight.
            size = verifier.batch if verifier.billed else len(questions)
            for batch in batched(asking, size, strict=False):
                with account.reserving(batch, verifier.cost):
                    for answer in verifier.answer(batch):
                        answer = _counted(answer)
                        key = keys[tuple(answer.question.pairs)]
                        attempts[key] += answer.cost != Cost()
                        self._keep(proposal, answer, key)
                        yield answer.cost
        for question in questions:
            key = keys[tuple(question.pairs)]
            if proposal.positions[question.pairs[0]] not in self.judgements:
                nothing = (Judgement(Verdict.FAILED),) * len(question.candidates)
                answer = Answer(question, self._replies.get(key, nothing), verifier.name)
                self._keep(proposal, answer, key)
        account.unanswered_pairs = len(self.said(Verdict.FAILED))

    def evidence(self, others: Floats) -> Floats:
        """Refit the error model to the pairs' log-odds without it; return what it adds to each."""
        pairs = self.said(*EVIDENCE_VERDICTS)
        judgements = Judgements.of([self.judgements[pair] for pair in pairs.tolist()])
        self.errors = self._calibrator(judgements, others[pairs], self._trust)
        evidence = np.zeros(len(others))
        evidence[pairs] = self.errors.weights
        return evidence

    def _key(self, question: Question) -> str:
        return digest(self._account.verifier.prompt(question))

    def _keep(self, proposal: Proposal, answer: Answer, key: str) -> None:
        question, judgements = answer.question, answer.judgements
        if self._account.verifier.logged and (_replied(judgements) or answer.cost != Cost()):
            targets = tuple(candidate.id for candidate in question.candidates)
            self._log.append(
                AnswerRecord(
                    by=self._account.verifier.name,
                    source=question.element.id,
                    targets=targets,
                    judgements=judgements,
                    cost=answer.cost,
                    prompt=key,
                )
            )
        self._account.cost += answer.cost
        self._hear([proposal.positions[pair] for pair in question.pairs], judgements, key)

    def _hear(
        self, pairs: Sequence[int | None], judgements: tuple[Judgement, ...], key: str
    ) -> None:
        self.judgements |= {p: j for p, j in zip(pairs, judgements, strict=True) if p is not None}
        if _replied(judgements):
            self._replies[key] = judgements


def _replied(judgements: Iterable[Judgement]) -> bool:
    return all(judgement.verdict is not Verdict.FAILED for judgement in judgements)


def _counted(answer: Answer) -> Answer:
    """Pairs are counted here, so that a budget holds for a verifier that reports no cost."""
    pairs = sum(judgement.verdict is not Verdict.FAILED for judgement in answer.judgements)
    return replace(answer, cost=replace(answer.cost, pairs=pairs))
