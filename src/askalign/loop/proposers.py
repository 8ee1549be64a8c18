"""From a job's options to its proposer."""

from collections.abc import Iterator
from pathlib import Path

from askalign.errors import InputError
from askalign.loop.log_file import MALFORMED, LogFile
from askalign.loop.options import COLUMN_OPTIONS, JobOptions, paths
from askalign.loop.records import AnswerRecord, parse_record
from askalign.proposals.from_matchers import Matching
from askalign.proposals.proposal import Proposer
from askalign.questions import PERSON, Ids, Judgement, Verdict
from askalign.schema import Schema
lazy from askalign.proposals.from_terms import Linking
lazy from askalign.readers.mappings.mapping_set import MappingSet, equivalences


def default_proposer(
    options: JobOptions,
    source: Schema,
    target: Schema,
    *,
    only: MappingSet | None = None,
    threshold: float | None = None,
) -> Proposer:
    """The matchers. With `only`, just those pairs are judged; `threshold` fixes the cut-off."""
    if options.all_relations(source):
        if given := options.given.keys() & set(COLUMN_OPTIONS):
            flag = min(given).replace("_", "-")
            raise InputError(f"--{flag} goes only with --relations exact")
        return Linking(
            cardinality=options.cardinality,
            background=options.background,
            encoder=options.encoder,
            tune=options.tune,
            only=only,
            threshold=threshold,
        )
    rows_share = source.term_list and options.cardinality == "auto"
    tables = options.target_table
    return Matching(
        cardinality="many-to-one" if rows_share else options.cardinality,
        background=options.background,
        encoder=options.encoder,
        tune=options.tune,
        only=only,
        threshold=threshold,
        table_pairs=options.table_pair,
        excluded_table_pairs=options.not_table_pair,
        target_tables=[tables] if isinstance(tables, str) else tables,
        memory=[
            pair for file in paths(options.learn_from) for pair in _confirmed(file, source, target)
        ],
    )


def _confirmed(file: Path, source: Schema, target: Schema) -> list[Ids]:
    """The pairs that people confirmed in earlier jobs. A program's guesses teach nothing."""
    if file.suffix.lower() == ".jsonl":
        pairs = list(_confirmed_in_log(file))
    else:
        rows = MappingSet.read(file).resolve(source, target)
        pairs = equivalences(row for row in rows if not row.predicted)
    if not any(target.resolve(id) in target for _, id in pairs):
        raise InputError(f"{file}: found no pair for {target.name} that a person has confirmed")
    return [(s, target.resolve(t)) for s, t in pairs]


def _confirmed_in_log(file: Path) -> Iterator[Ids]:
    """Several sources may share a log. Each one's latest word on a pair counts once."""
    latest: dict[tuple[str, Ids], Judgement] = {}
    origin = ""
    for number, entry in LogFile(file).read():
        try:
            if "elements" in entry:
                origin = str(entry.get("origins"))
            elif isinstance(record := parse_record(entry), AnswerRecord) and record.by == PERSON:
                for id, judgement in zip(record.targets, record.judgements, strict=True):
                    latest[origin, (record.source, id)] = judgement
        except MALFORMED as error:
            raise InputError(f"{file}, line {number}: not a valid answer ({error})") from error
    for (_, pair), judgement in latest.items():
        if judgement == Judgement(Verdict.YES) and all(pair):
            yield pair
