"""Evidence that one name is short for the other: clipped words, initials, dropped vowels."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array

from askalign.arrays import Ints
from askalign.matchers.pool import Evidence, Pool
from askalign.matchers.vectors import crossed, largest, ngrams, tf_idf
from askalign.schema import Kind

_NO_VOWELS = str.maketrans("", "", "aeiou")
# What each way of shortening a word costs, in nats. Keeping it whole is free.
_CLIPPED = 0.25
_WITHOUT_VOWELS = 0.25
_SOME_LETTERS = 1.0
_DROPPED = 1.5
_DROPPED_LAST = 1.0
# The cost of cutting a piece where the short name shows no break although it has others.
_UNMARKED = 0.5
_MAX_LETTERS = 48


def compare(pool: Pool, ends: Ints) -> Evidence:
    aliases, pair = crossed(pool.starts, ends)
    # A term's own synonyms spell out its short forms, so only its label is tried.
    tried = pool.are(Kind.COLUMN)[pool.owners] | (np.diff(pool.owners, prepend=-1) > 0)
    keep = tried[aliases].all(axis=0)
    aliases, pair = aliases[:, keep], pair[keep]
    glued = np.array(["".join(alias.words) for alias in pool.aliases], object)
    lengths = np.array([len(text) for text in glued])
    short, long = np.where(lengths[aliases[0]] <= lengths[aliases[1]], aliases, aliases[::-1])
    common = cpdist(glued[short], glued[long], scorer=LCSseq.similarity)
    inside = (common == lengths[short]) & (common > 0) & (common <= _MAX_LETTERS)

    fit = np.zeros(len(pair))
    fit[inside] = [
        math.exp(-cost(pool.aliases[a].words, pool.aliases[b].words) / 2)
        for a, b in zip(short[inside].tolist(), long[inside].tolist(), strict=True)
    ]
    fit *= pool.closeness[aliases].prod(axis=0)
    count = ends.shape[1]
    return {
        "abbreviation": largest(fit, pair, count),
        # Few letters fit by chance.
        "long abbreviation": largest(fit * np.minimum(lengths[short], 8) / 8, pair, count),
    }


def cost(short: tuple[str, ...], long: tuple[str, ...]) -> float:
    """The cheapest way to spell `short` with one piece of each word of `long`, in order."""
    letters = "".join(short)
    breaks = set(np.cumsum([len(word) for word in short]).tolist()) if len(short) > 1 else None
    # For each count of letters spelt so far, the least that it cost.
    reached = {0: 0.0}
    for word in long:
        after: dict[int, float] = {}
        for start, paid in reached.items():
            dropped = _DROPPED_LAST if start == len(letters) else _DROPPED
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
    """What it costs to write `piece` for `word`; None if no longer piece can stand for it either."""
    if piece == word:
        return 0.0
    consonants = word.translate(_NO_VOWELS)
    if word.isdecimal():
        return math.inf if word.startswith(piece) else None
    if piece in (consonants, word[0] + word[1:].translate(_NO_VOWELS)):
        return _WITHOUT_VOWELS
    if word.startswith(piece):
        return _CLIPPED
    if piece[0] not in (word[0], consonants[:1]) or LCSseq.similarity(piece, word) < len(piece):
        return None
    return _SOME_LETTERS if piece[0] == word[0] else 2 * _SOME_LETTERS


def sketches(pool: Pool) -> csr_array:
    """For retrieval: each column's label as a person might shorten it, in letter pairs."""
    texts = []
    for element, start in zip(pool.elements, pool.starts, strict=False):
        words = pool.aliases[start].words if element.kind is Kind.COLUMN else ()
        forms = ["".join(word[:keep] for word in words) for keep in (1, 2, 3)]
        forms += ["".join(words).translate(_NO_VOWELS)] * 2
        texts.append(f" {' '.join(forms)} " if words else "")
    return tf_idf(ngrams(texts, 2))
