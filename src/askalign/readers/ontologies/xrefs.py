"""Cross-references, spelt so that two files' references to one thing are equal."""

import re
from collections import defaultdict

from askalign.readers.ontologies.graph import BLANK, NCIT, OIO, OWL, SKOS, Graph
from askalign.schema import Schema

_PREDICATES = (
    *(OIO + "hasDbXref", SKOS + "exactMatch", "http://schema.org/sameAs"),
    *(OWL + "equivalentClass", OWL + "equivalentProperty", OWL + "sameAs"),
)
# Annotations that hold a bare code, and the vocabulary that it belongs to.
_CODES = {NCIT + "P207": "UMLS:"}
# These name a paper or a person. Terms that cite the same one need not mean the same.
_CITATIONS = ("PMID:", "PMC:", "PMCID:", "DOI:", "ISBN:", "ISSN:", "ORCID:", "GOC:", "doi.org/")
# How the IRIs of well-known vocabularies begin, without the scheme.
_NAMESPACES = {
    NCIT.removeprefix("http://"): "NCIT",
    "id.nlm.nih.gov/mesh/": "MESH",
    "snomed.info/id/": "SNOMEDCT",
    "omim.org/entry/": "OMIM",
    "loinc.org/": "LOINC",
    "linkedlifedata.com/resource/umls/id/": "UMLS",
    "wikidata.org/entity/": "WIKIDATA",
}
# Other prefixes in use for the same vocabularies.
_PREFIXES = {
    "MSH": "MESH",
    "NCI": "NCIT",
    "NCI_THESAURUS": "NCIT",
    "SCTID": "SNOMEDCT",
    "SNOMED": "SNOMEDCT",
    "SNOMEDCT_US": "SNOMEDCT",
    "MIM": "OMIM",
    "LNC": "LOINC",
    "ORDO": "ORPHANET",
    "ORPHA": "ORPHANET",
    "UMLS_CUI": "UMLS",
    "HPO": "HP",
}
_SCHEME = re.compile(r"https?://(www\.)?")
# IRIs that hold a prefix and a code: those of resolvers, and those that end as OBO's do.
_RESOLVED = re.compile(
    r"(?:identifiers\.org|bioregistry\.io|purl\.bioontology\.org/ontology)/([\w.]+)[:/](.+)"
    r"|purl\.obolibrary\.org/obo/([A-Za-z]+)_(\w+)"
    r"|.*[/#]([A-Z]{2,}|Orphanet)_(C?\d+)"
)
_RELEASE_DATE = re.compile(r"_\d{4}_\d\d_\d\d$")


def comparable_id(id: str) -> str:
    """One spelling for the many that a CURIE or an IRI has.

    >>> comparable_id("http://purl.obolibrary.org/obo/DOID_13189"), comparable_id("MSH:D006073")
    ('DOID:13189', 'MESH:D006073')
    >>> comparable_id("https://www.example.org/gout")
    'example.org/gout'
    """
    if scheme := _SCHEME.match(id):
        id = id[scheme.end() :]
        if start := next((start for start in _NAMESPACES if id.startswith(start)), None):
            return f"{_NAMESPACES[start]}:{id.removeprefix(start)}"
        if not (found := _RESOLVED.fullmatch(id)):
            return id
        id = ":".join(filter(None, found.groups()))
    prefix, colon, code = id.partition(":")
    if not colon:
        return id
    prefix = _RELEASE_DATE.sub("", prefix).upper()
    return f"{_PREFIXES.get(prefix, prefix)}:{code.strip()}"


def own_ids(schema: Schema) -> list[set[str]]:
    """For each element, what another file's `Element.xrefs` would hold to name it."""
    declared = {namespace: prefix for prefix, namespace in schema.prefixes.items() if prefix}
    starts = tuple(declared)

    def spellings(id: str) -> set[str]:
        # A list's bare code, such as 0111, means nothing outside that list.
        found = {id} if ":" in id else set()
        if id.startswith(starts):
            namespace = max(filter(id.startswith, starts), key=len)
            found.add(f"{declared[namespace]}:{id.removeprefix(namespace)}")
        return set(map(comparable_id, found))

    return [spellings(element.id) for element in schema]


def cross_references(graph: Graph) -> dict[str, tuple[str, ...]]:
    """The ids that each term gives as its counterparts elsewhere."""
    found = defaultdict(set)
    for predicate, prefix in (dict.fromkeys(_PREDICATES, "") | _CODES).items():
        for id, nodes in graph.statements[predicate].items():
            # Most cross-references in a large ontology are the sources of its axioms.
            for node in () if id.startswith(BLANK) else nodes:
                written = node if isinstance(node, str) else prefix + node[0].strip()
                if ":" in written and not written.startswith(BLANK):
                    found[id].add(comparable_id(written))
    return {
        id: tuple(
            sorted(xref for xref in xrefs if not xref.startswith(_CITATIONS) and xref[-1:] != ":")
        )
        for id, xrefs in found.items()
    }
