"""Candidate retrieval, one module per kind of evidence, and the prior that combines them."""
