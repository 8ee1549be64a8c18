"""What strong models, useless ones and people get out of open questions, with suites left out."""

import random
from collections import defaultdict
from functools import cache
from itertools import groupby
from statistics import fmean

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit

from askalign import Aligner
from askalign.alignment import Correspondence
from askalign.evaluation import evaluate
from askalign.inference.authority import MAX_PRIOR_LOG_ODDS
from askalign.questions import OpenQuestion, Partner, Side, Unit
from askalign.readers.mappings.recordings import read_recording
from askalign.verifiers.offline import SIMULATED_CONFIDENCE, Simulation, WholeJobReplay
from benchmarks.suites import Bench, figure, print_table, run, suite_f1

# Their references were not written by the model that was recorded.
INDEPENDENT = ("gdc-sm", "parciak", "schemanet")
COMPLETE_ONTOLOGIES = ("anatomy", "common-kg", "conference", "digital-humanities", "multifarm")
SEEDS = range(3)


class Useless(Simulation):
    """Names none of the candidates, all (up to 300), or one at random for half of the sources."""

    def __init__(self, way, seed=0):
        super().__init__(())
        self._way, self._rng = way, random.Random(seed)

    def partners(self, question):
        every = [Partner(one.id, SIMULATED_CONFIDENCE) for one in question.candidates]
        pick = {
            "none": list,
            "all": lambda: every[:300],
            "random": lambda: self._rng.sample(every, self._rng.randrange(2)),
        }[self._way]
        return {element.id: tuple(pick()) for element in question.elements}

    def open_cost(self, question, unit):
        return len(question.elements)


def _suites(bench, *prefixes):
    cases = [case for case in bench.cases() if case.suite.startswith(prefixes)]
    return [(suite, list(own)) for suite, own in groupby(cases, lambda case: case.suite)]


def _proposals(bench):
    return cache(lambda case: bench.proposal(case, left_out=True))


def _recording(bench, case):
    file = bench.data / "recorded" / "whole-job" / case.suite / f"{case.folder.name}.tsv"
    return read_recording(file).judgements if file.exists() else None


def _by_itself(case, recording):
    rows = [Correspondence(*p) for p, said in recording.items() if said.probability_of_yes >= 0.5]
    return evaluate(rows, case.reference)


def _corrupted(case, proposal, recording, seed):
    """A third of the pairs swapped for one of their source's three likeliest wrong candidates."""
    rng, likeliest = random.Random(f"{seed}{case.folder.name}"), defaultdict(list)
    right = case.matches | recording.keys()
    for at in np.argsort(-proposal.belief.log_odds).tolist():
        if proposal.pairs[at] not in right and at not in proposal.groups:
            likeliest[proposal.pairs[at][0]].append(proposal.pairs[at])
    answered = sorted(p for p, said in recording.items() if said.probability_of_yes >= 0.5)
    swapped = [p for p in rng.sample(answered, round(len(answered) / 3)) if likeliest[p[0]]]
    kept = {pair: said for pair, said in recording.items() if pair not in swapped}
    return kept | {rng.choice(likeliest[pair[0]][:3]): recording[pair] for pair in swapped}


def strong(bench: Bench) -> None:
    """A verifier that is always right, a recorded chat model, and that with a third made wrong."""
    proposal = _proposals(bench)

    def row(suite, cases):
        scores = defaultdict(list)
        for case in cases:
            start, recording = proposal(case), _recording(bench, case)
            for way, verifier in {"none": None, "right": Simulation(case.matches)}.items():
                scores[way].append((case, case.score(run(start, verifier, 100_000))))
            if recording is None:
                continue
            corrupted = [_corrupted(case, start, recording, seed) for seed in SEEDS]
            for way, each in {"recording": [recording], "corrupted": corrupted}.items():
                for one in each:
                    replayed = run(start, WholeJobReplay(one))
                    scores[way].append((case, _by_itself(case, one)))
                    scores[f"{way}, replayed"].append((case, case.score(replayed)))
        ways = ["none", "right", "recording", "recording, replayed"]
        ways += ["corrupted", "corrupted, replayed"]
        return suite, *(suite_f1(scores[way]) for way in ways)

    titles = ["No verifier", "Always right", "Recording", "Replayed", "A third wrong", "Replayed"]
    suites = _suites(bench, "export-", "db-", *INDEPENDENT)
    print_table(["Suite", *titles], (row(*suite) for suite in suites))


def useless(bench: Bench) -> None:
    """Verifiers that know nothing, asked open questions and closed ones."""
    proposal = _proposals(bench)

    def closed(error_rate, seed=0):
        verifier = Simulation((), error_rate, seed)
        verifier.capacity = None
        return verifier

    ways = {
        "No verifier": [lambda: None],
        "Open: none": [lambda: Useless("none")],
        "Open: all": [lambda: Useless("all")],
        "Open: at random": [lambda seed=seed: Useless("random", seed) for seed in SEEDS],
        "Open: look-alikes": [lambda: Simulation((), 1)],
        "Closed: no": [lambda: closed(0)],
        "Closed: yes": [lambda: closed(1)],
        "Closed: at random": [lambda seed=seed: closed(0.5, seed) for seed in SEEDS],
    }

    def f1(suites, make):
        return fmean(
            suite_f1((case, case.score(run(proposal(case), make()))) for case in cases)
            for _, cases in suites
        )

    print_table(
        ["Suites", *ways],
        (
            [name, *(min(f1(suites, make) for make in each) for each in ways.values())]
            for name in ("export-", "anatomy")
            if (suites := _suites(bench, name))
        ),
    )


def _answer(aligner, case, most):
    """Be a person who knows the reference, for so many open questions or until none is left."""
    partners = [defaultdict(set), defaultdict(set)]
    for source, target in case.matches:
        partners[Side.SOURCE][source].add(target)
        partners[Side.TARGET][target].add(source)
    asked = 0
    # In a large job, one answer changes little of what is worth asking next.
    while questions := aligner.ask_open(min(most - asked, 1 + len(case.matches) // 50)):
        for question in questions:
            each = (partners[question.side][id] for id in question.element.members)
            others = (aligner.target, aligner.source)[question.side]
            known = [id for id in set.intersection(*each) if id in others and others[id].matchable]
            aligner.choose(question, sorted(known))
        asked += len(questions)
    return asked


def people(bench: Bench) -> None:
    """A simulated person's open answers: F1, and expected against actual errors."""

    def stages(case):
        start = bench.proposal(case, left_out=True)
        aligner = Aligner(start.source, start.target, answers=False, propose=lambda *_: start)
        size, asked = min(int(singles.sum()) for singles in start.singles), 0
        open_pairs = {row[:2] for row in case.reference if row.match is None} - case.matches
        for most in (0, size // 4, size // 2, 10**9)[: 4 if case.is_table else 2]:
            asked += _answer(aligner, case, most - asked)
            alignment = aligner.alignment()
            unjudged = (p for p in alignment.candidates if p[:2] in open_pairs)
            expected = alignment.expected_errors - sum(abs(p.chosen - p[2]) for p in unjudged)
            yield case.score(alignment), expected, asked / size

    def row(name, suites):
        runs = [[(case, list(stages(case))) for case in cases] for _, cases in suites]
        every = [own for suite in runs for _, own in suite]

        def f1(stage):
            return fmean(suite_f1((case, own[stage][0]) for case, own in suite) for suite in runs)

        def ratio(stage):
            actual = sum(
                s.found + s.expected - 2 * s.correct for s, *_ in (o[stage] for o in every)
            )
            return f"{sum(own[stage][1] for own in every) / max(actual, 1):.2f}"

        figures = [name, f1(0), f1(1), ratio(0), ratio(1)]
        if len(every[0]) == 2:
            return *figures, None, None, None
        last = [own[3][0] for own in every]
        missing = 1 - sum(s.correct for s in last) / sum(s.expected for s in last)
        return *figures, f1(2), f"{missing:.1%}", f"{fmean(own[3][2] for own in every):.2f}"

    titles = ["F1", "After a quarter", "Expected / actual errors", "After a quarter"]
    titles += ["F1 after half", "Missing at the end", "Questions an element by then"]
    names = ("export-", "db-", *COMPLETE_ONTOLOGIES)
    print_table(["Suites", *titles], (row(n, s) for n in names if (s := _suites(bench, n))))


def questions(bench: Bench) -> None:
    """F1 against tokens on Anatomy, for a simulated verifier that is right 95% of the time."""
    (case,) = bench.cases("anatomy")
    start = bench.proposal(case, left_out=True)
    everything = _tokens_for_every_source(start, Simulation(case.matches, 0.05))
    shares = (0, 0.05, 0.1, 0.2, 0.4)
    rows = []
    with figure("questions") as (plot,):
        for error_rate in (0, 0.05, 0.2):
            tokens, f1 = [], []
            for share in shares:
                verifiers = (Simulation(case.matches, error_rate, seed) for seed in SEEDS)
                found = [run(start, one, f"{share * everything:.0f}tokens") for one in verifiers]
                tokens.append(fmean(one.spending[0].cost.tokens for one in found))
                f1.append(fmean(case.score(one).f1 for one in found))
            plot.plot(tokens, f1, marker="o", label=f"{error_rate:.0%} wrong answers")
            rows.append([f"{error_rate:.0%}", *f1])
        plot.set(xlabel="tokens", ylabel="F1")
    print(f"Asking about every source takes {everything:,.0f} tokens.")
    print_table(["Errors", *(f"{share:.1%}" for share in shares)], rows)


def _tokens_for_every_source(proposal, verifier, candidates=5):
    """Every source with its five likeliest candidates, in questions of the usual size."""
    likeliest = defaultdict(list)
    for at in np.argsort(-proposal.belief.log_odds).tolist():
        likeliest[proposal.pairs[at][0]].append(proposal.pairs[at][1])
    sources, size, total = sorted(likeliest), verifier.capacity.elements, 0
    for part in (sources[at : at + size] for at in range(0, len(sources), size)):
        shown = sorted({target for source in part for target in likeliest[source][:candidates]})
        question = OpenQuestion(
            tuple(proposal.source[id] for id in part),
            tuple(proposal.target[id] for id in shown),
            *proposal.schemas,
        )
        total += verifier.open_cost(question, Unit.TOKENS)
    return total


def authority(bench: Bench) -> None:
    """Fit an attentive answer's weights on the whole-job recordings, leaving out each group."""
    groups = defaultdict(list)
    for suite, cases in _suites(bench, "export-", *INDEPENDENT):
        for case in cases:
            start, recording = bench.proposal(case, left_out=True), _recording(bench, case)
            start = start.extended(recording)
            prior = np.clip(start.belief.log_odds, -MAX_PRIOR_LOG_ODDS, MAX_PRIOR_LOG_ODDS)
            stated = np.array(
                [recording[p].probability_of_yes if p in recording else 0 for p in start.pairs]
            )
            true = start.mask(case.matches)
            groups["export-" if suite.startswith("export-") else suite].append(
                (prior, stated, true)
            )

    def fitted(columns, true):
        design = np.column_stack([*columns, np.ones(len(true))])

        def loss(weights):
            return np.logaddexp(0, (1 - 2 * true) * (design @ weights)).sum()

        return minimize(loss, np.zeros(design.shape[1])).x.tolist()

    def row(left_out):
        kept = [case for name, cases in groups.items() if name != left_out for case in cases]
        prior, stated, true = map(np.concatenate, zip(*kept, strict=True))
        named, passed = stated > 0, (stated == 0) & (prior > -3)
        return (
            left_out,
            *fitted([logit(stated[named]), prior[named]], true[named]),
            *fitted([prior[passed]], true[passed]),
        )

    titles = ["Named: stated", "prior", "offset", "Passed over: prior", "offset"]
    print_table(["Left out", *titles], map(row, ["nothing", *groups]))
