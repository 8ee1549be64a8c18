import pytest

import askalign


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
