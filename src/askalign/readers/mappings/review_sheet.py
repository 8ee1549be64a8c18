"""Tables with a person's verdicts: review sheets of either version, and lists like them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from askalign.alignment import Correspondence
from askalign.errors import InputError
from askalign.questions import NO_PARTNER, Side
from askalign.readers.mappings.cells import (
    NO_MATCH,
    quoted,
    read_number,
    read_relation,
    read_verdict,
    unguard_formula,
    word,
)
from askalign.readers.mappings.columns import Columns, Role
from askalign.readers.mappings.contents import Contents, Mention
from askalign.readers.mappings.tables import Table
from askalign.schema import Relation

VERSION = 2
_VERSION_CELL = re.compile(r"askalign review sheet format version (\d{1,9})")
# What askalign writes under `suggestion`. The relation follows unless it is `exact`.
_SUGGESTION = re.compile(
    "(?:match|no match|candidate|confirmed|none|none confirmed|in a group|)"
    f"(?:: ({'|'.join(Relation)}))?"
)
_IDS = (Role.SOURCE, Role.TARGET)
_LABELS = (Role.SOURCE_LABEL, Role.TARGET_LABEL)
_CORRECTIONS = (Role.CORRECT_SOURCE, Role.CORRECT_TARGET)

type Record = Mapping[Role, str]


def check_version(tables: Iterable[Table]) -> None:
    for table in tables:
        first = " ".join(table.rows[0][1]) if table.rows else ""
        if (found := _VERSION_CELL.match(first)) and int(found[1]) > VERSION:
            raise InputError(
                f"{table.where}: is of version {found[1]}; upgrade askalign to read it"
            )


def read_review(tabs: Sequence[Columns]) -> Contents:
    """A row with no verdict is the program's suggestion: `match` None, and `predicted`."""
    rows: list[Correspondence] = []
    mentions: list[Mention] = []
    for columns in tabs:
        # The column for a correction tells which side's partners are under review.
        partner = next((side for side in Side if _CORRECTIONS[side] in columns), None)
        for where, record in columns.records():
            found = list(_read_row(where, record, partner))
            added = not (record[Role.SUGGESTION] or record[Role.PROBABILITY])
            if added and Role.SUGGESTION in columns and any(map(_is_open_pair, found)):
                raise InputError(f"{where}: was added with no verdict; write yes, no or unsure")
            rows += found
            mentions += _mentions(where, record, decided=any(not row.predicted for row in found))
    return Contents(_without_needless_no_match(rows), mentions)


def _is_open_pair(row: Correspondence) -> bool:
    return bool(row.predicted and row.source and row.target)


def _read_row(where: str, record: Record, partner: Side | None) -> Iterator[Correspondence]:
    said = word(record[Role.VERDICT])
    verdict = read_verdict(where, record[Role.VERDICT])
    linked, relation = read_relation(where, record[Role.RELATION])
    suggested = _suggested_relation(where, record, answered=bool(said))
    corrections = [_filled(record[role]) for role in _CORRECTIONS]
    if not record[Role.RELATION].strip():
        relation = suggested or relation
    elif any(corrections) and not linked:
        raise InputError(f"{where}: names a partner, and a relation that denies it")
    elif not (said or any(corrections)) and suggested and (linked, relation) != (True, suggested):
        # To change the relation is to answer.
        said, verdict = "yes", True

    # A row added by hand may have only labels.
    source, target = (_id(record, side) or _filled(record[_LABELS[side]]) for side in Side)
    shown = Correspondence(
        source,
        target,
        match=verdict and linked,
        probability=read_number(where, record[Role.PROBABILITY]),
        predicted=not said,
        relation=relation,
        comment=unguard_formula(record[Role.COMMENT]),
    )
    if any(new and new != old for new, old in zip(corrections, (source, target), strict=True)):
        yield from _corrected(where, shown, corrections)
    elif any(corrections) and not said:
        yield shown._replace(match=True, predicted=False)
    elif source and target:
        yield shown
        # Where no partner can be named, as in version 1, "no match" speaks of the pair alone.
        if said == NO_MATCH and partner is not None:
            ends = (NO_PARTNER, target) if partner is Side.SOURCE else (source, NO_PARTNER)
            yield Correspondence(*ends, comment=shown.comment)
    elif source or target:
        yield from _unpaired(where, shown, said)
    elif said:
        raise InputError(f"{where}: has a verdict, but names no source and no target")
    elif shown.comment:
        raise InputError(f"{where}: has a comment, but names no source and no target")


def _filled(cell: str) -> str:
    return cell if cell.strip() else NO_PARTNER


def _id(record: Record, side: Side) -> str:
    return unguard_formula(_filled(record[_IDS[side]]))


def _suggested_relation(where: str, record: Record, *, answered: bool) -> Relation | None:
    if found := _SUGGESTION.fullmatch(suggestion := word(record[Role.SUGGESTION])):
        return Relation(found[1] or Relation.EXACT) if suggestion else None
    if answered:
        return None
    raise InputError(
        f"{where}: {quoted(record[Role.SUGGESTION])} was typed over the suggestion, where it "
        "decides nothing; put yes, no or unsure under `verdict`"
    )


def _corrected(
    where: str, shown: Correspondence, corrections: Sequence[str]
) -> Iterator[Correspondence]:
    """The pair that a reviewer named, and the rejection of the one that it replaces."""
    source, target = corrections[0] or shown.source, corrections[1] or shown.target
    if not (source and target):
        raise InputError(f"{where}: names {quoted(source or target)} as a partner, but of nothing")
    replaces = bool(shown.source and shown.target)
    if replaces and shown.match:
        raise InputError(
            f"{where}: says yes to {shown.source} = {shown.target}, and corrects it too; "
            "clear the verdict to replace the pair, or add a row to keep both"
        )
    unsure = shown.match is None and not shown.predicted
    match = None if unsure else True
    yield Correspondence(source, target, match, relation=shown.relation, comment=shown.comment)
    if replaces:
        yield Correspondence(shown.source, shown.target, None if unsure else False)


def _unpaired(where: str, shown: Correspondence, said: str) -> Iterator[Correspondence]:
    """A row that shows an element with no partner."""
    if said == NO_MATCH:
        yield shown._replace(match=True, probability=None, relation=Relation.EXACT)
    elif shown.match is not None:
        raise InputError(
            f"{where}: has a verdict, but no partner for {quoted(shown.source or shown.target)}; "
            f'name one, or write "{NO_MATCH}" if it has none'
        )
    elif said or shown.comment:
        yield shown


def _mentions(where: str, record: Record, *, decided: bool) -> Iterator[Mention]:
    for side in Side:
        id, label = _id(record, side), _filled(record[_LABELS[side]])
        if label and label != id:
            yield Mention(where, side, label, id=id, decided=decided)
        if correction := _filled(record[_CORRECTIONS[side]]):
            yield Mention(where, side, correction)


def _without_needless_no_match(rows: list[Correspondence]) -> list[Correspondence]:
    """Beside a yes to one of its rivals, "no match" can only have meant that one pair."""
    linked = [row for row in rows if row.match and row.source and row.target]
    ends = {end for row in linked for end in ((row.source, NO_PARTNER), (NO_PARTNER, row.target))}
    return [row for row in rows if not (row.match and (row.source, row.target) in ends)]
