"""Candidate pairs and their prior, from the matchers' evidence."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from askalign.errors import InputError
from askalign.inference.matching.belief import MatchingBelief
from askalign.matchers.background import with_synonyms
from askalign.matchers.candidates import Candidates
from askalign.matchers.clues import clues, with_clue
from askalign.matchers.ends import among
from askalign.matchers.groups import with_groups
from askalign.matchers.index import ElementIndex
from askalign.matchers.memory import MEMORY, remembered, usage
from askalign.matchers.profiles import Profiles
from askalign.matchers.retrieval import retrieve
from askalign.matchers.scoring import Prior, Scorer
from askalign.matchers.scoring.fitted import FittedScorer
from askalign.matchers.table_pairs import column_pairs, only_tables, table_ids
from askalign.proposals.proposal import Proposal
from askalign.questions import Ids
from askalign.readers import Input, read_schema
from askalign.readers.mappings.mapping_set import MappingSet
from askalign.schema import Schema
from askalign.support.arrays import Ints, Mask

# The sharing of a source and of a target. In `many-to-one`, several sources may have one target.
_SHARING = {
    "one-to-one": (0.0, 0.0),
    "many-to-one": (0.0, 1.0),
    "one-to-many": (1.0, 0.0),
    "many-to-many": (1.0, 1.0),
}
# The loop stays quick with this many candidates, beside those that are plausible.
_ROOM = 30_000
# In log-odds, before competition.
_HOPELESS = -5.0


@dataclass(frozen=True, kw_only=True)
class Matching:
    """Proposes from the matchers' evidence, and believes over every matching of the candidates."""

    cardinality: str = "auto"
    # A third ontology, for its synonyms.
    background: Input | None = None
    encoder: str | None = None
    tune: bool = False
    # Judge only these pairs.
    only: MappingSet | None = None
    threshold: float | None = None
    # Pairs of a source table and a target table that do correspond, and that do not.
    table_pairs: Collection[Ids] = ()
    excluded_table_pairs: Collection[Ids] = ()
    # Match only to these of the target's tables.
    target_tables: Collection[str] = ()
    # The pairs that people confirmed in earlier jobs against this target, once for each job.
    memory: Collection[Ids] = ()
    scorer: Scorer = field(default_factory=FittedScorer)

    def __post_init__(self) -> None:
        if self.cardinality not in ("auto", *_SHARING):
            choices = ", ".join(_SHARING)
            raise InputError(f"unknown cardinality {self.cardinality!r}: use auto, {choices}")

    def __call__(self, source: Schema, target: Schema, decided: Collection[Ids]) -> Proposal:
        rows, notes = self.only.place(source, target) if self.only else ([], [])
        only = {row[:2] for row in rows}
        target = only_tables(target, self.target_tables)
        source, target, groups = with_groups(source, target, {*decided, *only})
        outdone: list[Ids] = []
        for s, t in groups:
            members = set(product(source[s].members, target[t].members))
            # A group whose values spell a column leaves no room for its members to equal it.
            outdone += members
            if members <= only:  # To list each of a group's members is to list the group.
                only = only - members | {(s, t)}
        background = None if self.background is None else read_schema(self.background)
        index = ElementIndex(*with_synonyms(source, target, background))

        required = index.ends_of([*decided, *only, *groups])
        candidates, prior = self._scored(index, required=required, excluded=index.ends_of(outdone))
        if self.cardinality in _SHARING:
            sizes = [len(side) for side in index.sides]
            prior = prior._replace(sharing=np.repeat(_SHARING[self.cardinality], sizes))
        kept = _worth_keeping(prior.belief(candidates)) | among(candidates.ends, required)
        ends = candidates.ends[:, kept]
        pairs = index.ids(ends)
        return Proposal(
            source=source,
            target=target,
            pairs=pairs,
            belief=MatchingBelief(
                ends, prior.log_odds[kept], prior.sharing, threshold=self.threshold
            ),
            contributions={why: part[kept] for why, part in prior.contributions.items()},
            in_scope=np.array([not only or pair in only for pair in pairs], bool),
            notes=tuple(notes),
        )

    def _scored(
        self, index: ElementIndex, *, required: Ints, excluded: Ints
    ) -> tuple[Candidates, Prior]:
        """Retrieve the candidates, and weigh the evidence on them."""
        stated, ruled_out = (
            index.ends_of(column_pairs(*index.schemas, table_ids(*index.schemas, tables)))
            for tables in (self.table_pairs, self.excluded_table_pairs)
        )
        if among(stated, ruled_out).any():
            raise InputError("a pair of tables is both stated and excluded")
        excluded = np.hstack([excluded, ruled_out])
        profiles = Profiles.of(index, self.encoder, tune=self.tune)
        found = [*clues(index), *([remembered(profiles, self.memory)] if self.memory else [])]
        suggested = np.hstack([stated, *(clue.ends for clue in found)])
        ends = retrieve(profiles, suggested=suggested, required=required, excluded=excluded)
        candidates = Candidates(profiles, ends, among(ends, stated))
        prior = self.scorer(candidates)
        if self.memory:
            prior = prior.adding(MEMORY, usage(index, self.memory, ends))
        for clue in found:
            prior = with_clue(prior, candidates, clue)
        return candidates, prior


def _worth_keeping(belief: MatchingBelief) -> Mask:
    """Every plausible pair, and as many of each source's likeliest as a quick loop has room for."""
    order = np.lexsort((-belief.log_odds, belief.ends[0]))
    sources = belief.ends[0]
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(sources, sources)
    room = max(_ROOM // max(len(np.unique(sources)), 1), 1)
    kept: Mask = (ranks < room) | (belief.prior > _HOPELESS)
    return kept
