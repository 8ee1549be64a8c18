"""Verifiers that need no model: recorded answers and simulated ones. Neither is ever logged."""

import json
import math
import random
import sys
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product

lazy from rapidfuzz import fuzz, process

from askalign.errors import InputError
from askalign.questions import (
    Answer,
    Budget,
    Capacity,
    Cost,
    Ids,
    Judgement,
    OpenAnswer,
    OpenQuestion,
    OpenVerifier,
    Partner,
    Question,
    Unit,
    Verdict,
    Verifier,
    estimate_tokens,
)
from askalign.schema import Element, Relation, group_members
from askalign.verifiers.open_prompt import OpenPrompt, write_reply

# What a simulation claims for every partner that it names, right or wrong, as chat models do.
SIMULATED_CONFIDENCE = 0.98


class _Offline(Verifier):
    logged = False
    billed = False
    batch = 16

    @abstractmethod
    def judge(self, source: Element, target: Element, *, relations: bool) -> Judgement: ...

    def prompt(self, question: Question) -> str:
        return json.dumps(question.pairs)

    def cost(self, question: Question, unit: Unit) -> float:
        if unit is Unit.TOKENS:
            return sum(map(_tokens, (question.element, *question.candidates)))
        return super().cost(question, unit)

    def answer(self, questions: Sequence[Question]) -> Iterator[Answer]:
        for question in questions:
            cost = Cost(len(question.candidates), int(self.cost(question, Unit.TOKENS)))
            judgements = tuple(
                self.judge(question.element, candidate, relations=question.relations)
                for candidate in question.candidates
            )
            yield Answer(question, judgements, self.name, cost)


def _tokens(element: Element) -> int:
    """As in Prompt-Matcher, a pair costs the tokens of its names and three values each."""
    return estimate_tokens(" ".join([element.label, *element.values.examples(3)]))


class _OfflineOpen(_Offline, OpenVerifier):
    """An open question costs the tokens that a hosted model's prompt and reply would."""

    @abstractmethod
    def partners(self, question: OpenQuestion) -> dict[str, tuple[Partner, ...]]: ...

    def open_prompt(self, question: OpenQuestion) -> str:
        return OpenPrompt()(question)

    def open_cost(self, question: OpenQuestion, unit: Unit) -> float:
        cost = super().open_cost(question, unit)
        if unit is Unit.TOKENS:
            cost += estimate_tokens(write_reply(question, self.partners(question)))
        return cost

    def answer_open(self, questions: Sequence[OpenQuestion]) -> Iterator[OpenAnswer]:
        for question in questions:
            cost = Cost(len(question.elements), int(self.open_cost(question, Unit.TOKENS)))
            yield OpenAnswer(question, self.partners(question), self.name, cost)


class Replay(_Offline):
    """A model's answers about single pairs. It can be asked about no others."""

    def __init__(self, recorded: Mapping[Ids, Judgement], name: str = "replay") -> None:
        self.name, self._recorded = name, recorded

    def can_judge(self, source: Element, target: Element) -> bool:
        return (source.id, target.id) in self._recorded

    def judge(self, source: Element, target: Element, *, relations: bool) -> Judgement:
        return self._recorded[source.id, target.id]


class WholeJobReplay(_OfflineOpen):
    """The answer of a model that was shown the whole job, and passed over the unlisted pairs."""

    default_budget = Budget(math.inf)
    capacity = Capacity(sys.maxsize, sys.maxsize, sys.maxsize)

    def __init__(self, recorded: Mapping[Ids, Judgement], name: str = "replay") -> None:
        self.name, self._recorded = name, recorded
        self._partners = _by_source(
            {
                pair: Partner(pair[1], said.probability_of_yes, said.relation)
                for pair, said in recorded.items()
            }
        )

    def judge(self, source: Element, target: Element, *, relations: bool) -> Judgement:
        return self._recorded.get((source.id, target.id), Judgement(Verdict.PASSED))

    def partners(self, question: OpenQuestion) -> dict[str, tuple[Partner, ...]]:
        return _among_shown(self._partners, question)


class Simulation(_OfflineOpen):
    """Knows the reference, and errs at random. An error depends only on its pair or source, and
    on the seed.

    Args:
        reference: The true pairs, or the relation of each.
        error_rate: The share of closed answers that are reversed. In open answers, the share of
            sources that get a look-alike in place of their partners, or else none.
    """

    def __init__(
        self,
        reference: Collection[Ids] | Mapping[Ids, Relation],
        error_rate: float = 0.0,
        seed: int = 0,
    ) -> None:
        if not 0 <= error_rate <= 1:
            raise InputError(f"the error rate must be from 0 to 1, not {error_rate}")
        self.name, self._error_rate, self._seed = "simulate", error_rate, seed
        self._links: Mapping[Ids, Relation] = (
            reference
            if isinstance(reference, Mapping)
            else dict.fromkeys(reference, Relation.EXACT)
        )
        self._partners = _by_source(
            {p: Partner(p[1], SIMULATED_CONFIDENCE, r) for p, r in self._links.items()}
        )

    def judge(self, source: Element, target: Element, *, relations: bool) -> Judgement:
        pair = source.id, target.id
        relation = self._links.get(pair)
        # A reference may give a group as its members' pairs.
        if all(
            self._links.get(p) is Relation.EXACT for p in product(source.members, target.members)
        ):
            relation = Relation.EXACT
        true = relation is not None if relations else relation is Relation.EXACT
        wrong = random.Random(f"{self._seed}{pair}").random() < self._error_rate
        if true == wrong:
            return Judgement(Verdict.NO)
        return Judgement(Verdict.YES, relation=relation if true and relation else Relation.EXACT)

    def partners(self, question: OpenQuestion) -> dict[str, tuple[Partner, ...]]:
        partners = _among_shown(self._partners, question)
        for element in question.elements:
            rng = random.Random(f"{self._seed}{element.id}")
            if rng.random() < self._error_rate:
                right = {partner.target for partner in partners[element.id]}
                wrong = {c.id: c.label.lower() for c in question.candidates if c.id not in right}
                likest = process.extractOne(
                    element.label.lower(), wrong, scorer=fuzz.token_sort_ratio
                )
                silent = likest is None or (right and rng.random() < 0.5)
                partners[element.id] = (
                    () if silent or likest is None else (Partner(likest[2], SIMULATED_CONFIDENCE),)
                )
        return partners


def _by_source(partners: Mapping[Ids, Partner]) -> dict[str, list[Partner]]:
    """Open questions know no groups, so a group's pair stands for its members' pairs."""
    by_source = defaultdict(list)
    for pair, partner in partners.items():
        for source, target in product(*(group_members(id) or [id] for id in pair)):
            by_source[source].append(partner._replace(target=target))
    return by_source


def _among_shown(
    partners: Mapping[str, list[Partner]], question: OpenQuestion
) -> dict[str, tuple[Partner, ...]]:
    shown = {candidate.id for candidate in question.candidates}
    return {
        element.id: tuple(
            partner
            for partner in partners.get(element.id, ())
            if partner.target in shown
            and (question.relations or partner.relation is Relation.EXACT)
        )
        for element in question.elements
    }
