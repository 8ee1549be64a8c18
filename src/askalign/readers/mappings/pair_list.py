"""Lists of pairs: askalign's own TSV and CSV, and those that people make."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from askalign.alignment import Correspondence
from askalign.errors import InputError
from askalign.questions import PERSON
from askalign.readers.mappings.cells import (
    NON_RELATIONS,
    RELATIONS,
    VERDICTS,
    read_number,
    read_relation,
    read_verdict,
    relation_word,
    unguard_formula,
    word,
)
from askalign.readers.mappings.columns import Columns, Role
from askalign.readers.mappings.tables import Table, fit

# Whoever accepts a pair does not score it lower, so such a row is a program's candidate.
_MIN_ACCEPTED = 0.5


def with_implied_header(table: Table) -> Table:
    """A list with no header: two ids, and perhaps a score, a verdict or a relation."""
    for number, row in table.rows:
        if len(row) < 2 or any(map(str.strip, row[3:])):
            raise InputError(
                f"{table.at(number)}: expected a source, a target and perhaps a score, "
                "or a header with `source` and `target`"
            )
    rows = [(number, fit(table.where, row, 3)) for number, row in table.rows]
    # In `crm,billing,score` the sides go by their own names.
    headed = Table(table.where, ("source", "target", rows[0][1][2]), rows[1:], table.titles)
    third = [cell for _, (*_, cell) in rows if cell.strip()]
    if third and all(word(cell) in VERDICTS and not cell.strip().isdigit() for cell in third):
        name = "verdict"
    elif third and all(relation_word(cell) in RELATIONS | NON_RELATIONS for cell in third):
        name = "relation"
    elif any(role in Columns(headed) for role in (Role.PROBABILITY, Role.VERDICT, Role.RELATION)):
        return headed
    else:
        name = "score"
    return replace(table, header=("source", "target", name), rows=rows)


def read_pair_list(columns: Columns) -> Iterator[Correspondence]:
    """The rows of a table with no verdicts, where to list a pair is to accept it."""
    ours = Role.DECIDED_BY in columns
    for where, record in columns.records():
        source, target = (unguard_formula(record[side]) for side in (Role.SOURCE, Role.TARGET))
        if source.strip() and target.strip():
            # People put spaces after commas. In our own files, spaces are part of the name.
            ids = (source, target) if ours else (source.strip(), target.strip())
            yield read_pair(where, record, ids, has_chosen=Role.CHOSEN in columns)


def read_pair(
    where: str, record: Mapping[Role, str], ids: tuple[str, str], *, has_chosen: bool
) -> Correspondence:
    probability = read_number(where, record[Role.PROBABILITY])
    match, relation = read_relation(where, record[Role.RELATION])
    decided_by = word(record[Role.DECIDED_BY])
    if record[Role.CHOSEN].strip():
        match = read_verdict(where, record[Role.CHOSEN]) and match
    elif has_chosen:
        raise InputError(f"{where}: `chosen` is blank; write true or false")
    elif probability == 0:
        match = False
    elif not decided_by and probability is not None and probability < _MIN_ACCEPTED:
        decided_by = "score"
    if record[Role.CORRECT_SOURCE].strip() or record[Role.CORRECT_TARGET].strip():
        raise InputError(f"{where}: a corrected partner needs a column `verdict` beside it")
    return Correspondence(
        *ids,
        match=match,
        probability=probability,
        # We always say who decided, so a row that does not was added by hand.
        predicted=decided_by not in ("", PERSON),
        relation=relation,
        comment=unguard_formula(record[Role.COMMENT]),
    )
