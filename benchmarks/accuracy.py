"""F1 and calibration on every suite, and what a local model or earlier jobs add."""

import csv
import random
from collections import defaultdict
from itertools import groupby, product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from askalign.evaluation import Scores
from askalign.proposals.from_matchers import Matching
from benchmarks import invented
from benchmarks.alterations import altered
from benchmarks.examples import cached_embeddings
from benchmarks.suites import Bench, Case, figure, print_table, run, suite_f1

_INCOMPLETE = ("schemanet", "bio-ml")
_GROUPS = ("export-", "db-")


class _Outcome(NamedTuple):
    case: Case
    scores: Scores
    # The probability and the truth of each judged pair above 0.05.
    beliefs: list[tuple[float, bool]]
    expected_errors: float


def _outcome(bench: Bench, case: Case, verifier=None, **options) -> _Outcome:
    alignment, true = run(bench.proposal(case, **options), verifier), case.matches
    unsure = {row[:2] for row in case.reference if row.match is None} - true
    beliefs, expected = [], alignment.expected_errors
    for pair in alignment.candidates:
        if pair[:2] in unsure:
            expected -= abs(pair.chosen - pair.probability)
        elif pair.probability > 0.05:
            members = alignment.source[pair.source].members, alignment.target[pair.target].members
            beliefs.append((pair.probability, true.issuperset(product(*members))))
    return _Outcome(case, case.score(alignment), beliefs, expected)


def _f1(outcomes: list[_Outcome]) -> float:
    """The mean over the outcomes' suites."""
    suites = groupby(outcomes, lambda outcome: outcome.case.suite)
    return fmean(suite_f1(outcome[:2] for outcome in own) for _, own in suites)


def _errors(outcomes: list[_Outcome]) -> int:
    return sum(o.scores.found + o.scores.expected - 2 * o.scores.correct for o in outcomes)


def _public_suites(bench: Bench):
    public = (case for case in bench.cases() if bench.suites or case.suite not in invented.SUITES)
    return ((suite, list(cases)) for suite, cases in groupby(public, lambda case: case.suite))


def accuracy(bench: Bench) -> None:
    """F1 of every public suite with no verifier: as shipped, and left out of the fit."""
    with (bench.data / "peers.tsv").open(newline="") as file:
        peers = [row for row in csv.DictReader(file, delimiter="\t") if row["peer"] == "coma"]
    coma = {row["suite"]: float(row["f1"]) for row in peers}
    shipped, left_out = {}, {}

    def row(title, *names):
        fitted, unseen = ([o for name in names for o in runs[name]] for runs in (shipped, left_out))
        return (
            title,
            _f1(fitted),
            _f1(unseen),
            fmean(coma[name] for name in names) if coma.keys() >= set(names) else None,
            fmean(outcome.scores.mrr for outcome in unseen),
            _reliability([pair for outcome in unseen for pair in outcome.beliefs])[2],
            f"{sum(outcome.expected_errors for outcome in unseen):.0f} / {_errors(unseen)}",
        )

    def measured(title, cases, **options):
        shipped[title] = [_outcome(bench, case, **options) for case in cases]
        left_out[title] = [_outcome(bench, case, left_out=True, **options) for case in cases]
        return row(title, title)

    def rows():
        for suite, cases in _public_suites(bench):
            yield measured(suite, cases)
            if suite == "anatomy":
                uberon = bench.data / "background" / "uberon-names.obo"
                yield measured("anatomy with Uberon", cases, background=uberon)
        for group in _GROUPS:
            if names := [name for name in shipped if name.startswith(group)]:
                yield row(f"**all {group}\\***", *names)

    titles = ["As shipped", "Left out", "Coma", "MRR", "ECE", "Errors expected / made"]
    with cached_embeddings(bench.work / "embeddings.pickle"):
        print_table(["Suite", *titles], rows())
    if not bench.suites:
        complete = left_out.keys() - {*_INCOMPLETE, "anatomy with Uberon"}
        pooled = [pair for title in complete for o in left_out[title] for pair in o.beliefs]
        stated, true, error = _reliability(pooled)
        print(f"ECE over {len(pooled):,} public pairs with complete references: {error:.3f}")
        with figure("reliability") as (plot,):
            plot.plot([0, 1], [0, 1], color="grey", linestyle=":", label="perfect")
            plot.plot(stated, true, marker="o", label="suites left out of the fit")
            plot.set(xlabel="stated probability", ylabel="share of true pairs")


def local_model(bench: Bench) -> None:
    """What the local model (--model) adds to each suite's left-out F1."""
    model = bench.local()

    def rows():
        for suite, cases in _public_suites(bench):
            without, asked = (
                _f1([_outcome(bench, case, verifier, left_out=True) for case in cases])
                for verifier in (None, model)
            )
            yield suite, without, asked, asked - without

    with cached_embeddings(bench.work / "embeddings.pickle"):
        print_table(["Suite", "No verifier", bench.model, "Gain"], rows())


def memory(bench: Bench) -> None:
    """Errors on sources of one template, with the other sources' references as memory."""

    def row(suite):
        cases, errors = bench.cases(suite), []
        alone = {case: _outcome(bench, case, left_out=True) for case in cases}
        for seed in range(20):
            known = random.Random(seed).sample(cases, len(cases) // 2)
            pairs = [pair for case in known for pair in sorted(case.matches)]
            rest = [case for case in cases if case not in known]
            taught = [_outcome(bench, case, left_out=True, memory=pairs) for case in rest]
            errors.append((_errors([alone[case] for case in rest]), _errors(taught)))
        return suite, len(known), len(rest), *np.mean(errors, axis=0).tolist()

    suites = bench.suites or ("export-banks", "export-books", "export-crypto", "export-layoffs")
    header = ["Suite", "Files remembered", "Other files", "Errors without", "Errors with"]
    with cached_embeddings(bench.work / "embeddings.pickle"):
        print_table(header, map(row, suites))


def _reliability(pairs):
    """Per tenth of probability, the mean stated and the share true; and their mean gap."""
    stated, true = np.array(pairs).T
    bins = np.unique(np.minimum(stated * 10, 9).astype(int), return_inverse=True)[1]
    counts = np.bincount(bins)
    stated, true = np.bincount(bins, stated) / counts, np.bincount(bins, true) / counts
    return stated, true, float(np.average(abs(stated - true), weights=counts))


def unrelated(bench: Bench) -> None:
    """What is found in inputs about different subjects, under left-out weights."""
    found = defaultdict(list)
    for case, source, target, _, alteration in altered(bench.cases()):
        if alteration == "unrelated":
            proposal = Matching(scorer=bench.scorer_without(case.family))(source, target, ())
            kind = "Tables" if case.is_table else "Ontologies"
            found[kind].append(len(run(proposal)))
    print_table(
        ["Inputs", "Jobs", "With no match", "Most pairs in a job"],
        ((kind, len(counts), counts.count(0), max(counts)) for kind, counts in found.items()),
    )
