"""The cases in a data folder, and how a suite is scored."""

import json
from collections.abc import Iterable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

from askalign import Aligner
from askalign.alignment import Alignment, Correspondence
from askalign.evaluation import Scores, evaluate
from askalign.loop.answer_log import digest
from askalign.matchers.scoring.fitted import FittedScorer
from askalign.proposals.from_matchers import Matching
from askalign.proposals.proposal import Proposal
from askalign.questions import Answer, Cost, Judgement, Verdict, Verifier
from askalign.readers import read_mapping, read_schema
from askalign.verifiers.local import DEFAULT_MODEL, LocalVerifier

# Suites made from the same material are left out of a fit together.
FAMILIES = {
    "valentine-chembl": "fabricated",
    "valentine-opendata": "fabricated",
    "valentine-tpcdi": "fabricated",
    "multifarm": "conference",
    "translated": "small-ontologies",
    "parciak": "omop",
    "schemanet": "omop",
    "db-samples": "omop",
}


@dataclass(frozen=True)
class Case:
    """A folder that holds `source.*`, `target.*` and `reference.*`."""

    folder: Path

    @property
    def suite(self) -> str:
        return self.folder.parent.name

    @property
    def family(self) -> str:
        return FAMILIES.get(self.suite, self.suite)

    @property
    def is_table(self) -> bool:
        return self.folder.parent.parent.name == "tables"

    def file(self, role: str) -> Path:
        return next(self.folder.glob(f"{role}.*"))

    @cached_property
    def schemas(self):
        return read_schema(self.file("source")), read_schema(self.file("target"))

    @cached_property
    def reference(self) -> list[Correspondence]:
        """The true pairs, and those of any `unsure.tsv`, which count neither way."""
        unsure = self.folder / "unsure.tsv"
        left_open = read_mapping(unsure) if unsure.exists() else []
        return read_mapping(self.file("reference")) + [r._replace(match=None) for r in left_open]

    @property
    def matches(self) -> set[tuple[str, str]]:
        return {(row.source, row.target) for row in self.reference if row.match}

    def score(self, alignment: Alignment) -> Scores:
        return evaluate(alignment, self.reference)


@dataclass(frozen=True)
class Bench:
    data: Path
    # Holds the invented suites, the weights fitted without each family, and the models' answers.
    work: Path
    suites: Sequence[str] = ()
    model: str = DEFAULT_MODEL

    def cases(self, *suites: str) -> list[Case]:
        wanted = set(suites or self.suites)
        folders = [
            folder
            for root in (self.data, self.work)
            for kind in ("tables", "ontologies")
            for folder in sorted(root.glob(f"{kind}/*/*/"))
        ]
        found = [Case(folder) for folder in folders if not wanted or folder.parent.name in wanted]
        if missing := wanted - {case.suite for case in found}:
            raise SystemExit(f"{self.data}: found no cases of {', '.join(missing)}")
        return found

    def weights_without(self, family: str) -> Path:
        """Where the weights fitted without a family are kept, less the file's suffix."""
        (self.work / "weights").mkdir(parents=True, exist_ok=True)
        return self.work / "weights" / family

    def scorer_without(self, family: str) -> FittedScorer:
        file = self.weights_without(family)
        return FittedScorer(file.with_suffix(".npz"), file.with_suffix(".tsv"))

    def proposal(self, case: Case, *, left_out: bool = False, **options) -> Proposal:
        """The slow part of a job, to be used for many runs."""
        scorer = self.scorer_without(case.family) if left_out else FittedScorer()
        return Matching(scorer=scorer, **options)(*case.schemas, ())

    def local(self, prompt=None) -> Verifier:
        """The local model. Its answers are kept by prompt, so that none is computed twice."""
        verifier = LocalVerifier(self.model, prompt=prompt)
        return _Remembering(verifier, self.work / "answers" / f"{digest(verifier.name)}.jsonl")


class _Remembering(Verifier):
    logged = False

    def __init__(self, model: Verifier, file: Path) -> None:
        for setting in (
            "name",
            "default_budget",
            "batch",
            "trust",
            "can_judge",
            "adds_to_evidence",
        ):
            setattr(self, setting, getattr(model, setting))
        self._model, self._file = model, file
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        self._known = dict(map(json.loads, file.read_text().splitlines()))

    def prompt(self, question):
        return self._model.prompt(question)

    def answer(self, questions):
        keys = {id(question): digest(self.prompt(question)) for question in questions}
        new = [question for question in questions if keys[id(question)] not in self._known]
        for answer in self._model.answer(new) if new else ():
            key = keys[id(answer.question)]
            self._known[key] = [*answer.judgements[0][:2], answer.cost.tokens]
            with self._file.open("a") as file:
                print(json.dumps([key, self._known[key]]), file=file)
        for question in questions:
            verdict, confidence, tokens = self._known[keys[id(question)]]
            judgement = Judgement(Verdict(verdict), confidence)
            yield Answer(question, (judgement,), self.name, Cost(1, tokens))


def run(proposal: Proposal, verifier=None, budget=None, *, seed=0, **options) -> Alignment:
    aligner = Aligner(
        proposal.source, proposal.target, answers=False, seed=seed, propose=lambda *_: proposal
    )
    if verifier:
        aligner.consult(verifier, budget, **options)
    return aligner.alignment()


@contextmanager
def figure(name: str, panels: int = 1):
    """A figure for the docs, and its axes."""
    from matplotlib.figure import Figure

    drawing = Figure((4.6 * panels, 3.4), dpi=110, layout="constrained")
    axes = drawing.subplots(1, panels, squeeze=False)[0]
    yield axes
    for plot in axes:
        plot.grid(alpha=0.25)
        plot.legend(frameon=False)
        plot.spines[["top", "right"]].set_visible(False)
    drawing.savefig(Path(__file__).parents[1] / "docs" / "images" / f"{name}.png")


def suite_f1(scored: Iterable[tuple[Case, Scores]]) -> float:
    """Tables: the mean over cases. Ontologies: all of a suite's pairs pooled."""
    found, scores = zip(*scored, strict=True)
    if found[0].is_table:
        return fmean(score.f1 for score in scores)
    return 2 * sum(s.correct for s in scores) / sum(s.found + s.expected for s in scores)


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Markdown, ready for the docs."""

    def line(cells: Iterable[object]) -> None:
        texts = ["" if c is None else f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells]
        print(f"| {' | '.join(texts)} |", flush=True)

    header = list(header)
    line(header)
    print("|" + "---|" * len(header))
    for row in rows:
        line(row)
    print()
