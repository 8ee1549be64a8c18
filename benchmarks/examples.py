"""The jobs that the scorer learns from, measured and weighed."""

import os
import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np

from askalign.matchers.candidates import Candidates
from askalign.matchers.ends import among
from askalign.matchers.features import Evidence, direct_evidence
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles import Profiles
from askalign.matchers.retrieval import retrieve
from askalign.models.encoder import load_encoder
from benchmarks.alterations import altered
from benchmarks.suites import Case

# A suite counts for at most this many matches, so that the large ones do not drown the small.
MATCHES_PER_SUITE, MOST_WEIGHT = 220, 1.6
ALTERATION_WEIGHTS = {
    "": 1,
    "unrelated": 0.5,
    "halves": 0.3,
    "bare halves": 0.08,
    "bare": 0.25,
    "one description": 0.25,
    "hashed": 0.25,
    "opposed": 0.25,
    "near misses": 0.6,
}
# Real jobs count for more than fabricated or invented ones.
FAMILY_WEIGHTS = {
    "fabricated": 0.3,
    "valentine-magellan": 0.3,
    "everyday": 0.6,
    "warehouses": 0.6,
    "standards": 0.6,
}


@dataclass
class Example:
    case: Case
    # How the case's inputs were changed, if they were.
    alteration: str
    candidates: Candidates
    evidence: Evidence
    truth: np.ndarray
    # The pairs that the reference does not leave open.
    judged: np.ndarray
    # How many pairs are true, retrieved or not.
    matches: int
    weight: float = 1.0


def _example(case, source, target, matches, alteration="") -> Example:
    index = ElementIndex(source, target)
    profiles = Profiles.of(index)
    candidates = Candidates(profiles, retrieve(profiles))
    truth = among(candidates.ends, index.ends_of(matches))
    unsure = index.ends_of(row[:2] for row in case.reference if row.match is None)
    judged = truth | ~among(candidates.ends, unsure)
    evidence = direct_evidence(candidates)
    return Example(case, alteration, candidates, evidence, truth, judged, len(matches))


def examples(cases: list[Case]) -> list[Example]:
    """The cases themselves, and altered copies of them."""
    found = [_example(case, *case.schemas, case.matches) for case in cases]
    return weighed(found + [_example(*made) for made in altered(cases)])


def weighed(found: list[Example]) -> list[Example]:
    matches = Counter()
    for example in found:
        matches[example.case.suite, example.alteration] += max(example.truth.sum(), 5)
    for example in found:
        case = example.case
        weight = min(MATCHES_PER_SUITE / matches[case.suite, example.alteration], MOST_WEIGHT)
        example.weight = (
            weight * ALTERATION_WEIGHTS[example.alteration] * FAMILY_WEIGHTS.get(case.family, 1)
        )
    return found


class _CachedEncoder:
    def __init__(self, model: str, vectors: dict[str, np.ndarray]) -> None:
        self._model, self._vectors = model, vectors

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        if new := [text for text in dict.fromkeys(["", *texts]) if text not in self._vectors]:
            self._vectors.update(zip(new, load_encoder(self._model).embed(new), strict=True))
        return np.array([self._vectors[text] for text in ["", *texts]])[1:]


@contextmanager
def cached_embeddings(file: Path) -> Iterator[None]:
    """Embed no text twice, in this run or a later one."""
    known = pickle.loads(file.read_bytes()) if file.exists() else {}
    with patch(
        "askalign.matchers.profiles.embeddings.load_encoder",
        lambda model: _CachedEncoder(model, known.setdefault(model, {})),
    ):
        yield
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_bytes(pickle.dumps(known))
    draft.replace(file)
