"""What a sheet or a report, which get sent on, may show of an element."""

from collections.abc import Collection
from dataclasses import dataclass

from askalign.alignment import Alignment
from askalign.privacy import hidden_ids, parts
from askalign.schema import Element, Kind, LinkType, Schema

# A candidate at least this likely is a real doubt, and worth a person's look.
MIN_DOUBT = 0.05


def _short(text: str, limit: int) -> str:
    words = " ".join(text.split())
    return words if len(words) <= limit else words[: limit - 1] + "…"


@dataclass(frozen=True)
class Disclosure:
    """One input, as others may see it."""

    schema: Schema
    share_values: bool
    hidden: set[str]

    def hides(self, element: Element) -> bool:
        return not self.hidden.isdisjoint(parts(element))

    def facts(self, element: Element) -> dict[str, str | list[str]]:
        """Whatever helps a person to judge the element, under the heading to show."""
        above = [self.schema[id] for id in element.linked(LinkType.PARENT)]
        facts: dict[str, str | list[str]] = {
            "Type": ", ".join(
                filter(None, (element.type, "required" * element.required, "key" * element.key))
            ),
            "Description": _short(element.description, 400),
            "Also called": [_short(name.text, 80) for name in element.names[1:6]],
            "Table" if element.kind is Kind.COLUMN else "Parents": [e.label for e in above[:5]],
        }
        for link in (LinkType.PART_OF, LinkType.DOMAIN, LinkType.RANGE, LinkType.FOREIGN_KEY):
            linked = element.linked(link)[:5]
            facts[link.capitalize()] = [self.schema[id].title for id in linked]
        if element.values and self.share_values and not self.hides(element):
            # Examples come in lower case; a reviewer should see them as the file spells them.
            spelling = {cell.casefold(): cell for cell in sorted(set(element.values.cells))}
            facts["Values"] = [_short(spelling[value], 60) for value in element.values.examples(5)]
        elif element.values:
            facts["Value shapes"] = element.values.examples(3, masked=True)
        return {heading: fact for heading, fact in facts.items() if fact}


def disclosures(
    alignment: Alignment, share_values: bool, hide_values: Collection[str]
) -> list[Disclosure]:
    """What may be shown of the source and of the target."""
    schemas = (alignment.source, alignment.target)
    hidden = hidden_ids(*schemas, hide_values)
    named = [Disclosure(s, share_values, set(ids)) for s, ids in zip(schemas, hidden, strict=True)]
    # A hidden column's match is likely to hold the very same values.
    for pair in alignment if hide_values else ():
        source, target = alignment.source[pair.source], alignment.target[pair.target]
        if named[0].hides(source):
            hidden[1] |= parts(target)
        if named[1].hides(target):
            hidden[0] |= parts(source)
    return [Disclosure(s, share_values, ids) for s, ids in zip(schemas, hidden, strict=True)]
