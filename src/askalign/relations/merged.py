"""Two hierarchies and the links between them as one graph, which notices faults as it grows.

Terms are numbered in one sequence, and an edge (u, v) says that u is at most as broad as v.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from askalign.support.arrays import Ints

type Edge = tuple[int, int]


class Collapse(NamedTuple):
    """A term has become equivalent to its parent, and so have all terms in `cycle`."""

    term: int
    parent: int
    cycle: frozenset[int]


class Clash(NamedTuple):
    """A term has come under two classes that are disjoint."""

    term: int
    one: int
    other: int


class Hierarchies:
    """What the two inputs say by themselves. Faults that they have alone are not the links'."""

    def __init__(self, size: int, parents: Sequence[Edge], disjoint: Sequence[Edge]) -> None:
        self.size = size
        self.edges = _array(parents)
        self.parents, self.children = defaultdict(list), defaultdict(list)
        for term, parent in parents:
            self.parents[term].append(parent)
            self.children[parent].append(term)
        cycles = _strong_components(size, self.edges)
        self.cycle_of: list[int] = cycles.tolist()
        self.strict_edges = self.edges[:, cycles[self.edges[0]] != cycles[self.edges[1]]]

        # Each class that is disjoint with another has a bit. A term has the bits of those that it
        # is under, and of those that these exclude. The two sets must not meet.
        self.with_bits = sorted({term for pair in disjoint for term in pair})
        bits = {term: 1 << at for at, term in enumerate(self.with_bits)}
        self.excluded_by: dict[int, int] = defaultdict(int)
        for one, other in disjoint:
            self.excluded_by[one] |= bits[other]
            self.excluded_by[other] |= bits[one]
        self.under, self.excluded = [0] * size, [0] * size
        for top, bit in bits.items():
            for term in _reach(top, lambda term: self.children.get(term, ())):
                self.under[term] |= bit
                self.excluded[term] |= self.excluded_by[top]


class Merged:
    """The hierarchies with links added one at a time.

    Args:
        hierarchies: The two inputs.
        planned: Every edge that may be added. Cycles are sought only where these could make one.
    """

    def __init__(self, hierarchies: Hierarchies, planned: Sequence[Edge]) -> None:
        self._inputs = hierarchies
        self._up: dict[int, list[int]] = defaultdict(list)
        self._down: dict[int, list[int]] = defaultdict(list)
        self._under, self._excluded = hierarchies.under.copy(), hierarchies.excluded.copy()
        self._collapsed: set[Edge] = set()

        cycles = _strong_components(hierarchies.size, np.c_[hierarchies.edges, _array(planned)])
        below, above = cycles[hierarchies.strict_edges]
        at_risk = np.isin(cycles, below[below == above])
        self._at_risk = set(np.flatnonzero(at_risk).tolist())

    def add(self, edges: Sequence[Edge], *, force: bool = False) -> Collapse | Clash | None:
        """Add one link's edges, unless that makes a new fault and is not forced. Return any."""
        for narrower, broader in edges:
            self._up[narrower].append(broader)
            self._down[broader].append(narrower)
        before: list[tuple[int, int, int]] = []
        clashes = [self._inherit(edge, before, finish=force) for edge in edges]
        collapses = self._collapses(edges[0][0]) if edges else []
        faults: list[Collapse | Clash] = [*filter(None, clashes), *collapses]
        if force:
            self._collapsed.update((collapse.term, collapse.parent) for collapse in collapses)
        elif faults:
            for narrower, broader in edges:
                self._up[narrower].pop()
                self._down[broader].pop()
            for term, under, excluded in reversed(before):
                self._under[term], self._excluded[term] = under, excluded
        return faults[0] if faults else None

    def _above(self, term: int) -> Iterable[int]:
        return chain(self._inputs.parents.get(term, ()), self._up.get(term, ()))

    def _below(self, term: int) -> Iterable[int]:
        return chain(self._inputs.children.get(term, ()), self._down.get(term, ()))

    def _collapses(self, start: int) -> list[Collapse]:
        """The parent links, not yet known to be in a cycle, that are in one with `start`."""
        if start not in self._at_risk:
            return []
        above = _reach(start, self._above, within=self._at_risk)
        cycle = frozenset(_reach(start, self._below, within=above))
        cycle_of = self._inputs.cycle_of
        return [
            Collapse(term, parent, cycle)
            for term in sorted(cycle)
            for parent in self._inputs.parents.get(term, ())
            if parent in cycle
            and cycle_of[term] != cycle_of[parent]
            and (term, parent) not in self._collapsed
        ]

    def _inherit(
        self, edge: Edge, before: list[tuple[int, int, int]], *, finish: bool
    ) -> Clash | None:
        """Hand the broader end's bits down the edge, and note in `before` what they replace."""
        narrower, broader = edge
        under, excluded = self._under[broader], self._excluded[broader]
        clash = None
        waiting = [narrower]
        while waiting and (finish or not clash):
            term = waiting.pop()
            was_under, was_excluded = self._under[term], self._excluded[term]
            if under & ~was_under:
                before.append((term, was_under, was_excluded))
                self._under[term] |= under
                self._excluded[term] |= excluded
                if not (clash or was_under & was_excluded):
                    clash = self._clash(term)
                waiting += self._below(term)
        return clash

    def _clash(self, term: int) -> Clash | None:
        if not (both := self._under[term] & self._excluded[term]):
            return None
        one = self._inputs.with_bits[both.bit_length() - 1]
        others = self._inputs.excluded_by[one] & self._under[term]
        return Clash(term, one, self._inputs.with_bits[others.bit_length() - 1])


def _array(edges: Sequence[Edge]) -> Ints:
    return np.fromiter(chain.from_iterable(edges), np.int32).reshape(-1, 2).T


def _strong_components(size: int, edges: Ints) -> Ints:
    graph = coo_array((np.ones(edges.shape[1]), tuple(edges)), shape=(size, size))
    return connected_components(graph, connection="strong")[1]


def _reach(
    start: int, step: Callable[[int], Iterable[int]], within: Collection[int] | None = None
) -> set[int]:
    reached, waiting = {start}, [start]
    while waiting:
        for term in step(waiting.pop()):
            if term not in reached and (within is None or term in within):
                reached.add(term)
                waiting.append(term)
    return reached
