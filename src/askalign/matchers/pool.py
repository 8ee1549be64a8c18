"""Both schemas' elements and names in one numbering, which every matcher shares."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from askalign.arrays import Floats, Ints, Mask
from askalign.matchers.vectors import matrix
from askalign.schema import Element, Kind, Relation, Schema, Scope
from askalign.words import phrase, split

# One named column of evidence for each thing that a matcher measures.
Evidence = dict[str, Floats]

_CLOSENESS = {
    Scope.LABEL: 1.0,
    Scope.EXACT: 0.97,
    Scope.RELATED: 0.92,
    Scope.NARROW: 0.8,
    Scope.BROAD: 0.8,
}
# Unrelated things share acronyms, so an acronym is a poor synonym.
_ACRONYM = re.compile(r"\w{1,5}(?:[- ]?\d+\w?)?")
_ACRONYM_CLOSENESS = 0.45
_MAX_NAMES = 24
_MAX_WORDS = 24
_BRACKETED = re.compile(r"\s*[(\[][^)\]]*[)\]]\s*$")


class Alias(NamedTuple):
    """One name of an element, ready to compare."""

    text: str
    words: tuple[str, ...]
    closeness: float = 1.0
    language: str = ""


class Pool:
    """Source elements come first, then the target's. Each side is sorted by id."""

    def __init__(self, source: Schema, target: Schema) -> None:
        self.schemas = source, target
        sides = [sorted(schema, key=lambda element: element.id) for schema in self.schemas]
        self.elements = sides[0] + sides[1]
        self.split = len(sides[0])
        self.numbers = [
            {element.id: number for number, element in enumerate(side, start)}
            for side, start in zip(sides, (0, self.split), strict=True)
        ]
        self.matchable: Mask = np.array([element.matchable for element in self.elements])
        self.kinds = np.array([element.kind.value for element in self.elements])
        self.sides = np.split(np.arange(len(self)), [self.split])

        aliases = [_aliases(schema, side) for schema, side in zip(self.schemas, sides, strict=True)]
        each = _unglued(aliases[0], aliases[1]) + _unglued(aliases[1], aliases[0])
        # Element i has aliases[starts[i]:starts[i + 1]]: at least one, its label first.
        self.aliases = [alias for own in each for alias in own]
        self.starts: Ints = np.cumsum([0] + [len(own) for own in each])
        self.owners: Ints = np.repeat(np.arange(len(self)), np.diff(self.starts))
        self.glued = np.array(["".join(alias.words) for alias in self.aliases], object)
        self.closeness: Floats = np.array([alias.closeness for alias in self.aliases], np.float32)

    def __len__(self) -> int:
        return len(self.elements)

    def number(self, pairs: Iterable[tuple[str, str]]) -> Ints:
        """The two ends of each pair of ids that the schemas have."""
        sources, targets = self.numbers
        ends = [(sources[s], targets[t]) for s, t in pairs if s in sources and t in targets]
        return np.array(ends, int).reshape(-1, 2).T

    def ids(self, ends: Ints) -> list[tuple[str, str]]:
        ids = np.array([element.id for element in self.elements], object)
        return list(zip(*ids[ends], strict=True))

    def are(self, kind: Kind) -> Mask:
        mask: Mask = self.kinds == kind.value
        return mask

    @cached_property
    def valued(self) -> Mask:
        return np.array([bool(element.values) for element in self.elements])

    @cached_property
    def _links(self) -> dict[Relation, list[tuple[int, int]]]:
        links = defaultdict(list)
        for number, element in enumerate(self.elements):
            for link in element.links:
                links[link.relation].append((number, self.numbers[number >= self.split][link.to]))
        return links

    def links(self, *relations: Relation) -> csr_array:
        """An entry from each element to each that it links to."""
        ends = np.array([link for r in relations for link in self._links[r]], int).reshape(-1, 2)
        return matrix(ends[:, 0], ends[:, 1], 1, (len(self), len(self)))

    def pooled(self, used: Mask | slice = slice(None)) -> csr_array:
        """Times a row per alias, this gives a row per element. The label counts double."""
        weights = self.closeness**2
        weights[self.starts[:-1]] *= 2
        owners = self.owners[used]
        return matrix(owners, np.arange(len(owners)), weights[used], (len(self), len(owners)))


def _aliases(schema: Schema, elements: list[Element]) -> list[list[Alias]]:
    aliases = [_distinct(_own_aliases(element)) for element in elements]
    tables: dict[str, list[int]] = defaultdict(list)
    for number, element in enumerate(elements):
        if element.kind is Kind.COLUMN:
            tables["".join(element.linked(Relation.PARENT))].append(number)
    for table, columns in tables.items():
        named = [number for number in columns if aliases[number][0].words]
        prefix = _shared_prefix([aliases[number][0].words for number in named])
        title = split(phrase(schema[table].label)) if table else ()
        for number in named:
            label, *others = aliases[number]
            if prefix and label.words[: len(prefix)] == prefix and label.words != prefix:
                # A prefix on every column says nothing about any of them.
                others, label = (
                    [label._replace(closeness=0.9), *others],
                    _of(label.words[len(prefix) :]),
                )
            if title and not set(title) & set(label.words):
                # `name` in the table `branch` is `branch name` elsewhere.
                others.append(_of(title + label.words, 0.95))
            aliases[number] = _distinct([label, *others])
    return aliases


def _own_aliases(element: Element) -> Iterator[Alias]:
    for name in element.names:
        text = phrase(name.text)
        acronym = name.scope is not Scope.LABEL and not name.text[1:].islower()
        acronym = acronym and bool(_ACRONYM.fullmatch(name.text))
        closeness = _ACRONYM_CLOSENESS if acronym else _CLOSENESS[name.scope]
        language = name.language.partition("-")[0].lower()
        yield Alias(text, split(text)[:_MAX_WORDS], closeness, language)
        if text.endswith((")", "]")) and (bare := _BRACKETED.sub("", text)):
            yield Alias(bare, split(bare)[:_MAX_WORDS], 0.93 * closeness, language)


def _of(words: tuple[str, ...], closeness: float = 1.0) -> Alias:
    return Alias(" ".join(words), words, closeness)


def _distinct(aliases: Iterable[Alias]) -> list[Alias]:
    first: dict[tuple[tuple[str, ...], str], Alias] = {}
    for alias in aliases:
        first.setdefault((alias.words, alias.language), alias)
    return list(first.values())[:_MAX_NAMES] or [_of(())]


def _shared_prefix(labels: list[tuple[str, ...]]) -> tuple[str, ...]:
    """The leading words that nearly all of a table's columns share."""
    prefix: tuple[str, ...] = ()
    while starts := Counter(w[: len(prefix) + 1] for w in labels if len(w) > len(prefix) + 1):
        longer, count = starts.most_common(1)[0]
        if count < max(3, 0.8 * len(labels)):
            break
        prefix = longer
    return prefix


def _unglued(side: list[list[Alias]], other: list[list[Alias]]) -> list[list[Alias]]:
    """Split `firstname` where the other side knows `first` and `name` but not the whole."""
    known = {word for own in other for alias in own for word in alias.words}
    parts = {word for word in known if len(word) > 2 or word == "id"}

    def pieces(word: str, most: int) -> tuple[str, ...]:
        if word in parts:
            return (word,)
        for cut in range(len(word) - 2, 2, -1) if most > 1 else ():
            if word[:cut] in parts and (rest := pieces(word[cut:], most - 1)):
                return (word[:cut], *rest)
        return ()

    unknown = {word for own in side for alias in own for word in alias.words} - known
    splits = {word: found for word in unknown if 5 < len(word) < 40 and (found := pieces(word, 4))}

    def unglued(alias: Alias) -> Alias:
        if splits.keys().isdisjoint(alias.words):
            return alias
        words = tuple(part for word in alias.words for part in splits.get(word, (word,)))
        return alias._replace(text=" ".join(words), words=words)

    return [[unglued(alias) for alias in own] for own in side]
