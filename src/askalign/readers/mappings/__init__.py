"""Mapping files, review sheets and recorded answers."""
