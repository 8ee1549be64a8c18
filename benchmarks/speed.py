"""Whole processes, timed beside the peers and on generated inputs. Run it on a quiet machine."""

import os
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np

import askalign
from askalign.inference.ranking.subsets import select_subset
from askalign.loop.answer_log import AnswerLog
from askalign.readers import read_mapping
from benchmarks import generated
from benchmarks.suites import Bench, print_table
from benchmarks.timing import ASKALIGN, measure, timed
from tests.fake_endpoint import FakeEndpoint

_FRAMES = (
    "import sys, pandas; frames = [pandas.read_csv(f, low_memory=False) for f in sys.argv[1:]]\n"
)
# For each peer: the variable that names its jar or its Python, and the rest of its command.
_TABLE_PEERS = {
    "Valentine's Coma with instances": (
        "VALENTINE_PYTHON",
        "import valentine, valentine.algorithms as a\n"
        "valentine.valentine_match(frames, a.Coma(use_instances=True))",
    ),
    "Magneto": (
        "MAGNETO_PYTHON",
        # Its default run calls no language model, so it is spared that slow import.
        "from unittest.mock import Mock; sys.modules['litellm'] = Mock()\n"
        "import magneto; magneto.Magneto().get_matches(*frames)",
    ),
}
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


def speed(bench: Bench) -> None:
    """askalign beside the peers named in LOGMAP_JAR, VALENTINE_PYTHON and MAGNETO_PYTHON."""
    none = ("--verifier", "none")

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
            yield title, "askalign", _match(bench, *files)
            yield title, "askalign, no verifier", _match(bench, *files, *none, repeat=3)
            if (jar := os.environ.get("LOGMAP_JAR")) and not case.is_table:
                words = [
                    "MATCHER",
                    *(f"file:{file}" for file in files),
                    f"{bench.work.resolve()}/",
                    "false",
                ]
                yield title, "LogMap", measure(*_JAVA, jar, *words, repeat=3, cwd=Path(jar).parent)

        def in_all(runs):
            seconds, memory = zip(*runs, strict=True)
            return sum(seconds), max(memory)

        title = "The five gdc-sm cases"
        jobs = [(case.file("source"), case.file("target")) for case in bench.cases("gdc-sm")]
        yield title, "askalign, no verifier", in_all(_match(bench, *job, *none) for job in jobs)
        for peer, (variable, code) in _TABLE_PEERS.items():
            if python := os.environ.get(variable):
                yield (
                    title,
                    peer,
                    in_all(measure(python, "-c", _FRAMES + code, *job) for job in jobs),
                )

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
        for count in (1_500_000, 15_000_000):
            generated.tables(folder, 40, count)
            files = [folder / f"{name}.csv" for name in ("source", "target", "applied")]
            title = f"{files[0].stat().st_size / 1e9:.1f} GB of CSV"
            yield matched(title, folder, "csv")
            yield (
                title,
                "`apply`",
                measure(*ASKALIGN, "apply", *files[:2], output, "-o", files[2]),
            )
            for file in files:
                file.unlink()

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
