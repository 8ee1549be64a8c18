"""The candidate pairs of a job, and what every matcher says of them."""

from __future__ import annotations

import numpy as np

from askalign.arrays import Floats, Ints
from askalign.matchers import abbreviations, structure
from askalign.matchers.meaning import Meaning
from askalign.matchers.names import Names
from askalign.matchers.pool import Evidence, Pool
from askalign.matchers.retrieval import distinct, retrieve
from askalign.matchers.values import ValueProfiles
from askalign.matchers.vectors import Rows, both, largest
from askalign.schema import Kind

BASE_RATE = "base rate"
# Each has its own weights, since the same score means more in one than in another.
SITUATIONS = (
    "columns with values",
    "described columns",
    "bare columns",
    "translated terms",
    "properties",
    "classes",
)

# An abbreviation looks unlike its full name by these measures, which must not count against it.
_SPELT_OUT = {
    "names": ("trigrams of closest names", "words explained"),
    "meaning": ("meaning of all names", "meanings explained", "meanings explained in context"),
}
# The measures that are also judged against an element's other candidates and the job's norm.
_LEADING = {
    "names": ("trigrams of closest names", "words explained"),
    "abbreviations": ("abbreviation",),
    "meaning": ("meaning of all names", "meanings explained in context", "meaning of descriptions"),
    "values": ("same population", "trigrams of values", "shapes of values"),
}


class Candidates:
    """Evidence is signed so that more always speaks for a match, the base rate's aside."""

    def __init__(self, pool: Pool, encoder: str | None, given: Ints | None = None) -> None:
        self.pool = pool
        self.names = Names(pool)
        meaning = Meaning(pool, self.names, encoder)
        values = ValueProfiles(pool)
        columns = pool.are(Kind.COLUMN)

        each = np.arange(len(pool))
        views: list[tuple[Rows, Ints]] = [
            (self.names.trigrams, pool.owners),
            (meaning.of_elements, each),
            (values.rare_values, each),
            (abbreviations.sketches(pool), each),
        ]
        if (meaning.described & columns).any():
            views.append((meaning.of_descriptions, each))
        ends = retrieve(pool, views)
        self.ends = ends = ends if given is None else distinct(np.hstack([ends, given]), len(pool))

        spelling, self.closest = self.names.compare(ends)
        short = abbreviations.fits(pool, ends)
        self.evidence = {
            BASE_RATE: self._base_rate(),
            "names": spelling,
            "abbreviations": {"abbreviation": short},
            "meaning": meaning.compare(ends, self.closest),
            "values": values.compare(ends),
            "structure": meaning.neighbours(ends),
        }
        for kind, name, measure in self._measures(_SPELT_OUT):
            self.evidence[kind][name] = np.maximum(measure, short * both(columns, ends))
        for kind, name, measure in self._measures(_LEADING):
            margin = measure - self._best_rivals(measure)
            self.evidence[kind][f"{name}: behind rivals"] = np.minimum(margin, 0).mean(axis=0)
            self.evidence[kind][f"{name}: ahead of rivals"] = np.maximum(margin, 0).mean(axis=0)

        valued, described = (
            all((present & columns)[side].any() for side in pool.sides)
            for present in (pool.valued, meaning.described)
        )
        tabular = both(columns, ends)
        situations = [
            tabular & valued,
            tabular & described,
            columns[ends].any(axis=0),
            np.full(len(self), meaning.translated),
            both(pool.are(Kind.PROPERTY), ends),
        ]
        self.situations: Ints = np.select(situations, range(len(situations)), len(situations))

    def __len__(self) -> int:
        return len(self.ends[0])

    def in_context(self, probabilities: Floats) -> dict[str, Evidence]:
        """The evidence, with what a first estimate of the whole alignment adds to it."""
        evidence = {kind: dict(measures) for kind, measures in self.evidence.items()}
        evidence["structure"] |= structure.compare(self.pool, self.ends, probabilities)
        evidence["names"] |= self.names.swaps(self.closest, probabilities)

        # If this job's matches all have like names, or like values, lacking them is telling.
        sure = probabilities**2
        for kind, name, measure in self._measures(_LEADING):
            norm = sure @ measure / (sure.sum() + 1e-9)
            spread = np.sqrt(sure @ (measure - norm) ** 2 / (sure.sum() + 1e-9))
            shortfall = np.clip((norm - measure) / (spread + 0.1), 0, 3)
            evidence[kind][f"{name}: below the norm"] = -shortfall * sure.sum() / (sure.sum() + 2)
            evidence[BASE_RATE][f"norm {name}"] = np.full(len(self), norm)

        matched = probabilities.sum()
        for name, size in zip(("smaller", "larger"), sorted(self.sizes), strict=True):
            share = min((matched + 1) / (size + 2), 1)
            evidence[BASE_RATE][f"share of the {name} side matched"] = np.full(len(self), share)
        return evidence

    @property
    def sizes(self) -> list[int]:
        return [int(self.pool.matchable[side].sum()) for side in self.pool.sides]

    def _base_rate(self) -> Evidence:
        # Past some size, an element's rivals are its near neighbours, however many others exist.
        larger = np.log(np.clip(max(self.sizes), 3, 1000))
        empty = (~self.pool.valued & self.pool.are(Kind.COLUMN))[self.ends].sum(axis=0)
        return {
            "any pair": np.ones(len(self)),
            "size of the larger side": np.full(len(self), (larger - 4) / 2),
            "properties": both(self.pool.are(Kind.PROPERTY), self.ends) * 1.0,
            "one empty column": (empty == 1) * 1.0,
            "two empty columns": (empty == 2) * 1.0,
        }

    def _measures(self, wanted: dict[str, tuple[str, ...]]) -> list[tuple[str, str, Floats]]:
        return [
            (kind, name, self.evidence[kind][name])
            for kind, names in wanted.items()
            for name in names
            if name in self.evidence[kind]
        ]

    def _best_rivals(self, measure: Floats) -> Floats:
        """For each end of each pair, the best score among that element's other pairs."""
        scores, owners, count = np.tile(measure, 2), self.ends.ravel(), len(self.pool)
        least = float(measure.min(initial=0))
        top = largest(scores, owners, count, least)[owners]
        leads = (scores == top) & (np.bincount(owners, scores == top, count)[owners] == 1)
        second = largest(scores[~leads], owners[~leads], count, least)[owners]
        return np.where(leads, second, top).reshape(2, -1)
