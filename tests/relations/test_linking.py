from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from askalign import Aligner
from askalign.errors import InputError
from askalign.matchers.index import ElementIndex
from askalign.proposals.from_terms import Linking
from askalign.readers.mappings.mapping_set import MappingSet
from askalign.relations import profiles
from askalign.relations.arrays import ranks, shares
from askalign.relations.hierarchy import MAX_LEVELS, Hierarchy
from askalign.schema import Element, Kind, Link, LinkType, Name, Schema


def terms(text, **changes):
    """`child<parent, ...`, with labels for ids."""
    entries = (entry.strip().partition("<") for entry in text.split(","))
    elements = (
        Element(id, Kind.CONCEPT, (Name(id),), links=(Link(LinkType.PARENT, up),) if up else ())
        for id, _, up in entries
    )
    return Schema(
        "terms", tuple(replace(e, **changes.get(e.id, {})) for e in elements), term_list=True
    )


VEHICLES = terms(
    "vehicle, car<vehicle, bicycle<vehicle, boat<vehicle, sailing boat<boat, truck<vehicle,"
    "bus<vehicle, aircraft<vehicle, helicopter<aircraft"
)


def links(source, target=VEHICLES, **options):
    alignment = Aligner(source, target, answers=False, **options).alignment()
    return {pair.source: (pair.target, pair.relation) for pair in alignment}


def test_an_exact_term_or_else_the_nearest_broader_one():
    assert links(terms("bicycles, electric car, sports car, fishing boat, school bus, cheese")) == {
        "bicycles": ("bicycle", "exact"),
        "electric car": ("car", "broader"),
        "sports car": ("car", "broader"),
        "fishing boat": ("boat", "broader"),
        "school bus": ("bus", "broader"),
    }


def test_a_narrower_term_is_not_called_exact():
    found = links(terms("boat, car"), terms("sailing boat, car, truck"))
    assert found == {"boat": ("sailing boat", "narrower"), "car": ("car", "exact")}


def test_exact_relations_leave_narrower_terms_out():
    found = links(terms("bicycle, truck, bus, bicycles, cheese"), relations="exact")
    assert found == {
        id: (id.replace("cles", "cle"), "exact") for id in ("bicycle", "truck", "bus", "bicycles")
    }


def test_a_parent_settles_what_a_label_leaves_open():
    target = terms(
        "animals, bats and flying mammals<animals, sports goods, bats and rackets<sports goods"
    )
    for parent, expected in ("wildlife", "bats and flying mammals"), ("sport", "bats and rackets"):
        assert links(terms(f"{parent}, bats<{parent}"), target)["bats"][0] == expected


def test_an_exclusion_is_no_evidence_for_what_it_excludes():
    target = terms("fruit (except citrus), lemons and oranges, vegetables")
    assert links(terms("citrus"), target)["citrus"][0] == "lemons and oranges"


def test_a_cross_reference_decides():
    cited = {"xrefs": ("Q:1",)}
    found = links(terms("car, Routemaster", Routemaster=cited), terms("car, bus, route", bus=cited))
    assert found["Routemaster"] == ("bus", "exact")


def test_probabilities_and_reasons_add_up():
    proposal = Linking()(terms("electric car, boat, cheese"), VEHICLES, [("cheese", "bus")])
    assert ("cheese", "bus") in proposal.pairs
    assert np.bincount(proposal.ends[0], expit(proposal.belief.log_odds)).max() <= 1 + 1e-6
    assert sum(proposal.contributions.values()) == pytest.approx(proposal.belief.prior)
    assert proposal.relations.sum(axis=1) == pytest.approx(1)


def test_given_links_do_not_compete_with_each_other(tmp_path):
    file = tmp_path / "given.tsv"
    file.write_text("source\ttarget\nbus or truck\tbus\nbus or truck\ttruck\nbicycle\tboat\n")
    proposal = Linking(only=MappingSet.read(file))(terms("bus or truck, bicycle"), VEHICLES, ())
    found = dict(zip(proposal.pairs, expit(proposal.belief.log_odds), strict=True))
    assert found.pop(("bicycle", "boat")) < 0.05
    assert len(found) == 2
    assert sum(found.values()) > 1


def test_names_beyond_the_limit_of_embedding_are_still_linked(monkeypatch):
    monkeypatch.setattr(profiles, "MAX_NAMES_EMBEDDED", 2)
    found = links(terms("bicycles, school bus, truck"))
    assert [found[id][0] for id in ("bicycles", "school bus", "truck")] == [
        "bicycle",
        "bus",
        "truck",
    ]


@pytest.mark.parametrize("text", ["car", "?", "?<!, !<?", "汽车"])
def test_odd_lists_give_a_result(text):
    for source, target in (terms(text), terms("car")), (terms("car"), terms(text)):
        proposal = Linking(encoder="sentence-transformers/all-MiniLM-L6-v2")(source, target, ())
        assert np.isfinite(proposal.belief.log_odds).all()


def test_refusals():
    with pytest.raises(InputError, match="one best link"):
        Linking(cardinality="many-to-many")
    with pytest.raises(InputError, match="obsolete"):
        Linking()(terms("car", car={"obsolete": True}), VEHICLES, ())


def test_ranks_and_shares_equal_plain_loops():
    rng = np.random.default_rng(0)
    groups, scores = rng.integers(0, 20, 200), rng.normal(0, 5, 200)
    rivals = [scores[groups == group] for group in groups]
    pairs = list(zip(scores, rivals, strict=True))
    assert ranks(scores, groups).tolist() == [(others > own).sum() for own, others in pairs]
    expected = [np.exp(own) / (1 + np.exp(others).sum()) for own, others in pairs]
    assert shares(scores, groups) == pytest.approx(expected)


def test_a_lineage_is_cut_off():
    chain = terms(",".join(["t00", *(f"t{n + 1:02}<t{n:02}" for n in range(30))]))
    counts = Hierarchy(ElementIndex(chain, terms("x"))).ancestor_counts
    assert counts[:-1].tolist() == [min(n, MAX_LEVELS) + 1 for n in range(31)]


def test_an_acronym_beside_its_expansion_is_a_name():
    source = terms("gif", gif={"names": (Name("GIF, Graphics Interchange Format"),)})
    assert links(source, terms("format, GIF<format, PNG<format")) == {"gif": ("GIF", "exact")}
