"""Cheap evidence on which elements correspond.

A job goes one way: `index` numbers the elements, `profiles` describes each, `retrieval` picks the
candidate pairs, `features` measures them, and `scoring` turns the measures into log-odds.
"""
