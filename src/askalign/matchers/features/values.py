"""Evidence from values: their overlap, shapes, letters, distribution and type."""

import math

import numpy as np

from askalign.matchers.candidates import Candidates, Features
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles.values import ValueProfiles
from askalign.matchers.vectors import dots, group_max, idf, ngrams, tf_idf, unit_rows
from askalign.schema import DataType, Element, Kind, Values
from askalign.support.arrays import Floats, Ints, Mask

_NUMERIC = (DataType.INTEGER, DataType.NUMBER)
# The features that count apart in shared data. Overlaps are first turned into differences.
_OVERLAPS = ("trigrams of values", "values contained")
_DIFFERENCES = (
    *_OVERLAPS,
    "same population",
    "distribution of values",
    "shapes of values",
    "lengths of values",
    "missing share of values",
    "no value in common, of few",
)
# Rare values in common in one column of this many settle that the data is shared.
_SHARED_DATA = 6
# A smaller sample says proportionally less of its population.
_TELLING_ROWS = 30
# The cosine of trigrams that the same values keep, however they are misspelt.
_MISSPELT = 0.7
_QUANTILES = np.linspace(0.05, 0.95, 10)
# Letters and words are read from this many values, cut to this length.
_SAMPLE, _LETTERS = 200, 60


def compare(candidates: Candidates) -> Features:
    """How alike the two columns' values are."""
    index, profiles, ends = candidates.index, candidates.profiles.values, candidates.ends
    elements = index.elements
    sampled = index.has_values & ~profiles.permitted
    fill = _fill(candidates, sampled)
    both = sampled[ends].all(axis=0) & ~profiles.row_numbers[ends].all(axis=0)
    if not both.any():
        return fill

    present = (profiles.counts > 0).astype(np.float32)
    distinct = np.maximum(np.diff(present.indptr), 1)
    shared = dots(present, ends)
    # Any two columns of small whole numbers overlap; two that share rare words are related.
    telling = idf(profiles.counts) / math.log1p(len(elements) / 2)
    worded = np.array([e.type not in (DataType.INTEGER, DataType.BOOLEAN) for e in elements])
    texts = [
        " " + " ".join(value[:_LETTERS] for value in values.examples(_SAMPLE)) + " "
        for values in profiles.values
    ]
    overlap = dots(profiles.rare_values, ends)
    features = {
        "values in common": np.sqrt(overlap),
        "values contained": shared / distinct[ends].min(axis=0),
        "rare values in common": worded[ends].all(axis=0)
        * np.minimum(np.log1p(dots(present, ends, present.multiply(telling**2).tocsr())), 3),
        "no value in common, of few": -np.exp(-shared) * _coverage(profiles)[ends].prod(axis=0),
        "trigrams of values": dots(tf_idf(ngrams(texts, 3)), ends),
    }
    # The rest are differences: nothing when alike, and nothing when a side has no values.
    features["shapes of values"] = both * (dots(profiles.shapes, ends) - 1)
    features["same population"] = both * (_same_population(profiles, ends) - 1)
    features["letters of values"] = both * (dots(unit_rows(ngrams(texts, 1)), ends) - 1)
    summaries = np.array([_summary(values) for values in profiles.values])
    gaps = np.abs(summaries[ends[0]] - summaries[ends[1]])
    for name, gap in zip(("lengths", "missing share"), gaps.T, strict=True):
        features[f"{name} of values"] = both * -np.sqrt(np.minimum(gap, 2))
    features["distribution of values"] = _distributions(index, ends)
    # Two shops' prices differ, and are prices still. Differences tell only between tables that
    # hold the same kind of rows, as their other columns show.
    alike = _shared_data(candidates, features)
    for name in _DIFFERENCES:
        features[f"{name}, in shared data"] = alike * (features[name] - (name in _OVERLAPS) * both)
    # Values that repeat within each column would turn up in the other too, if only misspelt.
    repeating = _coverage(profiles)[ends].min(axis=0)
    apart = np.clip(1 - features["trigrams of values"] / _MISSPELT, 0, 0.5) * 2
    features["other population, in shared data"] = (
        alike * repeating * apart * features["same population"]
    )
    return fill | {name: both * feature for name, feature in features.items()}


def _fill(candidates: Candidates, sampled: Mask) -> Features:
    """Empty and constant columns are poor partners, in a table whose other columns have data."""
    index, tables, ends = candidates.index, candidates.profiles.tables, candidates.ends
    with_rows = (np.bincount(tables.of, sampled, len(tables)) > 0)[tables.of]
    empty = with_rows & ~index.has_values & index.are(Kind.COLUMN)
    counts = candidates.profiles.values.counts
    constant = sampled * (np.diff(counts.indptr) == 1) * (1 - 1 / np.sqrt(counts.sum(axis=1) + 1))
    return {
        "empty source": -1.0 * (empty[ends[0]] & ~empty[ends[1]]),
        "empty target": -1.0 * (empty[ends[1]] & ~empty[ends[0]]),
        "constant column": -np.abs(constant[ends[0]] - constant[ends[1]]),
    }


def _shared_data(candidates: Candidates, features: Features) -> Floats:
    """From 0 to 1, how surely the two sides sample one population.

    Two columns that overlap in many different values are a sign of it; `yes` and `no` are none.
    """
    index, ends, counts = candidates.index, candidates.ends, candidates.profiles.values.counts
    variety = np.minimum(np.log(np.maximum(np.diff(counts.indptr), 1)) / 2, 1)
    telling = variety * np.minimum(counts.sum(axis=1) / _TELLING_ROWS, 1)
    overlap = features["values in common"] ** 2 * (1 + features["same population"]) ** 2
    best = group_max(overlap * telling[ends].min(axis=0), ends[0], len(index))
    columns = min(index.has_values[side].sum() for side in index.sides)
    shared: Floats = np.minimum(_SHARED_DATA * best.sum() / (min(columns, 20) + 2), 1)
    return shared


def _same_population(profiles: ValueProfiles, ends: Ints) -> Floats:
    """How often values repeat between two samples, against how often they repeat within them.

    It is near 1 for two samples of one population, whether that has two values or millions.
    """
    sizes = profiles.counts.sum(axis=1).astype(float)
    repeats = profiles.counts.multiply(profiles.counts).sum(axis=1) - sizes
    within = repeats / np.maximum(sizes * (sizes - 1), 1)
    expected = within[ends].mean(axis=0) * sizes[ends].prod(axis=0)
    ratio: Floats = np.minimum((dots(profiles.counts, ends) + 2) / (expected + 2), 1)
    return ratio


def _coverage(profiles: ValueProfiles) -> Floats:
    """How much of each column's range the sample has seen (Good and Turing's estimate)."""
    return np.array(
        [
            sum(count for count in values.counts.values() if count > 1)
            / (values.counts.total() + 1)
            for values in profiles.values
        ]
    )


def _distributions(index: ElementIndex, ends: Ints) -> Floats:
    """From 1 for equal quantiles to -1 for distant ones; 0 unless both are numbers or dates."""
    quantiles = np.array([_quantiles(element) for element in index.elements], np.float32)
    first, second = quantiles[ends[0]], quantiles[ends[1]]
    spread = (first[:, -1] - first[:, 0] + second[:, -1] - second[:, 0]) / 2
    gap = np.abs(first - second).mean(axis=1)
    closeness = 2 * np.exp(-4 * gap / (spread + 1e-6)) - 1
    # Two constant columns agree too easily.
    return np.where(np.isnan(gap), 0, np.minimum(closeness, spread > 0))


def _summary(values: Values) -> tuple[float, float]:
    filled = values.counts.total()
    if not filled:
        return 0, 0
    length = sum(len(value) * count for value, count in values.counts.items()) / filled
    return math.log(length), 1 - filled / len(values.cells)


def _quantiles(element: Element) -> Floats:
    numbers, counts = [], []
    if element.type in (*_NUMERIC, DataType.DATE):
        for value, count in element.values.counts.items():
            try:
                number = (
                    float(value[:4]) + float(value[5:7]) / 12
                    if element.type is DataType.DATE
                    else float(value)
                )
            except ValueError:  # A stray word, in a column that is mostly numbers.
                continue
            if math.isfinite(number):
                numbers.append(
                    number - 2000 if element.type is DataType.DATE else math.asinh(number)
                )
                counts.append(count)
    if not numbers:
        return np.full(len(_QUANTILES), np.nan)
    quantiles: Floats = np.quantile(np.repeat(numbers, counts), _QUANTILES)
    return quantiles
