"""One verifier's answers to open questions: getting them, recalling them, and whom they name."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

import numpy as np

from askalign.inference.authority import OpenJudgements
from askalign.loop.account import Account
from askalign.loop.answer_log import AnswerLog, digest
from askalign.loop.closed_answers import MAX_ATTEMPTS, MAX_FREE_ATTEMPTS
from askalign.loop.records import OpenRecord
from askalign.proposals.proposal import Proposal
from askalign.questions import Capacity, Cost, Ids, OpenAnswer, OpenQuestion, OpenVerifier, Partner
from askalign.support.arrays import Ints

# A source is answered at most this often, each time with further candidates.
MAX_SHOWINGS = 5


class Seen(NamedTuple):
    """The open answers, laid over a proposal."""

    # The candidate pairs that the verifier was shown, and what it said of each.
    pairs: Ints
    judgements: OpenJudgements
    named: dict[int, Partner]
    # For each source element, how many targets it was shown with.
    shown: Ints


class OpenAnswers:
    def __init__(self, account: Account, log: AnswerLog) -> None:
        self._account, self._log = account, log
        # For each answered source, the targets shown with it. Sources of one question share a set.
        self.shown: dict[str, frozenset[str]] = {}
        self._partners: dict[str, list[Partner]] = {}
        # Its expected share of attentive answers, as last weighed.
        self.authority = 1.0
        # For each source and capacity, the share of its attempts that have brought no answer.
        self._failures: defaultdict[tuple[str, Capacity | None], float] = defaultdict(float)
        self._showings: Counter[str] = Counter()
        self._seen: tuple[Proposal, Seen] | None = None

    @property
    def named(self) -> dict[Ids, Partner]:
        return {(id, one.target): one for id, named in self._partners.items() for one in named}

    def given_up(self, capacity: Capacity | None) -> set[str]:
        """The sources that have used up their attempts, or been shown often enough."""
        return {source for source, times in self._showings.items() if times >= MAX_SHOWINGS} | {
            source
            for (source, tried), failures in self._failures.items()
            if tried == capacity and failures > 0.999
        }

    @property
    def unanswered(self) -> set[str]:
        return {source for source, _ in self._failures} - self.shown.keys()

    def recall(self, proposal: Proposal) -> None:
        """Take up the logged answers, as far as they are about elements that have not changed."""
        verifier, inputs = self._account.verifier, self._log.inputs
        for record, version, same_inputs in self._log.select(OpenRecord, verifier.name):
            if not version.same_job or record.all_relations != (proposal.relations is not None):
                continue
            if same_inputs:
                # A prompt that has changed, for instance by sharing values, is a new question.
                if record.prompt and record.prompt != self._key(question_of(record, proposal)):
                    continue
                self._account.cost += record.cost
                self._hear(record)
                continue
            sources, targets = version.unchanged
            partners = {
                source: named
                for source, named in record.partners.items()
                if source in sources and not inputs.place((source, ""))
                if all(p.target in targets and not inputs.place(("", p.target)) for p in named)
            }
            shown = tuple(id for id in record.shown if id in targets)
            self._hear(record._replace(partners=partners, shown=shown))

    def put(self, verifier: OpenVerifier, questions: Sequence[OpenQuestion]) -> Iterator[Cost]:
        """Get one round's answers, logging each as it arrives."""
        capacity = verifier.capacity
        for batch in batched(questions, verifier.batch, strict=False):
            # The verifier may have raised its bounds since the round was planned.
            asking = self._account.affordable(batch, verifier.open_cost)
            billed: set[str] = set()
            with self._account.reserving(asking, verifier.open_cost):
                for answer in verifier.answer_open(asking) if asking else ():
                    self.keep(answer, prompt=self._key(answer.question))
                    if answer.cost != Cost():
                        billed.update(element.id for element in answer.question.elements)
                    yield answer.cost
            for question in batch:
                targets = {candidate.id for candidate in question.candidates}
                for element in question.elements:
                    if not targets <= self.shown.get(element.id, frozenset()):
                        allowed = MAX_ATTEMPTS if element.id in billed else MAX_FREE_ATTEMPTS
                        self._failures[element.id, capacity] += 1 / allowed
            if verifier.capacity != capacity:
                return

    def keep(self, answer: OpenAnswer, *, prompt: str = "") -> None:
        """An id that the question does not hold is no evidence, whoever made the answer."""
        asked = record_of(answer.question, self._account.verifier.name)
        sources, shown = set(asked.sources), set(asked.shown)
        partners = {
            source: tuple(partner for partner in named if partner.target in shown)
            for source, named in answer.partners.items()
            if source in sources and (not named or any(p.target in shown for p in named))
        }
        cost = replace(answer.cost, pairs=max(answer.cost.pairs, len(partners)))
        record = asked._replace(partners=partners, cost=cost, prompt=prompt)
        # A person may paste one reply twice, and has paid for it once.
        if not prompt and any(
            one.record == record for one in self._log.select(OpenRecord, record.by)
        ):
            return
        if self._account.verifier.logged and (partners or answer.cost != Cost()):
            self._log.append(record)
        self._account.cost += cost
        self._hear(record)

    def _hear(self, record: OpenRecord) -> None:
        """A later answer replaces what an earlier one said of the same pairs."""
        shown = frozenset(record.shown)
        self._showings.update(record.partners.keys())
        unions: dict[frozenset[str], frozenset[str]] = {frozenset(): shown}
        for source, partners in record.partners.items():
            before = self.shown.get(source, frozenset())
            if before not in unions:
                unions[before] = before | shown
            self.shown[source] = unions[before]
            kept = [one for one in self._partners.get(source, ()) if one.target not in shown]
            self._partners[source] = [*kept, *partners]
        self._seen = None

    def seen(self, proposal: Proposal) -> Seen:
        if not (self._seen and self._seen[0] is proposal):
            self._seen = proposal, self._lay_over(proposal)
        return self._seen[1]

    def _lay_over(self, proposal: Proposal) -> Seen:
        def was_shown(pair: Ids) -> bool:
            return pair[1] in self.shown.get(pair[0], ())

        seen = np.fromiter(map(was_shown, proposal.pairs), bool, len(proposal))
        counts = np.array([len(self.shown.get(source.id, ())) for source in proposal.source], int)
        for pair, members in proposal.groups.items():
            seen[pair] = all(map(was_shown, members))
        said = self.named
        named = {
            proposal.positions[pair]: min(
                (said[member] for member in members), key=lambda p: p.probability or 1
            )
            for pair, members in proposal.regrouped(said).items()
            if pair in proposal.positions
        }
        stated = np.zeros(len(proposal))
        stated[list(named)] = np.array([partner.probability for partner in named.values()], float)
        pairs = np.flatnonzero(seen)
        sources = proposal.ends[0, pairs]
        judgements = OpenJudgements(
            sources=sources,
            targets=proposal.ends[1, pairs],
            shown=np.where(counts[sources] > 0, counts[sources], counts.max(initial=1)),
            named=np.isin(pairs, list(named)),
            stated=stated[pairs],
        )
        return Seen(pairs=pairs, judgements=judgements, named=named, shown=counts)

    def _key(self, question: OpenQuestion) -> str:
        verifier = self._account.verifier
        return digest(verifier.open_prompt(question)) if isinstance(verifier, OpenVerifier) else ""


def record_of(question: OpenQuestion, by: str) -> OpenRecord:
    """The question alone, as the log keeps it."""
    return OpenRecord(
        by=by,
        sources=tuple(element.id for element in question.elements),
        shown=tuple(candidate.id for candidate in question.candidates),
        all_relations=question.relations,
        partners={},
    )


def question_of(record: OpenRecord, proposal: Proposal) -> OpenQuestion:
    source, target = proposal.schemas
    empty = OpenQuestion((), (), source, target, record.all_relations)
    return replace(
        empty,
        elements=tuple(source[id] for id in record.sources if id in source),
        candidates=tuple(target[id] for id in record.shown if id in target),
    )
