from dataclasses import replace
from urllib.parse import unquote

import pytest
lazy from sssom.parsers import parse_sssom_table
lazy from sssom.validators import validate

from askalign.errors import InputError
from askalign.schema import Element, Kind, Relation, Schema
from askalign.writers import write


def original(iri):
    return unquote(iri.split(":", 3)[3]) if iri.startswith("urn:askalign:") else iri


def sssom(alignment, path, **options):
    write(alignment, path / "m.sssom.tsv", **options)
    return parse_sssom_table(path / "m.sssom.tsv")


@pytest.mark.parametrize("name", ["terms", "awkward", "crm"])
def test_sssom_validates_with_no_row_lost(request, tmp_path, name):
    alignment = request.getfixturevalue(name)
    found = sssom(alignment, tmp_path, all=True)
    pairs = [
        tuple(original(found.converter.expand(curie)) for curie in row)
        for row in found.df[["subject_id", "object_id"]].to_numpy()
    ]
    assert sorted(pairs) == sorted(
        pair[:2] for pair in alignment.candidates if pair.chosen or pair.rejected
    )
    assert is_valid(found)
    assert "\t=" not in (tmp_path / "m.sssom.tsv").read_text()


def test_sssom_prefers_the_inputs_prefixes(terms, tmp_path):
    assert {"MA:0000001", "zoo:Lion", "zoo:a&b"} <= set(sssom(terms, tmp_path).df["subject_id"])


def test_sssom_holds_rejections_and_provenance(crm, tmp_path):
    found = sssom(crm, tmp_path)
    rows = found.df.set_index("subject_label")
    assert len(rows) == 5
    said = ["predicate_modifier", "confidence", "mapping_justification"]
    assert list(rows.loc["fax", said]) == ["Not", 1, "semapv:ManualMappingCuration"]
    assert list(rows.loc["tel", said]) == ["", 0.6, "semapv:CompositeMatching"]
    assert rows.loc["tel", "comment"] == "decided by replay:answers.jsonl"
    runner_up = sssom(crm, tmp_path, all=True).df.set_index("object_label").loc["mobile", said]
    assert list(runner_up) == ["Not", 0.7, "semapv:CompositeMatching"]


def test_sssom_has_no_empty_column_and_no_servers_address(align, tmp_path):
    found = sssom(align(["a"], ["b"], ("a", "b", 0.9, True, "openai:m@http://inner/v1")), tmp_path)
    assert list(found.df["comment"]) == ["decided by openai:m"]
    assert "predicate_modifier" not in (tmp_path / "m.sssom.tsv").read_text()


def is_valid(found):
    return not any(report.results for report in validate(found).values())


OBO = "http://purl.obolibrary.org/obo/"
CC0 = "https://creativecommons.org/publicdomain/zero/1.0/"
ORCID = "0000-0002-1825-0097"
CURATED = f"""\
#curie_map:
#  AA: {OBO}AA_
#  BB: {OBO}BB_
#  oboInOwl: http://www.geneontology.org/formats/oboInOwl#
#  orcid: https://orcid.org/
#license: https://creativecommons.org/licenses/by/4.0/
#mapping_set_id: https://example.org/tools
#mapping_set_version: "1.10"
#mapping_set_confidence: 0.9
#mapping_tool: a pencil
subject_id,predicate_id,predicate_modifier,object_id,mapping_justification,mapping_date,comment
AA:1,skos:exactMatch,,BB:1,semapv:ManualMappingCuration,2026-01-01,checked
AA:1,oboInOwl:hasDbXref,,BB:1,semapv:ManualMappingCuration,2026-01-02,
AA:2,skos:broadMatch,,BB:2,semapv:ManualMappingCuration,2026-01-01,hand saws only
AA:2,skos:exactMatch,Not,BB:2,semapv:ManualMappingCuration,2026-01-01,
AA:3,skos:exactMatch,,sssom:NoTermFound,semapv:ManualMappingCuration,2026-01-01,
AA:4,skos:exactMatch,,BB:4,semapv:LexicalMatching,2026-01-01,
AA:99,skos:narrowMatch,Not,BB:99,semapv:ManualMappingCuration,2026-01-01,not in the inputs
""".replace(",", "\t")


@pytest.fixture
def curated(align, tmp_path):
    """Makes the result of a job that was given CURATED. Pairs are given by their terms' numbers."""

    def result(*pairs, text=CURATED, alone=(3,)):
        (tmp_path / "known.sssom.tsv").write_text(text)
        source, target = (
            Schema(
                name,
                tuple(Element(f"{OBO}{name}_{n}", Kind.CLASS) for n in range(7)),
                version="2026",
            )
            for name in ("AA", "BB")
        )
        return align(
            source,
            target,
            *((f"{OBO}AA_{n}", f"{OBO}BB_{n}", *rest) for n, *rest in pairs),
            known=(tmp_path / "known.sssom.tsv",),
            no_partner=(frozenset(f"{OBO}AA_{n}" for n in alone), frozenset()),
        )

    return result


def table(path):
    return [line.split("\t") for line in path.read_text().splitlines() if line[0] != "#"]


def test_a_curated_set_comes_back_whole_with_new_rows_after_it(curated, tmp_path):
    decided = [(1, 1.0, True, "person"), (2, 0.0, False, "person", Relation.BROADER)]
    found = sssom(
        curated(*decided, (4, 0.8, True), (5, 0.7, True)), tmp_path, author=ORCID, license=CC0
    )
    assert is_valid(found)
    old, (*kept, _) = table(tmp_path / "known.sssom.tsv"), table(tmp_path / "m.sssom.tsv")
    assert [row[:7] for row in kept] == old
    assert len(found.df) == len(old)
    slots = ["mapping_set_id", "mapping_set_version", "mapping_set_confidence"]
    assert [found.metadata[slot] for slot in slots] == ["https://example.org/tools", "1.10", 0.9]
    rows = found.df.set_index("subject_id")
    slots = ["author_id", "license", "mapping_tool", "subject_source_version"]
    assert list(rows.loc["AA:5", slots]) == [f"orcid:{ORCID}", CC0, "askalign", "2026"]
    assert list(rows.loc["AA:4", slots]) == ["", found.metadata["license"], "a pencil", ""]


def test_a_later_decision_replaces_the_rows_that_it_contradicts(curated, tmp_path, caplog):
    later = [(3, 1.0, True, "person"), (4, 0.0, False, "person", Relation.EXACT, True)]
    write(curated(*later, alone=()), tmp_path / "m.sssom.tsv")
    assert [row[:4] for row in table(tmp_path / "m.sssom.tsv") if row[0] in ("AA:3", "AA:4")] == [
        ["AA:3", "skos:exactMatch", "", "BB:3"],
        ["AA:4", "skos:exactMatch", "Not", "BB:4"],
    ]
    assert "later decisions replace its rows" in caplog.text


def test_our_own_predictions_are_replaced_unless_somebody_edited_them(curated, tmp_path):
    path = tmp_path / "m.sssom.tsv"
    write(replace(curated((1, 0.9, True), (2, 0.8, True), alone=()), known=()), path)
    edited = path.read_text().replace("AA_2\tskos:exactMatch", "AA_2\tskos:broadMatch")
    write(curated((2, 0.8, True), (5, 0.7, True), text=edited, alone=()), path)
    assert [(row[0], row[2]) for row in table(path)[1:]] == [
        ("AA:2", "skos:broadMatch"),
        ("AA:5", "skos:exactMatch"),
    ]


def test_a_new_set_carries_its_author_licence_and_versions(curated, tmp_path):
    found = sssom(
        replace(curated((5, 0.7, True)), known=()), tmp_path, author="Ann Lee", license=CC0
    )
    assert is_valid(found)
    assert (found.metadata["license"], set(found.df["author_label"])) == (CC0, {"Ann Lee"})
    assert "#object_source_version: '2026'" in (tmp_path / "m.sssom.tsv").read_text()
    assert set(found.df["object_id"]) == {"BB:5", "sssom:NoTermFound"}
    with pytest.raises(InputError, match="must be a URL"):
        sssom(curated(), tmp_path, license="CC0")


def test_a_path_with_colons_is_no_iri(align, tmp_path):
    source, target = ([Element(id, Kind.CONCEPT)] for id in ("field::arts", "0111"))
    found = sssom(align(source, target, ("field::arts", "0111", 0.9, True)), tmp_path)
    assert found.df.loc[0, "subject_id"] == "source:field%3A%3Aarts"


def test_codes_keep_their_prefix(align, tmp_path):
    source, target = ([Element(id, Kind.CONCEPT)] for id in ("LAB:12", "0111"))
    found = sssom(align(source, target, ("LAB:12", "0111", 0.9, True)), tmp_path)
    assert list(found.df.loc[0, ["subject_id", "object_id"]]) == ["LAB:12", "target:0111"]
