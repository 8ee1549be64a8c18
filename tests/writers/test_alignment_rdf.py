from pyoxigraph import RdfFormat, Store

from askalign.readers.mappings.cells import id_of_iri
from askalign.writers import write


def cells(alignment, path, **options):
    write(alignment, path / "m.rdf", **options)
    store = Store()
    store.load(path=path / "m.rdf", format=RdfFormat.RDF_XML)
    found = store.query(
        """PREFIX : <http://knowledgeweb.semanticweb.org/heterogeneity/alignment#>
        SELECT ?a ?b ?r ?m ?by { [a :Alignment] :map [a :Cell; :entity1 ?a; :entity2 ?b;
            :relation ?r; :measure ?m; <urn:askalign:terms#decidedBy> ?by] }"""
    )
    return {tuple(id_of_iri(term.value) for term in row) for row in found}


def test_rdf_holds_only_matches(crm, tmp_path):
    found = cells(crm, tmp_path, all=True)
    assert {row[:3] for row in found} == {(*pair[:2], "=") for pair in crm}


def test_rdf_is_valid_whatever_the_ids(awkward, terms, tmp_path):
    assert {row[0] for row in cells(awkward, tmp_path)} == {pair.source for pair in awkward}
    assert {row[0] for row in cells(terms, tmp_path)} == {pair.source for pair in terms}


def test_a_broader_target_is_less_than(linked, tmp_path):
    assert sorted(row[::2][:2] for row in cells(linked, tmp_path)) == [
        *zip("abcd", "=<>~", strict=True)
    ]
