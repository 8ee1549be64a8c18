"""The scorer that ships with askalign, and others fitted like it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from askalign.matchers.candidates import Candidates
from askalign.matchers.scoring import Prior
from askalign.matchers.scoring.boosted import BoostedScorer
from askalign.matchers.scoring.linear import LinearScorer
from askalign.schema import Kind

_FOLDER = Path(__file__).parent
_boosted, _linear = cache(BoostedScorer.load), cache(LinearScorer.load)


@dataclass(frozen=True)
class FittedScorer:
    """Trees judge a job with columns. For terms alone, a weighted sum measures better.

    The two files are written by `python -m benchmarks fit`.
    """

    columns: Path = _FOLDER / "columns.npz"
    terms: Path = _FOLDER / "terms.tsv"

    def __call__(self, candidates: Candidates) -> Prior:
        if candidates.index.are(Kind.COLUMN).any():
            return _boosted(self.columns)(candidates)
        return _linear(self.terms)(candidates)
