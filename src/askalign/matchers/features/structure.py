"""Evidence from links: do the likely pairs around a pair agree with it?"""

import numpy as np
from scipy.sparse import csr_array

from askalign.matchers.candidates import Candidates, Estimate, Features
from askalign.matchers.vectors import dots, matrix
from askalign.schema import Kind, LinkType
from askalign.support.arrays import Floats, Ints

# Less likely pairs are left out, which keeps the products sparse.
_LIKELY = 0.05


def compare(candidates: Candidates, estimate: Estimate) -> Features:
    """Whether the two elements' parents, children and ranges are matched to each other."""
    index, ends, probabilities = candidates.index, candidates.ends, estimate.probabilities
    # Between tables, `tables` measures the same more finely.
    if all(index.are(Kind.COLUMN)[side].any() for side in index.sides):
        return {}
    likely = probabilities > _LIKELY
    pairs = matrix(
        ends[0, likely], ends[1, likely], probabilities[likely], (len(index), len(index))
    )
    matched = np.minimum(pairs.sum(axis=0) + pairs.sum(axis=1), 1)
    up = index.links(LinkType.PARENT, LinkType.PART_OF, LinkType.DOMAIN).sign()
    above = (up + up @ (up + up @ up)).sign()
    own = matrix(np.arange(len(index)), np.arange(len(index)), 1, pairs.shape)

    def agreement(name: str, links: csr_array) -> Features:
        shared = dots(links @ pairs, ends, links)
        known = (links @ matched)[ends]
        return {
            f"{name} match": np.minimum(shared, 1),
            f"share of {name} that match": shared / (np.sqrt(known.prod(axis=0)) + 0.5),
            f"{name} match elsewhere": np.minimum(shared, 1) - np.minimum(known.min(axis=0), 1),
        }

    range_ = index.links(LinkType.RANGE)
    disjoint = index.links(LinkType.DISJOINT)
    # A part of something may well be of a class that is disjoint from it.
    is_a = index.links(LinkType.PARENT, LinkType.DOMAIN).sign()
    kinds = (is_a + is_a @ (is_a + is_a @ is_a)).sign()
    lineage = kinds + own
    ranges = agreement("ranges", (range_ + range_ @ up + index.links(LinkType.FOREIGN_KEY)).sign())
    ancestors = agreement("ancestors", above)
    own_meanings = estimate.features["own meanings explained"]
    return {
        "domains and ranges match": ancestors["ancestors match"] * ranges["ranges match"],
        **agreement("parents", up),
        **ancestors,
        **agreement("children", up.T.tocsr()),
        **ranges,
        "own meanings and ancestors match": ancestors["ancestors match"] * own_meanings**2,
        "siblings match": _siblings(up, pairs, ends, probabilities * likely),
        "matched ancestors are disjoint": -np.minimum(
            dots(kinds @ pairs @ (disjoint + disjoint.T), ends, lineage)
            + dots(lineage @ (disjoint + disjoint.T) @ pairs, ends, kinds),
            1,
        ),
    }


def _siblings(up: csr_array, pairs: csr_array, ends: Ints, own: Floats) -> Floats:
    """The share of the two families' other matches that go to each other: tables, for columns."""
    between = up.T @ pairs @ up
    parents = up.sum(axis=1)[ends].prod(axis=0)
    shared = np.maximum(dots(up @ between, ends, up) - own * parents, 0)
    totals = (up @ (between.sum(axis=0) + between.sum(axis=1)))[ends]
    share: Floats = shared / (np.sqrt(totals.prod(axis=0)) + 1)
    return share
