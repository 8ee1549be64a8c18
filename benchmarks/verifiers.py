"""What local models' and hosted models' closed answers are worth."""

import random
import time
from collections import defaultdict
from itertools import product
from statistics import fmean

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logit

from askalign.inference.calibration import Judgements
from askalign.questions import Judgement, Question, Verdict
from askalign.readers.mappings.recordings import read_recording
from askalign.verifiers.local import EMBEDDED, LocalVerifier, load_model
from askalign.verifiers.offline import Replay
from askalign.verifiers.paper_prompts import AbbreviationPrompt, ConceptPrompt
from askalign.verifiers.prompts import about_columns
from benchmarks.suites import Bench, print_table, run, suite_f1

_DOUBTFUL = ("gdc-sm", "parciak", "everyday", "anatomy", "conference")
_SAMPLE, _COMPARED = 100, 25


def auc(scores, true) -> float:
    return float((np.sign(scores[true][:, None] - scores[~true]).mean() + 1) / 2)


def doubtful(bench: Bench) -> dict[str, list[tuple[Question, float, bool]]]:
    """A fixed sample of each suite's doubtful pairs, with their prior log-odds and their truth."""
    found = defaultdict(list)
    for case in bench.cases(*_DOUBTFUL):
        a, true = run(bench.proposal(case, left_out=True)), case.matches
        for s, t, p, *_ in a.candidates:
            if 0.1 < p < 0.9:
                question = Question(a.source[s], (a.target[t],), a.source, a.target)
                found[case.suite].append((question, logit(p), (s, t) in true))
    return {suite: random.Random(0).sample(v, min(len(v), _SAMPLE)) for suite, v in found.items()}


def log_odds(verifier, questions) -> np.ndarray:
    said = {id(answer.question): answer.judgements[0] for answer in verifier.answer(questions)}
    return Judgements.of([said[id(question)] for question in questions]).log_odds(0.5)


def _loss(slope, suites) -> float:
    """The log loss of the prior plus a model's scores, centred as a run would centre them."""
    return fmean(
        np.logaddexp(
            0, (1 - 2 * true) * (prior + slope * 2 * np.arcsinh((z - z.mean()) / 2))
        ).mean()
        for z, prior, true in suites
    )


def prompts(bench: Bench) -> None:
    """Each embedded model and prompt on doubtful pairs: AUC, and information gained per second."""
    samples = {suite: list(zip(*rows, strict=True)) for suite, rows in doubtful(bench).items()}
    priors, truths = ([np.array(sample[at]) for sample in samples.values()] for at in (1, 2))

    def papers(question, *, share_values):
        prompt = AbbreviationPrompt() if question.element.kind == "column" else ConceptPrompt()
        return prompt(question, share_values=share_values)

    def row(model, name, prompt):
        load_model(model)
        verifier, start = LocalVerifier(model, prompt=prompt), time.perf_counter()
        scores = [log_odds(verifier, sample[0]) for sample in samples.values()]
        rate = sum(map(len, scores)) / (time.perf_counter() - start)

        figures, gains = [], []
        for of_columns in (True, False):
            kind = [
                (z, prior, true)
                for z, prior, true, sample in zip(
                    scores, priors, truths, samples.values(), strict=True
                )
                if about_columns(sample[0][0]) is of_columns
            ]
            slope = minimize_scalar(_loss, bounds=(0, 3), args=(kind,)).x
            gains.append(_loss(0, kind) - _loss(slope, kind))
            figures.append(f"{slope:.2f}, {fmean(z.mean() for z, *_ in kind):.1f}")
        figures += [abs(fmean(gains)), f"{rate:.0f}", f"{abs(fmean(gains)) * rate:.2f}"]
        return model, name, *(f"{a:.2f}" for a in map(auc, scores, truths, strict=False)), *figures

    ways = [(m, "default", None) for m in EMBEDDED] + [(list(EMBEDDED)[-1], "the papers'", papers)]
    header = [
        "Model",
        "Prompt",
        *samples,
        "Slope, centre: columns",
        "Slope, centre: terms",
        "Nats a question",
        "Questions a second",
    ]
    prior = [
        "the prior alone",
        None,
        *(f"{a:.2f}" for a in map(auc, priors, truths, strict=False)),
        *[None] * 5,
    ]
    print_table([*header, "Nats a second"], [prior, *(row(*way) for way in ways)])


def int8(bench: Bench) -> None:
    """The embedded model beside He et al.'s way: float32 `generate`, a prompt at a time."""
    import transformers

    sample = [row for rows in doubtful(bench).values() for row in rows[:_COMPARED]]
    questions, _, true = zip(*sample, strict=True)
    verifier, ours = LocalVerifier(bench.model), load_model(bench.model)
    tokenizer = transformers.AutoTokenizer.from_pretrained(bench.model)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(bench.model, dtype="float32")

    def generated(question):
        tokens = tokenizer(verifier.prompt(question), return_tensors="pt")
        options = {"max_new_tokens": 3, "output_scores": True, "return_dict_in_generate": True}
        first = model.generate(**tokens, **options).scores[0][0]
        return float(first[ours.yes].logsumexp(0) - first[ours.no].logsumexp(0))

    def row(name, ask):
        start = time.perf_counter()
        scores = np.array(ask())
        return (
            name,
            f"{len(scores) / (time.perf_counter() - start):.2f}",
            auc(scores, np.array(true)),
        )

    ways = {
        "float32 `generate`": lambda: list(map(generated, questions)),
        "askalign": lambda: log_odds(verifier, questions),
    }
    print_table(["Way", "Questions a second", "AUC"], (row(*way) for way in ways.items()))


def hosted(bench: Bench) -> None:
    """Hosted models' recorded answers, replayed: fitted against true error rates, and F1."""

    def rows():
        for suite, folder in (("anatomy", "mouse-human"), ("bio-ml", "ncit-doid")):
            (case,) = bench.cases(suite)
            proposal, true = bench.proposal(case), case.matches
            without = case.score(run(proposal)).f1
            files = sorted((bench.data / "recorded" / folder).glob("*.tsv"))
            for file, budget in product(files, (200, 2000)):
                recorded = read_recording(file).judgements
                alignment = run(proposal, Replay(recorded), budget)
                asked = [(said.source, said.target) for said in alignment.exchanges]
                right = defaultdict(list)
                for pair in asked:
                    right[pair in true].append(
                        (recorded[pair].verdict is Verdict.YES) == (pair in true)
                    )
                (spent,) = alignment.spending
                rates = (
                    spent.sensitivity,
                    fmean(right[True]),
                    spent.specificity,
                    fmean(right[False]),
                )
                yield suite, file.stem, len(asked), *rates, without, case.score(alignment).f1

    rates = [
        f"{rate}, {how}"
        for rate, how in product(("Sensitivity", "Specificity"), ("fitted", "true"))
    ]
    print_table(["Suite", "Model", "Pairs", *rates, "F1 without", "F1 with"], rows())

    verifiers = {"none": None}
    for file in sorted((bench.data / "recorded" / "parciak").glob("*.tsv")):
        # Asked about many at once, the model left out those that it did not pick.
        passed = (
            {Judgement(Verdict.UNSURE): Judgement(Verdict.PASSED)} if "many" in file.stem else {}
        )
        verifiers[file.stem] = Replay(
            {p: passed.get(j, j) for p, j in read_recording(file).judgements.items()}
        )
    cases = bench.cases("parciak")
    fits = [{case: bench.proposal(case, left_out=out) for case in cases} for out in (False, True)]

    def f1(proposals, verifier):
        return suite_f1((case, case.score(run(p, verifier))) for case, p in proposals.items())

    print_table(
        ["Parciak's answers", "F1", "F1, left out"],
        ((name, *(f1(fit, verifier) for fit in fits)) for name, verifier in verifiers.items()),
    )
