"""The targets that each source could be linked to: those like it, and those above and near them."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from askalign.matchers.ends import distinct
from askalign.matchers.vectors import dots, matrix, normalised
from askalign.relations.arrays import averaging, ranks, shares
from askalign.relations.profiles import TermProfiles
from askalign.support.arrays import Ints

# Likeness becomes votes: at `_EVEN` a target is as likely as no link, and its odds grow by a
# factor of e for each 1 / `_SHARPNESS` above that. Smaller votes than `_MIN_VOTE` are not kept.
_EVEN, _SHARPNESS, _MIN_VOTE = 0.45, 15, 0.01
_SIMILAR_SOURCES = 10
# Another source that is this alike has half a say.
_HALF_SIMILAR, _SIMILAR_SHARPNESS = 0.7, 8


class Relatives:
    """Matrices that average over each source's parents, its children, and the sources like it."""

    def __init__(self, profiles: TermProfiles) -> None:
        index, hierarchy, size = profiles.index, profiles.hierarchy, len(profiles.index)
        on_source = diags_array((np.arange(size) < index.source_count).astype(np.float32))
        self.parents = averaging(csr_array(on_source @ hierarchy.parents))
        self.children = averaging(csr_array(on_source @ hierarchy.children))
        sources = profiles.sources
        near = profiles.nearest_terms(profiles.of_terms[sources], sources, _SIMILAR_SOURCES + 1)
        near = near[:, near[0] != near[1]]
        say = np.exp(_SIMILAR_SHARPNESS * (dots(profiles.of_terms, near) - _HALF_SIMILAR))
        say = say / (1 + np.bincount(near[0], say, size))[near[0]]
        self.similar = matrix(near[0], near[1], say, (size, size))


class TermCandidates:
    """Pairs of terms, with a first estimate that needs no fitted weights.

    Attributes:
        likeness: For each pair, from 0 to 1, by meaning and spelling.
        votes: For each source, how it would divide itself among the targets by likeness alone.
    """

    def __init__(self, profiles: TermProfiles, relatives: Relatives, ends: Ints) -> None:
        self.profiles, self.relatives, self.ends = profiles, relatives, ends
        self.closest = closest = profiles.closest_names(ends)
        self.meaning = dots(profiles.of_terms, ends)
        self.likeness = (closest.meaning + self.meaning + 0.6 * closest.spelling) / 2.6
        votes = shares(_SHARPNESS * (self.likeness - _EVEN), ends[0])
        kept, size = votes > _MIN_VOTE, len(profiles.index)
        self.votes = matrix(ends[0, kept], ends[1, kept], votes[kept], (size, size))

    def __len__(self) -> int:
        return int(self.ends.shape[1])

    @classmethod
    def retrieve(cls, profiles: TermProfiles, required: Ints) -> Self:
        """Search by name, then follow the votes through both hierarchies."""
        index, hierarchy, breadth = profiles.index, profiles.hierarchy, profiles.breadth
        relatives = Relatives(profiles)
        parents, children = relatives.parents, relatives.children
        in_context = profiles.of_terms[profiles.sources] + 0.5 * normalised(
            parents[profiles.sources] @ profiles.of_terms
        )
        embedded = np.intersect1d(profiles.targets, index.owners[profiles.embedded])
        by_name = profiles.nearest_names(profiles.of_variants, breadth(40), profiles.embedded)
        by_context = profiles.nearest_terms(normalised(in_context), embedded, breadth(30))
        found = [profiles.shortlist, index.owners[by_name], by_context]
        ends = distinct(np.hstack(found), len(index))
        first = cls(profiles, relatives, ends[:, profiles.comparable(ends)])

        votes = first.votes
        above = votes @ hierarchy.lineage
        of_family = parents @ (votes + children @ votes) + children @ votes
        found = [first.ends[:, ranks(first.likeness, first.ends[0]) < breadth(45)]]
        for support, count in (
            (above, 40),
            (relatives.similar @ above, 30),
            (of_family @ (hierarchy.lineage + hierarchy.children), 25),
            (votes @ hierarchy.children, 15),
        ):
            found.append(_best_supported(profiles, support, breadth(count)))
        ends = np.hstack(found)
        ends = np.hstack([ends[:, profiles.comparable(ends)], required])
        return cls(profiles, relatives, distinct(ends, len(index)))


def _best_supported(profiles: TermProfiles, support: csr_array, count: int) -> Ints:
    """Each source's targets with the most support. Children tie, and then meaning decides."""
    entries = support.tocoo()
    ends, weights = np.stack([entries.row, entries.col]).astype(int), entries.data
    plausible = ranks(weights, ends[0]) < 10 * count
    ends, weights = ends[:, plausible], weights[plausible]
    return ends[:, ranks(weights * (1 + dots(profiles.of_terms, ends)), ends[0]) < count]
