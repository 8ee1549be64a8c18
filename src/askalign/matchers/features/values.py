"""Evidence from values: their overlap, shapes, letters, distribution and type."""

import math
import re

import numpy as np

from askalign.matchers.candidates import Candidates, Features
from askalign.matchers.features import permitted
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles.values import ValueProfiles
from askalign.matchers.vectors import dots, idf, ngrams, tf_idf, unit_rows
from askalign.schema import DataType, Element, Kind, Values
from askalign.support.arrays import Floats, Ints

_NUMERIC = (DataType.INTEGER, DataType.NUMBER)
_TIME = re.compile(r"(date|time|timestamp|\b(dt|ts|dob|at|on|since|start|end|stop))$|^date\b")
_IDENTIFIER = re.compile(r"(\b(id|no|nr|key|ref|code|cd|number|identifier)|\w{3}id)$")
_QUANTILES = np.linspace(0.05, 0.95, 10)
# Letters and words are read from this many values, cut to this length.
_SAMPLE, _LETTERS = 200, 60


def compare(candidates: Candidates) -> Features:
    index, profiles, ends = candidates.index, candidates.profiles.values, candidates.ends
    elements = index.elements
    exact = np.array([_type(element) for element in elements])[ends]
    types = np.where(exact == DataType.INTEGER, DataType.NUMBER, exact)
    known = (types != "").all(axis=0)
    # Where no type is stated, the end of a column's name suggests one.
    labels = [
        " ".join(index.variants[start].words) if element.kind is Kind.COLUMN else ""
        for element, start in zip(elements, index.starts, strict=False)
    ]
    times, keys = (
        np.array([bool(pattern.search(label)) for label in labels])[ends]
        for pattern in (_TIME, _IDENTIFIER)
    )
    times = np.where(types == "", times, types == "date")
    keys |= np.array([element.key for element in elements])[ends]
    evidence: Features = {
        "other family of type": -1.0 * (known & (types[0] != types[1])),
        "one is a time": -1.0 * (times[0] != times[1]),
        "both are times": 1.0 * (times[0] & times[1]),
        "one is an identifier": -1.0 * (keys[0] != keys[1]),
        "other type": -1.0 * (known & (exact[0] != exact[1])),
    }
    both = index.has_values[ends].all(axis=0)
    if profiles.side_with_lists is not None:
        return evidence | permitted.compare(index, ends, profiles.side_with_lists)
    empty = (~index.has_values & index.are(Kind.COLUMN))[ends].sum(axis=0)
    evidence["one empty column"] = -1.0 * (empty == 1)
    evidence["two empty columns"] = -1.0 * (empty == 2)
    if not both.any():
        return evidence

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
    evidence |= {
        "values in common": np.sqrt(overlap),
        "values contained": shared / distinct[ends].min(axis=0),
        "rare values in common": worded[ends].all(axis=0)
        * np.minimum(np.log1p(dots(present, ends, present.multiply(telling**2).tocsr())), 3),
        "no value in common, of few": -np.exp(-shared) * _coverage(profiles)[ends].prod(axis=0),
        "trigrams of values": dots(tf_idf(ngrams(texts, 3)), ends),
    }
    # The rest are differences: nothing when alike, and nothing when a side has no values.
    evidence["shapes of values"] = both * (dots(profiles.shapes, ends) - 1)
    evidence["same population"] = both * (_same_population(profiles, ends) - 1)
    evidence["letters of values"] = both * (dots(unit_rows(ngrams(texts, 1)), ends) - 1)
    summaries = np.array([_summary(values) for values in profiles.values])
    gaps = np.abs(summaries[ends[0]] - summaries[ends[1]])
    for name, gap in zip(("lengths", "missing share"), gaps.T, strict=True):
        evidence[f"{name} of values"] = both * -np.sqrt(np.minimum(gap, 2))
    evidence["distribution of values"] = _distributions(index, ends)
    return evidence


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


def _type(element: Element) -> str:
    """One leading zero makes a column of codes text, which its twin without any is not."""
    digits = element.values and all(shape.isdecimal() for shape in element.values.shapes)
    return (
        DataType.INTEGER.value if digits and element.type is DataType.TEXT else element.type.value
    )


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
