"""Whole processes, timed beside the peers and on generated inputs. Run it on a quiet machine."""

import os
import sys
from functools import partial
from itertools import cycle, islice, zip_longest
from pathlib import Path
from statistics import median

import numpy as np

import askalign
from askalign.inference.ranking.subsets import select_subset
from askalign.loop.answer_log import AnswerLog
from askalign.readers import read_mapping
from askalign.writers import write_table
from benchmarks import generated
from benchmarks.suites import Bench, print_table
from benchmarks.timing import ASKALIGN, measure, timed
from tests.fake_endpoint import FakeEndpoint

# Each takes the files of many jobs, a source and a target in turn, and runs them in one process.
_OURS = """import sys, askalign
for job in zip(sys.argv[1::2], sys.argv[2::2]):
    askalign.match(*job, verifier="none", answers=False)
"""
_COMA = """import sys, pandas, valentine, valentine.algorithms as algorithms
for job in zip(sys.argv[1::2], sys.argv[2::2]):
    frames = [pandas.read_csv(file, low_memory=False) for file in job]
    valentine.valentine_match(frames, algorithms.Coma(use_instances=True))
"""
_JAVA = [
    *("java", "-Xmx4g", "-DentityExpansionLimit=10000000"),
    *("--add-opens", "java.base/java.lang=ALL-UNNAMED", "-jar"),
]


def _match(bench: Bench, source, target, *options, repeat=1):
    """From scratch: with no logged answers."""
    log, output = bench.work / "speed.jsonl", bench.work / "speed.tsv"
    runs = []
    for _ in range(repeat):
        log.unlink(missing_ok=True)
        runs.append(
            measure(*ASKALIGN, "match", source, target, "--answers", log, "-o", output, *options)
        )
    return sorted(runs)[repeat // 2]


def _print(rows) -> None:
    print_table(
        ["Job", "Program", "Seconds", "Peak MB"],
        (
            (*names, f"{seconds:.2f}" if seconds < 10 else f"{seconds:.0f}", f"{mb:,.0f}")
            for *names, (seconds, mb) in rows
        ),
    )


def _as_frame(schema, file: Path) -> Path:
    """Coma reads one table a side, so it gets the columns and sampled values as a CSV file."""
    columns = [element for element in schema if element.matchable]
    rows = zip_longest(*(column.values.cells for column in columns), fillvalue="")
    write_table(file, [column.id for column in columns], list(rows))
    return file


def speed(bench: Bench) -> None:
    """Default settings, beside the peers named in LOGMAP_JAR and VALENTINE_PYTHON."""

    def rows():
        yield "`--help`", "askalign", measure(*ASKALIGN, "--help", repeat=5)
        small = [
            c for c in bench.cases("valentine-wikidata") if c.folder.name.endswith("_unionable")
        ]
        for title, (case,) in {
            "20 by 20 columns": small,
            "Anatomy": bench.cases("anatomy"),
            "NCIT-DOID": bench.cases("bio-ml"),
        }.items():
            files = case.file("source").resolve(), case.file("target").resolve()
            yield title, "askalign", _match(bench, *files, repeat=3)
            if (jar := os.environ.get("LOGMAP_JAR")) and not case.is_table:
                urls = [f"file:{file}" for file in files]
                words = ["MATCHER", *urls, f"{bench.work.resolve()}/", "false"]
                yield title, "LogMap", measure(*_JAVA, jar, *words, cwd=Path(jar).parent)

        cases = [case for case in bench.cases() if case.suite.startswith(("export-", "db-"))]
        title = f"The {len(cases)} `export-*` and `db-*` cases, in one process"
        files = [case.file(role) for case in cases for role in ("source", "target")]
        yield title, "askalign", measure(sys.executable, "-c", _OURS, *files)
        if python := os.environ.get("VALENTINE_PYTHON"):
            schemas = enumerate(schema for case in cases for schema in case.schemas)
            frames = [_as_frame(one, bench.work / "frames" / f"{n}.csv") for n, one in schemas]
            yield title, "Valentine's Coma with instances", measure(python, "-c", _COMA, *frames)

    _print(rows())


def scale(bench: Bench) -> None:
    """Generated inputs, each at two sizes ten times apart, without a verifier."""
    output = bench.work / "speed.tsv"

    def matched(title, folder, ending):
        run = _match(
            bench, folder / f"source.{ending}", folder / f"target.{ending}", "--verifier", "none"
        )
        f1 = askalign.evaluate(read_mapping(output), read_mapping(folder / "reference.tsv")).f1
        return title, f"`match` (F1 {f1:.2f})", run

    def rows():
        folder = bench.work / "generated"
        for size in (30_000, 300_000):
            generated.ontologies(folder, size)
            yield matched(f"{size:,} by {size // 2:,} classes", folder, "ttl")
        for columns in (500, 5000):
            generated.tables(folder, columns, 100)
            yield matched(f"{columns:,} by {columns:,} columns", folder, "csv")

    _print(rows())


def latency(bench: Bench) -> None:
    """What someone waits for: the next question, a long log, a large round, a slow server."""

    def rows():
        (case,), log = bench.cases("bio-ml"), bench.work / "speed.jsonl"
        log.unlink(missing_ok=True)
        aligner, true = askalign.Aligner(*case.schemas, answers=log), case.matches
        asked = aligner.ask()

        def answer():
            aligner.tell(asked[-1], asked[-1].pairs[0] in true)
            asked.extend(aligner.ask())

        yield "`tell` and the next `ask` on NCIT-DOID", median(timed(answer) for _ in range(30))
        elements, *answers = log.read_text().splitlines(keepends=True)
        log.write_text(elements + "".join(islice(cycle(answers), 100_000)))
        yield "Loading a log of 100,000 answers", timed(lambda: AnswerLog(log, *case.schemas))

        rng = np.random.default_rng(0)
        round = rng.random((100, 2000)) < 0.3, np.full(100, 0.01), np.ones(2000), 50
        select = partial(
            select_subset, sensitivity=0.918, specificity=0.918, selector=None, rng=rng
        )
        yield (
            "Selecting 50 of 2,000 correspondences over 100 results",
            timed(lambda: select(*round)),
        )

        log.unlink()
        with FakeEndpoint(latency=0.2) as server:
            options = {"verifier": "openai:m", "base_url": server.url, "answers": log}
            pairs = sorted(dict(sorted(true)).items())[:1000]
            seconds = timed(
                lambda: askalign.verify(*case.schemas, pairs, face_value=True, **options)
            )
            yield f"{len(server.billed):,} questions to a server that takes 200 ms", seconds

    print_table(["Step", "Seconds"], rows())
