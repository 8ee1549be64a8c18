"""Every mapping format reads back as it was written."""

from pathlib import Path

import pytest

from askalign.alignment import Correspondence
from askalign.errors import InputError
from askalign.readers import read_mapping
from askalign.writers import write


@pytest.mark.parametrize("all", [False, True])
@pytest.mark.parametrize("end", [".tsv", ".csv", ".json", ".sssom.tsv", ".rdf"])
@pytest.mark.parametrize("name", ["crm", "awkward", "terms"])
def test_mappings(request, tmp_path, name, end, all):
    alignment = request.getfixturevalue(name)
    write(alignment, tmp_path / f"m{end}", all=all)
    assert read_mapping(tmp_path / f"m{end}") == [
        Correspondence(*p[:2], p.chosen, pytest.approx(p.probability), p.decided_by != "person")
        for p in alignment.candidates
        if p.chosen
        or (all and end != ".rdf" and (p.rejected or end != ".sssom.tsv"))
        or (p.decided_by == "person" and end in (".json", ".sssom.tsv"))
    ]


@pytest.mark.parametrize("end", [".tsv", ".csv", ".json", ".sssom.tsv", ".rdf"])
def test_no_matches(align, tmp_path, end):
    write(align(["a"], ["b"]), tmp_path / f"m{end}")
    assert read_mapping(tmp_path / f"m{end}") == []


@pytest.mark.parametrize("end", [".tsv", ".csv", ".json", ".sssom.tsv", ".rdf"])
def test_relations_and_only_real_rejections(linked, tmp_path, end):
    write(linked, tmp_path / f"m{end}", all=True)
    rows = read_mapping(tmp_path / f"m{end}")
    links = [(*row[:2], row.relation) for row in rows if row.match and row.predicted]
    assert links == [(pair.source, pair.target, pair.relation) for pair in linked]
    expected = [] if end == ".rdf" else [("e", "w", "broader"), ("f", "x", False)]
    if end in (".json", ".sssom.tsv"):
        expected += [("g", "", "exact"), ("", "z", "exact")]
        assert rows[4].comment == "=ours is smaller"
    assert [(*row[:2], row.match and row.relation) for row in rows if not row.predicted] == expected


def test_stored_json_results_open_whole():
    stored = Path(__file__).parents[1] / "stored"
    assert read_mapping(stored / "result-v1.json") == [
        Correspondence("=a", "x", True, 1.0),
        Correspondence("b", "y", True, 0.6, predicted=True),
        Correspondence("c", "z", False, 0.0),
    ]
    assert read_mapping(stored / "result-v2.json") == [
        Correspondence("=a", "x", True, 1.0, comment="checked"),
        Correspondence("b", "y", True, 0.6, predicted=True, relation="broader"),
        Correspondence("c", "z", False, 0.0),
        Correspondence("c", ""),
    ]


def test_a_later_json_version_is_refused(tmp_path):
    (tmp_path / "m.json").write_text('{"version": 3, "pairs": []}')
    with pytest.raises(InputError, match="upgrade askalign"):
        read_mapping(tmp_path / "m.json")
