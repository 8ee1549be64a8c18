"""Mapping files, review sheets and recorded answers: one module for each format.

A row that is taken for a yes becomes a lasting decision. So whatever a file says of a pair is
either understood or refused, and never skipped in favour of a yes.
"""
