"""Every name variant as word stems and as character trigrams."""

import numpy as np
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array, hstack

from askalign.matchers.index import ElementIndex
from askalign.matchers.vectors import (
    cross_parts,
    idf,
    matrix,
    ngrams,
    numbered,
    unit_rows,
)
from askalign.matchers.word_alignment import WordAlignment
from askalign.schema import LinkType
from askalign.support.arrays import Floats, Ints
from askalign.text.tokens import phrase, split, stems

# How well a word is explained by standing near the other element, though not in its name.
_IMPLIED = 0.85
_DESCRIPTION_LETTERS = 120


class NameProfiles:
    def __init__(self, index: ElementIndex) -> None:
        self.index = index
        stemmed = [stems(variant.words) for variant in index.variants]
        flat = [word for words in stemmed for word in words]
        self.vocabulary = np.array(list(dict.fromkeys(flat)), object)
        # Variant i has the words numbered words[starts[i]:starts[i + 1]].
        self.words, size = numbered(flat)
        self.starts = np.cumsum([0] + [len(words) for words in stemmed])
        holders = np.repeat(np.arange(len(stemmed)), np.diff(self.starts))
        bags = matrix(holders, self.words, 1, (len(stemmed), size))
        self.of_elements = own = index.variant_weights() @ bags
        self.idf = idf(own)
        self.is_numeral = np.array([word.isdecimal() for word in self.vocabulary], bool)

        # A name's signature is the sum of its words' random codes. Equal signatures mean the same
        # words in any order, and a difference of signatures stands for the words swapped.
        self.codes = np.random.default_rng(0).integers(1, 1 << 56, size)
        self.signatures = np.zeros(len(stemmed), np.int64)
        np.add.at(self.signatures, holders, self.codes[self.words])
        self.numerals = np.zeros(len(stemmed), np.int64)
        np.add.at(self.numerals, holders, (self.codes * self.is_numeral)[self.words])
        synonyms, _ = cross_parts(index.starts, np.tile(np.arange(len(index)), (2, 1)))
        self._synonym_swaps = np.sort(self.differences(synonyms[:, synonyms[0] < synonyms[1]]))

        trigrams = bags @ ngrams([f" {word} " for word in self.vocabulary], 3)
        weights = idf(trigrams)
        self.trigrams = unit_rows(trigrams, weights)
        self.all_trigrams = unit_rows(index.variant_weights() @ trigrams, weights)
        up = index.links(LinkType.PARENT, LinkType.PART_OF, LinkType.DOMAIN, LinkType.RANGE)
        above = up @ bags[index.starts[:-1]]
        self._nearby: csr_array = (own + above + up @ above + self._in_descriptions()).sign()
        self._nearby.sort_indices()
        self._above: csr_array = (above + up @ above).sign()
        self._above.sort_indices()
        self.of_labels = bags[index.starts[:-1]]

    def searchable(self) -> csr_array:
        """A row per variant: its trigrams and, as large inputs have few rare ones, its whole."""
        names = np.unique(self.signatures, return_inverse=True)[1]
        whole = matrix(np.arange(len(names)), names, self.signatures != 0, (len(names), len(names)))
        return csr_array(hstack([self.trigrams, whole], format="csr"))

    def _in_descriptions(self) -> csr_array:
        """For each element, the words of any name that begin its description."""
        numbers = {word: number for number, word in enumerate(self.vocabulary)}
        entries = [
            (at, numbers[word])
            for at, description in enumerate(self.index.descriptions)
            if description
            for word in stems(split(phrase(description[:_DESCRIPTION_LETTERS])))
            if word in numbers
        ]
        rows, columns = np.array(entries, int).reshape(-1, 2).T
        return matrix(rows, columns, 1, (len(self.index), len(numbers)))

    def exclusivity(self) -> Floats:
        """For each variant, one over the number of elements on its side that bear it."""
        index = self.index
        name = np.unique(
            2 * self.signatures + (index.owners >= index.source_count), return_inverse=True
        )[1]
        bearers = np.bincount(np.unique(name * len(index) + index.owners) // len(index))
        return 1 / bearers[name]

    def differences(self, variants: Ints) -> Ints:
        """A number that stands for the words by which two names differ; 0 for none."""
        swaps: Ints = np.abs(self.signatures[variants[0]] - self.signatures[variants[1]])
        return swaps

    def among_synonyms(self, swaps: Ints) -> Ints:
        """How often two names of one element differ in just this way."""
        first, last = (
            np.searchsorted(self._synonym_swaps, swaps, end) for end in ("left", "right")
        )
        return last - first

    def spelt_alike(self, words: Ints) -> Floats:
        """For pairs of words: 1 if equal; high for a typo, a shared root or a known stand-in."""
        first, second = self.vocabulary[words]
        lengths = np.array([len(word) for word in self.vocabulary], int)[words]
        typo = np.clip((similarity(first, second) - 0.7) / 0.25, 0, 0.95)
        shared = cpdist(first, second, scorer=Prefix.similarity)
        root = np.where(shared >= 4, 1.2 * shared / lengths.max(axis=0) - 0.2, 0)
        clipped = (shared == lengths.min(axis=0)) * np.minimum(0.2 * shared, 0.7)
        seen = self.among_synonyms(np.abs(self.codes[words[0]] - self.codes[words[1]]))
        alike = np.maximum.reduce([typo, np.minimum(root, 0.9), clipped, seen / (seen + 0.6)])
        return np.where(words[0] == words[1], 1, alike * ~self.is_numeral[words].any(axis=0))

    def implied(self, alignment: WordAlignment) -> tuple[Floats, ...]:
        """How well each side's words are explained by what stands near the other element.

        That is its synonyms, ancestors and description: `myocardium`, a part of the heart,
        accounts for all of `heart myocardium`.
        """
        others = self.index.owners[alignment.variants[::-1]]
        return tuple(
            _IMPLIED * self._nearby[other[side.pairs], side.words]
            if len(side.words)
            else side.words
            for side, other in zip(alignment.sides, others, strict=True)
        )

    def inherited(self, alignment: WordAlignment) -> tuple[Floats, ...]:
        """The same for an element's own ancestors: a `poster paper` is a `poster` among papers."""
        owners = self.index.owners[alignment.variants]
        floors = []
        for side, own, implied in zip(
            alignment.sides, owners, self.implied(alignment), strict=True
        ):
            above = self._above[own[side.pairs], side.words] if len(side.words) else side.words
            new = np.bincount(side.pairs, 1 - above, len(own))[side.pairs] > 0
            floors.append(np.maximum(_IMPLIED * above * new, implied))
        return tuple(floors)


def similarity(first: np.ndarray, second: np.ndarray) -> Floats:
    """The share of their letters that two texts have in common, in order. Blanks share none."""
    shares: Floats = cpdist(first, second, scorer=Indel.normalized_similarity) * (first != "")
    return shares
