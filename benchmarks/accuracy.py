"""F1 and calibration on every suite, and what questions add."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from statistics import fmean

import numpy as np

from askalign.inference.matching.belief import MatchingBelief
from askalign.proposals.from_matchers import Matching
from askalign.verifiers.offline import Simulation
from benchmarks import invented
from benchmarks.alterations import altered
from benchmarks.suites import Bench, figure, print_table, run, suite_f1

_INCOMPLETE = ("schemanet", "bio-ml")
_BUDGETS = (0, 50, 100, 200, 400, 700, 1000)
_SEEDS = range(3)


def accuracy(bench: Bench) -> None:
    """F1 of every public suite: with and without the model, and left out of the fit."""
    model = bench.local()
    beliefs = defaultdict(list)
    public = [case for case in bench.cases() if bench.suites or case.suite not in invented.SUITES]

    def row(title, cases, **options):
        scores = defaultdict(list)
        for case in cases:
            for left_out in (False, True):
                proposal = bench.proposal(case, left_out=left_out, **options)
                for verifier in (None, model):
                    alignment = run(proposal, verifier)
                    scores[left_out, verifier].append((case, case.score(alignment)))
            true = case.matches
            beliefs[title] += [
                (p.probability, p[:2] in true) for p in alignment.candidates if p.probability > 0.05
            ]
        f1 = [suite_f1(scores[left_out, v]) for left_out in (False, True) for v in (model, None)]
        mrr = fmean(score.mrr for _, score in scores[False, model])
        return title, *f1, mrr, _reliability(beliefs[title])[2]

    def rows():
        for suite, cases in groupby(public, lambda case: case.suite):
            yield row(suite, cases := list(cases))
            if suite == "anatomy":
                uberon = bench.data / "background" / "uberon-names.obo"
                yield row("anatomy with Uberon", cases, background=uberon)

    titles = ["Default", "No verifier", "Left out", "Left out, no verifier", "MRR", "ECE, left out"]
    print_table(["Suite", *titles], rows())
    apart = (*_INCOMPLETE, "anatomy with Uberon")
    pooled = [pair for title, pairs in beliefs.items() if title not in apart for pair in pairs]
    if not bench.suites:
        stated, true, error = _reliability(pooled)
        print(f"ECE over {len(pooled):,} public pairs with complete references: {error:.3f}")
        with figure("reliability") as (plot,):
            plot.plot([0, 1], [0, 1], color="grey", linestyle=":", label="perfect")
            plot.plot(stated, true, marker="o", label="suites left out of the fit")
            plot.set(xlabel="stated probability", ylabel="share of true pairs")


def _reliability(pairs):
    """Per tenth of probability, the mean stated and the share true; and their mean gap."""
    stated, true = np.array(pairs).T
    bins = np.unique(np.minimum(stated * 10, 9).astype(int), return_inverse=True)[1]
    counts = np.bincount(bins)
    stated, true = np.bincount(bins, stated) / counts, np.bincount(bins, true) / counts
    return stated, true, float(np.average(abs(stated - true), weights=counts))


def unrelated(bench: Bench) -> None:
    """What is found in inputs about different subjects, under left-out weights."""
    model, found = bench.local(), defaultdict(list)
    for case, source, target, _, alteration in altered(bench.cases()):
        if alteration == "unrelated":
            proposal = Matching(scorer=bench.scorer_without(case.family))(source, target, ())
            kind = "Tables" if case.is_table else "Ontologies"
            found[kind].append([len(run(proposal, verifier)) for verifier in (model, None)])
    print_table(
        ["Inputs", "Jobs", "With no match", "The same, no verifier", "Most pairs in a job"],
        (
            (kind, len(counts), *np.equal(counts, 0).sum(axis=0), np.max(counts))
            for kind, counts in found.items()
        ),
    )


class _AtRandom(MatchingBelief):
    def order(self, offer):
        return offer.rng.permutation(np.flatnonzero(offer.open))

    def select(self, offer):
        return [[pair] for pair in self.order(offer)[: int(offer.budget)].tolist()]


class _EachSourcesBest(_AtRandom):
    def order(self, offer):
        ranked = np.argsort(-self.given(0.0).log_odds, kind="stable")
        best = ranked[np.unique(self.ends[0, ranked], return_index=True)[1]]
        return offer.rng.permutation(best[offer.open[best]])


def questions(bench: Bench) -> None:
    """F1 against simulated questions on Anatomy, for three ways of choosing them."""
    (case,) = bench.cases("anatomy")
    proposal = bench.proposal(case)
    ways = {"askalign": MatchingBelief, "each source's best": _EachSourcesBest, "random": _AtRandom}
    rows = []
    with figure("questions", 2) as plots:
        for plot, errors in zip(plots, (0, 0.1), strict=True):
            for name, way in ways.items():
                belief = proposal.belief
                start = replace(proposal, belief=way(belief.ends, belief.prior, belief.sharing))
                f1 = [
                    fmean(
                        case.score(
                            run(start, Simulation(case.matches, errors, s), budget, seed=s)
                        ).f1
                        for s in _SEEDS
                    )
                    for budget in _BUDGETS
                ]
                rows.append([f"{errors:.0%}", name, *f1])
                plot.plot(_BUDGETS, f1, marker="o", label=name)
            plot.set(title=f"{errors:.0%} wrong answers", xlabel="questions", ylabel="F1")
    print_table(["Errors", "Selection", *_BUDGETS], rows)
