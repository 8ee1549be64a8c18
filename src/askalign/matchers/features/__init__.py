"""Features: what each kind of evidence measures of each candidate pair.

To add a kind, write a module with a function from `Candidates` to `Features`, list it in `DIRECT`,
and refit. A function that also needs a first estimate of the alignment goes in `CONTEXTUAL`.
"""

from collections.abc import Callable

from askalign.alignment import COMPETITION
from askalign.matchers.candidates import Candidates, Estimate, Features
from askalign.matchers.features import (
    abbreviations,
    analogies,
    base_rate,
    fields,
    labels,
    meaning,
    names,
    permitted,
    rivals,
    structure,
    tables,
    types,
    values,
)
from askalign.matchers.vectors import both

BASE_RATE = "base rate"

# Features under the reason that users are shown for them.
type Evidence = dict[str, Features]

DIRECT: list[tuple[str, Callable[[Candidates], Features]]] = [
    (BASE_RATE, base_rate.compare),
    ("names", names.compare),
    ("abbreviations", abbreviations.compare),
    ("meaning", meaning.compare),
    ("names", labels.compare),
    ("meaning", fields.compare),
    ("types", types.compare),
    ("values", values.compare),
    ("values", permitted.compare),
    ("tables", tables.compare),
    ("structure", meaning.of_linked),
]
CONTEXTUAL: list[tuple[str, Callable[[Candidates, Estimate], Features]]] = [
    ("structure", structure.compare),
    ("tables", tables.in_context),
    ("names", names.substitutions),
    ("names", analogies.compare),
    (COMPETITION, rivals.contest),
    (COMPETITION, rivals.by_end),
    (BASE_RATE, rivals.overlap),
]
# The features that are also judged against an element's other candidates. This is optional.
_RELATIVE = {
    "trigrams of closest names",
    "words explained",
    "abbreviation",
    "same field in part",
    "meaning of bare labels",
    "words in common, of one",
    "values suit the name",
    "meaning of all names",
    "meanings explained in context",
    "meaning of descriptions",
    "words of descriptions",
    "same population",
    "trigrams of values",
    "shapes of values",
    "values permitted",
}


def direct_evidence(candidates: Candidates) -> Evidence:
    """Every feature that needs only the pairs themselves."""
    evidence: Evidence = {}
    for reason, compare in DIRECT:
        features = compare(candidates)
        # A pair without values is neither ahead nor behind on them.
        applies = both(candidates.index.has_values | (reason != "values"), candidates.ends)
        for name in sorted(_RELATIVE & features.keys()):
            features |= rivals.relative(candidates, name, features[name], applies)
        evidence[reason] = evidence.get(reason, {}) | features
    return evidence


def in_context(evidence: Evidence, candidates: Candidates, estimate: Estimate) -> Evidence:
    """The evidence, with what a first estimate of the whole alignment adds to it."""
    evidence = dict(evidence)
    for reason, compare in CONTEXTUAL:
        evidence[reason] = evidence.get(reason, {}) | compare(candidates, estimate)
    return evidence


def flattened(evidence: Evidence) -> Features:
    """All features by name."""
    return {name: feature for features in evidence.values() for name, feature in features.items()}
