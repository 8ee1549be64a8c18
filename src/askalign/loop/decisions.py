"""People's decisions: from the log, and as they are made."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from askalign.alignment import Correspondence
from askalign.errors import InputError
from askalign.loop.answer_log import AnswerLog, digest
from askalign.loop.records import AnswerRecord, Comment
from askalign.proposals.proposal import Proposal
from askalign.questions import NO_PARTNER, PERSON, Ids, Judgement, Side, Verdict
from askalign.schema import Relation, Schema, group_members
from askalign.support.arrays import Floats, Mask
lazy from askalign.readers.mappings.mapping_set import name_pairs

YES, NO, UNSURE = Judgement(Verdict.YES), Judgement(Verdict.NO), Judgement(Verdict.UNSURE)
UNDECIDED = Judgement(Verdict.FAILED)


class Change(NamedTuple):
    """None leaves either as it is."""

    judgement: Judgement | None
    comment: str | None = None


class Decisions:
    """The latest word on each pair, keyed by the two ids, so that it outlives the data.

    A yes to an element and NO_PARTNER says that it has no partner but those that are confirmed.
    """

    def __init__(self, log: AnswerLog) -> None:
        self._log = log
        self.judgements: dict[Ids, Judgement] = {}
        # A file may hold only its yeses, so its decisions say nothing of how much else matches.
        self._from_files: set[Ids] = set()
        # By the file's path, or in a log of version 1 its name.
        self._imported: dict[tuple[str, Ids], Judgement] = {}
        self._reworded: set[Ids] = set()
        # Left out, since their columns are known only by their places, which have changed.
        self.moved: set[Ids] = set()
        self._foreign: set[Ids] = set()
        for record, version, same_inputs in log.select(AnswerRecord, PERSON):
            for id, judgement in zip(record.targets, record.judgements, strict=True):
                pair = record.source, id
                if not version.same_job:
                    self._foreign.add(pair)
                elif not same_inputs and record.place != log.inputs.place(pair):
                    self.moved.add(pair)
                else:
                    self._take(pair, judgement, record.path or record.file)
                    if version.reworded(pair):
                        self._reworded.add(pair)
        remarks = log.select(Comment, PERSON)
        latest = {one.pair: one.comment for one, version, _ in remarks if version.same_job}
        self.comments = {pair: comment for pair, comment in latest.items() if comment}
        self._reopen_orphans()

    def _reopen_orphans(self) -> None:
        """Once an element's partner is renamed or dropped, "no other partner" no longer holds."""
        schemas = self._log.inputs.schemas
        for pair in self.confirmed():
            for side in Side:
                if not all(id in schemas[side] for id in group_members(pair[side]) or [pair[side]]):
                    orphan = (NO_PARTNER, pair[1]) if side is Side.SOURCE else (pair[0], NO_PARTNER)
                    self.judgements.pop(orphan, None)

    def _take(self, pair: Ids, judgement: Judgement, file: str) -> None:
        self.judgements[pair] = judgement
        if judgement == UNDECIDED:
            del self.judgements[pair]
        self._reworded.discard(pair)
        self._from_files.discard(pair)
        if file:
            self._imported[file, pair] = judgement
            self._from_files.add(pair)

    def change(self, changes: Mapping[Ids, Change], file: Path | None = None) -> dict[Ids, Change]:
        """Log the changes and take them up. Returns the changes that would undo them."""
        judgements = {pair: said for pair, (said, _) in changes.items() if said is not None}
        comments = {pair: text for pair, (_, text) in changes.items() if text is not None}
        undo = {
            pair: Change(
                self.judgements.get(pair, UNDECIDED) if pair in judgements else None,
                self.comments.get(pair, "") if pair in comments else None,
            )
            for pair in changes
        }
        name, path = (file.name, _path_digest(file)) if file else ("", "")
        self._log.append(
            *(
                AnswerRecord(
                    by=PERSON,
                    source=source,
                    targets=(target,),
                    judgements=(judgement,),
                    file=name,
                    path=path,
                    place=self._log.inputs.place((source, target)),
                )
                for (source, target), judgement in judgements.items()
            ),
            *(Comment(PERSON, pair, text) for pair, text in comments.items()),
        )
        for pair, judgement in judgements.items():
            self._take(pair, judgement, path)
        self.comments = {pair: text for pair, text in (self.comments | comments).items() if text}
        return undo

    def changes_for(self, rows: Iterable[Correspondence], where: object) -> dict[Ids, Change]:
        """What the rows decide. "No partner" also takes back the yeses that they do not repeat."""
        judgements: dict[Ids, Judgement] = {}
        comments: dict[Ids, str] = {}
        for row in rows:
            pair, judgement = (row.source, row.target), _judgement(row)
            earlier = judgements.get(pair, UNSURE)
            if {earlier, judgement} == {YES, NO}:
                raise InputError(f"{where}: says both yes and no to {name_pairs([pair])}")
            judgements[pair] = max(earlier, judgement, key=_specificity)
            comments |= {pair: row.comment} if row.comment else {}
        complete = listed_in_full(judgements)
        revoked = [p for p in self.confirmed() if any(p[side] in complete[side] for side in Side)]
        return {
            pair: Change(judgement, comments.get(pair))
            for pair, judgement in (dict.fromkeys(revoked, NO) | judgements).items()
        }

    def imported(self, file: Path) -> dict[Ids, Judgement]:
        """What this file said of each pair when it was last read."""
        return {
            pair: judgement
            for key in (file.name, _path_digest(file))
            for (source, pair), judgement in self._imported.items()
            if source == key
        }

    def pairs(self) -> list[Ids]:
        """The pairs of two elements that people have judged or commented on."""
        return [pair for pair in self.judgements | self.comments if NO_PARTNER not in pair]

    def confirmed(self) -> list[Ids]:
        return [
            pair
            for pair, judgement in self.judgements.items()
            if judgement.verdict is Verdict.YES and NO_PARTNER not in pair
        ]

    def no_partner(self) -> tuple[frozenset[str], frozenset[str]]:
        """The sources and the targets that have none, by themselves or as part of a group."""
        confirmed, complete = self.confirmed(), listed_in_full(self.judgements)
        sources, targets = (
            complete[side]
            - {id for pair in confirmed for id in (pair[side], *group_members(pair[side]))}
            for side in Side
        )
        return sources, targets

    def complete(self, proposal: Proposal, verdict: Verdict = Verdict.YES) -> list[Mask]:
        """For each side, the elements whose partners a person has listed, or else skipped."""
        masks = [np.zeros(len(schema), bool) for schema in proposal.schemas]
        sides = zip(masks, proposal.numbers, listed_in_full(self.judgements, verdict), strict=True)
        for mask, numbers, ids in sides:
            mask[[numbers[id] for id in ids if id in numbers]] = True
        return masks

    def settled_by_files(self, proposal: Proposal) -> Mask:
        """The pairs that files have decided, by name or through a "no partner"."""
        settled = proposal.mask(self._from_files)
        complete = listed_in_full(dict.fromkeys(self._from_files, YES))
        for ends, numbers, ids in zip(proposal.ends, proposal.numbers, complete, strict=True):
            settled |= np.isin(ends, [numbers[id] for id in ids if id in numbers])
        return settled

    def evidence(self, proposal: Proposal) -> Floats:
        """Each pair's log-likelihood ratio: infinite where a person has decided, or else zero."""
        complete, listed = self.complete(proposal), listed_in_full(self.judgements)
        ruled_out = complete[0][proposal.ends[0]] | complete[1][proposal.ends[1]]
        for pair, members in proposal.groups.items():
            # A group stands or falls with each of its members.
            ruled_out[pair] |= any(
                self.judgements.get((s, t)) == NO
                or (self.judgements.get((s, t)) != YES and (s in listed[0] or t in listed[1]))
                for s, t in members
            )
        evidence = np.where(ruled_out, -np.inf, 0)
        for ids, judgement in self.judgements.items():
            if ids in proposal.positions and judgement.verdict is not Verdict.UNSURE:
                wanted = judgement.relation is Relation.EXACT or proposal.relations is not None
                linked = judgement.verdict is Verdict.YES and wanted
                evidence[proposal.positions[ids]] = np.inf if linked else -np.inf
        return evidence

    def notes(self, source: Schema, target: Schema) -> Iterator[str]:
        """What a person should look at again."""
        if foreign := self._foreign - self.judgements.keys():
            yield (
                f"Logged decisions on {name_pairs(sorted(foreign))} were made for another "
                "source or target, and do not bind this job. --learn-from takes them as evidence."
            )
        if moved := self.moved - self.judgements.keys():
            yield (
                f"Decisions on {name_pairs(sorted(moved))} are asked again: these columns have "
                "repeated names or none, and may no longer be the same."
            )
        decided = [pair for pair, judgement in self.judgements.items() if judgement != UNSURE]
        present = {
            (s, t)
            for s, t in decided
            if (s in source or s == NO_PARTNER) and (t in target or t == NO_PARTNER)
        }
        if gone := [pair for pair in decided if pair not in present]:
            yield f"Decisions kept for elements that are no longer there: {name_pairs(gone)}."
        if reworded := sorted(present & self._reworded):
            since = f"since a person decided {name_pairs(reworded)}"
            yield f"A name or description has changed {since}."
        # The rows of a list share targets on purpose.
        shared = defaultdict(list)
        for pair in sorted(present):
            if self.judgements[pair] == YES and NO_PARTNER not in pair:
                for end in list(enumerate(pair))[: 1 if source.term_list else 2]:
                    shared[end].append(pair)
        listed_together = listed_in_full(self.judgements)
        if conflicts := [
            pair
            for (side, id), pairs in shared.items()
            if len(pairs) > 1 and id not in listed_together[side]
            for pair in pairs
        ]:
            yield f"People confirmed conflicting pairs; all are kept: {name_pairs(conflicts)}."


def _judgement(row: Correspondence) -> Judgement:
    if row.match:
        return Judgement(Verdict.YES, relation=row.relation)
    return UNSURE if row.match is None else NO


def _specificity(judgement: Judgement) -> int:
    """Of two rows about one pair, a link of another kind says most, and a shrug least."""
    return 0 if judgement == UNSURE else 1 + (judgement.relation is not Relation.EXACT)


def listed_in_full(
    judgements: Mapping[Ids, Judgement | None], verdict: Verdict = Verdict.YES
) -> list[frozenset[str]]:
    """For each side, the elements of which this was said together with NO_PARTNER."""
    about_one = [
        p for p, said in judgements.items() if NO_PARTNER in p and said and said.verdict is verdict
    ]
    return [frozenset(pair[side] for pair in about_one) - {NO_PARTNER} for side in Side]


def _path_digest(file: Path) -> str:
    return digest(str(file.resolve()), 8)
