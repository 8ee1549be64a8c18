"""Name variants: split compounds, expand abbreviations, normalise synonyms.

`cust_dob` also yields `customer date of birth`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from askalign.schema import Element, Kind, LinkType, Scope
from askalign.text.lexicon import Words, lexicon
from askalign.text.segmentation import MAX_WORD_LETTERS, expander, segmenter
from askalign.text.tokens import STOP_WORDS, phrase, split, stem, stems

# How surely a name of each scope stands for its element. Similarities are multiplied by it.
_CLOSENESS = {
    Scope.LABEL: 1.0,
    Scope.EXACT: 0.97,
    Scope.RELATED: 0.92,
    Scope.NARROW: 0.8,
    Scope.BROAD: 0.8,
}
# Unrelated things share acronyms, so an acronym is a poor synonym.
_ACRONYM = re.compile(r"\w{1,5}(?:[- ]?\d+\w?)?")
_ACRONYM_CLOSENESS = 0.45
_TABULAR = (Kind.COLUMN, Kind.TABLE)
_MAX_NAMES = 24
_MAX_WORDS = 24
_BRACKETED = re.compile(r"\s*[(\[][^)\]]*[)\]]\s*$")
# A description of so few words is as good as a name.
_GLOSS_WORDS = 5


class Variant(NamedTuple):
    """One name of an element, ready to compare."""

    text: str
    words: Words
    closeness: float = 1.0
    language: str = ""


def name_variants(
    sides: Sequence[Sequence[Element]],
    descriptions: Sequence[Mapping[str, str]],
    *,
    verbatim: bool,
) -> list[list[Variant]]:
    """For each element of both sides: at least one variant, its label first."""
    given = [[_distinct(_given(element)) for element in side] for side in sides]
    given = given if verbatim else list(map(_decompounded, given))
    words = [{word for own in side for variant in own for word in variant.words} for side in given]
    found = []
    for elements, side, other in zip(sides, given, words[::-1], strict=True):
        split_words = segmenter(other, guess=not verbatim)
        split_terms = segmenter(other if verbatim else other | lexicon().words, guess=False)
        found.append(
            [
                [
                    _reworded(v, split_words if element.kind in _TABULAR else split_terms)
                    for v in own
                ]
                for element, own in zip(elements, side, strict=True)
            ]
        )
    if verbatim:
        return found[0] + found[1]
    labels = [{own[0].words for own in side} for side in found]
    for elements, side, others in zip(sides, found, labels[::-1], strict=True):
        _drop_prefixes(elements, side, others)
    initials = _initials([own[0].words for side in found for own in side])
    expanded = []
    for elements, described, side, others in zip(
        sides, descriptions, found, labels[::-1], strict=True
    ):
        expand = expander({word for label in others for word in lexicon().spelt_out(label)})
        titles = {element.id: own[0].words for element, own in zip(elements, side, strict=True)}
        for element, own in zip(elements, side, strict=True):
            link = LinkType.PARENT if element.kind is Kind.COLUMN else LinkType.DOMAIN
            owners = element.linked(link)
            title = lexicon().spelt_out(titles[owners[0]]) if len(owners) == 1 else ()
            full = _spelt_out(element, own[0].words, described[element.id], initials)
            full = tuple(map(expand, full)) if element.kind is Kind.COLUMN else full
            more = _expansions(element, own, full, title=title)
            expanded.append(_distinct(more))
    return expanded


def _given(element: Element) -> Iterator[Variant]:
    for name in element.names:
        text = phrase(name.text)
        acronym = name.scope is not Scope.LABEL and not name.text[1:].islower()
        caseless = not name.text.isascii() and name.text == name.text.lower()
        acronym = acronym and not caseless and bool(_ACRONYM.fullmatch(name.text))
        closeness = _ACRONYM_CLOSENESS if acronym else _CLOSENESS[name.scope]
        language = name.language.partition("-")[0].lower()
        yield Variant(text, split(text)[:_MAX_WORDS], closeness, language)
        if text.endswith((")", "]")) and (bare := _BRACKETED.sub("", text)):
            yield Variant(bare, split(bare)[:_MAX_WORDS], 0.93 * closeness, language)


def _spelt_out(
    element: Element, label: Words, description: str, initials: dict[str, Words]
) -> Words:
    full = tuple(
        part for word in lexicon().spelt_out(label) for part in initials.get(word, (word,))
    )
    if element.kind is Kind.COLUMN and description:
        return _completed(full, split(description[:200].lower()))
    return full


def _expansions(
    element: Element, given: list[Variant], full: Words, *, title: Words
) -> Iterator[Variant]:
    """The label spelt out, which takes the label's place, and then every other way to read it."""
    label, *others = given
    if label.language not in ("", "en") or not label.words:
        yield from given
        return
    yield label if full == label.words else _of(full)
    yield _of(lexicon().plain(full), 0.95)
    yield from others
    # `name` in the table `branch` is `branch name` elsewhere.
    rest = without(full, title)
    if title and rest == full:
        yield _of(title + full, 0.95)
    elif title and rest:
        yield _of(lexicon().plain(rest), 0.93)
    gloss = split(phrase(element.description[:100]))
    if element.kind is Kind.COLUMN and 0 < len(stems(gloss)) <= _GLOSS_WORDS:
        yield _of(lexicon().plain(lexicon().spelt_out(gloss)), 0.9)
    yield label


def without(words: Words, others: Words) -> Words:
    """The words that are not among the others, in any inflection."""
    dropped = set(map(stem, others))
    return tuple(word for word in words if stem(word) not in dropped)


def _completed(words: Words, description: Words) -> Words:
    """`disch` becomes `discharged` where the column's own description has that word."""

    def full(word: str) -> str:
        if len(word) < 3 or not word.isalpha() or word in description or lexicon().knows(word):
            return word
        for longer in description:
            if len(longer) > len(word) + 1 and "_" not in longer and longer != "".join(words):
                skeleton = longer[0] + re.sub("[aeiou]", "", longer[1:])
                if longer.startswith(word) or skeleton == word:
                    return longer
        return word

    return tuple(map(full, words))


def _of(words: Words, closeness: float = 1.0) -> Variant:
    return Variant(" ".join(words), words[:_MAX_WORDS], closeness)


def _reworded(variant: Variant, pieces: Callable[[str], Words]) -> Variant:
    words = tuple(part for word in variant.words for part in pieces(word))
    return (
        variant if words == variant.words else variant._replace(text=" ".join(words), words=words)
    )


def _distinct(variants: Iterable[Variant]) -> list[Variant]:
    first: dict[tuple[Words, str], Variant] = {}
    for variant in variants:
        first.setdefault((variant.words, variant.language.replace("en", "")), variant)
    return list(first.values())[:_MAX_NAMES] or [_of(())]


def _drop_prefixes(
    elements: Sequence[Element], variants: list[list[Variant]], others: set[Words]
) -> None:
    """A prefix on every table, or every column of one, says nothing unless both sides use it."""
    tables = defaultdict(list)
    for element, own in zip(elements, variants, strict=True):
        if element.kind in _TABULAR and own[0].words:
            tables[element.kind, *element.linked(LinkType.PARENT)].append(own)
    for columns in tables.values():
        prefix = _shared_prefix([own[0].words for own in columns])
        for own in columns if prefix else ():
            label, rest = own[0], own[0].words[len(prefix) :]
            # Without its prefix, `sales_2020` would be no name at all.
            named = not all(map(str.isdecimal, rest))
            if label.words == prefix + rest and named and label.words not in others:
                own[:1] = _of(rest), label._replace(closeness=0.9)


def _shared_prefix(labels: list[Words]) -> Words:
    prefix: Words = ()
    while starts := Counter(w[: len(prefix) + 1] for w in labels if len(w) > len(prefix) + 1):
        longer, count = starts.most_common(1)[0]
        if count < max(3, 0.8 * len(labels)):
            break
        prefix = longer
    return prefix


def _initials(labels: list[Words]) -> dict[str, Words]:
    """`pc`, if several names have it, stands for `program committee`, if several have that."""
    runs = Counter(
        words[start : start + size]
        for words in set(labels)
        for size in (2, 3, 4)
        for start in range(len(words) - size + 1)
    )
    uses = Counter(word for words in set(labels) for word in words)
    meanings = defaultdict(list)
    for run, count in runs.items():
        short = "".join(word[0] for word in run)
        if count > 1 and uses[short] > 1 and all(len(word) > 3 for word in run):
            meanings[short].append(run)
    return {
        short: runs[0]
        for short, runs in meanings.items()
        if len(runs) == 1 and short not in STOP_WORDS and not lexicon().knows(short)
    }


def _decompounded(side: list[list[Variant]]) -> list[list[Variant]]:
    """Many languages join words: `frühbronzezeit` ends in the side's own word `bronzezeit`."""
    foreign = [variant for own in side for variant in own if variant.language not in ("", "en")]
    known = {word for variant in foreign for word in variant.text.split() if len(word) > 4}

    def parted(word: str) -> str:
        cuts = range(4, min(len(word), MAX_WORD_LETTERS) - 4)
        cut = next((cut for cut in cuts if word[cut:] in known), 0)
        return f"{word[:cut]} {word[cut:]}".strip()

    def apart(variant: Variant) -> Variant:
        if variant.language in ("", "en"):
            return variant
        text = " ".join(map(parted, variant.text.split()))
        return variant._replace(text=text, words=split(text)[:_MAX_WORDS])

    return [list(map(apart, own)) for own in side] if foreign else side
