"""Taking over the decisions of a `--known` file: a mapping file or a filled review sheet."""

from contextlib import suppress
from pathlib import Path

from askalign.alignment import Correspondence
from askalign.loop.answer_log import AnswerLog, digest, state_folder
from askalign.loop.decisions import UNSURE, Change, Decisions, listed_in_full
from askalign.questions import Ids, Side
from askalign.readers.mappings.mapping_set import MappingSet, name_pairs


def read_known(file: Path, decisions: Decisions, log: AnswerLog) -> list[str]:
    """Log what is new in the file, and return notes on it.

    What it said when it was last read is not new, so it never undoes a later change of mind.
    """
    given = MappingSet.read(file)
    by_people = [row for row in given.rows if not row.predicted or row.comment]
    placed, notes = given._replace(rows=by_people).place(*log.inputs.schemas)
    rows = [row for row in placed if not row.predicted]
    moved = _moved(rows, log)
    decisions.moved |= moved
    rows = [row for row in rows if row[:2] not in moved]

    changes = _new_changes(file, rows, decisions)
    if overruled := [
        pair
        for pair, change in changes.items()
        if decisions.judgements.get(pair) not in (None, UNSURE, change.judgement)
    ]:
        notes.append(f"{file.name}: reverses the earlier decision on {name_pairs(overruled)}.")
    decisions.change(changes, file)
    decisions.change(
        {
            row[:2]: Change(None, row.comment)
            for row in placed
            if row.comment not in ("", decisions.comments.get(row[:2])) and row[:2] not in moved
        }
    )

    count = len({row[:2] for row in rows if row.match is not None})
    if predicted := sum(row.predicted and row.match is not None for row in given.rows):
        notes.append(f"{file.name}: left out {predicted:,} rows that a program decided.")
    return [f"{file.name}: took {count:,} decision{'s' * (count != 1)}.", *notes]


def _new_changes(file: Path, rows: list[Correspondence], decisions: Decisions) -> dict[Ids, Change]:
    changes, stated = decisions.changes_for(rows, file), {row[:2] for row in rows}
    imported = decisions.imported(file)
    new = {
        pair: change
        for pair, change in changes.items()
        if pair in stated and change.judgement != imported.get(pair)
        # A shrug is worth logging only if it takes something back.
        if change.judgement != UNSURE or pair in decisions.judgements
    }
    # Only a new "no partner" takes back the yeses that stand against it.
    complete = listed_in_full({pair: change.judgement for pair, change in new.items()})
    return new | {
        pair: change
        for pair, change in changes.items()
        if pair not in stated and any(pair[side] in complete[side] for side in Side)
    }


def _moved(rows: list[Correspondence], log: AnswerLog) -> set[Ids]:
    """The pairs with a column that is known only by its place, if that has changed.

    A mapping file does not say what `Phone (2)` stood beside. So the state folder remembers that
    from the first time that these very decisions were read.
    """
    places = {row[:2]: place for row in rows if (place := log.inputs.place(row[:2]))}
    if not places:
        return set()
    decided = sorted(repr(row[:3]) for row in rows if row[:2] in places)
    first = state_folder() / "places" / digest(repr(decided))
    today = digest(repr(sorted(places.items())))
    if first.exists():
        return set() if first.read_text() == today else set(places)
    with suppress(OSError):  # A read-only home.
        if log.path:
            first.parent.mkdir(parents=True, exist_ok=True)
            first.write_text(today)
    return set()
