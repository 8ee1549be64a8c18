"""How well the words of two names explain each other, given some likeness of single words."""

from typing import NamedTuple

import numpy as np

from askalign.matchers.vectors import cross_parts, group_max
from askalign.support.arrays import Floats, Ints


class Explained(NamedTuple):
    # The share of each name that the other explains.
    of_source: Floats
    of_target: Floats
    # How well the worst word is explained.
    worst: Floats

    @property
    def less(self) -> Floats:
        return np.minimum(self.of_source, self.of_target)

    @property
    def more(self) -> Floats:
        return np.maximum(self.of_source, self.of_target)


class _Side(NamedTuple):
    # For each word of each pair's name on this side: its pair, and its number.
    pairs: Ints
    words: Ints
    # For each two words that face each other, the position of this side's among those.
    slots: Ints


class WordAlignment:
    """Pairs of variants, word against word. Variant i has `words[starts[i]:starts[i + 1]]`."""

    def __init__(self, variants: Ints, words: Ints, starts: Ints, idf: Floats) -> None:
        self.variants, self._idf = variants, idf
        places, pair = cross_parts(starts, variants)
        size = max(len(idf), 1)
        # For each two words that face each other, their place in `facing`.
        distinct, self.which = np.unique([size, 1] @ words[places], return_inverse=True)
        # Every two words that face each other anywhere, once.
        self.facing: Ints = np.stack(np.divmod(distinct, size))
        self.sides = []
        for own, own_places in zip(variants, places, strict=True):
            lengths = np.diff(starts)[own]
            pairs = np.repeat(np.arange(len(own)), lengths)
            shift = np.cumsum(lengths) - lengths - starts[own]
            flat = words[np.arange(len(pairs)) - shift[pairs]]
            self.sides.append(_Side(pairs, flat, own_places + shift[pair]))

    def explain(self, likeness: Floats, floors: tuple[Floats | float, ...] = (0, 0)) -> Explained:
        """Explain each word by the likest in the other name. Rare words count for more.

        `likeness` is for `facing`; `floors` are the least that each side's words are explained.
        """
        count, likeness = self.variants.shape[1], likeness.astype(np.float32)[self.which]
        shares, worst = [], np.ones(count, np.float32)
        for side, floor in zip(self.sides, floors, strict=True):
            explained = np.maximum(group_max(likeness, side.slots, len(side.words)), floor)
            weights = self._idf[side.words]
            total = np.bincount(side.pairs, weights, count)
            shares.append(np.bincount(side.pairs, weights * explained, count) / (total + 1e-9))
            np.minimum.at(worst, side.pairs, explained)
            worst[total == 0] = 0
        return Explained(shares[0], shares[1], worst)
