"""Pairs that look alike and are not, and pairs that look unlike and are. A folder is one job."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

import askalign
from askalign.proposals.from_matchers import Matching
from askalign.schema import Name, Schema
from tests.matchers.jobs import found, match, table, terms


def job(name):
    """The chosen pairs, and every pair's probability, by label."""
    alignment = match(*sorted((Path(__file__).parent / "near-misses" / name).iterdir()))

    def labels(pair):
        return alignment.source[pair.source].label, alignment.target[pair.target].label

    return set(map(labels, alignment)), {labels(p): p.probability for p in alignment.candidates}


def same(*labels):
    return set(zip(labels, labels, strict=True))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("opposites", same("gout", "asthma", "migraine")),
        ("narrower", same("vehicle", "bicycle", "truck", "bus")),
        ("related-synonym", same("vehicle", "bicycle", "truck", "bus")),
        ("two-partners", same("vehicle", "bicycle", "truck", "bus")),
        (
            "two-names",
            same("chickenpox", "asthma", "gout", "migraine") | {("Varicella", "chickenpox")},
        ),
        ("xref", same("disease", "gout", "asthma") | {("Bright disease", "glomerulonephritis")}),
        ("disjoint", same("animal", "plant", "dog", "oak")),
        ("empty-column", {("Booking Date", "date"), ("Amount", "amount")}),
        (
            "german",
            {
                ("Datum", "date"),
                ("Betrag", "amount"),
                ("Kategorie", "category"),
                ("Beschreibung", "description"),
                ("Kontostand", "balance"),
            },
        ),
    ],
)
def test_exactly_the_right_pairs_are_chosen(name, expected):
    assert job(name)[0] == expected


@pytest.mark.parametrize("name", ["shops", "wide-shops"])
def test_two_shops_differ_in_their_goods_and_not_in_their_columns(name):
    chosen, probabilities = job(name)
    assert ("Name", "Title") in chosen
    prices = {t: p for (s, t), p in probabilities.items() if s == "Regular price"}
    assert max(prices, key=prices.get) == "Variant Price"
    assert prices["Variant Price"] > 0.2
    assert probabilities["Name", "Title"] > 0.6
    assert 0.1 < probabilities["Type", "Type"] < 0.8


def test_equal_contents_settle_a_pair_whatever_the_names():
    rng = random.Random(0)
    first, second = ([str(rng.randrange(10_000)) for _ in range(30)] for _ in range(2))
    source = table(width="|".join(first), height="|".join(second))
    target = table(height="|".join(first[::-1]), width="|".join(second))
    assert found(source, target) == {("width", "height"), ("height", "width")}


def test_rows_that_are_numbered_alike_settle_nothing(tmp_path):
    for name, other in ("ticket", "seat"), ("planet", "moons"):
        rows = "".join(f"{row},{name[0] * (row % 3 + 1)}\n" for row in range(1, 30))
        (tmp_path / f"{name}.csv").write_text(f"{name},{other}\n{rows}")
    assert all(p.probability < 0.9 for p in match(tmp_path / "ticket.csv", tmp_path / "planet.csv"))


def test_a_cross_reference_that_many_terms_share_is_no_clue():
    def citing(*labels):
        return Schema("", tuple(replace(e, xrefs=("ICD:R69",)) for e in terms(*labels)))

    source = citing("gout", "asthma", "mumps", "scurvy", "anaemia")
    assert found(source, citing("gout", "acne", "rabies", "cholera", "vertigo")) == same("gout")


def test_a_cross_reference_is_followed_beyond_what_retrieval_finds():
    source = terms(*(f"part {number}" for number in range(150)))
    target = terms(*(f"part {number}" for number in range(150)))
    cited = replace(target["part 7"], id="X:1", names=(Name("qzx"),))
    citing = replace(source["part 7"], id="a", names=(Name("wheel"),), xrefs=("X:1",))
    proposal = Matching()(source.extended([citing]), target.extended([cited]), ())
    assert proposal.belief.probabilities[proposal.pairs.index(("a", "X:1"))] > 0.9


@pytest.mark.parametrize(
    ("files", "pair"),
    [
        (("supplier-january.csv", "catalogue.sql"), ("article_no", "sku")),
        (("crm.csv", "billing.csv"), ("dob", "BirthDate")),
    ],
)
def test_the_examples_find_their_obvious_pairs(files, pair):
    source, target = (askalign.read_schema(Path("examples") / file) for file in files)
    assert pair in {
        (source[s].label if s in source else s, target[t].label) for s, t in found(source, target)
    }
