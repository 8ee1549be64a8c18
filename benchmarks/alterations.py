"""Training cases for what users have and the suites lack, made from the suites' own inputs.

Each belongs to the family that it was made from, and is left out of a fit with it.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from string import ascii_lowercase, digits

from askalign.schema import DataType, Kind, LinkType, Name, Schema, Values
from askalign.text.lexicon import lexicon
from askalign.text.tokens import phrase, split, stems
from benchmarks import invented
from benchmarks.suites import Case

_MANY_ROWS = 40
_LISTED = ("gdc-sm", "standards")
Altered = tuple[Case, Schema, Schema, set[tuple[str, str]], str]


def altered(cases: list[Case]) -> Iterator[Altered]:
    rng = random.Random(0)
    tables = [case for case in cases if case.is_table]
    for number, case in enumerate(tables):
        source, target = case.schemas
        if case.family not in ("fabricated", *invented.SUITES):
            *halves, matches = _halves(source, rng)
            yield case, *map(_bare, halves), matches, "bare halves"
            rows = max(len(element.values.cells) for element in source)
            for _ in range(4 if rows > _MANY_ROWS else 0):
                yield case, *_halves(source, rng), "halves"
        elif number % 2 and case.family == "fabricated":
            continue
        if any(element.description for element in source):
            yield case, _bare(source), target, case.matches, "one description"
        elif case.suite not in _LISTED and any(element.values for element in (*source, *target)):
            yield case, _bare(source), _bare(target), case.matches, "bare"
        if (
            all(any(e.values for e in schema) for schema in case.schemas)
            and case.suite not in _LISTED
            and not case.suite.startswith("export")
        ):
            hashed = [replace(e, names=(Name(f"{rng.getrandbits(32):08x}"),)) for e in target]
            yield case, source, Schema("", tuple(hashed)), case.matches, "hashed"
        if case.family != "fabricated" and (opposed := _opposed(case, rng)):
            yield case, *opposed, "opposed"
            yield case, *map(_bare, opposed[:2]), opposed[2], "opposed"

    for case in cases:
        if not case.is_table and case.suite not in ("multifarm", "translated"):
            for _ in range(min(len(case.matches) // 4, 80)):
                yield case, *_near_misses(case, rng), "near misses"

    # These two suites share their subjects with no other.
    strangers = [case for case in cases if case.suite in ("valentine-opendata", "conference")]
    for case in cases:
        others = [other for other in strangers if other.is_table == case.is_table]
        if case.suite == "everyday":
            other = rng.choice([c for c in cases if c.suite == case.suite]).schemas[1]
            labels = [{phrase(e.label) for e in schema} for schema in (*case.schemas, other)]
            if labels[2].isdisjoint(labels[0] | labels[1]):
                yield case, case.schemas[0], other, set(), "unrelated"
                yield case, _bare(case.schemas[0]), _bare(other), set(), "unrelated"
                tiny = [_narrowed(schema, rng, 3) for schema in (case.schemas[0], other)]
                yield case, *tiny, set(), "unrelated"
                yield case, *map(_bare, tiny), set(), "unrelated"
                first = rng.choice([1, 1990, 2015])
                yield case, *(_numbered(schema, first) for schema in tiny), set(), "unrelated"
        elif case.family not in ("fabricated", "conference", "common-kg", "bio-ml") and others:
            for schema in case.schemas[: 1 if case.is_table else 2]:
                other = rng.choice(others).schemas[0]
                if case.is_table:
                    schema, other = _narrowed(schema, rng), _narrowed(other, rng)
                    yield case, _bare(schema), _bare(other), set(), "unrelated"
                else:
                    other = _without_names_of(schema, other)
                yield case, schema, other, set(), "unrelated"


def _bare(schema: Schema) -> Schema:
    names_only = {"values": Values(), "type": DataType.UNKNOWN, "description": ""}
    return replace(schema, elements=tuple(replace(e, **names_only) for e in schema))


def _numbered(schema: Schema, first: int) -> Schema:
    """One column as a series, such as `sales 2015`, `sales 2016` and so on."""
    column = next(element for element in schema if element.kind is Kind.COLUMN)
    names = (f"{column.label} {number}" for number in range(first, first + 4))
    return _of(schema, [replace(column, id=name, names=(Name(name),)) for name in names])


def _misspelt(values: Values, rng: random.Random) -> Values:
    def cell(text: str) -> str:
        at = rng.randrange(len(text) or 1)
        typo = rng.choice(digits if text[at : at + 1].isdigit() else ascii_lowercase)
        return text[:at] + typo + text[at + 1 :] if text[at : at + 1].isalnum() else text

    return replace(values, cells=tuple(map(cell, values.cells)))


def _opposed(case: Case, rng: random.Random) -> tuple[Schema, Schema, set[tuple[str, str]]] | None:
    """A few true pairs, and a `start date` whose partner has become an `end date`."""

    def words(element):
        return stems(lexicon().spelt_out(split(phrase(element.label))))

    source, target = case.schemas
    pairs = [(source[s], target[t]) for s, t in sorted(case.matches) if s in source and t in target]
    rng.shuffle(pairs)
    for (left, right), scale in product(pairs, lexicon().opposites):
        for pole, other in (scale, scale[::-1]):
            if pole.isdisjoint(words(left)) or pole.isdisjoint(words(right)):
                continue
            name = " ".join(rng.choice(sorted(other)) if w in pole else w for w in words(right))
            rest = [p for p in pairs if (pole | other).isdisjoint(words(p[0]) + words(p[1]))][:5]
            sides = zip((left, replace(right, names=(Name(name),))), *rest, strict=True)
            made = (
                _of(s, list({e.id: e for e in side}.values()))
                for s, side in zip(case.schemas, sides, strict=True)
            )
            return *made, {(s.id, t.id) for s, t in rest}
    return None


def _near_misses(case: Case, rng: random.Random) -> tuple[Schema, Schema, set[tuple[str, str]]]:
    """A few true pairs, and one or two terms whose partner has given way to a parent, a child or
    a sibling of like name. They are the last ones left, and still do not match."""
    source, target = case.schemas
    matches = case.matches
    pairs = [(source[s], target[t]) for s, t in sorted(matches) if s in source and t in target]
    pairs = rng.sample(pairs, min(len(pairs), 30))

    def words(element):
        return set(stems(split(phrase(element.label))))

    kept, misses = pairs[: rng.randint(2, 7)], []
    for left, right in pairs[len(kept) :]:
        parents = target.parents(right)
        kin = [*parents, *target.children(right), *(e for p in parents for e in target.children(p))]
        alike = [e for e in kin if words(e) & words(left) and (left.id, e.id) not in matches]
        if alike and len(misses) < 2:
            misses.append((left, rng.choice(alike)))
    sides, gone = [], {t for s, t in matches if any(s == left.id for left, _ in misses)}
    for schema, own in zip(case.schemas, zip(*kept, *misses, strict=True), strict=True):
        above = [parent for element in own for parent in schema.parents(element)[:1]]
        ids = {e.id: e for e in (*own, *above) if e.id not in gone or schema is source}
        within = (replace(e, links=tuple(k for k in e.links if k.to in ids)) for e in ids.values())
        sides.append(Schema("", tuple(within)))
    return *sides, {(s, t) for s, t in matches if s in sides[0] and t in sides[1]}


def _without_names_of(schema: Schema, other: Schema) -> Schema:
    """Whatever their subjects, two ontologies that have a `Person` do match there."""

    def wording(element):
        return frozenset(stems(lexicon().plain(split(phrase(element.label)))))

    taken = set(map(wording, schema))
    kept = (replace(e, context_only=e.context_only or wording(e) in taken) for e in other)
    return replace(other, elements=tuple(kept))


def _narrowed(schema: Schema, rng: random.Random, widest: int = 40) -> Schema:
    columns = [e for e in schema if e.kind is Kind.COLUMN and e.names]
    start = rng.randrange(max(len(columns) - widest, 1))
    columns = columns[start : start + widest]
    return _of(schema, rng.sample(columns, rng.randint(min(len(columns), 5), len(columns))))


def _of(schema: Schema, columns: list) -> Schema:
    tables = {id: schema[id] for column in columns for id in column.linked(LinkType.PARENT)}
    within = [replace(e, links=tuple(k for k in e.links if k.to in tables)) for e in columns]
    return Schema("", (*tables.values(), *within))


def _halves(schema: Schema, rng: random.Random) -> tuple[Schema, Schema, set[tuple[str, str]]]:
    """Two tables with other rows and only some columns in common, one with shortened names."""
    columns = [e for e in _narrowed(schema, rng) if e.kind is Kind.COLUMN]
    shared = max(round(len(columns) * rng.choice([0, 0.1, 0.3, 0.5, 0.7, 1])), 1)
    style = rng.choice(["whole", "clipped", "clipped", "no vowels", "mixed"])
    left = [
        replace(e, values=replace(e.values, cells=e.values.cells[:400:2]))
        for e in columns[:shared] + columns[shared::2]
    ]
    right = [
        replace(
            e,
            names=(Name(_shortened(e.label, style, rng)),),
            values=replace(e.values, cells=e.values.cells[1:400:2]),
            description=e.description[len(e.description) // 2 :],
        )
        for e in columns[:shared] + columns[shared + 1 :: 2]
    ]
    if rng.random() < 0.25:
        right = [replace(e, values=_misspelt(e.values, rng)) for e in right]
    # Some of the columns that do not match are named as if they did.
    for at, namesake in enumerate(left[shared:][: len(right) - shared], shared):
        if rng.random() < 0.25:
            name = (
                f"{namesake.label} {right[at].label[:4]}"
                if rng.random() < 0.5
                else namesake.label[:-1]
            )
            right[at] = replace(right[at], names=(Name(_shortened(name, style, rng)),))
    return _of(schema, left), _of(schema, right), {(e.id, e.id) for e in columns[:shared]}


def _shortened(name: str, style: str, rng: random.Random) -> str:
    def piece(word: str) -> str:
        way = rng.choice(["whole", "clipped", "no vowels"]) if style == "mixed" else style
        if way == "whole" or not (word.isascii() and word.isalpha()):
            return word
        if way == "clipped":
            return word[: rng.randint(1, 4)]
        return word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou")

    return rng.choice(["", "_"]).join(map(piece, split(phrase(name))))
