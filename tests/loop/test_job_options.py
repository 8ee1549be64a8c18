import pytest

import askalign
from askalign.alignment import Correspondence
from tests.synthetic import columns


@pytest.fixture
def databases(tmp_path):
    table = "CREATE TABLE {} (name TEXT, email TEXT, phone TEXT);"
    (tmp_path / "a.sql").write_text(table.format("customers"))
    (tmp_path / "b.sql").write_text(table.format("clients") + table.format("staff"))
    (tmp_path / "r.csv").write_text("source,target\ncustomers.name,clients.name\n")
    return tmp_path / "a.sql", tmp_path / "b.sql"


def tables_filled(alignment):
    return {pair.target.partition(".")[0] for pair in alignment}


def test_table_pairs_are_shown_and_can_be_stated(databases, cli):
    assert askalign.match(*databases, verifier="none").table_pairs[0][:2] == (
        "customers",
        "clients",
    )
    words = ["--verifier", "none", "--table-pair", "Customers=STAFF"]
    assert "customers = staff" in cli("match", *databases, *words).stdout


@pytest.mark.parametrize(
    "options", [{"target_table": "staff"}, {"not_table_pair": [("customers", "clients")]}]
)
def test_not_even_a_verifier_reaches_a_table_that_is_ruled_out(databases, tmp_path, options):
    verifier = f"simulate:{tmp_path / 'r.csv'}"
    assert "clients" in tables_filled(askalign.match(*databases, verifier=verifier))
    assert "clients" not in tables_filled(askalign.match(*databases, verifier=verifier, **options))


@pytest.mark.parametrize("name", ["confirmed.csv", "answers.jsonl"])
def test_confirmed_pairs_teach_another_source_only_when_asked(tmp_path, name):
    target = columns("template", "payee", "booked", "memo")
    first = askalign.Aligner(
        columns("a", "Gegenseite", "Tag"), target, answers=tmp_path / "answers.jsonl"
    )
    first.decide([Correspondence("Gegenseite", "payee")])
    first.alignment().write(tmp_path / "confirmed.csv")

    def match(**options):
        source = columns("b", "GEGENSEITE", "Kurs", "Konto")
        return {
            pair[:2]: pair for pair in askalign.match(source, target, verifier="none", **options)
        }

    assert ("GEGENSEITE", "payee") not in match()
    assert match(learn_from=tmp_path / name)["GEGENSEITE", "payee"].decided_by == "evidence"


def test_a_programs_own_guesses_teach_nothing(tables, tmp_path):
    askalign.match(*tables[:2], verifier="none").write(tmp_path / "guessed.tsv")
    with pytest.raises(askalign.InputError, match="that a person has confirmed"):
        askalign.match(*tables[:2], verifier="none", learn_from=tmp_path / "guessed.tsv")


def test_nobody_is_asked_by_default(tables):
    assert askalign.match(*tables[:2]).spending == ()


def test_verify_judges_links_of_every_relation_and_names_their_conflicts(tmp_path):
    (tmp_path / "a.csv").write_text("code,label,parent\nA1,tool,\nA2,saw,A1\n")
    (tmp_path / "b.csv").write_text("code,label,parent\nB1,tool,\nB2,saw,B1\n")
    lists = [askalign.InputFile(tmp_path / name, "terms") for name in ("a.csv", "b.csv")]

    def audit(second):
        (tmp_path / "m.csv").write_text(f"source,target,relation\nA2,B1,exact\n{second}\n")
        return askalign.verify(*lists, tmp_path / "m.csv")

    def conflicts(result):
        return [note for note in result.notes if "equivalent to its parent" in note]

    assert len(audit("A1,B2,broader").candidates) == 2
    assert conflicts(audit("A1,B2,broader"))
    assert not conflicts(audit("A1,B2,narrower"))
    assert len(askalign.verify(*lists, tmp_path / "m.csv", relations="exact").candidates) == 1
    with pytest.raises(askalign.InputError, match="--relations exact"):
        askalign.match(*lists, verifier="local")
