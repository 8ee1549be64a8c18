"""Both schemas' elements and names in one numbering, which every matcher shares."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from askalign.matchers.vectors import matrix
from askalign.schema import Kind, LinkType, Schema
from askalign.support.arrays import Floats, Ints, Mask
from askalign.text.descriptions import focused
from askalign.text.lexicon import Words
from askalign.text.name_variants import name_variants

# Ontologies with more terms than this between them are matched in quicker ways.
MANY_TERMS = 2000


class ElementIndex:
    """Source elements come first, then the target's. Each side is sorted by id.

    Pairs of elements are passed around as `ends`: two rows of these numbers, sources over targets.
    """

    def __init__(self, source: Schema, target: Schema) -> None:
        self.schemas = source, target
        sides = [sorted(schema, key=lambda element: element.id) for schema in self.schemas]
        self.elements = sides[0] + sides[1]
        self.source_count = len(sides[0])
        self.numbers = [
            {element.id: number for number, element in enumerate(side, start)}
            for side, start in zip(sides, (0, self.source_count), strict=True)
        ]
        self.matchable: Mask = np.array([element.matchable for element in self.elements])
        self.kinds = np.array([element.kind.value for element in self.elements])
        self.sides = np.split(np.arange(len(self)), [self.source_count])
        self.many_terms = len(self) > MANY_TERMS and not self.are(Kind.COLUMN).any()

        own = [focused(schema) for schema in self.schemas]
        self.descriptions = [
            own[at >= self.source_count][e.id] for at, e in enumerate(self.elements)
        ]

        # A large ontology spells out its short forms and synonyms itself.
        each = name_variants(sides, own, verbatim=self.many_terms)
        # Element i has variants[starts[i]:starts[i + 1]]: at least one, its label first.
        self.variants = [variant for variants in each for variant in variants]
        self.starts: Ints = np.cumsum([0] + [len(variants) for variants in each])
        self.owners: Ints = np.repeat(np.arange(len(self)), np.diff(self.starts))
        self.unspaced = np.array(["".join(variant.words) for variant in self.variants], object)
        self.closeness: Floats = np.array(
            [variant.closeness for variant in self.variants], np.float32
        )

    def __len__(self) -> int:
        return len(self.elements)

    def ends_of(self, pairs: Iterable[tuple[str, str]]) -> Ints:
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
    def labels(self) -> list[Words]:
        """Each element's label, as expanded words."""
        return [self.variants[start].words for start in self.starts[:-1].tolist()]

    @cached_property
    def has_values(self) -> Mask:
        return np.array([bool(element.values) for element in self.elements])

    @cached_property
    def _links(self) -> dict[LinkType, list[tuple[int, int]]]:
        links = defaultdict(list)
        for number, element in enumerate(self.elements):
            for link in element.links:
                links[link.type].append(
                    (number, self.numbers[number >= self.source_count][link.to])
                )
        return links

    def links(self, *relations: LinkType) -> csr_array:
        """An entry from each element to each that it links to."""
        ends = np.array([link for r in relations for link in self._links[r]], int).reshape(-1, 2)
        return matrix(ends[:, 0], ends[:, 1], 1, (len(self), len(self)))

    def variant_weights(self, used: Mask | slice = slice(None)) -> csr_array:
        """Times a row per variant, this gives a row per element. The label counts double."""
        weights = self.closeness**2
        weights[self.starts[:-1]] *= 2
        owners = self.owners[used]
        return matrix(owners, np.arange(len(owners)), weights[used], (len(self), len(owners)))
