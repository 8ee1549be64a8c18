"""Fit the shipped scorer, and one without each family of suites."""

from askalign.matchers.scoring.fitted import FittedScorer
from benchmarks import invented
from benchmarks.examples import cached_embeddings, examples
from benchmarks.fit_boosted import fit_boosted
from benchmarks.fit_linear import write_weights
from benchmarks.suites import Bench


def fit(bench: Bench) -> None:
    """Rebuild the shipped weights, and a set without each family of suites."""
    shipped, cases = FittedScorer(), bench.cases()
    with cached_embeddings(bench.work / "embeddings.pickle"):
        columns = examples([case for case in cases if case.is_table])
        terms = examples([case for case in cases if not case.is_table])

    def left_out(found):
        public = (e.case.family for e in found if e.case.suite not in invented.SUITES)
        return {family: bench.weights_without(family) for family in public}

    fit_boosted(columns).save(shipped.columns)
    for family, file in left_out(columns).items():
        fit_boosted([e for e in columns if e.case.family != family]).save(file.with_suffix(".npz"))
    files = {file.with_suffix(".tsv"): (family,) for family, file in left_out(terms).items()}
    write_weights(terms, {shipped.terms: (), **files})
