"""The two papers' experiments, with askalign's own method beside them."""

import json
import math
import random
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from statistics import fmean

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr, expit

import askalign
from askalign.alignment import Correspondence
from askalign.api import PAPER_ACCURACY
from askalign.inference.calibration import calibrate, face_value
from askalign.inference.ranking.subsets import Selector, information, select_subset
from askalign.matchers.candidates import Candidates
from askalign.matchers.features import direct_evidence
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles import Profiles
from askalign.matchers.retrieval import retrieve
from askalign.matchers.triplets import synonym_triplets
from askalign.models.encoder import ENGLISH
from askalign.models.tuning import tuned
from askalign.proposals.from_matchers import Matching
from askalign.proposals.from_results import Reranking
from askalign.questions import Budget, Question, Unit
from askalign.readers import read_candidates, read_mapping, read_schema
from askalign.readers.mappings.mapping_set import MappingSet
from askalign.readers.mappings.recordings import read_recording
from askalign.readers.tables.cells import clean
from askalign.schema import Element, Kind, Link, LinkType, Name, Schema
from askalign.verifiers.offline import Replay, Simulation
from askalign.verifiers.paper_prompts import AbbreviationPrompt, ConceptPrompt, SemanticPrompt
from benchmarks.baselines import LIKE_ENOUGH, bertmap_lt, by_encoder
from benchmarks.suites import Bench, figure, print_table, run
from benchmarks.verifiers import log_odds

_SEEDS = range(10)
_SHARES = (0, 0.05, 0.1, 0.2, 0.4, 1)


def he(bench: Bench) -> None:
    """He et al. on the NCIT-DOID subset."""
    folder = bench.data / "pairs" / "ncit-doid-subset"
    source, target = read_schema(folder / "source.ttl"), read_schema(folder / "target.ttl")
    pairs, reference = folder / "candidates.tsv", read_mapping(folder / "reference.tsv")
    recorded = Replay(
        read_recording(bench.data / "recorded" / folder.name / "flan-t5-xxl.tsv").judgements
    )
    # The subset is drawn from NCIT-DOID, which the shipped weights have seen.
    scorer = bench.scorer_without("bio-ml")
    matching = Matching(only=MappingSet.read(pairs, "", read_candidates), scorer=scorer)
    ours = matching(source, target, ())
    verify = partial(askalign.verify, source, target, pairs, answers=False)

    def row(name, result):
        s = askalign.evaluate(result, reference)
        asked = sum(spent.answered for spent in getattr(result, "spending", ()))
        return name, asked, s.precision, s.recall, s.f1, s.hits[1], s.mrr, s.rejection_rate

    def rows():
        scored = [(s, t, bertmap_lt(source[s], target[t])) for s, t, *_ in read_candidates(pairs)]
        yield row("BERTMapLt", [Correspondence(s, t, p >= LIKE_ENOUGH, p) for s, t, p in scored])
        for name, encoder in {
            "The encoder alone": ENGLISH,
            "The tuned encoder alone (BERTMap's idea)": tuned(
                ENGLISH, synonym_triplets(source, target)
            ),
        }.items():
            yield row(name, by_encoder(encoder, source, target, [row[:2] for row in scored]))
        yield row("Our evidence alone", run(ours))
        yield row("The same, `--tune`", run(replace(matching, tune=True)(source, target, ())))
        yield row("Flan-T5-XXL (recorded), our method", run(ours, recorded, 500))
        yield row("The same, shipped weights", verify(verifier=recorded, budget=500))
        yield row("Embedded model, our method", run(ours, bench.local()))
        for name, verifier in {
            "Flan-T5-XXL (recorded)": recorded,
            "Embedded model": bench.local(ConceptPrompt()),
            "Embedded model + parent/child": bench.local(ConceptPrompt(context=True)),
        }.items():
            yield row(name, verify(verifier=verifier, face_value=True))
            yield row(
                f"{name} + threshold", verify(verifier=verifier, face_value=True, threshold=0.65)
            )

    print_table(["Method", "Questions", "P", "R", "F1", "Hits@1", "MRR", "Rejection"], rows())


def _sixteen(bench: Bench):
    fabricated = [
        bench.cases(f"valentine-{suite}")[::8] for suite in ("chembl", "opendata", "tpcdi")
    ]
    return [case for cases in (bench.cases("valentine-wikidata"), *fabricated) for case in cases]


def _costs(proposal) -> np.ndarray:
    source, target = proposal.source, proposal.target
    questions = [Question(source[s], (target[t],), source, target) for s, t in proposal.pairs]
    return np.array([Simulation(()).cost(question, Unit.TOKENS) for question in questions])


def rerank(bench: Bench) -> None:
    """Prompt-Matcher on 16 Valentine cases, with a simulated verifier."""

    def paper(judgements, *_):
        return face_value(judgements, PAPER_ACCURACY, stated=False)

    def reranked(proposal, best, verifier, tokens, **options):
        alignment = run(proposal, verifier, Budget(tokens, Unit.TOKENS), **options)
        ranks = (at for at, (name, _) in enumerate(alignment.ranking, 1) if name in best)
        return alignment, next(ranks)

    ranks, entropies, f1 = defaultdict(list), defaultdict(list), defaultdict(list)
    for case in _sixteen(bench):
        level, true = Reranking((), face_value=True)(*case.schemas, ()), case.matches
        belief, whole = level.belief, _costs(level).sum()
        right = np.array([pair in true for pair in level.pairs])
        scores = 2 * (belief.truth & right).sum(1) / (belief.truth.sum(1) + len(true))
        best = {name for name, s in zip(belief.names, scores, strict=True) if s == scores.max()}
        without = bench.scorer_without(case.family)
        reranks = {
            "`rerank --face-value`": (level, paper),
            "`rerank`": (Reranking(())(*case.schemas, ()), calibrate),
            "`rerank`, suite left out": (
                Reranking((), scorer=without)(*case.schemas, ()),
                calibrate,
            ),
        }
        matches = {
            "`match`": bench.proposal(case),
            "`match`, suite left out": bench.proposal(case, left_out=True),
        }
        for seed in _SEEDS:
            verifier = Simulation(true, 1 - PAPER_ACCURACY, seed)
            verifier.capacity = None  # One pair a question, as in the paper.
            f1["The best candidate result"].append(scores.max())
            for name, (start, calibrator) in reranks.items():
                alignment, rank = reranked(
                    start, best, verifier, whole, rounds=4, calibrator=calibrator
                )
                ranks[name].append(rank)
                f1[name].append(case.score(alignment).f1)
            for name, start in matches.items():
                f1[name].append(case.score(run(start, verifier, Budget(whole, Unit.TOKENS))).f1)
            for selector, share in product(Selector, _SHARES):
                start = replace(level, belief=replace(belief, selector=selector))
                # Rounds of about two questions, which every selector can finish.
                options = {"seed": seed, "rounds": math.ceil(share * len(right) / 2) or 1}
                alignment, rank = reranked(
                    start, best, verifier, share * whole, calibrator=paper, **options
                )
                ranks[selector, share].append(rank)
                entropies[selector, share].append(alignment.rounds[-1].entropy)

    def within(name, places):
        return (
            f"{np.less_equal(ranks[name], places).sum() / len(_SEEDS):.1f}" if ranks[name] else None
        )

    print_table(
        ["Method", "Best result first, of 16", "In the top two", "Mean F1"],
        ((name, within(name, 1), within(name, 2), fmean(each)) for name, each in f1.items()),
    )
    with figure("rerank", 2) as (left, right):
        for selector in Selector:
            mrr = [fmean(1 / rank for rank in ranks[selector, share]) for share in _SHARES]
            left.plot(_SHARES, mrr, marker=".", label=selector)
            right.plot(
                _SHARES,
                [fmean(entropies[selector, s]) for s in _SHARES],
                marker=".",
                label=selector,
            )
        left.set(ylabel="MRR of the best result", xlabel="budget, as a share of asking everything")
        right.set(ylabel="entropy (nats)", xlabel="budget, as a share of asking everything")


def selection(bench: Bench) -> None:
    """Seconds to select one round: plain enumeration against `greedy` and `exact`."""
    (case,) = [
        c for c in bench.cases("valentine-wikidata") if c.folder.name.endswith("_semjoinable")
    ]
    proposal = Reranking((), face_value=True)(*case.schemas, ())
    truth, costs = proposal.belief.truth[:14], _costs(proposal)
    # Plain enumeration cannot cope with more than about 24 disputed correspondences.
    disputed = np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0))
    sample = np.sort(np.random.default_rng(0).choice(disputed, 24, replace=False))
    truth, costs, prior = truth[:, sample], costs[sample], np.full(len(truth), 1 / len(truth))
    channel = {"sensitivity": PAPER_ACCURACY, "specificity": PAPER_ACCURACY}

    def enumerated(budget):
        """The paper's formula: the expected entropy after every list of answers to every subset."""

        def expected_entropy(subset):
            answers = np.arange(2 ** len(subset))[:, None] >> np.arange(len(subset)) & 1
            agrees = answers[:, None, :] == truth[None, :, subset]
            joint = prior * np.where(agrees, PAPER_ACCURACY, 1 - PAPER_ACCURACY).prod(axis=2)
            return joint.sum(1) @ entr(joint / joint.sum(1, keepdims=True)).sum(1)

        most, prices = np.count_nonzero(np.sort(costs).cumsum() <= budget), costs.tolist()
        subsets = (list(s) for size in range(most + 1) for s in combinations(range(24), size))
        return min(
            (s for s in subsets if sum(prices[at] for at in s) <= budget), key=expected_entropy
        )

    def row(budget):
        rng, seconds, values = np.random.default_rng(0), [], []
        search = partial(select_subset, truth, prior, costs, **channel, rng=rng)
        for select in (enumerated, *(partial(search, selector=s) for s in ("greedy", "exact"))):
            start = time.perf_counter()
            chosen = select(budget)
            seconds.append(time.perf_counter() - start)
            values.append(information(truth[:, chosen], prior, **channel))
        speed_up, shares = f"{seconds[0] / seconds[2]:,.0f}", [v / values[0] for v in values[1:]]
        return budget, len(chosen), *(f"{s:.3g}" for s in seconds), speed_up, *shares

    print(
        f"{len(truth)} results; a question costs {costs.min():.0f} to {costs.max():.0f} tokens.\n"
    )
    header = ["Budget", "Questions", "Enumeration (s)", "`greedy` (s)", "`exact` (s)", "Speed-up"]
    print_table(
        [*header, "`greedy`, of optimum", "`exact`, of optimum"], map(row, (120, 150, 180, 210))
    )


def _question(row: dict) -> Question:
    def schema(side: str) -> Schema:
        name, read = row[side], clean(row[f"{side}_values"])
        column = Element(name, Kind.COLUMN, (Name(name),), "", read.type, read.values)
        return Schema(row["domain"] or "table", (column,))

    source, target = schema("source"), schema("target")
    return Question(source.elements[0], target.elements, source, target)


def _measures(row: dict) -> dict[str, float]:
    """What the matchers say of a row by itself. Its domain is taken as the name of both tables."""
    question = _question(row)
    profiles = Profiles.of(ElementIndex(*map(_in_table, (question.source, question.target))))
    evidence = direct_evidence(Candidates(profiles, retrieve(profiles)))
    return {
        name: float(m[0])
        for kind in evidence.values()
        for name, m in kind.items()
        if ":" not in name
    }


def _in_table(schema: Schema) -> Schema:
    (column,) = schema
    table = Element(f"table {schema.name}", Kind.TABLE, (Name(schema.name),))
    return replace(
        schema, elements=(table, replace(column, links=(Link(LinkType.PARENT, table.id),)))
    )


def _logistic(x, true):
    """A ridge logistic regression, as a function from measures to probabilities."""

    def loss(w):
        z = x @ w
        return np.logaddexp(0, np.where(true, -z, z)).sum() + w @ w / 2, x.T @ (expit(z) - true) + w

    weights = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x
    return lambda new: expit(new @ weights)


def pairs(bench: Bench) -> None:
    """Prompt-Matcher's verification sets: the embedded model by prompt, and with our evidence."""
    sets = [
        [json.loads(line) for line in (bench.data / "pairs" / name).read_text("utf-8").splitlines()]
        for name in ("fabricated.jsonl", "deepm.jsonl")
    ]

    def rates(yes, rows):
        true = np.array([row["match"] for row in rows])
        return float(yes[true].mean()), float(1 - yes[~true].mean())

    def by_prompt(name, prompt_for):
        figures = []
        for rows in sets:
            rows = sorted(random.Random(0).sample(rows, 200), key=lambda row: row["domain"])
            scores = [
                log_odds(
                    bench.local(prompt_for(domain)),
                    [_question(r) for r in rows if r["domain"] == domain],
                )
                for domain in sorted({row["domain"] for row in rows})
            ]
            figures += rates(np.concatenate(scores) > 0, rows)
        return name, *figures

    def with_evidence():
        rows = sets[0] + sets[1]
        measures = [_measures(row) for row in rows]
        names = sorted({name for row in measures for name in row})
        x = np.array([[row.get(name, 0) for name in names] for row in measures])
        model = log_odds(bench.local(), [_question(row) for row in rows])
        true, domains = (np.array([row[key] for row in rows]) for key in ("match", "domain"))
        fabricated = np.arange(len(rows)) < len(sets[0])
        for name, features in (("Our evidence alone", x), ("Model and evidence", np.c_[x, model])):
            yes = np.zeros(len(rows), bool)
            for domain in set(domains):
                taught = fabricated & (domains != domain)
                yes[domains == domain] = (
                    _logistic(features[taught], true[taught])(features[domains == domain]) > 0.5
                )
            yield name, *rates(yes[fabricated], sets[0]), *rates(yes[~fabricated], sets[1])

    ablations = {
        "Model, our prompt": lambda _: None,
        "Model, semantic prompt": lambda _: SemanticPrompt(),
        "Model, tip 4": lambda domain: AbbreviationPrompt(domain, (4,)),
        "Model, tips 1 to 3": lambda domain: AbbreviationPrompt(domain, (1, 2, 3)),
        "Model, all tips": AbbreviationPrompt,
    }
    header = [
        f"{name} {rate}" for name in ("Fabricated", "DeepM") for rate in ("recall", "specificity")
    ]
    print_table(
        ["Method", *header], [*with_evidence(), *(by_prompt(*a) for a in ablations.items())]
    )
