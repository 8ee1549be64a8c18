"""The loop: believe, then select, ask, calibrate and update until the budget is spent; decide."""

import os
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.special import expit

from askalign.alignment import COMPETITION, EVIDENCE, Pair, Preview, Round
from askalign.errors import InputError, ModelError
from askalign.inference.belief import Offer
from askalign.inference.calibration import Channel, Weigher, calibrate
from askalign.loop.answer_log import AnswerLog, default_path, digest
from askalign.loop.decisions import Decisions
from askalign.loop.result import JobResult
from askalign.loop.verifier_state import Witness
from askalign.proposals.from_matchers import Matching
from askalign.proposals.proposal import Proposer
from askalign.questions import (
    PERSON,
    Answer,
    Budget,
    Judgement,
    Question,
    Trust,
    Unit,
    Verdict,
    Verifier,
)
from askalign.readers import Input, read_schema
from askalign.readers.mappings.given import File, Ids
from askalign.support.arrays import Floats, Mask
from askalign.support.progress import progress_bar

_PERSON = Channel(0.99, 0.99)
_FINAL = {Verdict.YES: np.inf, Verdict.NO: -np.inf}


class Aligner:
    """One job. Hand out questions with `ask` and take answers with `tell`, or `consult` a verifier.

    `answers` names the answer log; False keeps none. `known` names files of earlier decisions.
    In a `dry_run`, nothing is asked or logged.
    `propose` replaces the matchers, and with them the options from `cardinality` to `tune`.
    """

    def __init__(
        self,
        source: Input,
        target: Input,
        *,
        answers: File | Literal[False] | None = None,
        known: File | Iterable[File] = (),
        cardinality: str = "auto",
        background: Input | None = None,
        encoder: str | None = None,
        tune: bool = False,
        seed: int = 0,
        dry_run: bool = False,
        propose: Proposer | None = None,
    ) -> None:
        schemas = read_schema(source), read_schema(target)
        propose = propose or Matching(cardinality, background, encoder, tune)
        path = None if answers is False else Path(answers or default_path(*schemas))
        self._log = AnswerLog(path, *schemas, read_only=dry_run)
        self._dry_run = dry_run
        self._decisions = Decisions(self._log, *schemas)
        for file in [known] if isinstance(known, str | os.PathLike) else known:
            self._decisions.read(file)

        self._proposal = proposal = propose(*schemas, self._decisions.verdicts.keys())
        self.source, self.target = proposal.source, proposal.target
        self._pairs = proposal.pairs
        self._ids = np.array(self._pairs, object).reshape(-1, 2).T
        self._positions = {pair: position for position, pair in enumerate(self._pairs)}
        self._seed = abs(seed)
        self._witnesses: dict[str, Witness] = {}
        self._rounds: list[Round] = []
        self._previews: list[Preview] = []
        self._update()

    def ask(self, count: int = 1, *, candidates: int = 1) -> list[Question]:
        """The most useful questions for a person, best first; none once nothing is in doubt."""
        if count < 0 or candidates < 1:
            raise InputError(f"cannot ask {count} questions of {candidates} candidates")
        refused = self._mask(p for p, v in self._decisions.verdicts.items() if v is Verdict.NO)
        rng = np.random.default_rng(self._seed)
        offer = Offer(self._open(), refused, _PERSON, lambda _: 1, count, count, candidates, 0, rng)
        return [self._question(pairs) for pairs in self._belief.select(offer)]

    def tell(self, question: Question, answer: bool | Sequence[bool | None] | None) -> None:
        """A person's final word on each candidate: True, False, or None for unsure."""
        each = list(answer) if isinstance(answer, Iterable) else [answer] * len(question.candidates)
        verdicts = {True: Verdict.YES, False: Verdict.NO, None: Verdict.UNSURE}
        if len(each) != len(question.candidates) or not all(one in verdicts for one in each):
            raise InputError(f"answer True, False or None for each candidate, not {answer!r}")
        self._decide(question, [verdicts[one] for one in each])

    def undo(self, question: Question) -> None:
        """Take back what was told about a question."""
        self._decide(question, [Verdict.FAILED] * len(question.candidates))

    def consult(
        self,
        verifier: Verifier,
        budget: Budget | int | str | None = None,
        *,
        rounds: int = 1,
        weigh: Weigher = calibrate,
    ) -> None:
        """Question a verifier until the budget is spent or no question is worth asking.

        The budget is released in `rounds` equal parts, and what a round leaves is carried on.
        """
        witness = self._admit(verifier, budget, weigh)
        amount, unit = witness.budget.amount, witness.budget.unit
        if self._dry_run:
            every = (self._question([pair]) for pair in np.flatnonzero(self._open()).tolist())
            self._previews.append(witness.preview(self._select(witness, amount), every))
            return
        total = int(amount) if unit is Unit.PAIRS and np.isfinite(amount) else None
        try:
            with progress_bar(f"Asking {verifier.name}", total, "pairs") as bar:
                for number in count(1):
                    questions = self._select(witness, amount * min(number / rounds, 1))
                    if not questions and number >= rounds:
                        break
                    if not questions:
                        continue
                    for answer in witness.put(questions):
                        bar.update(answer.cost.pairs)
                    self._update()
                    self._end_round(witness)
        except ModelError as error:
            self._update()
            error.alignment = self.alignment()
            raise

    def alignment(self) -> JobResult:
        """The best alignment given the answers so far."""
        log_odds = self._belief.log_odds
        deciders = np.full(len(log_odds), EVIDENCE, object)
        for name, evidence in self._evidence.items():
            deciders[evidence != 0] = name
        reasons = self._proposal.contributions | self._evidence
        reasons.pop(COMPETITION, None)  # The prior's share of it is in what the others leave.
        final = np.isinf(self._evidence[PERSON])
        rest = np.sum([np.where(final, 0, part) for part in reasons.values()], axis=0)
        reasons[COMPETITION] = np.where(final, 0, log_odds - rest)

        order = np.argsort(-log_odds, kind="stable")
        order = order[self._proposal.listed[order]]
        columns = (*self._ids, expit(log_odds), self._belief.decide(), deciders)
        rows = zip(*(column[order].tolist() for column in columns), strict=True)
        return JobResult(
            self.source,
            self.target,
            [Pair(*row) for row in rows],
            {why: part[order] for why, part in reasons.items()},
            tuple(witness.spending() for witness in self._witnesses.values()),
            tuple(self._rounds),
            self._belief.ranking,
            (
                *(f"{s.name}: {note}" for s in (self.source, self.target) for note in s.notes),
                *self._proposal.notes,
                *self._log.notes,
                *(note for witness in self._witnesses.values() for note in witness.notes()),
                *self._decisions.notes(self.source, self.target),
            ),
            self._log.path if self._log.records else None,
            tuple(self._previews),
        )

    def _decide(self, question: Question, verdicts: list[Verdict]) -> None:
        if not all(pair in self._positions for pair in question.pairs):
            raise InputError(f"{question.pairs} are not all among this job's candidates")
        self._decisions.add(Answer(question, tuple(map(Judgement, verdicts))))
        self._update()

    def _admit(
        self, verifier: Verifier, budget: Budget | int | str | None, weigh: Weigher
    ) -> Witness:
        """Start a verifier's account from its logged answers."""
        limit = verifier.default_budget if budget is None else Budget.parse(budget)
        if witness := self._witnesses.get(verifier.name):
            witness.verifier, witness.budget = verifier, limit
            return witness
        trust = verifier.trust(self._question([0])) if self._pairs else Trust()
        elements = [(self.source[s], self.target[t]) for s, t in self._pairs]
        askable = np.array([verifier.can_judge(*pair) for pair in elements], bool)
        if weigh is calibrate:
            askable &= np.array([verifier.adds_to_evidence(*pair) for pair in elements], bool)
        askable &= self._proposal.listed
        witness = Witness(verifier, limit, trust, weigh, askable, self._log, self._positions)
        self._witnesses[verifier.name] = witness
        self._end_round(witness)
        witness.recall(self.source, self.target)
        if witness.remembered:
            self._update()
            self._end_round(witness)
        return witness

    def _select(self, witness: Witness, released: float) -> list[Question]:
        verifier, answered = witness.verifier, len(witness.judgements)
        open = self._open() & witness.open(expit(self._belief.log_odds))
        refused = np.zeros_like(open)
        refused[witness.said(Verdict.NO)] = True
        # Rounds grow, since each answer changes less of what should be asked next.
        size = max(verifier.batch, 0 if witness.controls else answered // (4 * verifier.width))
        offer = Offer(
            open,
            refused,
            witness.errors.channel,
            lambda pairs: verifier.cost(self._question(pairs, shuffled=True), witness.budget.unit),
            released - witness.spent,
            size,
            verifier.width,
            min(witness.controls, size),
            np.random.default_rng([self._seed, answered]),
        )
        return [self._question(pairs, shuffled=True) for pairs in self._belief.select(offer)]

    def _update(self) -> None:
        """Refit from the prior, so that the belief depends only on which answers there are."""
        people = np.zeros(len(self._pairs))
        for pair, verdict in self._decisions.verdicts.items():
            if pair in self._positions:
                people[self._positions[pair]] = _FINAL.get(verdict, 0)
        evidence: dict[str, Floats] = {name: np.zeros_like(people) for name in self._witnesses}
        belief = self._proposal.belief.given(people)
        heard = {name: w for name, w in self._witnesses.items() if w.judgements}
        for _ in range(2 if heard else 0):
            for name, witness in heard.items():
                evidence[name] = witness.evidence(belief.log_odds - evidence[name])
                belief = belief.given(people + sum(evidence.values()))
        self._belief, self._evidence = belief, evidence | {PERSON: people}

    def _end_round(self, witness: Witness) -> None:
        belief = self._belief
        errors = np.abs(belief.decide() - expit(belief.log_odds))[self._proposal.listed].sum()
        self._rounds.append(Round(witness.verifier.name, witness.cost, belief.entropy, errors))

    def _open(self) -> Mask:
        return self._proposal.listed & ~self._mask(self._decisions.verdicts)

    def _mask(self, pairs: Iterable[Ids]) -> Mask:
        mask = np.zeros(len(self._pairs), bool)
        mask[[self._positions[pair] for pair in pairs if pair in self._positions]] = True
        return mask

    def _question(self, pairs: Sequence[int], *, shuffled: bool = False) -> Question:
        ids = [self._pairs[pair] for pair in pairs]
        if shuffled:  # Models favour the first candidate, which must not be the prior's choice.
            ids.sort(key=lambda pair: digest(f"{self._seed}{pair}"))
        candidates = tuple(self.target[target] for _, target in ids)
        return Question(self.source[ids[0][0]], candidates, self.source, self.target)
