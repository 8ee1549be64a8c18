"""What is computed once for each term, before any two are compared."""

from collections.abc import Callable, Sequence

import numpy as np

from askalign.matchers.ends import distinct
from askalign.matchers.index import ElementIndex
from askalign.matchers.nearest import nearest
from askalign.matchers.profiles.names import NameProfiles
from askalign.matchers.vectors import Rows, dots, group_max, matrix, normalised, unit_rows
from askalign.relations.hierarchy import Hierarchy, averaging
from askalign.relations.labels import is_residual, with_core_labels
from askalign.schema import Kind, Schema
from askalign.support.arrays import Floats, Ints, Mask

type Embed = Callable[[Sequence[str]], Floats]

# Embedding is the slow step: two cores do about this many names, or words, in a minute. In a
# larger job the names spelt most like a source come first, and any other is the sum of its words.
MAX_NAMES_EMBEDDED = 50_000
MAX_WORDS_EMBEDDED = 25_000
_SPELT_ALIKE = 20


class TermProfiles:
    """Both inputs' terms as words, trigrams, embeddings and places in a hierarchy.

    Attributes:
        sources, targets: The numbers of the terms that can be linked.
        spelt_alike: Each source with the targets that have the most trigrams or words of it.
        of_words, of_variants, of_terms: Unit vectors for meanings.
    """

    def __init__(self, source: Schema, target: Schema, embed: Embed) -> None:
        self.index = index = ElementIndex(with_core_labels(source), with_core_labels(target))
        self.names = names = NameProfiles(index)
        self.hierarchy = Hierarchy(index)
        self.sources, self.targets = (side[index.matchable[side]] for side in index.sides)
        schemas = (source, target)
        self.is_residual: Mask = np.array(
            [
                is_residual(schemas[at >= index.source_count][element.id].label)
                for at, element in enumerate(index.elements)
            ]
        )
        holders = np.repeat(np.arange(len(index.variants)), np.diff(names.starts))
        self.bags = matrix(holders, names.words, 1, (len(index.variants), len(names.vocabulary)))
        self.word_rows = unit_rows(self.bags, names.idf)

        near = np.hstack([self.nearest_variants(rows, _SPELT_ALIKE) for rows in (names.searchable(), self.word_rows)])
        self.spelt_alike = distinct(index.owners[near], len(index))
        urgency = group_max(dots(names.trigrams, near), near[1], len(index.variants))
        urgency[index.owners < index.source_count] = 2
        urgency[index.starts[:-1]] += 0.1
        self.embedded = _most(urgency, MAX_NAMES_EMBEDDED)

        uses = self.bags.T @ urgency
        self.of_words = _embedded(embed, names.vocabulary, _most(uses, MAX_WORDS_EMBEDDED))
        texts = np.array([variant.text for variant in index.variants], object)
        self.of_variants = _embedded(embed, texts, self.embedded)
        self.of_variants[~self.embedded] = normalised(self.word_rows[~self.embedded] @ self.of_words)
        self.of_terms = normalised(index.variant_weights() @ self.of_variants)
        self.of_parents = normalised(averaging(self.hierarchy.parents) @ self.of_terms)

    def nearest_variants(self, rows: Rows, count: int, among: Mask | bool = True) -> Ints:
        """For each name of a source, the nearest names of targets, as pairs of variants."""
        owners = self.index.owners
        own = np.flatnonzero(np.isin(owners, self.sources))
        others = np.flatnonzero(np.isin(owners, self.targets) & among)
        near = nearest(rows[own], rows[others], count)
        return np.stack([own[near[0]], others[near[1]]])

    def comparable(self, ends: Ints) -> Mask:
        """The pairs that can be linked. A property is never a class or a concept."""
        index = self.index
        properties, columns = index.are(Kind.PROPERTY)[ends], index.are(Kind.COLUMN)[ends]
        fitting = (properties[0] == properties[1]) | columns.any(axis=0)
        return np.asarray(index.matchable[ends].all(axis=0) & fitting)


def _most(scores: Floats, count: int) -> Mask:
    chosen = np.zeros(len(scores), bool)
    chosen[np.argsort(-scores, kind="stable")[:count]] = True
    return chosen


def _embedded(embed: Embed, texts: np.ndarray, wanted: Mask) -> Floats:
    """Vectors for the wanted texts, and zeros for the rest."""
    found = embed(texts[wanted].tolist())
    vectors = np.zeros((len(texts), found.shape[1]), np.float32)
    vectors[wanted] = found
    return vectors
