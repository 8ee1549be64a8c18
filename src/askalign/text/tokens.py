"""Names as words, however they were typed."""

import re
import unicodedata
from functools import lru_cache

_HUMP = re.compile(r"(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z](?!s\b)[a-z])|_")
# Chinese and Japanese are written without spaces, so each character stands as a word.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d{_IDEOGRAPHS}]"
# Before Devanagari in Unicode, marks are accents that people leave out. From it on, they spell.
_SPELLING = "\u0900"
_SIGNS = "".join(c for c in map(chr, range(0x900, 0x1800)) if unicodedata.category(c)[0] == "M")
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|{_LETTER}+(?:[{_SIGNS}]{_LETTER}*)*|\d+")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|'s\b")
STOP_WORDS = frozenset(["of", "the", "and", "an", "has", "is", "with", "in", "for"])
_NUMERALS = {
    word: str(number)
    for spelling in (
        "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
        "one two three four five six seven eight nine ten eleven twelve",
    )
    for number, word in enumerate(spelling.split(), 1)
}


def phrase(name: str) -> str:
    """`birthDate` and `BIRTH_DATE` both become `birth date`."""
    return " ".join(_HUMP.sub(" ", unicodedata.normalize("NFKC", name)).lower().split())


def split(text: str) -> tuple[str, ...]:
    """The words of a phrase, without accents or punctuation."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text.casefold().replace("\u2019", "'"))
        kept = (c for c in decomposed if c >= _SPELLING or not unicodedata.combining(c))
        text = unicodedata.normalize("NFC", "".join(kept))
    return tuple(_WORD.findall(_ORDINAL.sub("", text)))


@lru_cache(maxsize=1 << 18)
def stem(word: str) -> str:
    """One form for a word's plurals and British spellings, and for a number's spellings."""
    if word in _NUMERALS or word.isdecimal():
        return _NUMERALS.get(word) or word.lstrip("0") or "0"
    word = re.sub(r"(?<=\w\w)ies$", "y", word)
    word = re.sub(r"(?<=ss|ch|sh|\wx)es$|(?<=\w\w[^sui])s$|(?<=\w\wa)e$", "", word)
    if len(word) > 5:
        word = (
            re.sub(r"[ao]e(?=\w\w)", "e", word).replace("our", "or").replace("isation", "ization")
        )
    return word


def stems(words: tuple[str, ...]) -> tuple[str, ...]:
    """The stems that carry meaning."""
    return tuple(stem(word) for word in words if word not in STOP_WORDS) or words
