"""Evidence from spelling: equal names, shared letters, and which words are left over."""

import numpy as np
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array, hstack

from askalign.matchers.pool import Evidence, Pool
from askalign.matchers.vectors import (
    crossed,
    dots,
    largest,
    matrix,
    ngrams,
    numbered,
    rarity,
    unit,
)
from askalign.matchers.wording import Wording
from askalign.schema import LinkType
from askalign.support.arrays import Floats, Ints
from askalign.text.lexicon import lexicon
from askalign.text.tokens import phrase, split, stems

# How well a word is explained by standing near the other element, though not in its name.
_IMPLIED = 0.85
_DESCRIPTION_LETTERS = 120


class Names:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        stemmed = [stems(alias.words) for alias in pool.aliases]
        flat = [word for words in stemmed for word in words]
        self.vocabulary = np.array(list(dict.fromkeys(flat)), object)
        # Alias i has the words numbered words[starts[i]:starts[i + 1]].
        self.words, size = numbered(flat)
        self.starts = np.cumsum([0] + [len(words) for words in stemmed])
        holders = np.repeat(np.arange(len(stemmed)), np.diff(self.starts))
        bags = matrix(holders, self.words, 1, (len(stemmed), size))
        self.of_elements = own = pool.pooled() @ bags
        self.rarity = rarity(own)
        self.is_numeral = np.array([word.isdecimal() for word in self.vocabulary], bool)

        # A name's signature is the sum of its words' random codes. Equal signatures mean the same
        # words in any order, and a difference of signatures stands for the words swapped.
        self.codes = np.random.default_rng(0).integers(1, 1 << 56, size)
        self.signatures = np.zeros(len(stemmed), np.int64)
        np.add.at(self.signatures, holders, self.codes[self.words])
        self.numerals = np.zeros(len(stemmed), np.int64)
        np.add.at(self.numerals, holders, (self.codes * self.is_numeral)[self.words])
        synonyms, _ = crossed(pool.starts, np.tile(np.arange(len(pool)), (2, 1)))
        self._synonym_swaps = np.sort(self._swap(synonyms[:, synonyms[0] < synonyms[1]]))

        trigrams = bags @ ngrams([f" {word} " for word in self.vocabulary], 3)
        weights = rarity(trigrams)
        self.trigrams = unit(trigrams, weights)
        self.all_trigrams = unit(pool.pooled() @ trigrams, weights)
        up = pool.links(LinkType.PARENT, LinkType.PART_OF, LinkType.DOMAIN, LinkType.RANGE)
        above = up @ bags[pool.starts[:-1]]
        self._nearby: csr_array = (own + above + up @ above + self._in_descriptions()).sign()
        self._nearby.sort_indices()
        self._above: csr_array = (above + up @ above).sign()
        self._above.sort_indices()
        self._labels = bags[pool.starts[:-1]]

    def searchable(self) -> csr_array:
        """A row per alias: its trigrams and, as large inputs have few rare ones, its whole."""
        names = np.unique(self.signatures, return_inverse=True)[1]
        whole = matrix(np.arange(len(names)), names, self.signatures != 0, (len(names), len(names)))
        return csr_array(hstack([self.trigrams, whole], format="csr"))

    def _in_descriptions(self) -> csr_array:
        """For each element, the words of any name that begin its description."""
        numbers = {word: number for number, word in enumerate(self.vocabulary)}
        entries = [
            (at, numbers[word])
            for at, description in enumerate(self.pool.descriptions)
            if description
            for word in stems(split(phrase(description[:_DESCRIPTION_LETTERS])))
            if word in numbers
        ]
        rows, columns = np.array(entries, int).reshape(-1, 2).T
        return matrix(rows, columns, 1, (len(self.pool), len(numbers)))

    def compare(self, ends: Ints) -> tuple[Evidence, Wording, Floats]:
        """The evidence; each pair's two likest aliases; and how alike their words are spelt."""
        pool, count = self.pool, ends.shape[1]
        aliases, pair = crossed(pool.starts, ends)
        closeness = pool.closeness[aliases].prod(axis=0)
        signatures = self.signatures[aliases]
        glued = numbered(list(pool.glued))[0][aliases]
        equal = ((signatures[0] == signatures[1]) | (glued[0] == glued[1])) & (signatures[0] != 0)
        alike = np.maximum(dots(self.trigrams, aliases), equal) * closeness
        firsts = np.searchsorted(pair, np.arange(count))
        chosen = np.flatnonzero(alike == largest(alike, pair, count)[pair])
        chosen = chosen[np.searchsorted(pair[chosen], np.arange(count))]
        best = aliases[:, chosen]

        wording = Wording(best, self.words, self.starts, self.rarity)
        spelling = self.spelt_alike(wording.facing)
        numerals = self.numerals[best]
        differ = numerals[0] != numerals[1]
        sure = equal & (closeness > 0.7)
        poles = self._poles(ends)
        evidence = {
            "same label": equal[firsts] * 1.0,
            "same rare name": largest(sure * self._exclusive()[aliases].prod(axis=0), pair, count),
            "names in common": np.log(np.maximum(np.bincount(pair, sure, count), 1)),
            "same acronym": largest((equal & ~sure) * 1.0, pair, count),
            "trigrams of labels": alike[firsts],
            "trigrams of closest names": alike[chosen],
            "trigrams of all names": dots(self.all_trigrams, ends),
            "edit similarity": similarity(*pool.glued[best]) * closeness[chosen],
            "words explained": wording.explain(spelling).less * closeness[chosen],
            "opposite words": 1.0 * poles.min(axis=1).clip(max=0),
            "words on the same side": 1.0 * poles.max(axis=1).clip(min=0),
            "other numeral": -1.0 * (differ & numerals.all(axis=0)),
            "numeral on one side": -1.0 * (differ & ~numerals.all(axis=0)),
        }
        return evidence, wording, spelling

    def _exclusive(self) -> Floats:
        """For each alias, one over the number of elements on its side that bear it."""
        pool = self.pool
        name = np.unique(2 * self.signatures + (pool.owners >= pool.split), return_inverse=True)[1]
        bearers = np.bincount(np.unique(name * len(pool) + pool.owners) // len(pool))
        return 1 / bearers[name]

    def _swap(self, aliases: Ints) -> Ints:
        """A number that stands for the words by which two names differ; 0 for none."""
        swaps: Ints = np.abs(self.signatures[aliases[0]] - self.signatures[aliases[1]])
        return swaps

    def _among_synonyms(self, swaps: Ints) -> Ints:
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
        seen = self._among_synonyms(np.abs(self.codes[words[0]] - self.codes[words[1]]))
        alike = np.maximum.reduce([typo, np.minimum(root, 0.9), clipped, seen / (seen + 0.6)])
        return np.where(words[0] == words[1], 1, alike * ~self.is_numeral[words].any(axis=0))

    def implied(self, wording: Wording) -> tuple[Floats, ...]:
        """How well each side's words are explained by what stands near the other element.

        That is its synonyms, ancestors and description: `myocardium`, a part of the heart,
        accounts for all of `heart myocardium`.
        """
        others = self.pool.owners[wording.aliases[::-1]]
        return tuple(
            _IMPLIED * self._nearby[other[side.pairs], side.words]
            if len(side.words)
            else side.words
            for side, other in zip(wording.sides, others, strict=True)
        )

    def inherited(self, wording: Wording) -> tuple[Floats, ...]:
        """The same for an element's own ancestors: a `poster paper` is a `poster` among papers."""
        owners = self.pool.owners[wording.aliases]
        floors = []
        for side, own, implied in zip(wording.sides, owners, self.implied(wording), strict=True):
            above = self._above[own[side.pairs], side.words] if len(side.words) else side.words
            new = np.bincount(side.pairs, 1 - above, len(own))[side.pairs] > 0
            floors.append(np.maximum(_IMPLIED * above * new, implied))
        return tuple(floors)

    def _poles(self, ends: Ints) -> Floats:
        """For each pair and scale: 1 if their labels are at one end, -1 if at opposite ends."""
        known = self.vocabulary.tolist()
        poles = np.array(
            [[(w in high) - (w in low) for high, low in lexicon().opposites] for w in known],
            np.int8,
        ).reshape(len(known), len(lexicon().opposites))
        own = np.sign(self._labels @ poles).astype(np.int8)
        agreement: Floats = own[ends[0]] * own[ends[1]]
        return agreement

    def swaps(self, best: Ints, probabilities: Floats) -> Evidence:
        """What the rest of the job says of the words that each pair's names differ by.

        Synonyms and likely pairs teach that `renal` may stand for `kidney`; unlikely pairs teach
        that `left` may not stand for `right`.
        """
        swaps = self._swap(best)
        swap, differs = np.unique(swaps, return_inverse=True)[1], swaps != 0
        synonyms = self._among_synonyms(swaps)
        matched = np.maximum(np.bincount(swap, probabilities)[swap] - probabilities, 0)
        refused = np.maximum(np.bincount(swap)[swap] - 1 - matched, 0)
        return {
            "swap seen in matches": differs * matched / (matched + refused + 1),
            "swap seen in synonyms": differs * synonyms / (synonyms + refused + 1),
            "swap seen in non-matches": differs
            * -refused
            / (refused + 4 * (matched + synonyms) + 2),
        }


def similarity(first: np.ndarray, second: np.ndarray) -> Floats:
    """The share of their letters that two texts have in common, in order. Blanks share none."""
    shares: Floats = cpdist(first, second, scorer=Indel.normalized_similarity) * (first != "")
    return shares
