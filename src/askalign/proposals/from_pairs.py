"""Given pairs, with no evidence but the answers about them, as in He et al."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from askalign.inference.matching.belief import MatchingBelief
from askalign.proposals.proposal import Proposal
from askalign.questions import Ids
from askalign.readers.mappings.mapping_set import MappingSet
from askalign.schema import Schema, with_named_groups


@dataclass(frozen=True)
class FaceValue:
    """He et al.: given pairs, each judged by its answer alone."""

    pairs: MappingSet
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
    pairs = sorted({(s, t) for s, t in pairs if s in source and t in target})
    sources, targets = (
        np.unique([pair[side] for pair in pairs], return_inverse=True)[1] for side in (0, 1)
    )
    belief = MatchingBelief(
        ends=np.stack([sources, targets + len(pairs)]),
        prior=np.zeros(len(pairs)),
        sharing=np.ones(2 * len(pairs)),
        threshold=threshold,
    )
    return Proposal(source, target, pairs, belief, {}, np.ones(len(pairs), bool), given=True)
