"""A model's recorded answers, for `--verifier replay:FILE`."""

import os
from pathlib import Path
from typing import NamedTuple

from askalign.errors import InputError
from askalign.questions import Ids, Judgement, Verdict
from askalign.readers.mappings.cells import read_number, read_verdict, unguard_formula, word
from askalign.readers.mappings.tables import read_tables

_VERDICTS = {True: Verdict.YES, False: Verdict.NO, None: Verdict.UNSURE}


class Recording(NamedTuple):
    judgements: dict[Ids, Judgement]
    # The model saw the whole job, so it passed over the pairs that are not listed.
    # Otherwise it was asked about the listed pairs, and nothing is known of the rest.
    whole_job: bool


def read_recording(path: str | os.PathLike[str]) -> Recording:
    """Read a table with `source`, `target` and either `answer` or `probability`.

    `answer` is yes, no, unsure or passed, and `confidence` in it is optional. `probability`,
    that the pair matches, marks a recording of the whole job.
    """
    table = next((table for table in read_tables(Path(path)) if table.header), None)
    if table is None or {"answer", "probability"}.isdisjoint(table.keys):
        raise InputError(
            f"{path}: recorded answers need the header source, target, and answer or probability"
        )
    whole_job = "answer" not in table.keys
    source, target = (table.keys[at] for at in table.id_columns)
    judgements = {}
    for where, record in table.records():
        pair = unguard_formula(record[source].strip()), unguard_formula(record[target].strip())
        if all(pair):
            judgements[pair] = (_graded if whole_job else _answer)(where, record)
    return Recording(judgements, whole_job)


def _graded(where: str, record: dict[str, str]) -> Judgement:
    if (probability := read_number(where, record["probability"])) is None:
        raise InputError(f"{where}: the probability is blank")
    return Judgement.from_probability(probability)


def _answer(where: str, record: dict[str, str]) -> Judgement:
    if (said := word(record["answer"])) in (Verdict.PASSED, Verdict.FAILED):
        verdict = Verdict(said)
    else:
        verdict = _VERDICTS[read_verdict(where, said)]
    return Judgement(verdict, read_number(where, record.get("confidence", "")))
