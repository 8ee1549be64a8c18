"""What is computed once for each term, before any two are compared."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from askalign.matchers.ends import distinct
from askalign.matchers.index import ElementIndex
from askalign.matchers.nearest import nearest
from askalign.matchers.profiles.names import NameProfiles
from askalign.matchers.vectors import (
    Rows,
    cross_parts,
    dots,
    group_max,
    matrix,
    normalised,
    unit_rows,
)
from askalign.relations.arrays import ranks
from askalign.relations.hierarchy import Hierarchy
from askalign.relations.labels import is_residual, with_core_labels
from askalign.schema import Kind, Schema
from askalign.support.arrays import Floats, Ints, Mask

type Embed = Callable[[Sequence[str]], Floats]

# Embedding is the slow step: two cores do about 1,000 names a second, or 2,000 words. So only the
# names most like a source are embedded whole, and any other is the sum of its words.
NAMES_EMBEDDED_PER_SOURCE = 20
MIN_NAMES_EMBEDDED, MAX_NAMES_EMBEDDED = 4_000, 40_000
MAX_WORDS_EMBEDDED = 20_000
# A list of this many terms looks at the usual number of neighbours. Shorter ones look further.
_USUAL_SOURCES = 3_000
_MIN_BREADTH, _MAX_BREADTH = 0.25, 1.5
_NEIGHBOURS = 20


class ClosestNames(NamedTuple):
    """For each pair of terms, the two names that are most alike, and the best of each measure."""

    variants: Ints
    meaning: Floats
    spelling: Floats
    same_words: Floats


class TermProfiles:
    """Both inputs' terms as words, trigrams, embeddings and places in a hierarchy.

    Args:
        source, target: The inputs.
        encoder_for: Gives the function that embeds this job's texts.

    Attributes:
        sources, targets: The numbers of the terms that can be linked.
        shortlist: Each source with the targets that are most like it, word by word.
        embedded: The variants that are embedded whole.
        of_words, of_variants, of_terms: Unit vectors for meanings.
    """

    def __init__(
        self, source: Schema, target: Schema, encoder_for: Callable[[ElementIndex], Embed]
    ) -> None:
        self.index = index = ElementIndex(with_core_labels(source), with_core_labels(target))
        self.embed = encoder_for(index)
        self.names = names = NameProfiles(index)
        self.hierarchy = Hierarchy(index)
        self.sources, self.targets = (side[index.matchable[side]] for side in index.sides)
        self.is_residual: Mask = np.zeros(len(index), bool)
        for numbers, schema in zip(index.numbers, (source, target), strict=True):
            self.is_residual[[numbers[term.id] for term in schema if is_residual(term.label)]] = (
                True
            )

        holders = np.repeat(np.arange(len(index.variants)), np.diff(names.starts))
        bags = matrix(holders, names.words, 1, (len(index.variants), len(names.vocabulary)))
        words = unit_rows(bags, names.idf)
        count = self.breadth(_NEIGHBOURS)
        near = np.hstack([self.nearest_names(rows, count) for rows in (names.searchable(), words)])
        uses = np.bincount(near.ravel(), minlength=len(index.variants)) + 0.1
        self.of_words = self._embedded(names.vocabulary, _top(bags.T @ uses, MAX_WORDS_EMBEDDED))
        self.of_variants = normalised(words @ self.of_words)
        self.of_terms = normalised(index.variant_weights() @ self.of_variants)

        alike = self.nearest_terms(self.of_terms[self.sources], self.targets, 2 * count)
        self.shortlist = distinct(np.hstack([index.owners[near], alike]), len(index))
        self.embedded = self._worth_embedding()
        texts = [index.variants[at].text for at in np.flatnonzero(self.embedded).tolist()]
        self.of_variants[self.embedded] = self.embed(texts)
        self.of_terms = normalised(index.variant_weights() @ self.of_variants)

    def breadth(self, usual: int) -> int:
        """How many neighbours each source can afford, where a usual job takes `usual`."""
        factor = np.clip(_USUAL_SOURCES / max(len(self.sources), 1), _MIN_BREADTH, _MAX_BREADTH)
        return int(usual * factor)

    def nearest_names(self, rows: Rows, count: int, among: Mask | bool = True) -> Ints:
        """For each name of a source, the nearest names of targets, as pairs of variants."""
        owners = self.index.owners
        own = np.flatnonzero(np.isin(owners, self.sources))
        others = np.flatnonzero(np.isin(owners, self.targets) & among)
        near = nearest(rows[own], rows[others], count)
        return np.stack([own[near[0]], others[near[1]]])

    def nearest_terms(self, queries: Floats, terms: Ints, count: int) -> Ints:
        """Each source with those of the terms that are nearest to its row of `queries`."""
        near = nearest(queries, self.of_terms[terms], count)
        return np.stack([self.sources[near[0]], terms[near[1]]])

    def closest_names(self, ends: Ints) -> ClosestNames:
        index, names, count = self.index, self.names, ends.shape[1]
        variants, pair = cross_parts(index.starts, ends)
        closeness = index.closeness[variants].prod(axis=0)
        meaning = dots(self.of_variants, variants) * np.sqrt(closeness)
        spelling = dots(names.trigrams, variants) * np.sqrt(closeness)
        same = np.equal(*names.signatures[variants]) * closeness
        best = variants[:, ranks(2 * meaning + spelling, pair) == 0]
        return ClosestNames(best, *(group_max(x, pair, count) for x in (meaning, spelling, same)))

    def pooled_cosines(
        self, ends: Ints, first: csr_array | None, second: csr_array | None
    ) -> Floats:
        """Compare the terms that a matrix gives each end, pooled. None is the end alone."""
        vectors, rows = [], []
        for own, members in zip(ends, (first, second), strict=True):
            used, row = np.unique(own, return_inverse=True)
            rows.append(own if members is None else row)
            vectors.append(
                self.of_terms if members is None else normalised(members[used] @ self.of_terms)
            )
        return dots(vectors[0], np.stack(rows), vectors[1])

    def comparable(self, ends: Ints) -> Mask:
        """The pairs that can be linked. A property is never a class or a concept."""
        index = self.index
        properties, columns = index.are(Kind.PROPERTY)[ends], index.are(Kind.COLUMN)[ends]
        fitting = (properties[0] == properties[1]) | columns.any(axis=0)
        return np.asarray(index.matchable[ends].all(axis=0) & fitting)

    def _worth_embedding(self) -> Mask:
        """The sources' names, then those that stand highest on some source's shortlist."""
        index = self.index
        variants, _ = cross_parts(index.starts, self.shortlist)
        likeness = 2 * dots(self.of_variants, variants) + dots(self.names.trigrams, variants)
        places = ranks(likeness, index.owners[variants[0]])
        worth = group_max(1 / (1 + places), variants[1], len(index.variants))
        worth[index.owners < index.source_count] = 0.4
        worth[index.starts[self.sources]] = 2
        # General terms are seldom spelt like the terms that they take in.
        worth[index.starts[self.targets]] += 0.002 * np.log(
            self.hierarchy.descendant_counts[self.targets]
        )
        room = NAMES_EMBEDDED_PER_SOURCE * len(self.sources)
        return _top(worth, min(max(room, MIN_NAMES_EMBEDDED), MAX_NAMES_EMBEDDED))

    def _embedded(self, texts: np.ndarray, wanted: Mask) -> Floats:
        """Vectors for the wanted texts, and zeros for the rest."""
        found = self.embed(texts[wanted].tolist())
        vectors = np.zeros((len(texts), found.shape[1]), np.float32)
        vectors[wanted] = found
        return vectors


def _top(scores: Floats, count: int) -> Mask:
    chosen = np.zeros(len(scores), bool)
    chosen[np.argsort(-scores, kind="stable")[:count]] = True
    return chosen
