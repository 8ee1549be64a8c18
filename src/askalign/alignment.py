"""The result of a job, and the rows of a mapping file."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from askalign.errors import InputError
from askalign.questions import Budget, Cost, Ids, Judgement
from askalign.schema import Element, Kind, LinkType, Relation, Schema
lazy from askalign.support.arrays import Floats

EVIDENCE = "evidence"
COMPETITION = "competition"
# What answers about other pairs have shown of how much of the job matches.
OVERLAP = "overlap"
# Given pairs with this many for each source are a list of candidates, and no mapping.
CANDIDATES_PER_SOURCE = 3


class Correspondence(NamedTuple):
    """One row of a mapping file. If an end is NO_PARTNER, the row says that the other has none."""

    source: str
    target: str
    # False for a rejection or a runner-up; None where the file leaves the pair open.
    match: bool | None = True
    probability: float | None = None
    # The file says that a program decided this, so it is nobody's decision.
    predicted: bool = False
    relation: Relation = Relation.EXACT
    comment: str = ""


class Pair(NamedTuple):
    """A source element and a target element that may mean the same."""

    source: str
    target: str
    probability: float
    chosen: bool
    # Whoever settled the outcome: "evidence", "person" or a verifier.
    decided_by: str = EVIDENCE
    relation: Relation = Relation.EXACT
    # A person or a verifier said no to it. Mere lack of evidence is no rejection.
    rejected: bool = False


class Spending(NamedTuple):
    """What one verifier cost, and how reliable its verdicts proved."""

    verifier: str
    budget: Budget
    cost: Cost
    # Pairs it has judged, and how many of those came from the answer log.
    answered: int
    remembered: int
    sensitivity: float
    specificity: float
    # For open answers: the share of them that it seems to attend to. See `inference.authority`.
    authority: float | None = None


class Round(NamedTuple):
    """The state after a round of questions. The first is the state before any."""

    verifier: str
    # The total for that verifier so far.
    cost: Cost
    # In nats.
    entropy: float
    expected_errors: float


class Exchange(NamedTuple):
    """One answer about one pair, and what came of it.

    If an end is NO_PARTNER, the answer is about the other end: a yes says that it has no partner
    beyond those named, and the probabilities are of its having any.
    """

    by: str
    source: str
    target: str
    judgement: Judgement
    # The pair's probability without the answers of `by`, and in the end.
    before: float
    after: float


class Preview(NamedTuple):
    """What a dry run would have asked one verifier."""

    verifier: str
    prompts: tuple[str, ...]
    # What is left of its budget and, if it has a price, the most that this can come to.
    most: tuple[Budget, ...]


@dataclass(frozen=True, repr=False)
class Alignment:
    """The chosen pairs, the runners-up, and what stays unmatched. Iterating gives the chosen."""

    source: Schema
    target: Schema
    # Every candidate, likeliest first.
    candidates: Sequence[Pair]
    # For each reason, its contribution in log-odds to each candidate, in the same order.
    contributions: Mapping[str, Floats | Sequence[float]] = field(default_factory=dict)
    spending: tuple[Spending, ...] = ()
    rounds: tuple[Round, ...] = ()
    # Whole candidate results and their probabilities, best first. Only `rerank` has these.
    ranking: tuple[tuple[str, float], ...] = ()
    notes: tuple[str, ...] = ()
    answer_log: Path | None = None
    previews: tuple[Preview, ...] = ()
    # The sources and the targets that a person said have no partner.
    no_partner: tuple[frozenset[str], frozenset[str]] = (frozenset(), frozenset())
    # People's remarks, by source and target. Either may be NO_PARTNER.
    comments: Mapping[Ids, str] = field(default_factory=dict)
    # The files of earlier decisions that the job was given.
    known: tuple[Path, ...] = ()
    # Every answer that bears on the result: each verifier's in turn, then people's.
    exchanges: Sequence[Exchange] = ()
    # How many true pairs are expected outside the candidates.
    expected_unlisted: float = 0.0
    # Whether the job looks for links of every relation, or for equivalences only.
    relations: bool = False

    @cached_property
    def pairs(self) -> list[Pair]:
        return [pair for pair in self.candidates if pair.chosen]

    def __iter__(self) -> Iterator[Pair]:
        return iter(self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    def __repr__(self) -> str:
        return f"<Alignment of {self.source.name} and {self.target.name}: {len(self)} pairs>"

    @cached_property
    def _positions(self) -> dict[tuple[str, str], int]:
        return {(pair.source, pair.target): i for i, pair in enumerate(self.candidates)}

    @cached_property
    def _by_source(self) -> dict[str, list[Pair]]:
        by_source: dict[str, list[Pair]] = {}
        for pair in sorted(self.candidates, key=lambda pair: not pair.chosen):
            by_source.setdefault(pair.source, []).append(pair)
        return by_source

    def reasons(self, pair: Pair) -> dict[str, float]:
        """Contributions that add up to the log-odds of the pair's probability."""
        at = self._positions[pair.source, pair.target]
        return {why: float(part[at]) for why, part in self.contributions.items() if part[at]}

    def alternatives(self, source: str) -> list[Pair]:
        """The candidates for one source element, best first."""
        return self._by_source.get(source, [])

    @property
    def unmatched_sources(self) -> list[Element]:
        return _unmatched(self.source, {pair.source for pair in self})

    @property
    def unmatched_targets(self) -> list[Element]:
        return _unmatched(self.target, {pair.target for pair in self})

    @cached_property
    def expected_wrong(self) -> float:
        """How many of the chosen pairs are wrong, if the probabilities are right."""
        return sum(1 - pair.probability for pair in self)

    @cached_property
    def expected_missed(self) -> float:
        """How many true pairs were not chosen, whether or not they are candidates."""
        passed_over = sum(pair.probability for pair in self.candidates if not pair.chosen)
        return passed_over + self.expected_unlisted

    @property
    def expected_errors(self) -> float:
        return self.expected_wrong + self.expected_missed

    def renames(self) -> dict[str, str]:
        """Each matched source's target, for `frame.rename`. Refuses to choose among several."""
        sources, targets = Counter(p.source for p in self), Counter(p.target for p in self)
        for source, target, *_ in self:
            grouped = any(
                e.linked(LinkType.MEMBER) for e in (self.source[source], self.target[target])
            )
            if grouped or sources[source] > 1 or targets[target] > 1:
                raise InputError(
                    f"{source} = {target} is no plain renaming: it shares a column with another "
                    'pair, or joins several. Use cardinality="one-to-one", or decide the pair.'
                )
        names = {pair.source: _column_name(self.target[pair.target]) for pair in self}
        if repeated := [name for name, count in Counter(names.values()).items() if count > 1]:
            raise InputError(
                f"{repeated[0]} would name several columns, from different tables of the target. "
                "Match against one table, or write a plan."
            )
        return names


def _column_name(element: Element) -> str:
    """A column's id begins with its table's, if it has one. A frame's columns have no such part."""
    tables = element.linked(LinkType.PARENT) if element.kind is Kind.COLUMN else ()
    return element.id.removeprefix(f"{tables[0]}.") if tables else element.id


def _unmatched(schema: Schema, matched: set[str]) -> list[Element]:
    """Required elements come first: they are the ones that block a load."""
    matched = matched.union(*(schema[id].linked(LinkType.MEMBER) for id in matched))
    left = [
        element
        for element in schema
        if element.matchable and element.id not in matched and not element.linked(LinkType.MEMBER)
    ]
    return sorted(left, key=lambda element: (not element.required, element.id))
