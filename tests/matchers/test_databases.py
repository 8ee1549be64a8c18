"""Tables first: keys, pairs of tables, and what a user says of them or confirmed before."""

import numpy as np
import pytest

import askalign
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles.tables import NO_TABLE, Tables
from askalign.matchers.table_pairs import table_pairs
from askalign.proposals.from_matchers import Matching
from tests.synthetic import columns

CLINIC = """
CREATE TABLE vet_owners (oid int PRIMARY KEY, name text, phone text, zip text, created date);
CREATE TABLE vet_animals (
  aid int PRIMARY KEY, oid int, name text, species text, born date, created date);
CREATE TABLE vet_bills (
  bid int PRIMARY KEY, animal_id int, total numeric, paid boolean, created date);
"""
PRACTICE = """
CREATE TABLE clients (id int, full_name text, telephone text, postcode text, created_at date);
CREATE TABLE pets (
  id int, client_id int, name text, species text, birth_date date, created_at date);
CREATE TABLE invoices (id int, pet_id int, amount numeric, is_paid boolean, created_at date);
CREATE TABLE quotes (id int, pet_id int, amount numeric, accepted boolean, created_at date);
"""


@pytest.fixture(scope="module")
def schemas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("databases")
    for name, text in ("clinic.sql", CLINIC), ("practice.sql", PRACTICE):
        (folder / name).write_text(text)
    return [askalign.read_schema(folder / name) for name in ("clinic.sql", "practice.sql")]


def believed(source, target, **options):
    proposal = Matching(**options)(source, target, ())
    return dict(zip(proposal.pairs, proposal.belief.probabilities.tolist(), strict=True))


def test_undeclared_keys_are_inferred_from_names(schemas):
    index = ElementIndex(*schemas)
    tables = Tables(index)
    identified = {
        element.id: index.elements[tables.elements[table]].id
        for element, table, own in zip(index.elements, tables.identified, tables.of, strict=True)
        if table not in (NO_TABLE, own)
    }
    assert identified == {
        "vet_animals.oid": "vet_owners",
        "vet_bills.animal_id": "vet_animals",
        "pets.client_id": "clients",
        "invoices.pet_id": "pets",
        "quotes.pet_id": "pets",
    }
    assert tables.primary.sum() == 7


def test_common_columns_follow_their_tables(schemas):
    likely = {pair for pair, p in believed(*schemas).items() if p > 0.5}
    assert likely >= {
        ("vet_owners.created", "clients.created_at"),
        ("vet_animals.created", "pets.created_at"),
        ("vet_animals.oid", "pets.client_id"),
        ("vet_bills.bid", "invoices.id"),
    }
    assert not {t for s, t in likely if s.startswith("vet_owners") and not t.startswith("clients")}


def test_table_pairs_follow_from_column_pairs(schemas):
    ranked = table_pairs(*schemas, [(*pair, p) for pair, p in believed(*schemas).items()])
    assert {pair[:2] for pair in ranked[:3]} == {
        ("vet_owners", "clients"),
        ("vet_animals", "pets"),
        ("vet_bills", "invoices"),
    }
    three = [
        (f"vet_bills.{s}", f"quotes.{t}", 0.5)
        for s, t in [("bid", "id"), ("total", "amount"), ("paid", "accepted")]
    ]
    assert table_pairs(*schemas, three) == [("vet_bills", "quotes", 0.5)]


def test_a_stated_pair_of_tables_lifts_its_columns(schemas):
    pair = "vet_bills.total", "quotes.amount"
    stated = believed(*schemas, table_pairs=[("VET_BILLS", "quotes")])
    assert believed(*schemas)[pair] + 0.1 < stated[pair]


def test_excluded_and_unwanted_tables_get_no_candidates(schemas):
    rest = believed(*schemas, excluded_table_pairs=[("vet_bills", "invoices")])
    assert not [s for s, t in rest if s.startswith("vet_bills") and t.startswith("invoices")]
    assert rest["vet_bills.total", "quotes.amount"] > 0.5
    assert {t.partition(".")[0] for _, t in believed(*schemas, target_tables=["pets"])} == {"pets"}


def test_a_mistaken_table_is_refused(schemas):
    with pytest.raises(askalign.InputError, match="has no table 'pet': it has clients, pets"):
        believed(*schemas, target_tables=["pet"])
    both = [("vet_bills", "quotes")]
    with pytest.raises(askalign.InputError, match="both stated and excluded"):
        believed(*schemas, table_pairs=both, excluded_table_pairs=both)


def test_a_confirmed_pair_teaches_the_next_file_in_another_spelling():
    job = columns("next", "VEHICLE_REF", "DEPOT", "km"), columns("t", "asset", "site", "odometer")
    memory = [("Vehicle Ref", "site"), ("gone", "no such target")]
    before, after = believed(*job), believed(*job, memory=memory)
    assert before["VEHICLE_REF", "site"] < 0.5 < 0.9 < after["VEHICLE_REF", "site"] < 1
    assert after["DEPOT", "site"] < before["DEPOT", "site"]


def test_the_memory_of_another_target_changes_nothing():
    job = columns("s", "qty", "town"), columns("t", "quantity", "city")
    assert believed(*job, memory=[("qty", "stock")]) == pytest.approx(believed(*job))


def test_the_reasons_add_up_to_the_prior(schemas):
    proposal = Matching(memory=[("phone", "clients.telephone")])(*schemas, ())
    assert np.sum(list(proposal.contributions.values()), axis=0) == pytest.approx(
        proposal.belief.prior
    )
    at = proposal.pairs.index(("vet_animals.species", "pets.species"))
    assert min(proposal.contributions[reason][at] for reason in ("names", "meaning", "tables")) > 0
