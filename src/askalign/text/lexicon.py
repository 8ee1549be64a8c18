"""What data designers know of English: usual short forms, and words that stand for each other."""

from collections import defaultdict
from functools import cache
from itertools import chain
from pathlib import Path

from askalign.text.tokens import split, stem

Words = tuple[str, ...]

_LONGEST_PHRASE = 4


class Lexicon:
    def __init__(self, text: str) -> None:
        lines = [line for line in text.splitlines() if line[:1].isalpha()]
        self._full = {
            short: tuple(full.split())
            for full, _, shorts in (line.partition(": ") for line in lines if ":" in line)
            for short in shorts.split(", ")
        }
        groups = [
            [self.spelt_out(tuple(entry.split())) for entry in line.split(", ")]
            for line in lines
            if ":" not in line and "/" not in line
        ]
        # For each scale, such as time, the words of one end and of the other.
        self.opposites = [
            [set(map(stem, pole.split(", "))) for pole in line.split(" / ")]
            for line in lines
            if "/" in line
        ]
        self._plain = {tuple(map(stem, entry)): group[0] for group in groups for entry in group}
        phrases = [*self._full.values(), *(entry for group in groups for entry in group)]
        self.words = {word for phrase in phrases for word in phrase}

    def knows(self, word: str) -> bool:
        return word in self._full or stem(word) in self.words or word in self.words

    def spelt_out(self, words: Words) -> Words:
        """`cust dob` becomes `customer date of birth`."""
        if words[1:] and words[-1] == "no" and "yes" not in words:
            words = (*words[:-1], "number")
        return tuple(part for word in words for part in self._full.get(word, (word,)))

    def plain(self, words: Words) -> Words:
        """`client surname` becomes `customer last name`."""
        roots, plain, start = tuple(map(stem, words)), list[str](), 0
        while start < len(words):
            ends = range(min(start + _LONGEST_PHRASE, len(words)), start, -1)
            end = next((end for end in ends if roots[start:end] in self._plain), start + 1)
            plain += self._plain.get(roots[start:end], words[start:end])
            start = end
        return tuple(plain)


@cache
def fields() -> list[list[Words]]:
    """For each common field of business data, the names that it goes by, spelt out."""
    lines = Path(__file__).with_name("fields.txt").read_text(encoding="utf-8").splitlines()
    return [
        [lexicon().spelt_out(split(name)) for name in line.split(", ")]
        for line in lines
        if line[:1].isalpha()
    ]


@cache
def related_words() -> dict[str, list[str]]:
    """For each stem, the fields that it names by itself and the ends of scales that it is at."""
    named = [[stem(name[0]) for name in field if len(name) == 1] for field in fields()]
    groups = defaultdict(list)
    for number, words in enumerate([*named, *chain(*lexicon().opposites)]):
        for word in words:
            groups[word].append(str(number))
    return dict(groups)


@cache
def lexicon() -> Lexicon:
    # A foreign word is spelt out in English, as a short form is.
    files = (Path(__file__).with_name(name) for name in ("glossary.txt", "lexicon.txt"))
    return Lexicon("\n".join(file.read_text(encoding="utf-8") for file in files))
