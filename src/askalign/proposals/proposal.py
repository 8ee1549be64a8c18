"""What every proposer gives the loop. From here on, a pair is its position in the proposal."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askalign.inference.belief import Belief
from askalign.inference.matching.belief import MatchingBelief
from askalign.questions import Ids, Question, Side
from askalign.schema import Element, LinkType, Relation, Schema, with_named_groups
from askalign.support.arrays import Floats, Ints, Mask

# The prior of a pair that retrieval passed over, until somebody names it: one in a thousand.
UNRETRIEVED_LOG_ODDS = -7.0
UNRETRIEVED = "not retrieved"


@dataclass(frozen=True, eq=False)
class Proposal:
    # These hold any groups of columns that the pairs name.
    source: Schema
    target: Schema
    pairs: list[Ids]
    belief: Belief
    # For each reason, its part of each pair's prior log-odds.
    contributions: dict[str, Floats]
    # The pairs to ask about and report. Any others only compete with them.
    in_scope: Mask
    notes: tuple[str, ...] = ()
    # Indexed [pair, relation]: how likely each relation is if the pair is linked at all. None in a
    # job that looks for equivalences only.
    relations: Floats | None = None
    # The job is to judge given pairs, so no others are looked for.
    given: bool = False
    # Pairs that the user has ruled out beforehand. No verifier can make them candidates.
    excluded: frozenset[Ids] = frozenset()

    def __len__(self) -> int:
        return len(self.pairs)

    @property
    def schemas(self) -> tuple[Schema, Schema]:
        return self.source, self.target

    @cached_property
    def positions(self) -> dict[Ids, int]:
        return {pair: position for position, pair in enumerate(self.pairs)}

    @cached_property
    def open_ended(self) -> bool:
        """Whether any two elements may turn out to be partners."""
        return not self.given and bool(self.in_scope.all())

    @cached_property
    def numbers(self) -> list[dict[str, int]]:
        """For each side, each element's place in its schema."""
        return [{element.id: at for at, element in enumerate(side)} for side in self.schemas]

    @cached_property
    def ends(self) -> Ints:
        """Two rows: the number of each pair's source, and of its target."""
        sources, targets = self.numbers
        return np.array([(sources[s], targets[t]) for s, t in self.pairs], int).reshape(-1, 2).T

    @cached_property
    def ids(self) -> np.ndarray:
        """The same two rows, as ids."""
        return np.array(self.pairs, object).reshape(-1, 2).T

    @cached_property
    def frequencies(self) -> Floats:
        """How often each source is used, where its list says so; 1 otherwise."""
        return np.array([element.frequency or 1 for element in self.source])

    @cached_property
    def singles(self) -> list[Mask]:
        """For each side, the elements that can have a partner and are no group."""
        return [
            np.array([e.matchable and not e.linked(LinkType.MEMBER) for e in side], bool)
            for side in self.schemas
        ]

    @cached_property
    def groups(self) -> dict[int, list[Ids]]:
        """Each pair that has a group of columns at an end, with the pairs of its members."""
        grouped = ~self.singles[0][self.ends[0]] | ~self.singles[1][self.ends[1]]
        return {
            pair: [(s, t) for s in source.members for t in target.members]
            for pair in np.flatnonzero(grouped).tolist()
            for source, target in [self.elements(pair)]
            if len(source.members) + len(target.members) > 2
        }

    def regrouped(self, pairs: Collection[Ids]) -> dict[Ids, list[Ids]]:
        """The pairs, each with those it stands for: all of a group's members are that group."""
        whole = {
            self.pairs[pair]: members
            for pair, members in self.groups.items()
            if all(member in pairs for member in members)
        }
        absorbed = {member for members in whole.values() for member in members}
        return {pair: [pair] for pair in pairs if pair not in absorbed} | whole

    def elements(self, pair: int) -> tuple[Element, Element]:
        source, target = self.pairs[pair]
        return self.source[source], self.target[target]

    def mask(self, pairs: Iterable[Ids]) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[[self.positions[pair] for pair in pairs if pair in self.positions]] = True
        return mask

    def per_element(self, side: Side, values: Floats) -> Floats:
        """For each element of a side, the sum of its pairs' values."""
        return np.bincount(self.ends[side], values, len(self.schemas[side]))

    def question(self, pairs: Sequence[int]) -> Question:
        """The closed question about pairs that share their source."""
        sources, candidates = zip(*map(self.elements, pairs), strict=True)
        return Question(sources[0], candidates, *self.schemas, self.relations is not None)

    def extended(self, pairs: Iterable[Ids]) -> Proposal:
        """With those of the pairs that the inputs have as further candidates, at the end."""
        new = sorted({pair for pair in pairs if pair not in self.positions})
        source, target = with_named_groups(self.source, self.target, new)
        new = [(s, t) for s, t in new if s in source and t in target]
        if not (new and self.open_ended and isinstance(self.belief, MatchingBelief)):
            return self
        prior, zeros = np.full(len(new), UNRETRIEVED_LOG_ODDS), np.zeros(len(new))
        contributions = {why: np.r_[part, zeros] for why, part in self.contributions.items()}
        before = self.contributions.get(UNRETRIEVED, np.zeros(len(self)))
        unknown = np.full((len(new), len(Relation)), 1 / len(Relation))
        return replace(
            self,
            source=source,
            target=target,
            pairs=self.pairs + new,
            belief=_with_pairs(self.belief, self.pairs, new, prior),
            contributions=contributions | {UNRETRIEVED: np.r_[before, prior]},
            in_scope=np.ones(len(self) + len(new), bool),
            relations=None if self.relations is None else np.r_[self.relations, unknown],
        )


def _with_pairs(
    belief: MatchingBelief, old: list[Ids], new: list[Ids], prior: Floats
) -> MatchingBelief:
    """An element that is new to the belief shares partners as the rest of its side does."""
    sharing, ends = belief.sharing.tolist(), []
    for side, known in zip(Side, belief.ends, strict=True):
        numbers = dict(zip((pair[side] for pair in old), known.tolist(), strict=True))
        usual = float(np.median(belief.sharing[known])) if old else 1.0
        for id in dict.fromkeys(pair[side] for pair in new if pair[side] not in numbers):
            numbers[id] = len(sharing)
            sharing.append(usual)
        ends.append([numbers[pair[side]] for pair in new])
    return replace(
        belief,
        ends=np.hstack([belief.ends, ends]),
        prior=np.r_[belief.prior, prior],
        sharing=np.array(sharing),
    )


# Takes the two inputs and the pairs that people have decided.
type Proposer = Callable[[Schema, Schema, Collection[Ids]], Proposal]
