"""What holds for a pair before its two elements are compared."""

import numpy as np

from askalign.matchers.candidates import Candidates, Features
from askalign.matchers.vectors import (
    both,
)
from askalign.schema import Kind


def compare(candidates: Candidates) -> Features:
    """The kind of pair."""
    return {
        "any pair": np.ones(len(candidates)),
        "properties": both(candidates.index.are(Kind.PROPERTY), candidates.ends) * 1.0,
    }
