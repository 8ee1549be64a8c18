"""An old name, until its importers have moved."""

from askalign.matchers.triplets import synonym_triplets as lessons

__all__ = ["lessons"]
