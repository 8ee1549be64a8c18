"""Ontologies and thesauri: RDF, OWL and OBO."""
