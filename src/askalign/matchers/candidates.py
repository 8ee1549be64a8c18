"""The candidate pairs of a job, with the comparisons that several kinds of feature share."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from askalign.matchers import abbreviations
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles import Profiles
from askalign.matchers.vectors import (
    both,
    cross_parts,
    dots,
    group_max,
    numbered,
)
from askalign.matchers.word_alignment import WordAlignment
from askalign.schema import Kind
from askalign.support.arrays import Floats, Ints, Mask

# Named measures, each with a value for every candidate pair.
type Features = dict[str, Floats]


class Estimate(NamedTuple):
    """A first guess at the whole alignment, from which further features are made."""

    # Each pair's log-odds before competition, and its probability after.
    log_odds: Floats
    probabilities: Floats
    # What the guess was made from.
    features: Features


class NamePairs(NamedTuple):
    """Each name variant of a pair's source against each of its target."""

    variants: Ints
    # The candidate pair that the two variants belong to.
    pair: Ints
    closeness: Floats
    equal: Mask
    # The cosine of their trigrams, times their closeness.
    alike: Floats
    # For each candidate pair, the position of its most alike variants.
    best: Ints


@dataclass(frozen=True, eq=False)
class Candidates:
    """Pairs of profiled elements. Every feature is a function of this."""

    profiles: Profiles
    ends: Ints
    # The pairs whose two tables a user says correspond.
    in_stated_tables: Mask | bool = False

    def __len__(self) -> int:
        return len(self.ends[0])

    @property
    def index(self) -> ElementIndex:
        return self.profiles.index

    @property
    def sizes(self) -> list[int]:
        """How many elements of each side can be matched."""
        return [int(self.index.matchable[side].sum()) for side in self.index.sides]

    @cached_property
    def table_pairs(self) -> tuple[Ints, Ints]:
        """The pairs of tables with candidates between them, and each candidate's place in those."""
        tables = self.profiles.tables
        codes, places = np.unique([len(tables), 1] @ tables.of[self.ends], return_inverse=True)
        return np.stack(np.divmod(codes, len(tables))), places

    @cached_property
    def rivalries(self) -> Ints:
        """`ends`, renumbered so that a column's pairs are rivals only within one other table."""
        tables = self.profiles.tables
        if max(tables.counts) < 2:
            return self.ends
        codes = self.ends * len(tables) + tables.of[self.ends[::-1]]
        return np.unique(codes, return_inverse=True)[1].reshape(2, -1)

    @cached_property
    def name_pairs(self) -> NamePairs:
        index, names, count = self.index, self.profiles.names, len(self)
        variants, pair = cross_parts(index.starts, self.ends)
        closeness = index.closeness[variants].prod(axis=0)
        signatures = names.signatures[variants]
        letters = numbered(list(index.unspaced))[0][variants]
        equal = (signatures[0] == signatures[1]) | (letters[0] == letters[1])
        equal &= signatures[0] != 0
        alike = np.maximum(dots(names.trigrams, variants), equal) * closeness
        best = np.flatnonzero(alike == group_max(alike, pair, count)[pair])
        best = best[np.searchsorted(pair[best], np.arange(count))]
        return NamePairs(variants, pair, closeness, equal, alike, best)

    @cached_property
    def closest_names(self) -> Ints:
        """Each pair's two most alike name variants."""
        return self.name_pairs.variants[:, self.name_pairs.best]

    @cached_property
    def word_alignment(self) -> WordAlignment:
        names = self.profiles.names
        return WordAlignment(self.closest_names, names.words, names.starts, names.idf)

    @cached_property
    def word_spelling(self) -> Floats:
        """How alike the words are spelt that face each other in `word_alignment`."""
        return self.profiles.names.spelt_alike(self.word_alignment.facing)

    @cached_property
    def abbreviated(self) -> Floats:
        """From 0 to 1, how surely one end's name spells out the other's."""
        # A large ontology spells out its short forms in its synonyms.
        if self.profiles.embeddings.by_words:
            return np.zeros(len(self))
        return abbreviations.fits(self.index, self.ends)

    def or_translated(self, spelling: Floats) -> Floats:
        """Names in two languages are spelt otherwise, so there the meaning stands in."""
        embeddings = self.profiles.embeddings
        if not embeddings.translated:
            return spelling
        meaning = dots(embeddings.of_elements, self.ends).clip(min=0) ** 3
        raised: Floats = np.maximum(spelling, meaning * embeddings.foreign(self.ends))
        return raised

    def or_abbreviated(self, similarity: Floats) -> Floats:
        """A column's short name looks unlike its full one, which must not count against it."""
        columns = both(self.index.are(Kind.COLUMN), self.ends)
        raised: Floats = np.maximum(similarity, self.abbreviated * columns)
        return raised
