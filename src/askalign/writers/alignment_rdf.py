"""The Alignment format of the OAEI."""

from html import escape
from urllib.parse import quote

from askalign.alignment import Alignment
from askalign.readers.mappings.sssom import BUILT_IN_PREFIXES
from askalign.schema import Relation
from askalign.writers.iris import element_iri
from askalign.writers.rows import number, public_name

_FLOAT = "http://www.w3.org/2001/XMLSchema#float"
# Read from entity1 to entity2: `<` says that the source is narrower, and the target broader.
_SIGNS = {Relation.EXACT: "=", Relation.BROADER: "<", Relation.NARROWER: ">", Relation.RELATED: "~"}


def to_alignment_rdf(alignment: Alignment) -> str:
    """Only links: the format has no relation for a rejection, and tools ignore low measures."""
    cells = "".join(
        f"""  <map>
    <Cell>
      <entity1 rdf:resource="{escape(element_iri(alignment.source[pair.source], "source"))}"/>
      <entity2 rdf:resource="{escape(element_iri(alignment.target[pair.target], "target"))}"/>
      <relation>{escape(_SIGNS[pair.relation])}</relation>
      <measure rdf:datatype="{_FLOAT}">{number(pair.probability)}</measure>
      <askalign:decidedBy>{escape(public_name(pair.decided_by))}</askalign:decidedBy>
    </Cell>
  </map>
"""
        for pair in alignment
    )
    return f"""<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
         xmlns:rdf="{BUILT_IN_PREFIXES["rdf"]}"
         xmlns:askalign="urn:askalign:terms#">
<Alignment>
  <xml>yes</xml>
  <level>0</level>
  <type>**</type>
  <onto1><Ontology rdf:about="urn:askalign:input:{quote(alignment.source.name)}"/></onto1>
  <onto2><Ontology rdf:about="urn:askalign:input:{quote(alignment.target.name)}"/></onto2>
{cells}</Alignment>
</rdf:RDF>
"""
