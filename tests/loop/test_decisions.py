import pandas
import pytest

import askalign
from askalign.alignment import Correspondence
from askalign.questions import NO_PARTNER, Side
from askalign.schema import Relation
from tests.synthetic import columns


@pytest.fixture
def known(tmp_path):
    def known(name, *rows):
        (tmp_path / name).write_text("\n".join(["source\ttarget\tverdict", *map("\t".join, rows)]))
        return tmp_path / name

    return known


def chosen(tables, **options):
    alignment = askalign.match(*tables[:2], verifier="none", **options)
    return {id for pair in alignment for id in pair[:2]}, alignment.notes


def test_an_old_file_does_not_undo_a_correction(tables, known):
    old, new = known("a.tsv", ("fax", "City", "yes")), known("b.tsv", ("fax", "City", "no"))
    assert "fax" in chosen(tables, known=old)[0]
    assert "b.tsv: reverses the earlier decision on fax = City." in chosen(tables, known=new)[1]
    assert "fax" not in chosen(tables, known=old)[0]


@pytest.mark.parametrize("typed", ['["first_name","last_name"]', '["Last_Name", "FIRST_NAME"]'])
def test_a_group_can_be_rejected_however_it_is_typed(tables, known, typed):
    assert "FullName" not in chosen(tables, known=known("k.tsv", (typed, "FullName", "no")))[0]


def test_a_dry_run_keeps_no_decisions(tables, known, state):
    chosen(tables, known=known("k.tsv", ("fax", "City", "yes")), dry_run=True)
    assert list(state.iterdir()) == []


def test_a_file_that_says_both_is_refused(tables, known):
    with pytest.raises(askalign.InputError, match="both yes and no"):
        chosen(tables, known=known("k.tsv", ("fax", "City", "yes"), ("FAX", "city", "no")))


def by_people(alignment):
    return {pair[:2] for pair in alignment if pair.decided_by == "person"}


def test_the_latest_file_counts_even_under_an_old_name(tables, known, tmp_path):
    for month in ("jan", "mar"):
        (tmp_path / month).mkdir()
    steps = [("jan/review.tsv", "yes"), ("fix.tsv", "no"), ("mar/review.tsv", "yes")]
    for name, verdict in steps:
        found, _ = chosen(tables, known=known(name, ("fax", "City", verdict)))
        assert ("fax" in found) == (verdict == "yes")


def test_a_yes_changed_to_unsure_is_taken_back(tables, known):
    assert "fax" in chosen(tables, known=known("k.tsv", ("fax", "City", "yes")))[0]
    assert "fax" not in chosen(tables, known=known("k.tsv", ("fax", "City", "unsure")))[0]


def test_a_link_of_another_kind_and_no_partner_rule_out_an_equivalence(tables):
    aligner = askalign.Aligner(*tables[:2])
    aligner.decide(
        [
            Correspondence("town", "City", relation=Relation.BROADER, comment="villages too"),
            Correspondence("zip", NO_PARTNER),
        ]
    )
    alignment = askalign.Aligner(*tables[:2]).alignment()
    assert {"town", "zip"}.isdisjoint(pair.source for pair in alignment)
    (link,) = (pair for pair in alignment.candidates if pair[:2] == ("town", "City"))
    assert (link.relation, link.rejected, link.decided_by) == ("broader", False, "person")
    assert alignment.comments == {("town", "City"): "villages too"}


@pytest.mark.parametrize("again", [False, True], ids=["through the log", "through the file"])
def test_decisions_on_a_repeated_header_are_asked_again_once_it_moves(tmp_path, known, again):
    def run(name, header, **options):
        (tmp_path / name).write_text(
            f"{header}\nAnn,555-0101,Acme,777-9001\nBo,555-02,Bolt,777-9\n"
        )
        return askalign.match(tmp_path / name, target, verifier="none", **options)

    target = columns("b", "customer", "customer_phone", "supplier", "supplier_phone")
    decided = {("Phone", "customer_phone"), ("Phone (2)", "supplier_phone")}
    file, log = known("k.tsv", *((*pair, "yes") for pair in decided)), tmp_path / "log"
    carried = {"known": file} if again else {"answers": log}
    assert (
        by_people(run("1.csv", "Customer,Phone,Supplier,Phone", known=file, answers=log)) == decided
    )
    assert by_people(run("2.csv", "Customer,Phone,Supplier,Phone", **carried)) == decided
    moved = run("3.csv", "Supplier,Phone,Customer,Phone", **carried)
    assert by_people(moved) == set()
    assert any("asked again" in note for note in moved.notes)


def test_decisions_on_nameless_columns_do_not_reach_another_frame():
    def start(*rows):
        frame = pandas.DataFrame(rows, columns=["column_1", "column_2"])
        return askalign.Aligner(frame, columns("b", "name", "city"))

    first = start(("Ann", "Oslo"))
    first.decide([Correspondence("column_1", "name")])
    assert by_people(start(("Ann", "Oslo")).alignment()) == {("column_1", "name")}
    assert by_people(start(("12.50", "EUR")).alignment()) == set()


def test_one_sources_rejection_does_not_bind_another_through_a_shared_log(tmp_path):
    def start(*source):
        target = columns("template", "date", "amount", "description", "payee")
        return askalign.Aligner(columns(*source), target, answers=tmp_path / "log")

    first = ("one bank", "Date", "Amount", "Description", "Balance")
    start(*first).decide([Correspondence("Description", "description", False)])
    other = start("another", "Date", "Amount", "Description", "Type", "Check").alignment()
    assert ("Description", "description") in {pair[:2] for pair in other}
    assert "do not bind this job" in other.notes[0]
    assert "Description" not in {pair.source for pair in start(*first).alignment()}


def test_renames_are_bare_names_for_a_ddl_target(tmp_path):
    (tmp_path / "t.sql").write_text("CREATE TABLE person (name TEXT, city TEXT);")
    alignment = askalign.match(columns("a", "Name", "City"), tmp_path / "t.sql", verifier="none")
    assert alignment.renames() == {"Name": "name", "City": "city"}


def test_an_element_whose_partner_is_renamed_is_open_again(tmp_path):
    def start(zip_column):
        source = columns("a", "name", "town", "phone", zip_column)
        return askalign.Aligner(source, columns("b", "name", "zip code"), answers=tmp_path / "log")

    first = start("zip")
    first.choose(first.question("zip code", Side.TARGET), ["zip"])
    later = start("zip_code")
    assert ("zip_code", "zip code") in {pair[:2] for pair in later.alignment()}
    later.choose(later.question("zip code", Side.TARGET), ["town"])
    assert by_people(start("zip_code").alignment()) == {("town", "zip code")}


@pytest.mark.parametrize(
    "rows",
    [
        [Correspondence("first_name", "FullName", False)],
        [Correspondence("first_name", "AccountManager"), Correspondence("first_name", NO_PARTNER)],
    ],
)
def test_a_group_falls_with_a_member(tables, rows):
    aligner = askalign.Aligner(*tables[:2])
    assert "FullName" in {pair.target for pair in aligner.alignment()}
    aligner.decide(rows)
    assert "FullName" not in {pair.target for pair in aligner.alignment()}


def test_a_group_of_nameless_columns_does_not_reach_another_frame():
    def start(*rows):
        frame = pandas.DataFrame(rows, columns=["column_1", "column_2"])
        return askalign.Aligner(frame, columns("b", "name", "city"))

    start(("Ann", "Lee")).decide([Correspondence('["column_1", "column_2"]', "name")])
    assert by_people(start(("Ann", "Lee")).alignment())
    assert by_people(start(("Oslo", "0150")).alignment()) == set()


def test_a_decision_stays_with_its_job_when_another_writes_to_the_log_meanwhile(tmp_path):
    def start(*source):
        return askalign.Aligner(columns(*source), columns("t", "x", "y"), answers=tmp_path / "log")

    first = start("one", "a", "b", "c")
    start("other", "a", "d", "e")
    first.decide([Correspondence("a", "x")])
    assert by_people(start("one", "a", "b", "c").alignment()) == {("a", "x")}
    assert by_people(start("other", "a", "d", "e").alignment()) == set()


def test_a_comment_never_touches_a_decision_made_elsewhere(tables):
    commenting, deciding = (askalign.Aligner(*tables[:2]) for _ in range(2))
    deciding.decide([Correspondence("fax", "City")])
    commenting.comment(("fax", "City"), "really?")
    alignment = askalign.Aligner(*tables[:2]).alignment()
    assert by_people(alignment) == alignment.comments.keys() == {("fax", "City")}


def test_another_spelling_of_a_files_path_is_the_same_file(tables, known, tmp_path):
    (tmp_path / "sub").mkdir()
    askalign.Aligner(*tables[:2], known=known("k.tsv", ("fax", "City", "yes"))).decide(
        [Correspondence("fax", "City", False)]
    )
    assert "fax" not in chosen(tables, known=tmp_path / "sub" / ".." / "k.tsv")[0]
