"""Each term's best link by any relation: an exact term, or else the nearest broader one."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from scipy.special import logit

from askalign.alignment import COMPETITION
from askalign.errors import InputError
from askalign.inference.matching.belief import MatchingBelief
from askalign.matchers.background import with_synonyms
from askalign.matchers.clues import clues
from askalign.matchers.ends import NO_PAIRS, among, positions
from askalign.matchers.features import BASE_RATE
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles.embeddings import job_encoder
from askalign.matchers.vectors import group_max
from askalign.proposals.proposal import Proposal
from askalign.questions import Ids
from askalign.readers import Input, read_schema
from askalign.readers.mappings.mapping_set import MappingSet
from askalign.relations.arrays import ranks
from askalign.relations.candidates import TermCandidates
from askalign.relations.evidence import term_evidence
from askalign.relations.model import LinkModel, shipped_model
from askalign.relations.profiles import Embed, TermProfiles
from askalign.schema import Schema
from askalign.support.arrays import Floats, Ints, Mask

# A source whose best link is less likely than this has no match.
MIN_LINKED = 0.05
CROSS_REFERENCES = "cross-references"
# In log-odds, how far a cross-reference of full strength puts its pair ahead of all rivals.
_XREF_LEAD = 3.5
# It is nearly always an exact link. In the order of `Relation`.
_XREF_RELATIONS = np.array([0.94, 0.02, 0.02, 0.02])
# The loop stays quick with this many candidates. Each source keeps at least `_MIN_KEPT`.
_ROOM, _MIN_KEPT = 150_000, 10
# The share of sources without a link in the jobs that the model was fitted on, where strays were
# added, and in curated mappings, where nearly every term has at least a broader one.
_FITTED_UNLINKED, _USUAL_UNLINKED = 0.1, 0.02
_SHIFT_STEPS = 10
_TARGET_SHARING = {"auto": 1.0, "many-to-one": 1.0, "one-to-one": 0.0}


@dataclass(frozen=True, kw_only=True)
class Linking:
    """Proposes at most one link for each source, and apart from that, the link's relation.

    Args:
        cardinality: `auto` and `many-to-one` let sources share a target; `one-to-one` does not.
        background: A third ontology, for its synonyms.
        encoder, tune: The embedding model, and whether to train it on the inputs' synonyms.
        only: Judge only these pairs.
        threshold: The least probability of a chosen link, in place of `MIN_LINKED`.
        model: The fitted weights.

    >>> from askalign.schema import Element, Kind, Name
    >>> def terms(*labels):
    ...     return Schema("terms", tuple(Element(x, Kind.CONCEPT, (Name(x),)) for x in labels))
    >>> proposal = Linking()(terms("wood screws"), terms("nails", "screws"), ())
    >>> proposal.pairs[proposal.belief.log_odds.argmax()]
    ('wood screws', 'screws')
    """

    cardinality: str = "auto"
    background: Input | None = None
    encoder: str | None = None
    tune: bool = False
    only: MappingSet | None = None
    threshold: float | None = None
    model: LinkModel = field(default_factory=shipped_model)

    def __post_init__(self) -> None:
        if self.cardinality not in _TARGET_SHARING:
            raise InputError(
                f"with all relations each source gets one best link, so the cardinality cannot be "
                f"{self.cardinality!r}: use {', '.join(_TARGET_SHARING)}, or exact relations"
            )

    def __call__(self, source: Schema, target: Schema, decided: Collection[Ids]) -> Proposal:
        rows, notes = self.only.place(source, target) if self.only else ([], [])
        background = None if self.background is None else read_schema(self.background)
        for schema in (source, target):
            if not any(element.matchable for element in schema):
                raise InputError(f"{schema.name}: every term is obsolete, or is only context")
        profiles = TermProfiles(*with_synonyms(source, target, background), self.encoder_for)
        index = profiles.index
        only = index.ends_of((row.source, row.target) for row in rows)
        required = np.hstack([index.ends_of(decided), only])
        cited, strengths = _cross_references(index)
        candidates = TermCandidates.retrieve(profiles, np.hstack([required, cited]))
        ends, evidence = candidates.ends, term_evidence(candidates)
        parts, relations = self.model.contributions(evidence), self.model.relations(evidence)
        parts[BASE_RATE] += _coverage_shift(ends[0], _total(parts))
        if cited.size:
            strength = group_max(strengths, positions(cited, ends), len(candidates))
            parts[CROSS_REFERENCES] = strength * _lift(ends[0], _total(parts))
            relations += strength[:, None] * (_XREF_RELATIONS - relations)

        sizes = [len(side) for side in index.sides]
        sharing = np.repeat([0.0, _TARGET_SHARING[self.cardinality]], sizes)
        kept, threshold = among(ends, required), self.threshold
        if self.only:
            # A mapping may give a source several links, and all of them may be right.
            parts[COMPETITION] = _against_others(ends[0], _total(parts), ~kept)
            sharing[:] = 1
        else:
            kept |= ranks(_total(parts), ends[0]) < max(_ROOM // len(profiles.sources), _MIN_KEPT)
            threshold = MIN_LINKED if threshold is None else threshold
        ends = ends[:, kept]
        return Proposal(
            source=source,
            target=target,
            pairs=index.ids(ends),
            belief=MatchingBelief(ends, _total(parts)[kept], sharing, threshold=threshold),
            contributions={why: part[kept] for why, part in parts.items()},
            in_scope=among(ends, only if self.only else ends),
            notes=tuple(notes),
            relations=relations[kept],
            given=bool(self.only),
        )

    def encoder_for(self, index: ElementIndex) -> Embed:
        """The function that embeds a job's texts."""
        return job_encoder(index, self.encoder, tune=self.tune).embed


def _total(parts: dict[str, Floats]) -> Floats:
    return np.asarray(np.sum(list(parts.values()), axis=0))


def _coverage_shift(sources: Ints, log_odds: Floats) -> float:
    """The log-odds that all pairs gain if most sources have a link, or lose if few have.

    Expectation maximisation of the share of sources without one (Saerens et al. 2002). Hard rows
    look like strays, so the job's own share counts for no more than the usual one.
    """
    odds = np.bincount(sources, np.exp(log_odds))[np.unique(sources)]
    shift = 0.0
    for _ in range(_SHIFT_STEPS if len(odds) else 0):
        unlinked = np.mean(1 / (1 + odds * np.exp(shift)))
        shift = logit(_FITTED_UNLINKED) - logit((unlinked + _USUAL_UNLINKED) / 2)
    return shift


def _cross_references(index: ElementIndex) -> tuple[Ints, Floats]:
    found = (clue for clue in clues(index) if clue.reason == CROSS_REFERENCES)
    return next(((clue.ends, clue.strengths) for clue in found), (NO_PAIRS, np.zeros(0)))


def _lift(sources: Ints, log_odds: Floats) -> Floats:
    """What would put each pair well ahead of its source's other pairs, and of no link."""
    return _XREF_LEAD - _against_others(sources, log_odds, np.ones(len(sources), bool)) - log_odds


def _against_others(sources: Ints, log_odds: Floats, others: Mask) -> Floats:
    """What it takes from a pair's log-odds to compete with those of its source's other pairs."""
    return np.asarray(-np.log1p(np.bincount(sources, np.exp(log_odds) * others))[sources])
