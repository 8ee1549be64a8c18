"""The cases in a data folder, and how a suite is scored."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

from askalign.alignment import Alignment, Correspondence
from askalign.evaluation import Scores, evaluate
from askalign.readers import read_mapping, read_schema

# Suites made from the same material are left out of a fit together.
FAMILIES = {
    "valentine-chembl": "fabricated",
    "valentine-opendata": "fabricated",
    "valentine-tpcdi": "fabricated",
    "multifarm": "conference",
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
        return read_mapping(self.file("reference"))

    @property
    def matches(self) -> set[tuple[str, str]]:
        return {(row.source, row.target) for row in self.reference if row.match}

    def score(self, alignment: Alignment) -> Scores:
        return evaluate(alignment, self.reference)


def cases(data: Path, suites: Iterable[str] = ()) -> list[Case]:
    wanted = set(suites)
    folders = [f for kind in ("tables", "ontologies") for f in sorted(data.glob(f"{kind}/*/*/"))]
    found = [Case(f) for f in folders if not wanted or f.parent.name in wanted]
    if missing := wanted - {case.suite for case in found} or not found:
        raise SystemExit(f"{data}: found no cases" + (f" of {missing}" if wanted else ""))
    return found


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
