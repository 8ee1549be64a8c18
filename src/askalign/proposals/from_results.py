"""Whole candidate results, as in Prompt-Matcher."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from askalign.errors import InputError
from askalign.inference.ranking.belief import ResultsBelief
from askalign.inference.ranking.subsets import Selector
from askalign.matchers.candidates import Candidates
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles import Profiles
from askalign.matchers.retrieval import retrieve
from askalign.matchers.scoring import Scorer
from askalign.matchers.scoring.fitted import FittedScorer
from askalign.matchers.single_matchers import single_matcher_results
from askalign.proposals.from_pairs import propose_pairs
from askalign.proposals.proposal import Proposal
from askalign.questions import Ids
from askalign.readers.mappings.mapping_set import MappingSet, equivalences
from askalign.schema import Schema
from askalign.support.arrays import Floats

# In log-odds. The evidence on a pair counts about like one answer, and rules no result out.
_MOST_SUPPORT = 2.0
_MOST_BEHIND = 20.0


@dataclass(frozen=True)
class Reranking:
    """Prompt-Matcher: whole results, each with a probability. With none given, the matchers'."""

    results: Sequence[MappingSet]
    prior: Sequence[float] | None = None
    selector: Selector | None = None
    encoder: str | None = None
    # Whether the matchers' results start level, as in the paper, or by our evidence for them.
    face_value: bool = False
    scorer: Scorer = field(default_factory=FittedScorer)

    def __post_init__(self) -> None:
        if self.prior is None:
            return
        if len(self.prior) != len(self.results):
            raise InputError(
                f"the prior has {len(self.prior)} numbers for {len(self.results)} results"
            )
        if not (all(0 <= p < math.inf for p in self.prior) and sum(self.prior) > 0):
            raise InputError("the prior's numbers must not be negative, nor all zero")

    def __call__(self, source: Schema, target: Schema, decided: Collection[Ids]) -> Proposal:
        results, notes = [], []
        for given in self.results:
            rows, lacking = given.place(source, target)
            results.append((given.name, frozenset(equivalences(rows))))
            notes += lacking + [f"{given.name} chooses no pairs."] * (not results[-1][1])
        prior = self.prior or [1.0] * len(results)
        if not results:
            results, prior = self._from_matchers(source, target)

        names: dict[frozenset[Ids], list[str]] = {}
        mass: dict[frozenset[Ids], float] = {}
        for (name, pairs), p in zip(results, prior, strict=True):
            names.setdefault(pairs, []).append(name)
            mass[pairs] = mass.get(pairs, 0) + p
        if self.results:
            notes += [f"Merged, being the same: {', '.join(n)}." for n in names.values() if n[1:]]

        start = propose_pairs(
            source, target, {*decided, *(pair for pairs in names for pair in pairs)}
        )
        belief = ResultsBelief(
            tuple(same[0] for same in names.values()),
            np.array([[pair in pairs for pair in start.pairs] for pairs in names], bool),
            np.array(list(mass.values())),
            np.zeros(len(start.pairs)),
            self.selector,
        )
        reasons: dict[str, Floats] = {"candidate results": belief.log_odds}
        return replace(start, belief=belief, contributions=reasons, notes=tuple(notes))

    def _from_matchers(
        self, source: Schema, target: Schema
    ) -> tuple[list[tuple[str, frozenset[Ids]]], list[float]]:
        profiles = Profiles.of(ElementIndex(source, target), self.encoder)
        candidates = Candidates(profiles, retrieve(profiles))
        made = single_matcher_results(candidates) or {"no pairs": np.zeros(len(candidates), bool)}
        support = np.zeros(len(made))
        if not self.face_value:
            log_odds = self.scorer(candidates).belief(candidates).log_odds
            support = np.array(list(made.values())) @ np.clip(
                log_odds, -_MOST_SUPPORT, _MOST_SUPPORT
            )
        ids = candidates.index.ids
        results = [(name, frozenset(ids(candidates.ends[:, own]))) for name, own in made.items()]
        return results, np.exp(np.maximum(support - support.max(), -_MOST_BEHIND)).tolist()
