"""One side of an open question as lines of text: an element a line, columns under their tables."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from askalign.privacy import parts
from askalign.schema import DataType, Element, Kind, LinkType, Schema, Scope
from askalign.verifiers.open_prompt.excerpts import MAX_DESCRIPTION, excerpts
from askalign.verifiers.open_prompt.handles import MAX_NAME, Handles, own_name, spelt, table_of
from askalign.verifiers.prompts import quote

# How much of each is shown. Every element pays for these, so they decide the prompt's size.
MAX_VALUE = 32
MAX_VALUES = 3
MAX_SHAPES = 2
MAX_PERMITTED = 4
MAX_SYNONYMS = 3
MAX_LINKS = 2

_SHAPE = "shape"
_TERM_LINKS = {
    LinkType.PARENT: "under",
    LinkType.PART_OF: "part of",
    LinkType.DOMAIN: "property of",
    LinkType.RANGE: "range",
}


@dataclass(frozen=True)
class Listing:
    """`hidden` has the ids whose values are never shown, not even those that they permit."""

    elements: Sequence[Element]
    schema: Schema
    handles: Handles
    share_values: bool
    hidden: Collection[str]

    def lines(self) -> Iterator[str]:
        # Elements without a table go first, or they would seem to belong to the last one.
        by_table: dict[str | None, list[Element]] = {None: []}
        for element in self.elements:
            table = table_of(element, self.schema)
            by_table.setdefault(table.id if table else None, []).append(element)
        for id, elements in by_table.items():
            if id is not None:
                heading = f"Table {spelt(id)}:", _description(self.schema[id].description)
                yield " ".join(filter(None, heading))
            shown = excerpts(elements)
            for element in elements:
                facts = self._facts(element, shown.get(element.id, element.description))
                yield " ".join(filter(None, [self.handles.short[element.id], *facts]))

    @property
    def has_shapes(self) -> bool:
        return any(self._content(element).startswith(_SHAPE) for element in self.elements)

    def _facts(self, element: Element, description: str) -> Iterator[str]:
        yield element.type.value
        if element.kind is Kind.PROPERTY:
            yield "property"
        if element.key:
            yield "key"
        keys = (self.schema[id] for id in element.linked(LinkType.FOREIGN_KEY))
        yield _fact("references", map(self._referenced, keys), MAX_LINKS)
        yield _description(description)
        yield _fact("aka", self._synonyms(element), MAX_SYNONYMS)
        if element.kind is not Kind.COLUMN:
            for link, words in _TERM_LINKS.items():
                linked = (spelt(self.schema[id].label) for id in sorted(element.linked(link)))
                yield _fact(words, linked, MAX_LINKS)
        yield self._content(element)

    def _referenced(self, element: Element) -> str:
        return spelt((table_of(element, self.schema) or element).id)

    def _synonyms(self, element: Element) -> Iterator[str]:
        name = own_name(element, self.schema)
        if len(name) > MAX_NAME:
            # The handle lost its end, which is where the columns of a survey's grid differ.
            yield quote("..." + name[-MAX_NAME:], MAX_DESCRIPTION)
        for synonym in element.names:
            # A broader, narrower or merely related name would mislead about sameness.
            same = synonym.scope in (Scope.LABEL, Scope.EXACT)
            if same and synonym.text.casefold() != name.casefold():
                yield spelt(synonym.text)

    def _content(self, element: Element) -> str:
        values, visible = element.values, parts(element).isdisjoint(self.hidden)
        if visible and values.permitted:
            permitted = list(dict.fromkeys(filter(None, values.cells)))
            more = ["..."] if len(permitted) > MAX_PERMITTED else []
            return _values("one of", permitted[:MAX_PERMITTED] + more)
        if visible and self.share_values:
            return _values("e.g.", _within_length(values.examples(MAX_VALUES)))
        if element.type is DataType.BOOLEAN:
            return ""
        return _values(_SHAPE, values.examples(MAX_SHAPES, masked=True))


def _description(text: str) -> str:
    return text and quote(text, MAX_DESCRIPTION)


def _within_length(examples: list[str]) -> list[str]:
    """One long value, such as a UUID, tells as much as three."""
    lengths = accumulate(map(len, examples))
    return examples[: max(1, sum(length <= MAX_VALUE for length in lengths))]


def _values(words: str, values: Sequence[str]) -> str:
    """One pair of quotes around them all takes fewer tokens than a pair for each."""
    joined = "|".join(
        value if len(value) <= MAX_VALUE else value[:MAX_VALUE] + "..." for value in values
    )
    return f"{words} {quote(joined, len(joined))}" if values else ""


def _fact(words: str, items: Iterable[str], limit: int) -> str:
    shown = list(dict.fromkeys(items))[:limit]
    return f"{words} {', '.join(shown)}" if shown else ""
