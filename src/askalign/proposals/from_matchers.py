"""Candidate pairs and their prior, from the matchers' evidence."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product

import numpy as np

from askalign.errors import InputError
from askalign.inference.matching.belief import MatchingBelief
from askalign.matchers.background import with_synonyms
from askalign.matchers.candidates import Candidates
from askalign.matchers.ends import among
from askalign.matchers.groups import with_groups
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles import Profiles
from askalign.matchers.retrieval import retrieve
from askalign.matchers.scoring import Scorer
from askalign.matchers.scoring.linear import read_scorer
from askalign.proposals.proposal import Proposal
from askalign.readers import Input, read_schema
from askalign.readers.mappings.given import Given, Ids
from askalign.schema import Schema
from askalign.support.arrays import Mask

# The sharing of a source and of a target. In `many-to-one`, several sources may have one target.
_SHARING = {
    "one-to-one": (0.0, 0.0),
    "many-to-one": (0.0, 1.0),
    "one-to-many": (1.0, 0.0),
    "many-to-many": (1.0, 1.0),
}
_ROOM = 30_000
# In log-odds, before competition.
_HOPELESS = -5.0


@dataclass(frozen=True)
class Matching:
    """Proposes from the matchers' evidence, and believes over every matching of the candidates."""

    cardinality: str = "auto"
    background: Input | None = None
    encoder: str | None = None
    tune: bool = False
    # Judge only these pairs.
    only: Given | None = None
    threshold: float | None = None
    weights: Scorer | None = None

    def __post_init__(self) -> None:
        if self.cardinality not in ("auto", *_SHARING):
            choices = ", ".join(_SHARING)
            raise InputError(f"unknown cardinality {self.cardinality!r}: use auto, {choices}")

    def __call__(self, source: Schema, target: Schema, decided: Collection[Ids]) -> Proposal:
        rows, notes = self.only.place(source, target) if self.only else ([], [])
        only = {row[:2] for row in rows}
        source, target, groups = with_groups(source, target, {*decided, *only})
        for s, t in groups:  # To list each of a group's members is to list the group.
            if (members := set(product(source[s].members, target[t].members))) <= only:
                only = only - members | {(s, t)}
        background = None if self.background is None else read_schema(self.background)
        index = ElementIndex(*with_synonyms(source, target, background))
        # A group whose values spell a column leaves no room for its members to equal that column.
        outdone = [p for s, t in groups for p in product(source[s].members, target[t].members)]
        given, barred = index.ends_of([*decided, *only, *groups]), index.ends_of(outdone)
        profiles = Profiles.of(index, self.encoder, tune=self.tune)
        candidates = Candidates(profiles, retrieve(profiles, required=given, excluded=barred))
        prior = (self.weights or read_scorer())(candidates)
        if self.cardinality in _SHARING:
            prior = prior._replace(
                sharing=np.repeat(_SHARING[self.cardinality], list(map(len, index.sides)))
            )
        belief = prior.belief(candidates)
        kept = _worth_keeping(belief) | among(candidates.ends, given)
        belief = MatchingBelief(
            belief.ends[:, kept], belief.prior[kept], belief.sharing, threshold=self.threshold
        )
        pairs, reasons = (
            index.ids(belief.ends),
            {why: part[kept] for why, part in prior.contributions.items()},
        )
        listed = np.array([pair in only for pair in pairs]) if only else np.ones(len(pairs), bool)
        return Proposal(source, target, pairs, belief, reasons, listed, tuple(notes))


def _worth_keeping(belief: MatchingBelief) -> Mask:
    """Every plausible pair, and as many of each source's likeliest as a quick loop has room for."""
    order = np.lexsort((-belief.log_odds, belief.ends[0]))
    sources = belief.ends[0]
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(sources, sources)
    room = max(_ROOM // max(len(np.unique(sources)), 1), 1)
    kept: Mask = (ranks < room) | (belief.prior > _HOPELESS)
    return kept
