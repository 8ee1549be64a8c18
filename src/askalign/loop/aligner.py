"""The loop: believe, then select, ask, calibrate and update until the budget is spent; decide."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from askalign.alignment import Correspondence, Preview, Round
from askalign.errors import InputError, ModelError
from askalign.inference.belief import RoundSpec
from askalign.inference.calibration import Calibrator, ErrorRates, calibrate
from askalign.loop.answer_log import AnswerLog, default_path
from askalign.loop.decisions import UNDECIDED, Change, Decisions
from askalign.loop.open_answers import question_of, record_of
from askalign.loop.open_questions import OpenPlanner
from askalign.loop.options import JobOptions, paths
from askalign.loop.posterior import Posterior, weigh_answers
from askalign.loop.proposers import default_proposer
from askalign.loop.records import OpenRecord
from askalign.loop.result import JobResult, result
from askalign.loop.verifier_state import VerifierState
from askalign.matchers.table_pairs import column_pairs, table_ids
from askalign.proposals.proposal import Proposer
from askalign.questions import (
    CHAT,
    NO_PARTNER,
    PERSON,
    Budget,
    Cost,
    Ids,
    OpenAnswer,
    OpenQuestion,
    OpenVerifier,
    PartnerQuestion,
    Question,
    Side,
    Unit,
    Verdict,
    Verifier,
)
from askalign.readers import Input, read_schema
from askalign.relations.coherence import Coherence
from askalign.schema import Element, Relation, Schema
from askalign.support.progress import progress_bar
lazy from askalign.loop.known_files import read_known
lazy from askalign.loop.person_questions import Search, most_doubtful, partner_question
lazy from askalign.loop.rounds import announce, next_round, preview
lazy from askalign.verifiers.chat import ChatVerifier

_PERSON_ERROR_RATES = ErrorRates(0.99, 0.99)


class Aligner:
    """One job. Hand out questions and take people's answers, or `consult` a verifier.

    Args:
        source, target: Paths, folders, database URLs, frames or schemas.
        propose: Replaces the matchers.
        options: Those of `match`. Making an aligner asks no verifier.

    >>> aligner = Aligner("examples/crm.csv", "examples/billing.csv", answers=False)
    >>> aligner.choose(aligner.question("tier"), ["PlanLevel"])
    >>> aligner.alignment().alternatives("tier")[0][:5]
    ('tier', 'PlanLevel', 1.0, True, 'person')
    """

    def __init__(
        self, source: Input, target: Input, *, propose: Proposer | None = None, **options: Any
    ) -> None:
        self.options = given = JobOptions(**options)
        schemas = read_schema(source), read_schema(target)
        propose = propose or default_proposer(given, *schemas)
        path = None if given.answers is False else Path(given.answers or default_path(*schemas))
        self._log = AnswerLog(path, *schemas, read_only=given.dry_run)
        self._decisions = Decisions(self._log)
        self._seed = abs(given.seed)
        self._known = tuple(paths(given.known))
        for file in self._known:
            self._log.notes += read_known(file, self._decisions, self._log)
        excluded = column_pairs(*schemas, table_ids(*schemas, given.not_table_pair))
        proposal = propose(*schemas, self._decisions.pairs())
        self._proposal = replace(proposal, excluded=frozenset(excluded)) if excluded else proposal
        self._states: dict[str, VerifierState] = {}
        self._rounds: list[Round] = []
        self._previews: list[Preview] = []
        self._undoing: list[dict[Ids, Change]] = []
        self._coherence = Coherence(*schemas)
        self._search = cache(lambda side: Search(self._proposal.schemas[side]))
        self._update()
        # What a person brought from a chat window belongs to the job, as their decisions do.
        if any(logged.record.partners for logged in self._log.select(OpenRecord, CHAT)):
            self._admit(ChatVerifier(), None)

    @property
    def source(self) -> Schema:
        return self._proposal.source

    @property
    def target(self) -> Schema:
        return self._proposal.target

    def alignment(self) -> JobResult:
        """The best alignment given the answers so far."""
        return result(
            self._posterior,
            coherence=self._coherence,
            before_people=self._before_people(),
            decisions=self._decisions,
            log=self._log,
            rounds=tuple(self._rounds),
            previews=tuple(self._previews),
            known=self._known,
        )

    # Verifiers

    def consult(
        self,
        verifier: Verifier,
        budget: Budget | int | str | None = None,
        *,
        rounds: int = 1,
        calibrator: Calibrator = calibrate,
    ) -> None:
        """Question a verifier until the budget is spent or no question is worth asking.

        Args:
            budget: In pairs, or such as "50000tokens" or "0.50usd". By default, the verifier's.
            rounds: The budget is released in this many equal parts. What one leaves is carried on.
            calibrator: What closed answers are taken to be worth.
        """
        with self._log.exclusive(verifier.logged):
            state = self._admit(verifier, budget, calibrator)
            if self.options.dry_run:
                self._previews.append(preview(self._posterior, state, seed=self._seed))
                return
            announce(self._posterior, state, seed=self._seed)
            limit = state.account.budget
            total = int(limit.amount) if limit.unit is Unit.PAIRS and limit.amount < 1e9 else None
            try:
                with progress_bar(f"Asking {verifier.name}", total, "pairs") as bar:
                    for number in count(1):
                        released = limit.amount * min(number / rounds, 1) - state.account.spent
                        answers = next_round(
                            self._posterior, state, budget=released, seed=self._seed
                        )
                        if answers:
                            for cost in answers:
                                bar.update(cost.pairs)
                            self._update()
                            self._end_round(state)
                        elif number >= rounds:
                            break
            except ModelError as error:
                self._update()
                error.alignment = self.alignment()
                raise

    def hand_out(
        self, verifier: OpenVerifier, budget: Budget | int | str | None = None, count: int = 1
    ) -> list[OpenQuestion]:
        """The next open questions, for a verifier that answers in its own time through `hear`."""
        state = self._admit(verifier, budget)
        questions = OpenPlanner(self._posterior, state, verifier).plan(state.account.left)[:count]
        before = self.handed_out(verifier)
        self._log.append(*(record_of(q, verifier.name) for q in questions if q not in before))
        return questions

    def handed_out(self, verifier: OpenVerifier) -> list[OpenQuestion]:
        """The questions that `hand_out` has given for these very inputs, latest first."""
        return [
            question_of(record, self._proposal)
            for record, _, same_inputs in reversed(self._log.select(OpenRecord, verifier.name))
            if same_inputs and not record.partners
        ]

    def hear(self, verifier: OpenVerifier, answer: OpenAnswer) -> None:
        """Log and weigh the answer to a question that was handed out."""
        state = self._states.get(verifier.name) or self._admit(verifier, None)
        state.open.keep(answer)
        self._update()
        self._end_round(state)

    def _admit(
        self,
        verifier: Verifier,
        budget: Budget | int | str | None,
        calibrator: Calibrator = calibrate,
    ) -> VerifierState:
        """The verifier's state, which starts from its logged answers."""
        limit = verifier.default_budget if budget is None else Budget.parse(budget)
        if state := self._states.get(verifier.name):
            state.account.verifier, state.account.budget = verifier, limit
            return state
        self._rounds.append(self._round(verifier.name, Cost()))
        self._states[verifier.name] = state = VerifierState(
            verifier, budget=limit, calibrator=calibrator, log=self._log, proposal=self._proposal
        )
        self._update()
        if state.remembered:
            self._end_round(state)
        return state

    def _end_round(self, state: VerifierState) -> None:
        self._rounds.append(self._round(state.name, state.account.cost))

    def _round(self, verifier: str, cost: Cost) -> Round:
        errors = self._posterior.errors.sum() + self._posterior.unlisted[Side.SOURCE].sum()
        return Round(verifier, cost, self._posterior.belief.entropy, float(errors))

    def _update(self, *, people_only: bool = False) -> None:
        """Make every named pair a candidate, and weigh all answers afresh."""
        states, proposal = list(self._states.values()), self._proposal
        named = [pair for state in states for pair in proposal.regrouped(state.open.named)]
        self._proposal = proposal.extended(
            [*set(named) - proposal.excluded, *self._decisions.pairs()]
        )
        if not people_only or self._proposal is not proposal:
            self._without_people: Posterior | None = None
        self._posterior = weigh_answers(self._proposal, states, self._decisions)

    def _before_people(self) -> Posterior:
        if not self._decisions.judgements:
            return self._posterior
        if self._without_people is None:
            nobody = Decisions(AnswerLog(None, self.source, self.target))
            self._without_people = weigh_answers(self._proposal, self._posterior.states, nobody)
            # Weighing refits the verifiers' error models, which should know people's answers.
            self._update(people_only=True)
        return self._without_people

    # People. What they say is final, and is in the log when the call returns.

    def ask(self, count: int = 1, *, candidates: int = 1) -> list[Question]:
        """The most useful yes/no questions, best first; none once no pair is in doubt."""
        if count < 0 or candidates < 1:
            raise InputError(f"cannot ask {count} questions of {candidates} candidates")
        spec = RoundSpec(
            askable=self._posterior.undecided,
            refused=self._posterior.evidence[PERSON] < 0,
            error_rates=_PERSON_ERROR_RATES,
            cost=lambda _: 1,
            budget=count,
            count=count,
            width=candidates,
            rng=np.random.default_rng(self._seed),
        )
        return list(map(self._proposal.question, self._posterior.belief.select(spec)))

    def tell(self, question: Question, answer: bool | Sequence[bool | None] | None) -> None:
        """Answer a yes/no question: for each candidate True, False, or None for unsure."""
        each = list(answer) if isinstance(answer, Iterable) else [answer] * len(question.candidates)
        if len(each) != len(question.candidates) or not all(a in (True, False, None) for a in each):
            raise InputError(f"answer True, False or None for each candidate, not {answer!r}")
        self.decide(
            Correspondence(*pair, None if one is None else bool(one))
            for pair, one in zip(question.pairs, each, strict=True)
        )

    def ask_open(
        self, count: int = 1, *, side: Side | None = None, candidates: int = 5
    ) -> list[PartnerQuestion]:
        """The elements whose partners it is most useful to know, best first.

        Args:
            side: Ask only about sources, or only about targets ("what fills this?"). By default
                either, except that a list of terms is asked about row by row.
            candidates: How many partners to suggest.
        """
        by_rows = self.source.term_list or self._proposal.relations is not None
        sides = (side,) if side is not None else (Side.SOURCE,) if by_rows else tuple(Side)
        skipped = self._decisions.complete(self._proposal, Verdict.UNSURE)
        doubtful = most_doubtful(self._posterior, count=count, sides=sides, skipped=skipped)
        return [partner_question(self._posterior, *element, candidates) for element in doubtful]

    def question(
        self, id: str, side: Side = Side.SOURCE, *, candidates: int = 5
    ) -> PartnerQuestion:
        """The open question about an element of one's own choosing."""
        self._check(side, id)
        return partner_question(self._posterior, side, self._proposal.numbers[side][id], candidates)

    def search(self, text: str, side: Side = Side.TARGET, *, count: int = 20) -> list[Element]:
        """A side's elements that fit the text, by name, synonym, id or description."""
        return self._search(side)(text, count)

    def choose(
        self, question: PartnerQuestion, partners: Iterable[str] | Mapping[str, Relation] | None
    ) -> None:
        """Answer an open question with all of the element's partners, suggested or not.

        Args:
            partners: Their ids, or a relation for each id. `[]` says that it has no partner,
                and `None` skips the question.
        """
        if partners is None:
            self.decide([Correspondence(*question.pair(NO_PARTNER), None)])
            return
        ids = [partners] if isinstance(partners, str) else partners
        relations = ids if isinstance(ids, Mapping) else dict.fromkeys(ids, Relation.EXACT)
        picked = {question.pair(id): Relation(relation) for id, relation in relations.items()}
        rows = [
            Correspondence(*pair, relation=picked[members[0]])
            for pair, members in self._proposal.regrouped(picked).items()
        ]
        self.decide([*rows, Correspondence(*question.pair(NO_PARTNER))])

    def decide(self, rows: Iterable[Correspondence]) -> None:
        """Take any decisions as one step, as if they were the rows of a mapping file."""
        self._change(self._decisions.changes_for(rows, "the decisions"))

    def comment(self, pair: Ids, text: str) -> None:
        """Keep a remark on a pair or, with NO_PARTNER at one end, on an element."""
        self._change({pair: Change(None, text)})

    def reopen(self, pairs: Iterable[Ids]) -> None:
        """Take back whatever people have decided about these pairs."""
        self._change(dict.fromkeys(pairs, Change(UNDECIDED)))

    def undo(self, question: Question | None = None) -> bool:
        """Take back a question's answer, or else the last step. False if there is none."""
        if question:
            self.reopen(question.pairs)
        elif self._undoing:
            self._decisions.change(self._undoing[-1])
            self._undoing.pop()
            self._update(people_only=True)
        else:
            return False
        return True

    def _change(self, changes: Mapping[Ids, Change]) -> None:
        # A decision on an element that is no longer there can still be taken back.
        for pair in changes.keys() - self._decisions.judgements.keys():
            for side in Side:
                if pair[side] != NO_PARTNER or pair[1 - side] == NO_PARTNER:
                    self._check(side, pair[side])
            if not (
                self._proposal.open_ended or pair in self._proposal.positions or NO_PARTNER in pair
            ):
                raise InputError(f"{pair} is not among this job's candidates")
        self._undoing.append(self._decisions.change(changes))
        self._update(people_only=True)

    def _check(self, side: Side, id: str) -> None:
        schema = self._proposal.schemas[side].with_groups([id])
        if id not in schema or not schema[id].matchable:
            raise InputError(f"{schema.name} has no column or term {id!r} that can have a partner")
