"""Finding the element that a file or a person means."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from askalign.errors import InputError
from askalign.readers.mappings.cells import quoted
from askalign.readers.mappings.contents import Mention
from askalign.schema import Element, Schema, group_id, group_members

OBO = "http://purl.obolibrary.org/obo/"


def _loose(text: str) -> str:
    return " ".join(text.casefold().split())


def _names(element: Element) -> set[str]:
    return {_loose(text) for text in (element.id, element.title, *(n.text for n in element.names))}


class Finder:
    """Looks up one input's elements, given the prefixes of the file that names them."""

    def __init__(self, schema: Schema, prefixes: Mapping[str, str]) -> None:
        self._schema, self._prefixes = schema, prefixes

    def by_id(self, id: str) -> str:
        """The element's own id, which may be an IRI where this is a CURIE, or the reverse."""
        if (found := self._schema.resolve(id)) in self._schema or not id:
            return found
        prefix, _, local = id.strip().partition(":")
        spellings = [self._schema.prefixes.get(prefix, f"{OBO}{prefix}_") + local]
        for name, namespace in self._prefixes.items():
            if id.startswith(namespace):
                code = id.removeprefix(namespace)
                spellings += [f"{name}:{code}", f"{name}_{code}"]
                # A list's codes are often bare.
                spellings += [code] if self._schema.term_list else []
        return next((spelling for spelling in spellings if spelling in self._schema), found)

    def by_name(self, text: str) -> list[str]:
        """The ids that typed text may stand for: an id, else a label, else a synonym."""
        if (id := self.by_id(text)) in self._schema.with_groups([id]):
            return [id]
        for index in self._indexes:
            if found := index.get(_loose(text)):
                return found
        members = [self.by_id(part) for part in re.split(r"\s*\+\s*", text)]
        if len(members) > 1 and all(member in self._schema for member in members):
            return [group_id(members)]
        return []

    @cached_property
    def _indexes(self) -> tuple[dict[str, list[str]], ...]:
        labels, synonyms = defaultdict(list), defaultdict(list)
        for element in self._schema:
            if element.matchable:
                labels[_loose(element.label)].append(element.id)
                for name in _names(element):
                    synonyms[name].append(element.id)
        return labels, synonyms

    def typed(self, mention: Mention) -> str:
        """The one element that a reviewer's own words name."""
        found = self.by_name(mention.label)
        if len(found) == 1:
            return found[0]
        cause = f"several: write one of {', '.join(found[:5])}" if found else "nothing"
        raise InputError(
            f"{mention.where}: in {self._schema.name}, {quoted(mention.label)} names {cause}"
        )

    def check_label(self, mention: Mention) -> None:
        """Refuse a row whose label and id differ: either one may be the reviewer's correction."""
        id = self.by_id(mention.id)
        if members := group_members(id):
            names = {_loose(" + ".join(members)), _loose(id)}
        elif id in self._schema:
            names = _names(self._schema[id])
        else:
            return
        if _loose(mention.label) in names:
            return
        # In a row that decides nothing, a label may just be out of date.
        if mention.decided or self.by_name(mention.label):
            raise InputError(
                f"{mention.where}: the label {quoted(mention.label)} does not belong to the id "
                f"{quoted(mention.id)} beside it; clear whichever of the two is not meant"
            )
