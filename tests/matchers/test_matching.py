"""What users of matchers expect, with the real encoder and the shipped weights."""

import csv
import random
from dataclasses import replace

import pytest
from scipy.special import logit

import askalign
from askalign.models.encoder import ENGLISH, load_encoder
from askalign.schema import Kind, Name, Schema
from askalign.verifiers.local import LocalVerifier
from tests.matchers.jobs import found, match, table, terms
from tests.synthetic import columns


def test_identical_schemas_match_throughout(tables):
    ids = [element.id for element in askalign.read_schema(tables[0])]
    assert found(tables[0], tables[0]) == set(zip(ids, ids, strict=True))
    assert found(columns("a", *ids), columns("b", *ids)) == set(zip(ids, ids, strict=True))


def test_unrelated_inputs_give_no_matches(tables):
    weather = table(
        station="EGLL|KJFK|LFPG",
        wind_speed="12.5|3.1|22",
        cloud="overcast|clear|fog",
        hpa="1013|998|1021",
    )
    assert found(tables[0], weather) == set()
    organs = terms("organ", "heart<organ", "lung<organ", "kidney<organ")
    assert found(organs, terms("vehicle", "lorry<vehicle", "bicycle<vehicle")) == set()


def test_the_order_of_columns_and_rows_changes_nothing(tables, tmp_path):
    header, *rows = csv.reader(tables[0].read_text().splitlines())
    with (tmp_path / "crm.csv").open("w", newline="") as file:
        csv.writer(file).writerows(row[::-1] for row in [header, *reversed(rows)])
    first, second = match(tables[0], tables[1]), match(tmp_path / "crm.csv", tables[1])
    assert [p[:2] for p in second] == [p[:2] for p in first]
    assert [p[2] for p in second] == pytest.approx([p[2] for p in first], abs=1e-5)


def test_reasons_add_up_and_the_best_heads_the_alternatives(tables):
    alignment = match(*tables[:2])
    for pair in alignment:
        assert sum(alignment.reasons(pair).values()) == pytest.approx(logit(pair.probability))
        assert alignment.alternatives(pair.source)[0].chosen
    assert {"names", "meaning", "values", "competition"} <= set(
        alignment.reasons(alignment.pairs[0])
    )


def test_two_columns_that_spell_one_are_a_group(tables):
    pairs = found(*tables[:2])
    assert {s for s, t in pairs if t == "FullName"} == {'["first_name", "last_name"]'}
    assert ("FullName", '["first_name", "last_name"]') in found(tables[1], tables[0])


@pytest.mark.parametrize(
    "short",
    [
        ["CustNm", "OrdDt", "ShipAddr", "UnitPr", "Qty"],
        ["cstmr_nm", "rdr_dt", "shppng_ddrss", "nt_prc", "qntty"],
        ["T1_CUSTOMERNAME", "T1_ORDERDATE", "T1_SHIPPINGADDRESS", "T1_UNITPRICE", "T1_QUANTITY"],
    ],
)
def test_abbreviations_and_shared_prefixes(short):
    long = ["customer name", "order date", "shipping address", "unit price", "quantity"]
    assert found(columns("a", *long), columns("b", *short)) == set(zip(long, short, strict=True))


def test_a_shared_prefix_stays_where_it_matters():
    billing = ["billing_street", "billing_city", "billing_zip"]
    target = columns("b", *billing, "shipping_street", "shipping_city", "shipping_zip", "city")
    assert found(columns("a", *billing), target) == set(zip(billing, billing, strict=True))
    sales, rain = (
        table(**{f"{what}_{year}": cells for year in range(2018, 2022)})
        for what, cells in (("sales", "1200.5|2200.1"), ("rainfall", "61|140"))
    )
    assert all(pair.probability < 0.5 for pair in match(sales, rain))


def test_values_decide_when_names_say_nothing(tables):
    source = askalign.read_schema(tables[1])
    masked = tuple(replace(e, names=(Name(f"c{number}"),)) for number, e in enumerate(source))
    assert found(source, Schema("masked", masked)) == {(e.id, e.id) for e in source}


@pytest.mark.parametrize(
    "content", ["a,b\n", "a,b\n1,x\n", "a,b\n1,\n1,\n", "a\n1\n2\n", "a,%,\n1,2,3\n"]
)
def test_slight_tables_give_a_result(tmp_path, content):
    (tmp_path / "t.csv").write_text(content)
    assert ("a", "a") in found(tmp_path / "t.csv", tmp_path / "t.csv")


def test_word_order_plurals_numerals_and_opposites():
    source = terms("artery", "left renal artery<artery", "diabetes type II", "lymph nodes", "heart")
    target = terms(
        "Arteries",
        "artery, renal, left<Arteries",
        "right renal artery<Arteries",
        "type 1 diabetes",
        "type 2 diabetes",
        "Lymph_Node",
    )
    assert found(source, target) == {
        ("artery", "Arteries"),
        ("left renal artery", "artery, renal, left"),
        ("diabetes type II", "type 2 diabetes"),
        ("lymph nodes", "Lymph_Node"),
    }


def test_a_shared_acronym_is_not_enough():
    source = terms("atrial septal defect/ASD", "asthma")
    assert found(source, terms("autism spectrum disorder/ASD", "asthma")) == {("asthma", "asthma")}


def test_obsolete_terms_and_other_kinds_are_never_proposed():
    heart, lung = terms("heart", "lung")
    target = Schema("t", (replace(heart, obsolete=True), replace(lung, kind=Kind.PROPERTY)))
    assert match(terms("heart", "lung"), target).candidates == []


def test_columns_match_terms():
    pairs = found(
        columns("a", "heart_rate", "BodyWeight"), terms("body weight", "heart rate", "eye")
    )
    assert pairs == {("heart_rate", "heart rate"), ("BodyWeight", "body weight")}


def test_a_background_ontology_bridges_names():
    source, target = terms("lien", "heart"), terms("spleen", "heart", "liver")
    assert ("lien", "spleen") not in found(source, target)
    assert ("lien", "spleen") in found(source, target, background=terms("spleen/lien"))


def test_two_languages():
    german = ["Hund", "Krankenhaus", "Flughafen", "Schule", "Apfel"]
    english = ["dog", "hospital", "airport", "school", "apple"]
    pairs = found(terms(*german, language="de"), terms(*english, language="en"))
    assert pairs == set(zip(german, english, strict=True))
    french = [f"client_{name}" for name in ("prénom", "âge", "société", "téléphone")]
    english = ["first_name", "age", "company", "phone"]
    pairs = found(columns("a", *french), columns("b", *english))
    assert pairs == set(zip(french, english, strict=True))


@pytest.mark.parametrize(
    ("cardinality", "count"),
    [("one-to-one", 1), ("many-to-one", 1), ("one-to-many", 2), ("many-to-many", 2)],
)
def test_cardinality(cardinality, count):
    source, target = (
        columns("a", "phone number", "city"),
        columns("b", "PhoneNumber", "phone_number", "city"),
    )
    assert len(found(source, target, cardinality=cardinality) - {("city", "city")}) == count


def test_two_yeses_for_one_column_both_stand(tmp_path):
    (tmp_path / "known.csv").write_text("source,target\na,x\na,y\n")
    options = {"known": tmp_path / "known.csv", "cardinality": "one-to-one"}
    alignment = match(columns("s", "a"), columns("t", "x", "y"), **options)
    assert {pair[:2] for pair in alignment} == {("a", "x"), ("a", "y")}
    assert "conflicting" in alignment.notes[-1]
    with pytest.raises(askalign.InputError, match="no plain renaming"):
        alignment.renames()


def test_many_near_identical_labels():
    labels = [f"sensor reading {number}" for number in range(200)]
    shuffled = random.Random(0).sample(labels, len(labels))
    assert found(terms(*labels), terms(*shuffled)) == set(zip(labels, labels, strict=True))


def test_frames_in_and_out():
    import pandas
    import polars

    source = pandas.DataFrame({"Town": ["Oslo", "Lima", "Pune"], 2020: [1.5, 2.5, 9]})
    alignment = match(source, polars.DataFrame({"city": ["Lima", "Pune", "Oslo"]}))
    assert alignment.renames() == {"Town": "city"}
    assert alignment.to_frame()["target"].to_list() == ["city"]
    assert "iframe" in alignment._repr_html_()


def test_a_verifier_used_for_a_second_job_is_like_a_fresh_one(tables):
    def job(source, target, verifier):
        return askalign.match(source, target, verifier=verifier, answers=False)

    used, fresh = (LocalVerifier("google/flan-t5-small") for _ in range(2))
    job(tables[1], tables[0], used)
    second = job(*tables[:2], used)
    assert second.candidates == job(*tables[:2], fresh).candidates
    assert second.spending[0].answered > 0


@pytest.mark.parametrize(
    ("values", "asked"), [("Oslo|Lima|Oslo", 0), ("北京|上海|北京", 0), ("Bern|Lima|Bern", 1)]
)
def test_equal_or_unreadable_values_reach_the_embedded_model_only_at_face_value(values, asked):
    job = table(home_city="Oslo|Oslo|Rome"), table(city=values), [("home_city", "city")]
    options = {"verifier": "local:google/flan-t5-small", "answers": False}
    assert askalign.verify(*job, **options).spending[0].answered == asked
    assert askalign.verify(*job, **options, face_value=True).spending[0].answered == 1


def test_a_probability_is_at_most_one_when_everything_agrees(tables):
    assert all(0.9 < pair.probability <= 1 for pair in match(tables[1], tables[1]))


def test_a_leading_zero_does_not_count_against_a_column_of_codes(tables):
    alignment = match(*tables[:2])
    assert alignment.source["zip"].type != alignment.target["PostalCode"].type
    assert alignment.reasons(alignment.alternatives("zip")[0])["values"] > -0.5


def test_everyday_synonyms_match_and_opposites_do_not():
    source = columns("a", "surname", "zip", "min_price", "start_date", "qty")
    target = columns(
        "b", "LastName", "PostalCode", "MaximumPrice", "BeginDate", "EndDate", "Quantity"
    )
    assert found(source, target) == {
        ("surname", "LastName"),
        ("zip", "PostalCode"),
        ("start_date", "BeginDate"),
        ("qty", "Quantity"),
    }


def test_a_group_is_verified_when_its_members_are_listed(tables):
    pairs = [("first_name", "FullName"), ("last_name", "FullName")]
    alignment = askalign.verify(*tables[:2], pairs, verifier="none", answers=False)
    assert [pair[:2] for pair in alignment] == [('["first_name", "last_name"]', "FullName")]


def test_tuning_teaches_the_encoder_the_inputs_synonyms(tmp_path, monkeypatch):
    pytest.importorskip("transformers", reason="the torch extra is not installed")
    monkeypatch.setenv("ASKALIGN_CACHE", str(tmp_path))
    parts = ["door", "roof", "wall", "lamp", "seat", "step", "rail", "sign"]
    things = [
        f"{whole} {part}" for whole in ("boat", "barn", "shop", "bus", "tent") for part in parts
    ]
    swaps = {"red": "zorp", "old": "quib", "wet": "vrak", "big": "mulf"}
    source = terms(*(f"{a} {t}/{b} {t}" for a, b in swaps.items() for t in things), "zorp cup")
    target = terms(*(f"{word} cup" for word in swaps))

    def likeness(model):
        first, *rest = load_encoder(model).embed(["zorp cup", *(f"{word} cup" for word in swaps)])
        return rest[0] @ first - max(other @ first for other in rest[1:])

    assert ("zorp cup", "red cup") in found(source, target, tune=True)
    (folder,) = (tmp_path / "tuned").iterdir()
    assert likeness(str(folder)) > 0 > likeness(ENGLISH)
    with pytest.raises(askalign.InputError, match="too few"):
        match(target, target, tune=True)
