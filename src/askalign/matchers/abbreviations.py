"""How one name can be short for another: clipped words, initials, dropped vowels."""

import math
from functools import lru_cache
from itertools import accumulate

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array

from askalign.matchers.index import ElementIndex
from askalign.matchers.vectors import cross_parts, group_max, ngrams, tf_idf
from askalign.schema import Kind
from askalign.support.arrays import Floats, Ints
from askalign.text.tokens import STOP_WORDS

_NO_VOWELS = [str.maketrans("", "", vowels) for vowels in ("aeiou", "aeiouy")]
# What it costs, in nats, to keep any few letters of a word, and to leave a word out. Keeping it
# whole, clipping it and dropping its vowels are free.
_SOME_LETTERS = 0.4
_DROPPED = 0.9
_DROPPED_LAST = 0.6
# The cost of ending a piece where the short name shows no break although it has others.
_UNMARKED = 0.05
# Few letters fit by chance: this many are 63% convincing.
_TELLING_LETTERS = 2.0
_MAX_LETTERS = 48


def fits(index: ElementIndex, ends: Ints) -> Floats:
    """From 0 to 1, how surely one end's name spells out or equals the other's."""
    variants, pair = cross_parts(index.starts, ends)
    # Of a term, only the label is tried.
    tried = index.are(Kind.COLUMN)[index.owners] | (np.diff(index.owners, prepend=-1) > 0)
    keep = tried[variants].all(axis=0)
    variants, pair = variants[:, keep], pair[keep]
    lengths = np.array([len(text) for text in index.unspaced])
    short, long = np.where(lengths[variants[0]] <= lengths[variants[1]], variants, variants[::-1])
    common = cpdist(index.unspaced[short], index.unspaced[long], scorer=LCSseq.similarity)
    inside = (common == lengths[short]) & (common > 0) & (common <= _MAX_LETTERS)

    fit = np.zeros(len(pair))
    fit[inside] = [
        math.exp(-cost(index.variants[a].words, index.variants[b].words))
        for a, b in zip(short[inside].tolist(), long[inside].tolist(), strict=True)
    ]
    fit *= np.where(
        lengths[short] == lengths[long], 1, -np.expm1(-lengths[short] / _TELLING_LETTERS)
    )
    return group_max(fit * index.closeness[variants].prod(axis=0), pair, ends.shape[1])


@lru_cache(maxsize=1 << 16)
def cost(short: tuple[str, ...], long: tuple[str, ...]) -> float:
    """The cheapest way to spell `short` with one piece of each word of `long`, in order."""
    letters = "".join(short)
    breaks = set(accumulate(map(len, short))) if len(short) > 1 else None
    # For each count of letters spelt so far, the least that it cost.
    reached = {0: 0.0}
    for word in long:
        after: dict[int, float] = {}
        for start, paid in reached.items():
            dropped = _DROPPED_LAST if start == len(letters) else _DROPPED
            if word in STOP_WORDS or not word.strip("aeiou"):
                dropped = 0
            after[start] = min(after.get(start, math.inf), paid + dropped)
            for end in range(start + 1, len(letters) + 1):
                price = _piece(letters[start:end], word)
                if price is None:
                    break
                price += _UNMARKED if breaks and end not in breaks else 0
                after[end] = min(after.get(end, math.inf), paid + price)
        reached = after
    return reached.get(len(letters), math.inf)


@lru_cache(maxsize=1 << 16)
def _piece(piece: str, word: str) -> float | None:
    """What it costs to write `piece` for `word`; None if no longer piece can stand for it."""
    if word.isdecimal():
        return 0 if piece == word else math.inf if word.startswith(piece) else None
    skeletons = [
        start + word[len(start) :].translate(v) for v in _NO_VOWELS for start in ("", word[0])
    ]
    if word.startswith(piece) or piece in skeletons:
        return 0
    if LCSseq.similarity(piece, word) < len(piece):
        return None
    if piece[0] == word[0]:
        return _SOME_LETTERS
    return math.inf if any(skeleton.startswith(piece) for skeleton in skeletons) else None


def sketches(index: ElementIndex) -> csr_array:
    """For retrieval: each column's label as a person might shorten it, in letter pairs."""
    texts = []
    for element, start in zip(index.elements, index.starts, strict=False):
        words = index.variants[start].words if element.kind is Kind.COLUMN else ()
        forms = ["".join(word[:keep] for word in words) for keep in (1, 2, 3)]
        forms += ["".join(words).translate(vowels) for vowels in _NO_VOWELS]
        texts.append(f" {' '.join(forms)} " if words else "")
    return tf_idf(ngrams(texts, 2))
