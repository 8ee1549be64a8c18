"""Evidence from common usage: two names that different systems give to one field."""

from collections import defaultdict
from functools import cache

import numpy as np

from askalign.matchers.candidates import Candidates, Features
from askalign.matchers.vectors import counted, dots
from askalign.schema import Kind
from askalign.text.lexicon import Words, fields
from askalign.text.tokens import stems


def compare(candidates: Candidates) -> Features:
    """Whether the two labels name one known field, wholly or in part."""
    index, ends = candidates.index, candidates.ends
    if not index.are(Kind.COLUMN).any():
        return {}
    labels = zip(index.labels, candidates.profiles.tables.bare_labels, strict=True)
    shares = counted(_fields_named(label, bare) for label, bare in labels)
    whole = (shares >= 1).astype(np.float32)
    same = np.minimum(dots(whole, ends), 1)
    partly = np.minimum(dots(shares.power(2), ends), 1) ** 0.5
    return {
        "same field": same,
        "same field in part": partly,
        "other fields": (np.diff(whole.indptr) > 0)[ends].all(axis=0) * (partly - 1),
    }


@cache
def _names_by_word() -> dict[str, list[tuple[frozenset[str], str]]]:
    """Each name and its field, under one of the name's words."""
    names = defaultdict(list)
    for field, own in enumerate(fields()):
        for words in map(stems, own):
            names[min(words)].append((frozenset(words), str(field)))
    return dict(names)


def _fields_named(*labels: Words) -> dict[str, float]:
    """For each field with a name within a label, the share of the label that the name is."""
    shares: dict[str, float] = {}
    for words in (set(stems(label)) for label in labels):
        for word in sorted(words):
            for name, field in _names_by_word().get(word, ()):
                if name <= words:
                    shares[field] = max(shares.get(field, 0), len(name) / len(words))
    return shares
