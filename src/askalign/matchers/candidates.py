"""The candidate pairs of a job, and what every matcher says of them."""

import re

import numpy as np

from askalign.alignment import COMPETITION
from askalign.matchers import abbreviations, rivals, structure
from askalign.matchers.meaning import Meaning
from askalign.matchers.names import Names
from askalign.matchers.pool import Evidence, Pool
from askalign.matchers.retrieval import NO_PAIRS, among, distinct, retrieve
from askalign.matchers.values import ValueProfiles
from askalign.matchers.vectors import Rows, both
from askalign.schema import Kind
from askalign.support.arrays import Floats, Ints

BASE_RATE = "base rate"
# Each has its own weights, since the same score means more in one than in another.
SITUATIONS = (
    "unnamed columns",
    "columns with values",
    "columns with permitted values",
    "described columns",
    "bare columns",
    "translated terms",
    "properties",
    "many classes",
    "classes",
)
# Hashes, and numbered stand-ins such as `column 3`.
_MEANINGLESS = re.compile(
    r"(?=.*\d)[\da-f-]{6,}|(col|column|field|var|attr|attribute|unnamed|[a-z])?[\W_]*\d+", re.I
)

# An abbreviation looks unlike its full name by these measures, which must not count against it.
_SPELT_OUT = {
    "names": ("trigrams of closest names", "words explained"),
    "meaning": ("meaning of all names", "meanings explained", "meanings explained in context"),
}
# The measures that are also judged against an element's other candidates.
_LEADING = {
    "names": ("trigrams of closest names", "words explained"),
    "abbreviations": ("abbreviation",),
    "meaning": (
        "meaning of all names",
        "meanings explained in context",
        "meaning of descriptions",
        "words of descriptions",
    ),
    "values": ("same population", "trigrams of values", "shapes of values", "values permitted"),
}


class Candidates:
    """Evidence is signed so that more always speaks for a match, the base rate's aside."""

    def __init__(
        self,
        pool: Pool,
        encoder: str | None,
        given: Ints = NO_PAIRS,
        barred: Ints = NO_PAIRS,
        *,
        tune: bool = False,
    ) -> None:
        """`given` pairs are candidates whatever retrieval finds; `barred` ones only if given."""
        self.pool = pool
        self.names = Names(pool)
        meaning = Meaning(pool, self.names, encoder, tune=tune)
        values = ValueProfiles(pool)
        columns = pool.are(Kind.COLUMN)

        each = np.arange(len(pool))
        views: list[tuple[Rows, Ints]] = [
            (self.names.searchable(), pool.owners),
            (meaning.of_elements, each),
            (values.rare_values, each),
        ]
        if columns.any():
            views.append((abbreviations.sketches(pool), each))
        if (meaning.described & columns).any():
            views.append((meaning.of_descriptions, each))
        ends = retrieve(pool, views)
        ends = ends[:, ~among(ends, barred)]
        self.ends = ends = distinct(np.hstack([ends, given]), len(pool))

        spelling, wording, spelt_alike = self.names.compare(ends)
        self.closest = wording.aliases
        # A large ontology spells out its short forms in its synonyms.
        short = np.zeros(len(self)) if meaning.by_words else abbreviations.fits(pool, ends)
        self.evidence = {
            BASE_RATE: self._base_rate(),
            "names": spelling,
            "abbreviations": {"abbreviation": short},
            "meaning": meaning.compare(ends, wording, spelt_alike),
            "values": values.compare(ends),
            "structure": meaning.neighbours(ends),
        }
        for kind, name, measure in self._measures(_SPELT_OUT):
            self.evidence[kind][name] = np.maximum(measure, short * both(columns, ends))
        for kind, name, measure in self._measures(_LEADING):
            # A pair without values is neither ahead nor behind on them.
            applies = both(pool.valued | (kind != "values"), ends)
            margin = rivals.leads(ends, measure, applies)
            self.evidence[kind][f"{name}: behind rivals"] = np.minimum(margin, 0).mean(axis=0)
            self.evidence[kind][f"{name}: ahead of rivals"] = np.maximum(margin, 0).mean(axis=0)
            self.evidence[kind][f"{name}: stands out"] = rivals.stands_out(ends, measure, applies)
        taken = rivals.leads(ends, spelling["same label"])
        spelling["same label elsewhere"] = np.minimum(taken, 0).mean(axis=0)

        valued = all((pool.valued & columns)[side].any() for side in pool.sides)
        described = meaning.described[columns].sum() > 0.2 * columns.sum()
        tabular = both(columns, ends)
        unnamed = np.array(
            [not e.names or bool(_MEANINGLESS.fullmatch(e.label)) for e in pool.elements]
        )
        situations = [
            tabular & valued & unnamed[ends].any(axis=0) & (spelling["same label"] == 0),
            tabular & valued & (values.listed is None),
            tabular & valued,
            tabular & described,
            columns[ends].any(axis=0),
            meaning.foreign(ends),
            both(pool.are(Kind.PROPERTY), ends),
            np.full(len(self), meaning.by_words),
        ]
        self.situations: Ints = np.select(situations, range(len(situations)), len(situations))

    def __len__(self) -> int:
        return len(self.ends[0])

    def in_context(self, log_odds: Floats, probabilities: Floats) -> dict[str, Evidence]:
        """The evidence, with what a first estimate of the whole alignment adds to it."""
        evidence = {kind: dict(measures) for kind, measures in self.evidence.items()}
        evidence["structure"] |= structure.compare(self.pool, self.ends, probabilities)
        evidence["names"] |= self.names.swaps(self.closest, probabilities)
        around, own = evidence["structure"], evidence["meaning"]["own meanings explained"]
        around["own meanings and ancestors match"] = around["ancestors match"] * own**2
        likeness = evidence["names"]["words explained"]
        terms = both(~self.pool.are(Kind.COLUMN), self.ends)
        evidence[COMPETITION] = rivals.contest(self.ends, log_odds, probabilities)
        evidence[BASE_RATE] |= rivals.overlap(
            self.ends, log_odds, probabilities, likeness, self.sizes, terms
        )
        return evidence

    @property
    def sizes(self) -> list[int]:
        return [int(self.pool.matchable[side].sum()) for side in self.pool.sides]

    def _base_rate(self) -> Evidence:
        return {
            "any pair": np.ones(len(self)),
            "properties": both(self.pool.are(Kind.PROPERTY), self.ends) * 1.0,
        }

    def _measures(self, wanted: dict[str, tuple[str, ...]]) -> list[tuple[str, str, Floats]]:
        return [
            (kind, name, self.evidence[kind][name])
            for kind, names in wanted.items()
            for name in names
            if name in self.evidence[kind]
        ]
