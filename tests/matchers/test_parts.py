"""The vectorised parts of the matchers, against plain versions."""

import math
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from askalign.matchers import abbreviations
from askalign.matchers.candidates import Candidates, Estimate
from askalign.matchers.ends import distinct
from askalign.matchers.features import permitted, rivals
from askalign.matchers.index import ElementIndex
from askalign.matchers.nearest import nearest
from askalign.matchers.profiles import Profiles
from askalign.matchers.profiles.names import NameProfiles
from askalign.matchers.vectors import cross_parts, dots, ngrams, normalised
from askalign.matchers.word_alignment import WordAlignment
from askalign.schema import (
    Element,
    Kind,
    Link,
    LinkType,
    Name,
    Schema,
    Scope,
    Values,
    shape,
)
from askalign.text.descriptions import focused
from askalign.text.tokens import phrase, split, stems
from tests.synthetic import columns


@pytest.mark.parametrize(
    "names",
    [
        ("birthDate", "BIRTH_DATE", "Birth date", "birth-dates"),
        ("userIDs", "user ids"),
        ("Crohn's disease", "crohn disease"),
        ("2nd rib", "second rib", "II rib"),
        ("oesophageal tumours", "oesophageal tumor"),
        ("Größe", "GROSSE"),
    ],
)
def test_spellings_of_one_name(names):
    assert len({stems(split(phrase(name))) for name in names}) == 1


@pytest.mark.parametrize("words", [("दिन", "दान"), ("ガス", "カス"), ("ป่า", "ปา")])
def test_marks_that_spell_a_word_are_kept(words):
    assert ["".join(split(word)) for word in words] == list(words)


def test_a_synonym_in_a_script_without_case_is_no_acronym():
    names = (Name("potato"), Name("土豆", Scope.EXACT), Name("POT", Scope.EXACT))
    schema = Schema("s", (Element("a", Kind.CLASS, names),))
    closeness = {
        variant.text: variant.closeness for variant in ElementIndex(schema, schema).variants
    }
    assert closeness["pot"] < 0.5 < 0.9 < closeness["土豆"]


def test_ngrams_count_runs_within_each_text():
    rng = random.Random(0)
    texts = ["".join(rng.choices("ab é字", k=rng.randrange(9))) for _ in range(40)]
    counts = [Counter(text[at : at + 3] for at in range(len(text) - 2)) for text in texts]
    expected = [[sum(a[gram] * b[gram] for gram in a) for b in counts] for a in counts]
    rows = ngrams(texts, 3)
    assert (rows @ rows.T).toarray().tolist() == expected


def test_crossed_lists_every_pair_of_parts():
    rng = np.random.default_rng(0)
    starts, ends = np.r_[0, rng.integers(0, 4, 10).cumsum()], rng.integers(0, 10, (2, 30))
    expected = [
        (a, b, pair)
        for pair, (s, t) in enumerate(ends.T)
        for a, b in product(range(*starts[s : s + 2]), range(*starts[t : t + 2]))
    ]
    parts, pairs = cross_parts(starts, ends)
    assert list(zip(*parts, pairs, strict=True)) == expected


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_nearest_equals_a_full_sort(form):
    rng = np.random.default_rng(0)
    queries, rows = rng.random((30, 8), np.float32), rng.random((50, 8), np.float32)
    best = np.argsort(-queries @ rows.T, axis=1)[:, :3]
    expected = {(query, row) for query in range(30) for row in best[query]}
    assert set(map(tuple, nearest(form(queries), form(rows), 3).T)) == expected


def test_the_clustered_search_finds_nearly_every_nearest_row(monkeypatch):
    rng = np.random.default_rng(0)
    rows = normalised(rng.normal(size=(60, 32)).repeat(50, axis=0) + rng.normal(size=(3000, 32)))
    queries = rows[::3] + rng.normal(0, 0.05, (1000, 32))
    exact = set(map(tuple, nearest(queries, rows, 2).T))
    monkeypatch.setattr("askalign.matchers.nearest.MAX_EXACT_PAIRS", 0)
    assert (
        0.95 * len(exact) < len(exact & set(map(tuple, nearest(queries, rows, 2).T))) < len(exact)
    )


def test_wording_explains_each_word_by_the_likest():
    rng = random.Random(0)
    words = ["renal", "renin", "artery", "arterial", "vein", "left", "7"]
    labels = [
        sorted({" ".join(rng.sample(words, rng.randint(1, 4))) for _ in range(12)}) for _ in "st"
    ]
    index = ElementIndex(columns("s", *labels[0]), columns("t", *labels[1]))
    names = NameProfiles(index)
    variants = index.starts[np.array(list(product(*index.sides))).T]

    def share(own, other):
        own, other = (names.words[slice(*names.starts[at : at + 2])] for at in (own, other))
        best = [names.spelt_alike(np.array([[word] * len(other), other])).max() for word in own]
        return np.average(best, weights=names.idf[own])

    expected = [min(share(a, b), share(b, a)) for a, b in variants.T]
    alignment = WordAlignment(variants, names.words, names.starts, names.idf)
    assert alignment.explain(names.spelt_alike(alignment.facing)).less == pytest.approx(
        expected, abs=1e-5
    )


def test_abbreviations_are_ordered_by_plausibility():
    def cost(short):
        return abbreviations.cost((short,), ("date", "of", "birth"))

    assert cost("dob") == cost("dtbrth") == 0 < cost("debh") < cost("birth") < math.inf
    assert cost("bod") == cost("ate") == math.inf


@pytest.mark.parametrize(
    ("name", "reading"),
    [
        ("cust_dob", "customer date of birth"),
        ("admittime", "admit time"),
        ("firstname", "first name"),
        ("valid", "valid"),
        ("update", "update"),
    ],
)
def test_a_label_is_spelt_out(name, reading):
    assert ElementIndex(columns("s", name), columns("t", "x")).variants[0].text == reading


def test_initials_are_learnt_from_the_job():
    source = columns("s", "wq_officer", "wq_grade")
    index = ElementIndex(source, columns("t", "water quality officer", "water quality level"))
    assert index.variants[0].text == "water quality grade"


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_a_shared_paragraph_is_divided_among_its_columns(case):
    text = "intime gives the time of arrival, and outtime gives the time of leaving the ward."
    parent = (Link(LinkType.PARENT, "t"),)
    both = [
        Element(id, Kind.COLUMN, (Name(case(id)),), text, links=parent)
        for id in ("intime", "outtime")
    ]
    schema = Schema("s", (Element("t", Kind.TABLE), *both))
    assert ["arrival" in focused(schema)[column.id] for column in both] == [True, False]
    assert ["leaving" in focused(schema)[column.id] for column in both] == [False, True]


def test_a_list_permits_values_that_are_spelt_a_little_otherwise():
    def side(permitted, **columns):
        elements = (
            Element(id, Kind.COLUMN, (Name(id),), values=Values(tuple(cells.split("|")), permitted))
            for id, cells in columns.items()
        )
        return Schema("", tuple(elements))

    data = side(False, x="sandy-loam|sandy-loam|heavy clays|heavy clays")
    index = ElementIndex(data, side(True, a="sandy loam|heavy clay|peat", b="oak|birch|alder"))
    evidence = permitted.compare(Candidates(Profiles.of(index), np.array([[0, 0], [1, 2]])))
    assert evidence["values permitted"][0] > 0.5
    assert evidence["values permitted"][1] == 0
    assert evidence["values not permitted"][1] == -1


def test_rivals_equal_a_plain_count():
    rng = np.random.default_rng(0)
    ends = distinct(rng.integers(0, 6, (2, 25)) + np.array([[0], [6]]), 12)
    log_odds, chances = rng.normal(0, 3, len(ends[0])), rng.random(len(ends[0]))
    others = [
        [(row == row[at]) & (np.arange(len(row)) != at) for row in ends]
        for at in range(len(chances))
    ]
    behind = [
        np.mean([np.clip(own - log_odds[o].max(initial=-np.inf), -4, 0) for o in both])
        for own, both in zip(log_odds, others, strict=True)
    ]
    evidence = rivals.contest(Candidates(None, ends), Estimate(log_odds, chances, {}))
    assert evidence["behind rivals"] == pytest.approx(behind)
    crowds = [max(chances[o].sum() for o in both) for both in others]
    assert evidence["likely rivals"] == pytest.approx(-np.log1p(crowds))


@pytest.mark.parametrize(
    ("value", "expected"),
    [("AB-1234", "a-9999"), ("\u0939\u093f\u0902\u0926\u0940", "a"), ("\U0001f600 5", "a 9")],
)
def test_a_shape_keeps_nothing_of_the_content(value, expected):
    assert shape(value) == expected


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("count", [0, 3, 400])
def test_dots_are_the_same_whether_pairs_are_few_or_many(form, count):
    rng = np.random.default_rng(0)
    rows, others = rng.random((2, 90, 5), np.float32)
    ends = rng.integers(0, 45, (2, count)) + np.array([[0], [45]])
    expected = [rows[a] @ others[b] for a, b in ends.T]
    assert dots(form(rows), ends, form(others)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "other", "reading"),
    [
        ("INAMOUNT", "x", "in amount"),
        ("Rechnungsdatum", "x", "invoice date"),
        ("part_no", "x", "part number"),
        ("alowd_amt", "allowed", "allowed amount"),
        ("sign", "design", "sign"),
    ],
)
def test_a_label_is_segmented_translated_and_completed(name, other, reading):
    assert ElementIndex(columns("s", name), columns("t", other)).variants[0].text == reading


def test_foreign_names_are_told_from_terse_ones_without_any_accent():
    dutch = columns("s", "waterloop", "oeverzijde", "bedekking", "waarnemer", "maatregel")
    terse = columns("t", "cstmr_nm", "ordr_dt", "shppng_addr", "descr", "qntty")
    assert Profiles.of(ElementIndex(dutch, terse)).embeddings.languages == ["other", "en"]
