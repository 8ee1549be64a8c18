"""Evidence that one name is short for the other."""

from askalign.matchers.candidates import Candidates, Features


def compare(candidates: Candidates) -> Features:
    """How surely one element's name spells out the other's."""
    return {"abbreviation": candidates.abbreviated}
