"""The vectorised parts of the matchers, against plain versions."""

import math
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from askalign.matchers import abbreviations, retrieval
from askalign.matchers.names import Names
from askalign.matchers.pool import Pool
from askalign.matchers.retrieval import nearest
from askalign.matchers.vectors import crossed, ngrams, normalised
from askalign.matchers.wording import Wording
from askalign.words import phrase, split, stems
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
    parts, pairs = crossed(starts, ends)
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
    monkeypatch.setattr(retrieval, "_EXACT_PAIRS", 0)
    assert (
        0.95 * len(exact) < len(exact & set(map(tuple, nearest(queries, rows, 2).T))) < len(exact)
    )


def test_wording_explains_each_word_by_the_likest():
    rng = random.Random(0)
    words = ["renal", "renin", "artery", "arterial", "vein", "left", "7"]
    labels = [
        sorted({" ".join(rng.sample(words, rng.randint(1, 4))) for _ in range(12)}) for _ in "st"
    ]
    pool = Pool(columns("s", *labels[0]), columns("t", *labels[1]))
    names = Names(pool)
    aliases = pool.starts[np.array(list(product(*pool.sides))).T]

    def share(own, other):
        own, other = (names.words[slice(*names.starts[at : at + 2])] for at in (own, other))
        best = [names.spelt_alike(np.array([[word] * len(other), other])).max() for word in own]
        return np.average(best, weights=names.rarity[own])

    expected = [min(share(a, b), share(b, a)) for a, b in aliases.T]
    wording = Wording(aliases, names.words, names.starts, names.rarity)
    assert wording.explain(names.spelt_alike(wording.facing)).less == pytest.approx(
        expected, abs=1e-5
    )


def test_abbreviations_are_ordered_by_plausibility():
    def cost(short):
        return abbreviations.cost((short,), ("date", "of", "birth"))

    assert cost("dob") == cost("dtbrth") == 0 < cost("debh") < cost("birth") < math.inf
    assert cost("bod") == cost("ate") == math.inf
