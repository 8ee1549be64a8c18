"""The former names of `disclosure`, until their callers have moved."""

from askalign.writers.disclosure import MIN_DOUBT as DOUBT
from askalign.writers.disclosure import Disclosure as Side
from askalign.writers.disclosure import disclosures as sides

__all__ = ["DOUBT", "Side", "sides"]
