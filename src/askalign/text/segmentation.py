"""Word segmentation, and telling English from other languages by its words."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path

from askalign.text.lexicon import Words, lexicon
from askalign.text.tokens import stem

# No name is this long a run of words, and segmenting takes the square of the length.
MAX_WORD_LETTERS = 40
# Rare short words spell almost anything: `betrag` is not `bet rag`. So a piece of so many letters
# must be among so many of the commonest words.
_MAX_RANK = {3: 1200, 4: 5000}
# The job's own words and the lexicon's count as this common.
_FAMILIAR_RANK = 300
_TWO_LETTERS = frozenset(["id", "no", "dt", "cd", "nm", "in", "is", "to", "by", "ip", "at"])
# What columns' names often end in, after a word that nothing else explains: `admittime`.
_ENDING = re.compile(
    r"([a-z]{2,}?)(datetime|time|(?<!up)(?<!vali)(?<!candi)date|name|code|type|year|uom|num|amt"
    r"|qty|(?<![aeiou])no|(?<![aeiouclr])id)"
)
_NO_VOWELS = str.maketrans("", "", "aeiouy")
# A short form may leave out this many consonants for each letter that it keeps. One that is
# clipped from the word's end counts as this fraction.
_LOST_PER_LETTER, _CLIPPED = 0.65, 0.3
# Short forms drop their vowels; the words of any language keep at least this share.
_MIN_VOWEL_SHARE = 0.2


@cache
def _english() -> dict[str, int]:
    """Each word's rank by frequency."""
    words = Path(__file__).with_name("english.txt").read_text().partition("\n")[2].split()
    return dict(zip(words, range(len(words)), strict=True))


def is_english(word: str) -> bool:
    return word in _english() or stem(word) in _english() or lexicon().knows(word)


def segmenter(familiar: Collection[str], *, guess: bool) -> Callable[[str], Words]:
    """A function that splits a run of words, such as `firstname`.

    Args:
        familiar: Words to split into, such as those that the other side's names use.
        guess: Whether any common English word may be a piece too.

    >>> segmenter({"login"}, guess=True)("lastlogintime")
    ('last', 'login', 'time')
    """

    def cost(piece: str) -> float:
        if len(piece) < 3:
            usual = piece in _TWO_LETTERS if guess else piece == "id" and piece in familiar
            return math.log(_MAX_RANK[4]) if usual else math.inf
        if piece in familiar or (guess and lexicon().knows(piece)):
            return math.log(_FAMILIAR_RANK)
        rank = _english().get(piece, math.inf) if guess else math.inf
        return (
            math.log(rank + _FAMILIAR_RANK) if rank < _MAX_RANK.get(len(piece), 1e9) else math.inf
        )

    @cache
    def segment(word: str) -> Words:
        whole = is_english(word) if guess else word in familiar
        if whole or not (4 if guess else 5) < len(word) < MAX_WORD_LETTERS:
            return (word,)
        # The cheapest way to spell each beginning of the word.
        best: dict[int, tuple[float, Words]] = {0: (0.0, ())}
        for start in range(len(word)):
            for end in range(start + 2, len(word) + (start > 0)) if start in best else ():
                paid = best[start][0] + cost(word[start:end])
                if paid < best.get(end, (math.inf,))[0]:
                    best[end] = paid, (*best[start][1], word[start:end])
        if len(word) in best:
            return best[len(word)][1]
        ending = _ENDING.fullmatch(word) if guess and word not in familiar else None
        return ending.groups() if ending else (word,)

    return segment


def expander(familiar: Collection[str]) -> Callable[[str], str]:
    """A function that reads a short form as the familiar word that it most plainly stands for.

    >>> expand = expander({"diagnosis", "allowed", "design"})
    >>> expand("dgns"), expand("alowd"), expand("sign")
    ('diagnosis', 'allowed', 'sign')
    """
    by_initial = defaultdict(list)
    for word in sorted(filter(is_english, familiar)):
        by_initial[word[0]].append(word)

    def loss(short: str, word: str) -> float:
        """How many consonants are left out. Those at the end are missed least."""
        rest, lost = word, 0.0
        for letter in short:
            skipped, found, rest = rest.partition(letter)
            if not found:
                return math.inf
            lost += len(skipped.translate(_NO_VOWELS))
        return lost + _CLIPPED * len(rest.translate(_NO_VOWELS))

    @cache
    def expand(short: str) -> str:
        common = _english().get(stem(short), math.inf) < _MAX_RANK.get(len(short), math.inf)
        if len(short) < 3 or common or lexicon().knows(short) or short in familiar:
            return short
        words = (word for word in by_initial.get(short[0], ()) if len(word) > len(short))
        lost, word = min(((loss(short, word), word) for word in words), default=(math.inf, ""))
        # Three letters are as often initials.
        return word if lost <= (len(short) - 1.4) * _LOST_PER_LETTER else short

    return expand


def foreign_share(words: set[str]) -> float:
    """The share of the longer words that are neither English nor short for an English word.

    >>> foreign_share({"waterloop", "oever", "bedekking"}), foreign_share({"descr", "cstmr"})
    (0.75, 0.0)
    """
    spoken = {
        word
        for word in words
        if len(word) > 4 and sum(map(word.count, "aeiouy")) >= _MIN_VOWEL_SHARE * len(word)
    }
    unknown = [word for word in spoken if not is_english(word)]
    ordered = sorted(_english()) if unknown else []
    clipped = sum(ordered[bisect_left(ordered, w) % len(ordered)].startswith(w) for w in unknown)
    # Where many names are terse, the longer ones are likely to be terse too.
    terse = sum(word.isalpha() and not is_english(word) for word in words - spoken)
    # One odd word among few is no sign of a language.
    return (len(unknown) - clipped) / (len(spoken) + terse / 2 + 1)
