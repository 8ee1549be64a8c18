"""Given pairs, with no evidence but the answers about them, as in He et al."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from askalign.inference.matching.belief import MatchingBelief
from askalign.matchers.pool import Pool
from askalign.matchers.retrieval import distinct
from askalign.proposals.proposal import Proposal
from askalign.readers.mappings.given import Given, Ids
from askalign.schema import Schema, with_named_groups


@dataclass(frozen=True)
class FaceValue:
    """He et al.: given pairs, each judged by its answer alone."""

    pairs: Given
    threshold: float | None = None

    def __call__(self, source: Schema, target: Schema, decided: Collection[Ids]) -> Proposal:
        rows, notes = self.pairs.place(source, target)
        # A pair stays at one half until it is answered, and that is no yes.
        threshold = max((self.threshold or 0) - 1e-12, 0.5 + 1e-12)
        return replace(
            propose_pairs(source, target, [r[:2] for r in rows], threshold), notes=tuple(notes)
        )


def propose_pairs(
    source: Schema, target: Schema, pairs: Collection[Ids], threshold: float = 1
) -> Proposal:
    """These pairs, with no evidence and no competition."""
    source, target = with_named_groups(source, target, pairs)
    pool = Pool(source, target)
    ends = distinct(pool.number(pairs), len(pool))
    belief = MatchingBelief(ends, np.zeros(ends.shape[1]), np.ones(len(pool)), threshold=threshold)
    return Proposal(source, target, pool.ids(ends), belief, {}, np.ones(ends.shape[1], bool))
