"""Evidence from spelling: equal names, shared letters, and which words are left over."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cpdist

from askalign.arrays import Floats, Ints
from askalign.matchers.pool import Evidence, Pool
from askalign.matchers.vectors import (
    crossed,
    dots,
    largest,
    matrix,
    ngrams,
    numbered,
    rarity,
    tf_idf,
    unit,
)
from askalign.words import stems


class Wording(NamedTuple):
    """How well the words of two names explain each other."""

    # The share of each name that the other explains: the lower, then the higher.
    less: Floats
    more: Floats
    # How well the worst word is explained, and the two last words.
    worst: Floats
    head: Floats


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
        self.rarity = rarity(pool.pooled() @ bags)
        self.is_numeral = np.array([word.isdecimal() for word in self.vocabulary], bool)

        # A name's signature is the sum of its words' random codes. Equal signatures mean the same
        # words in any order, and a difference of signatures stands for the words swapped.
        codes = np.random.default_rng(0).integers(1, 1 << 56, size)
        self.signatures = np.zeros(len(stemmed), np.int64)
        np.add.at(self.signatures, holders, codes[self.words])
        self.numerals = np.zeros(len(stemmed), np.int64)
        np.add.at(self.numerals, holders, (codes * self.is_numeral)[self.words])

        trigrams = bags @ ngrams([f" {word} " for word in self.vocabulary], 3)
        weights = rarity(trigrams)
        self.trigrams = unit(trigrams, weights)
        self.all_trigrams = unit(pool.pooled() @ trigrams, weights)
        self.all_words = tf_idf(pool.pooled() @ bags)
        self.glued = np.array(["".join(alias.words) for alias in pool.aliases], object)

    def compare(self, ends: Ints) -> tuple[Evidence, Ints]:
        """The evidence, and for each pair the two aliases that are most alike."""
        pool, count = self.pool, ends.shape[1]
        aliases, pair = crossed(pool.starts, ends)
        closeness = pool.closeness[aliases].prod(axis=0)
        signatures = self.signatures[aliases]
        glued = numbered(list(self.glued))[0][aliases]
        equal = ((signatures[0] == signatures[1]) | (glued[0] == glued[1])) & (signatures[0] != 0)
        alike = np.maximum(dots(self.trigrams, aliases), equal) * closeness
        firsts = np.searchsorted(pair, np.arange(count))
        chosen = np.lexsort((-alike, pair))[firsts]
        best = aliases[:, chosen]

        spelling = self.wording(best, self.spelt_alike)
        numerals = self.numerals[best]
        differ = numerals[0] != numerals[1]
        sure = equal & (closeness > 0.7)
        evidence = {
            "same label": equal[firsts] * 1.0,
            "same name": largest(sure * closeness, pair, count),
            "same rare name": largest(sure * self._exclusive()[aliases].prod(axis=0), pair, count),
            "names in common": np.log(np.maximum(np.bincount(pair, sure, count), 1)),
            "same acronym": largest((equal & ~sure) * 1.0, pair, count),
            "trigrams of labels": alike[firsts],
            "trigrams of closest names": alike[chosen],
            "trigrams of all names": dots(self.all_trigrams, ends),
            "words of all names": dots(self.all_words, ends),
            "edit similarity": similarity(*self.glued[best]) * closeness[chosen],
            "words explained, both ways": spelling.less * closeness[chosen],
            "words explained, one way": spelling.more * closeness[chosen],
            "worst word": spelling.worst * closeness[chosen],
            "last word": spelling.head * closeness[chosen],
            "other numeral": -1.0 * (differ & numerals.all(axis=0)),
            "numeral on one side": -1.0 * (differ & ~numerals.all(axis=0)),
        }
        return evidence, best

    def _exclusive(self) -> Floats:
        """For each alias, one over the number of elements on its side that bear it."""
        pool = self.pool
        name = np.unique(2 * self.signatures + (pool.owners >= pool.split), return_inverse=True)[1]
        bearers = np.bincount(np.unique(name * len(pool) + pool.owners) // len(pool))
        return 1 / bearers[name]

    def spelt_alike(self, words: Ints) -> Floats:
        """For pairs of words: 1 if equal, high for a typo, a shared root or a clipped form."""
        first, second = self.vocabulary[words]
        lengths = np.array([len(word) for word in self.vocabulary], int)[words]
        typo = np.clip((similarity(first, second) - 0.7) / 0.25, 0, 0.95)
        shared = cpdist(first, second, scorer=Prefix.similarity)
        root = np.where(shared >= 4, 1.2 * shared / lengths.max(axis=0) - 0.2, 0)
        clipped = (shared == lengths.min(axis=0)) * np.minimum(0.2 * shared, 0.7)
        alike = np.maximum.reduce([typo, np.minimum(root, 0.9), clipped])
        return np.where(words[0] == words[1], 1, alike * ~self.is_numeral[words].any(axis=0))

    def wording(self, aliases: Ints, alike: Callable[[Ints], Floats]) -> Wording:
        """Explain each word by the likest in the other name. Rare words count for more."""
        count = aliases.shape[1]
        places, pair = crossed(self.starts, aliases)
        words = self.words[places]
        size = len(self.vocabulary)
        distinct, inverse = np.unique(words[0] * size + words[1], return_inverse=True)
        likeness = alike(np.stack(np.divmod(distinct, max(size, 1))))[inverse].astype(float)

        shares, worst, head = [], np.ones(count), np.zeros(count)
        for side in (0, 1):
            lengths = np.diff(self.starts)[aliases[side]]
            owner = np.repeat(np.arange(count), lengths)
            # From a place among all aliases' words to a slot among these pairs' words.
            shift = np.cumsum(lengths) - lengths - self.starts[aliases[side]]
            explained = largest(likeness, places[side] + shift[pair], len(owner))
            weight = self.rarity[self.words[np.arange(len(owner)) - shift[owner]]]
            total = np.maximum(np.bincount(owner, weight, count), 1e-9)
            shares.append(np.bincount(owner, weight * explained, count) / total)
            np.minimum.at(worst, owner, explained)
            worst[lengths == 0] = 0
            head[lengths > 0] += explained[np.cumsum(lengths)[lengths > 0] - 1] / 2
        return Wording(np.minimum(*shares), np.maximum(*shares), worst, head)

    def swaps(self, best: Ints, probabilities: Floats) -> Evidence:
        """What the rest of the job says of the words that each pair's names differ by.

        Synonyms and likely pairs teach that `renal` may stand for `kidney`; unlikely pairs teach
        that `left` may not stand for `right`.
        """
        pool = self.pool
        synonyms, _ = crossed(pool.starts, np.tile(np.arange(len(pool)), (2, 1)))
        synonyms = synonyms[:, synonyms[0] < synonyms[1]]
        signatures = self.signatures[np.hstack([best, synonyms])]
        difference = np.abs(signatures[0] - signatures[1])
        swap = np.unique(difference, return_inverse=True)[1]
        count, size = best.shape[1], swap.max(initial=0) + 1
        own, differs = swap[:count], difference[:count] != 0
        as_synonyms = np.bincount(swap[count:], minlength=size)[own]
        matched = np.maximum(np.bincount(own, probabilities, size)[own] - probabilities, 0)
        refused = np.maximum(np.bincount(own, minlength=size)[own] - 1 - matched, 0)
        return {
            "swap seen in synonyms": differs * np.minimum(np.log1p(as_synonyms), 3),
            "swap seen in matches": differs * matched / (matched + refused + 1),
            "swap mostly in synonyms": differs * as_synonyms / (as_synonyms + refused + 1),
            "swap seen in non-matches": differs
            * -refused
            / (refused + 4 * (matched + as_synonyms) + 2),
        }


def similarity(first: np.ndarray, second: np.ndarray) -> Floats:
    """The share of their letters that two texts have in common, in order. Blanks share none."""
    shares: Floats = cpdist(first, second, scorer=Indel.normalized_similarity) * (first != "")
    return shares
