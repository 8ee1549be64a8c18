"""The belief over every matching of the candidate pairs."""
