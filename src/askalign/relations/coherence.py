"""Keeping a mapping coherent with the two hierarchies that it joins, without a reasoner.

Merged with its inputs, a coherent mapping makes no term equivalent to its own ancestor, and puts
none under two disjoint classes. Links are taken one at a time, people's first and then the
likeliest, so the one that gives way in a conflict is the least likely.
"""

from collections.abc import Sequence
from typing import NamedTuple

from askalign.alignment import Pair
from askalign.questions import PERSON
from askalign.relations.merged import Clash, Collapse, Edge, Hierarchies, Merged
from askalign.schema import Kind, LinkType, Relation, Schema

# What to try, in order, in place of a link that closes a cycle. `related` makes no edge.
_WEAKER = {
    Relation.EXACT: (Relation.BROADER, Relation.NARROWER, Relation.RELATED),
    Relation.BROADER: (Relation.RELATED,),
    Relation.NARROWER: (Relation.RELATED,),
}
_SIGNS = {Relation.EXACT: "=", Relation.BROADER: "<", Relation.NARROWER: ">"}
_LINKS_NAMED = 3
_CONFLICTS_NAMED = 10


class Repair(NamedTuple):
    # In the order given. A link that gave way is no longer chosen, or has a weaker relation.
    pairs: list[Pair]
    # What gave way, and the conflicts among people's decisions.
    notes: list[str]


class Coherence:
    """Checks and repairs mappings between two schemas. Make it once, and use it for each result.

    >>> from askalign.schema import Element, Link
    >>> cell = Element("cell", Kind.CLASS)
    >>> neuron = Element("neuron", Kind.CLASS, links=(Link(LinkType.PARENT, "cell"),))
    >>> coherence = Coherence(Schema("a", (cell, neuron)), Schema("b", (cell,)))
    >>> pairs = [Pair("cell", "cell", 0.9, True), Pair("neuron", "cell", 0.6, True)]
    >>> coherence.conflicts(pairs)
    ['neuron = cell, with cell = cell, makes neuron equivalent to its parent cell']
    >>> coherence.repair(pairs, weaken=True).pairs[1].relation
    <Relation.BROADER: 'broader'>
    """

    def __init__(self, source: Schema, target: Schema) -> None:
        self._numbers: list[dict[str, int]] = []
        self._labels: list[str] = []
        links: dict[LinkType, list[Edge]] = {LinkType.PARENT: [], LinkType.DISJOINT: []}
        for schema in (source, target):
            # A column's parent is its table, which is no broader term.
            terms = [element for element in schema if element.kind not in (Kind.TABLE, Kind.COLUMN)]
            numbers = {term.id: at for at, term in enumerate(terms, len(self._labels))}
            self._numbers.append(numbers)
            self._labels += (term.label for term in terms)
            for term in terms:
                for type, to in term.links:
                    if type in links and to in numbers:
                        links[type].append((numbers[term.id], numbers[to]))
        self._hierarchies = Hierarchies(len(self._labels), *links.values())

    def repair(self, pairs: Sequence[Pair], *, weaken: bool = False) -> Repair:
        """Make the chosen pairs coherent. People's decisions stand, even if they conflict.

        Args:
            pairs: Likeliest first. Those that are not chosen come back as they are.
            weaken: Where a link closes a cycle, keep it with a weaker relation. Otherwise, and
                wherever it joins disjoint classes, it is dropped.
        """
        links = self._links(pairs)
        merged = Merged(self._hierarchies, [edge for edges in links.values() for edge in edges])
        decided = [at for at in links if pairs[at].decided_by == PERSON]
        conflicts = self._force(merged, [pairs[at] for at in decided])
        notes = [f"your decisions conflict: {text}" for text in conflicts[:_CONFLICTS_NAMED]]
        if more := conflicts[_CONFLICTS_NAMED:]:
            notes.append(f"your decisions have {len(more):,} more conflicts")

        repaired, changes = list(pairs), []
        for at, edges in links.items():
            pair = pairs[at]
            if pair.decided_by == PERSON or not (fault := merged.add(edges)):
                continue
            changes.append((pair, fault))
            repaired[at] = pair._replace(chosen=False)
            for relation in _WEAKER[pair.relation] if weaken and type(fault) is Collapse else ():
                if not merged.add(self._edges(pair._replace(relation=relation))):
                    repaired[at] = pair._replace(relation=relation)
                    break
        if changes:
            notes.append(
                f"links {'weakened or ' * weaken}dropped to keep both hierarchies coherent: "
                f"{len(changes):,}; for example, {self._describe(*changes[0], others=[])}"
            )
        return Repair(repaired, notes)

    def conflicts(self, pairs: Sequence[Pair]) -> list[str]:
        """A line for each chosen pair that, with those before it, makes a new fault."""
        links = self._links(pairs)
        merged = Merged(self._hierarchies, [edge for edges in links.values() for edge in edges])
        return self._force(merged, [pairs[at] for at in links])

    def _links(self, pairs: Sequence[Pair]) -> dict[int, tuple[Edge, ...]]:
        """The edges of the chosen pairs that have any, by position."""
        edges = ((at, self._edges(pair)) for at, pair in enumerate(pairs) if pair.chosen)
        return {at: found for at, found in edges if found}

    def _edges(self, pair: Pair) -> tuple[Edge, ...]:
        source, target = self._numbers[0].get(pair.source), self._numbers[1].get(pair.target)
        if source is None or target is None or pair.relation == Relation.RELATED:
            return ()
        if pair.relation == Relation.EXACT:
            return (source, target), (target, source)
        return ((source, target),) if pair.relation == Relation.BROADER else ((target, source),)

    def _force(self, merged: Merged, pairs: Sequence[Pair]) -> list[str]:
        found = []
        by_source: dict[int, list[Pair]] = {}
        for pair in pairs:
            if fault := merged.add(self._edges(pair), force=True):
                cycle = fault.cycle if type(fault) is Collapse else frozenset()
                others = [
                    other
                    for term in sorted(cycle)
                    for other in by_source.get(term, ())
                    if self._numbers[1][other.target] in cycle
                ]
                found.append(self._describe(pair, fault, others=others))
            by_source.setdefault(self._numbers[0][pair.source], []).append(pair)
        return found

    def _describe(self, pair: Pair, fault: Collapse | Clash, *, others: Sequence[Pair]) -> str:
        labels = self._labels

        def link(pair: Pair) -> str:
            source, target = self._numbers[0][pair.source], self._numbers[1][pair.target]
            return f"{labels[source]} {_SIGNS[pair.relation]} {labels[target]}"

        cause = link(pair)
        if others:
            more = " and others" * (len(others) > _LINKS_NAMED)
            cause += f", with {' and '.join(map(link, others[:_LINKS_NAMED]))}{more},"
        term = labels[fault.term]
        if isinstance(fault, Collapse):
            return f"{cause} makes {term} equivalent to its parent {labels[fault.parent]}"
        both = f"{labels[fault.one]} and {labels[fault.other]}"
        return f"{cause} puts {term} under both {both}, which are disjoint"
