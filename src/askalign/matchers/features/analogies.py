"""Evidence from the job's likely pairs: columns that come in families, and words that pair up."""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array, diags_array

from askalign.matchers.candidates import Candidates, Estimate, Features
from askalign.matchers.vectors import counted, dots, matrix
from askalign.schema import Kind

# Less likely pairs are left out, which keeps the products sparse.
_LIKELY = 0.03
# The cosine of two unrelated columns of one table.
_USUAL_COSINE = 0.4


def compare(candidates: Candidates, estimate: Estimate) -> Features:
    """Whether a pair is like other likely pairs."""
    if not candidates.index.are(Kind.COLUMN).any():
        return {}
    chances = estimate.probabilities * (estimate.probabilities > _LIKELY)
    return _twins(candidates, chances) | _paired_words(candidates, chances)


def _twins(candidates: Candidates, chances: np.ndarray) -> Features:
    """Rivals that resemble each other, as `phone 1` and `phone 2` do, often both match."""
    vectors, features = candidates.profiles.embeddings.of_elements, {}
    likely, rivalries = chances > 0, candidates.rivalries
    shape = int(rivalries.max(initial=0)) + 1, len(vectors)
    for name, own, other in zip(
        ("targets", "sources"), rivalries, candidates.ends[::-1], strict=True
    ):
        partners = matrix(own[likely], other[likely], chances[likely], shape)
        rivals = partners.sum(axis=1)[own] - chances
        cosines = dots(partners @ vectors, np.stack([own, other]), vectors) - chances
        features[f"twin {name}"] = (cosines - _USUAL_COSINE * rivals) / (rivals + 0.3)
    return features


def _paired_words(candidates: Candidates, chances: np.ndarray) -> Features:
    """If `sent amount` is `outgoing amount`, then `sent currency` may be `outgoing currency`."""
    ends, likely = candidates.ends, chances > 0
    bags = counted(Counter(set(label)) for label in candidates.profiles.tables.bare_labels)
    sources, targets = bags[ends[0]], bags[ends[1]]
    shared = sources.multiply(targets)
    # Each pair's words that its other end lacks. The more it has, the less it says of each.
    left, right = (_shares(csr_array(own - shared)) for own in (sources, targets))
    seen = left[likely].T @ diags_array(chances[likely]) @ right[likely]
    uses = [diags_array((own.T @ chances + 1) ** -0.5) for own in (left, right)]
    support = (left @ (uses[0] @ seen @ uses[1])).multiply(right).sum(axis=1)
    own = (left.power(2) @ uses[0]).sum(axis=1) * (right.power(2) @ uses[1]).sum(axis=1)
    return {"words paired elsewhere": np.sqrt(np.maximum(support - chances * own, 0))}


def _shares(rows: csr_array) -> csr_array:
    return csr_array(diags_array(np.maximum(rows.sum(axis=1), 1) ** -0.5) @ rows)
