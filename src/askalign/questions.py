"""Questions, their answers, what they cost, and whoever answers them."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import NamedTuple

from askalign.errors import InputError
from askalign.schema import Element, Relation, Schema

PERSON = "person"
# Whatever chat model a person pastes the questions into.
CHAT = "chat"
# In place of an id: the element at the other end has no partner.
NO_PARTNER = ""
# A source's id and a target's.
type Ids = tuple[str, str]


class Side(IntEnum):
    SOURCE = 0
    TARGET = 1


class Verdict(StrEnum):
    YES = "yes"
    NO = "no"
    # Another candidate was picked. This has a fitted weight of its own.
    PASSED = "passed"
    # A refusal, a useless reply or a person's shrug: no evidence, and not asked again.
    UNSURE = "unsure"
    # No reply came, or a person took theirs back: no evidence, and it may be asked again.
    FAILED = "unanswered"


class Unit(StrEnum):
    PAIRS = "pairs"
    TOKENS = "tokens"
    USD = "usd"


@dataclass(frozen=True)
class Cost:
    pairs: int = 0
    tokens: int = 0
    usd: float = 0.0

    def __add__(self, other: Cost) -> Cost:
        return Cost(self.pairs + other.pairs, self.tokens + other.tokens, self.usd + other.usd)

    def __getitem__(self, unit: Unit) -> float:
        return float(getattr(self, unit))


@dataclass(frozen=True)
class Budget:
    amount: float
    unit: Unit = Unit.PAIRS

    @classmethod
    def parse(cls, budget: Budget | int | str) -> Budget:
        """Read `200`, `50000tokens` or `0.50usd`."""
        if isinstance(budget, Budget):
            return budget
        text = str(budget).strip().lower()
        if found := re.fullmatch(r"(\d+) *(pairs|tokens)?|(\d+\.?\d*|\.\d+) *(usd)", text):
            return cls(float(found[1] or found[3]), Unit(found[2] or found[4] or "pairs"))
        raise InputError(f"budget {budget!r}: write it as 200 (pairs), 50000tokens or 0.50usd")

    def __str__(self) -> str:
        if math.isinf(self.amount):
            return "no limit"
        return (
            f"${self.amount:,.{2 if self.amount >= 0.1 else 4}f}"
            if self.unit is Unit.USD
            else f"{self.amount:,.0f} {self.unit}"
        )


@dataclass(frozen=True)
class Question:
    """Which of these target elements mean the same as this source element?"""

    element: Element
    candidates: tuple[Element, ...]
    # Where to look up the parents and children of either side.
    source: Schema = field(repr=False, compare=False)
    target: Schema = field(repr=False, compare=False)
    # Ask for any link, and its relation, rather than for the same meaning.
    relations: bool = False

    @property
    def pairs(self) -> list[Ids]:
        return [(self.element.id, candidate.id) for candidate in self.candidates]


@dataclass(frozen=True)
class OpenQuestion:
    """For a model: which of these targets, if any, are each of these sources' partners?

    Both lists are in their schemas' order, which gives nothing of the prior away. Neither holds
    tables or groups of columns: to name each member of a group is to name the group.
    """

    elements: tuple[Element, ...]
    candidates: tuple[Element, ...]
    source: Schema = field(repr=False, compare=False)
    target: Schema = field(repr=False, compare=False)
    # Ask for each source's best link, and its relation, rather than for equivalences.
    relations: bool = False


@dataclass(frozen=True)
class PartnerQuestion:
    """For a person: what are this element's partners? The candidates are only suggestions."""

    element: Element
    side: Side
    # From the other side, likeliest first.
    candidates: tuple[Element, ...]
    probabilities: tuple[float, ...]

    def pair(self, partner: str) -> Ids:
        """The source's id and the target's, whichever side is asked about."""
        own = self.element.id
        return (own, partner) if self.side is Side.SOURCE else (partner, own)


class Judgement(NamedTuple):
    """What was said of one candidate."""

    verdict: Verdict
    # The giver's own probability that this verdict is right; None for a bare verdict.
    confidence: float | None = None
    # What a yes says of the link.
    relation: Relation = Relation.EXACT

    @classmethod
    def from_probability(cls, probability_of_yes: float) -> Judgement:
        if probability_of_yes >= 0.5:
            return cls(Verdict.YES, probability_of_yes)
        return cls(Verdict.NO, 1 - probability_of_yes)

    @property
    def probability_of_yes(self) -> float | None:
        if self.confidence is None or self.verdict is Verdict.YES:
            return self.confidence
        return 1 - self.confidence


@dataclass(frozen=True)
class Answer:
    """One judgement for each of a question's candidates, in their order."""

    question: Question
    judgements: tuple[Judgement, ...]
    by: str = PERSON
    cost: Cost = Cost()


class Partner(NamedTuple):
    """A target that an open answer names."""

    target: str
    # The giver's own probability that the pair is right, however low; None if it gave none.
    probability: float | None = None
    relation: Relation = Relation.EXACT


@dataclass(frozen=True)
class OpenAnswer:
    """Each answered source's partners; the other candidates were passed over.

    No partners means "none". A source that is left out has not been answered.
    """

    question: OpenQuestion
    partners: Mapping[str, tuple[Partner, ...]]
    by: str
    cost: Cost = Cost()


class Capacity(NamedTuple):
    """The largest open question that a verifier takes. The defaults suit a hosted model."""

    # Longer replies drift, and run into caps on output.
    elements: int = 200
    candidates: int = 1500
    # Of the prompt, by `estimate_tokens`.
    tokens: int = 90_000


class Trust(NamedTuple):
    """What a verifier's log-odds are taken to be worth until its answers show otherwise."""

    slope: float = 0.5
    # The standard deviation of that slope.
    doubt: float = 0.25
    # The log-odds at which it has no opinion.
    centre: float = 0.0
    # How far that centre holds in any job. At 0, answers count only relative to each other.
    anchored: float = 0.0


def estimate_tokens(text: str) -> int:
    """A typical token count, for verifiers that have no tokenizer."""
    return math.ceil(len(text.encode()) / 4)


class Verifier(ABC):
    """Anything that answers questions. Making one loads nothing and sends nothing."""

    name: str
    default_budget = Budget(200)
    # The most candidates in one question.
    width = 1
    # The fewest questions that make a round efficient.
    batch = 8
    # Whether its answers go into the answer log. Those that are not real opinions must not.
    logged = True
    # Whether a question that is sent and never answered may still be paid for. If so, its cost is
    # reserved in the log first.
    billed = True

    @abstractmethod
    def prompt(self, question: Question) -> str:
        """The question as this verifier sees it. Equal prompts are one piece of evidence."""

    def can_judge(self, source: Element, target: Element) -> bool:
        return True

    def adds_to_evidence(self, source: Element, target: Element) -> bool:
        """Whether its answer would tell more than the matchers have. Face value asks regardless."""
        return True

    def trust(self, question: Question) -> Trust:
        """What its answers are first taken to be worth, in a job with questions like this one."""
        return Trust()

    def cost(self, question: Question, unit: Unit) -> float:
        """The most that one attempt at the question can cost."""
        if unit is Unit.USD:
            raise InputError(f"{self.name} costs no money: give its budget in pairs or tokens")
        if unit is Unit.TOKENS:
            return estimate_tokens(self.prompt(question))
        return len(question.candidates)

    @abstractmethod
    def answer(self, questions: Sequence[Question]) -> Iterator[Answer]:
        """Yield one answer per question as it arrives, in any order, each within its `cost`.

        Raise ModelError if it is pointless to go on, after yielding the answers already in hand.
        """


class OpenVerifier(Verifier):
    """A verifier that also takes open questions. `match` prefers those."""

    # In pairs, an open question costs one for each element that it asks about.
    default_budget = Budget(5000)
    # Read before each round, so a verifier may lower it after a failure; the sources that it left
    # unanswered are then put again in smaller questions. None means closed questions only.
    capacity: Capacity | None = Capacity()

    @abstractmethod
    def open_prompt(self, question: OpenQuestion) -> str:
        """The question as this verifier sees it."""

    def open_cost(self, question: OpenQuestion, unit: Unit) -> float:
        """The most that one attempt at the question can cost."""
        if unit is Unit.USD:
            raise InputError(f"{self.name} costs no money: give its budget in pairs or tokens")
        if unit is Unit.TOKENS:
            return estimate_tokens(self.open_prompt(question))
        return len(question.elements)

    @abstractmethod
    def answer_open(self, questions: Sequence[OpenQuestion]) -> Iterator[OpenAnswer]:
        """Like `answer`. A cost's `pairs` counts the sources that were answered."""
