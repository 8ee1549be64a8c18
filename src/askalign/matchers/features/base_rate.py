"""Circumstances: what holds for a pair whatever its two elements have in common.

Unlike other features, these may count either way.
"""

import re

import numpy as np

from askalign.matchers.candidates import Candidates, Features
from askalign.schema import Kind

# Hashes, and numbered stand-ins such as `column 3`.
_MEANINGLESS = re.compile(
    r"(?=.*\d)[\da-f-]{6,}|(col|column|field|var|attr|attribute|unnamed|[a-z])?[\W_]*\d+", re.I
)


def compare(candidates: Candidates) -> Features:
    """The kind of pair, what is known of its ends, and how many rivals it has."""
    index, profiles, ends = candidates.index, candidates.profiles, candidates.ends
    each = np.ones(len(candidates))
    if not index.are(Kind.COLUMN).any():
        return {"any pair": each}
    smaller, larger = np.log(np.maximum(sorted(candidates.sizes), 1))
    words = np.array([len(label) for label in index.labels])[ends]
    unnamed = np.array(
        [not e.names or bool(_MEANINGLESS.fullmatch(e.label)) for e in index.elements]
    )
    widths = np.log(np.maximum(profiles.tables.widths[profiles.tables.of[ends]], 1))
    return {
        "size of the smaller side": each * min(smaller, 6),
        "size of the larger side": each * min(larger, 6),
        "words in the shorter label": 1.0 * words.min(axis=0).clip(max=6),
        "words in the longer label": 1.0 * words.max(axis=0).clip(max=6),
        "other language": 1.0 * profiles.embeddings.foreign(ends),
        "several tables": each * np.log(np.clip(profiles.tables.counts, 1, 8)).mean(),
        "width of the narrower table": widths.min(axis=0),
        "width of the wider table": widths.max(axis=0),
        "unnamed": 1.0 * unnamed[ends].any(axis=0),
        "ends with values": 1.0 * index.has_values[ends].sum(axis=0),
        "ends with descriptions": 1.0 * profiles.embeddings.described[ends].sum(axis=0),
        "required target": 1.0 * np.array([e.required for e in index.elements])[ends[1]],
    }
