"""Evidence from tables: whether two columns' tables correspond, and those that they point at."""

import numpy as np

from askalign.matchers.candidates import Candidates, Estimate, Features
from askalign.matchers.features.rivals import leads
from askalign.matchers.profiles.tables import NO_TABLE
from askalign.matchers.vectors import dots, group_max, matrix, normalised
from askalign.schema import Kind
from askalign.support.arrays import Floats

# Cosines are sharpened by this power, so that only close names count as a column in common.
_SHARPNESS = 4
# In two tables that are said to correspond, at least this share of the columns is taken to match.
_STATED_SHARE = 0.4


def compare(candidates: Candidates) -> Features:
    """Key roles, and how alike the tables are in name and in columns."""
    index, profiles, ends = candidates.index, candidates.profiles, candidates.ends
    tables, embeddings = profiles.tables, profiles.embeddings
    if not index.are(Kind.COLUMN).any():
        return {}
    # A flat file's key is not known, which does not make it none.
    keyed = (np.bincount(tables.of, tables.primary, len(tables)) > 0)[tables.of[ends]].all(axis=0)
    primary = tables.primary[ends]
    foreign = (tables.identified != NO_TABLE)[ends] & ~primary
    features = {
        "both are primary keys": 1.0 * primary.all(axis=0),
        "one primary key": -1.0 * keyed * (primary[0] != primary[1]),
        "both are foreign keys": 1.0 * foreign.all(axis=0),
        "one foreign key": -1.0 * (foreign[0] != foreign[1]),
    }
    if max(tables.counts) < 2:
        return features

    pairs, pair_of = candidates.table_pairs
    named = (tables.elements != NO_TABLE)[:, None]
    titles = dots(embeddings.of_elements[tables.elements] * named, pairs)
    about = dots(embeddings.of_descriptions[tables.elements] * named, pairs)
    spelling = dots(profiles.names.all_trigrams[tables.elements], pairs) * named[pairs, 0].all(0)
    members = matrix(tables.of, np.arange(len(index)), index.matchable, (len(tables), len(index)))
    vectors = embeddings.of_elements - embeddings.of_elements.mean(axis=0)
    contents = dots(normalised(members @ vectors), pairs)
    # A column that every table has, such as `created_at`, says little of any two.
    alike = np.maximum(dots(embeddings.of_elements, ends), 0) ** _SHARPNESS
    rivals = np.bincount(ends.ravel(), np.tile(alike, 2))[ends]
    in_common = _affinity(candidates, alike**2 / (np.sqrt(rivals.prod(axis=0)) + 0.1))
    overall = (titles + about + spelling) / 3 + contents / 2 + 2 * in_common
    for name, measure in {
        "titles of tables": titles,
        "descriptions of tables": about,
        "spelling of tables": spelling,
        "contents of tables": contents,
        "columns in common": in_common,
        "likeness of tables": overall,
    }.items():
        measure = _as_stated(candidates, measure)
        features[name] = (measure - measure.mean())[pair_of]
        features[f"{name}: lead"] = leads(pairs, measure).mean(axis=0)[pair_of]
    return features | _ranked(
        candidates, "likeness of tables", _as_stated(candidates, np.maximum(overall, 0))
    )


def in_context(candidates: Candidates, estimate: Estimate) -> Features:
    """How much of the first estimate runs between the two columns' tables."""
    tables = candidates.profiles.tables
    if max(tables.counts) < 2:
        return {}
    pairs, pair_of = candidates.table_pairs
    shared = _as_stated(candidates, _affinity(candidates, estimate.probabilities))
    others = np.bincount(pair_of, estimate.probabilities)[pair_of] - estimate.probabilities
    narrower = tables.widths[pairs].min(axis=0)[pair_of]
    others = np.maximum(others, candidates.in_stated_tables * _STATED_SHARE * narrower)
    return {
        "other matches between the tables": np.log(np.maximum(others, 0) + 0.05) / 3,
        "share of the narrower table matched": others / (narrower + 1) - 0.2,
        "affinity of tables": shared[pair_of] - 0.15,
        **_ranked(candidates, "affinity of tables", shared),
    }


def _affinity(candidates: Candidates, weights: Floats) -> Floats:
    """For each pair of tables, the weight of its column pairs against the tables' widths."""
    pairs, pair_of = candidates.table_pairs
    widths = candidates.profiles.tables.widths[pairs]
    shares: Floats = np.bincount(pair_of, weights) / (np.sqrt(widths.prod(axis=0)) + 2)
    return shares


def _as_stated(candidates: Candidates, measure: Floats) -> Floats:
    """A measure of table pairs, by which those that a user stated are as good as the best."""
    if not np.any(candidates.in_stated_tables):
        return measure
    stated = np.bincount(candidates.table_pairs[1], candidates.in_stated_tables) > 0
    return np.where(stated, max(measure.max(), _STATED_SHARE), measure)


def _ranked(candidates: Candidates, name: str, measure: Floats) -> Features:
    """A measure of table pairs against each table's best: for the columns' own, and for keys'."""
    tables = candidates.profiles.tables
    pairs, pair_of = candidates.table_pairs
    best = group_max(np.tile(measure, 2), pairs.ravel(), len(tables))
    shares = measure / (best[pairs] + 0.01)
    between = matrix(pairs[0], pairs[1], shares.mean(axis=0), (len(tables), len(tables)))
    identified = tables.identified[candidates.ends]
    keys = (identified != NO_TABLE).all(axis=0)
    agreement = np.zeros(len(candidates))
    if keys.any():
        agreement[keys] = between[*identified[:, keys]] - 0.5
    return {
        f"{name}: share of best, lower": shares.min(axis=0)[pair_of] - 1,
        f"{name}: share of best, higher": shares.max(axis=0)[pair_of] - 1,
        f"{name}: for the source": shares[0, pair_of] - 1,
        f"{name}: for the target": shares[1, pair_of] - 1,
        f"{name}: of keys": agreement,
    }
