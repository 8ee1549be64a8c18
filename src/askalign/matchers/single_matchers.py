"""Whole results from single matchers at several settings, for `rerank` to choose among."""

import numpy as np

from askalign.matchers.candidates import Candidates, Estimate
from askalign.matchers.features import direct_evidence, flattened, structure, tables
from askalign.support.arrays import Floats, Ints, Mask

THRESHOLDS = (0.3, 0.6, 0.9)


def single_matcher_results(candidates: Candidates) -> dict[str, Mask]:
    """Each matcher's one-to-one result at each threshold, unless it is empty."""
    results = {}
    for matcher, scores in _scores(candidates).items():
        best = _one_to_one(candidates.ends, scores)
        for threshold in THRESHOLDS:
            if (chosen := best & (scores >= threshold)).any():
                results[f"{matcher} >= {threshold}"] = chosen
    return results


def _scores(candidates: Candidates) -> dict[str, Floats]:
    """Each from 0 to 1."""
    measures = flattened(direct_evidence(candidates))
    valued = candidates.index.has_values[candidates.ends].all(axis=0)

    def of_values(name: str) -> Floats:
        return measures.get(name, np.zeros(len(candidates)))

    name = measures["trigrams of closest names"]
    estimate = Estimate(name, name * _one_to_one(candidates.ends, name), measures)
    around = structure.compare(candidates, estimate) | tables.in_context(candidates, estimate)
    links = ("parents match", "children match", "siblings match", "affinity of tables")
    neighbours = np.max([around.get(link, np.zeros(len(candidates))) for link in links], axis=0)
    numbers = of_values("distribution of values")
    texts = (1 + of_values("letters of values")) * np.exp(of_values("lengths of values"))
    return {
        "name": name,
        "abbreviation": measures["abbreviation"],
        "embedding": measures["meaning of all names"],
        "value overlap": of_values("values in common"),
        "distribution": valued * np.where(numbers != 0, (1 + numbers) / 2, texts),
        # Many pairs tie on type and on structure, so the name tells them apart.
        "type": (1 + measures["other type"]) * (1 + of_values("shapes of values") + name) / 2,
        "structure": (measures["edit similarity"] + neighbours) / 2,
    }


def _one_to_one(ends: Ints, scores: Floats) -> Mask:
    chosen, used = np.zeros(len(scores), bool), set[int]()
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= min(THRESHOLDS))]
    for pair, both in zip(order.tolist(), ends.T[order].tolist(), strict=True):
        if used.isdisjoint(both):
            chosen[pair] = True
            used.update(both)
    return chosen
