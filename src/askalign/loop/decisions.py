"""People's decisions: from the log, from mapping files and review sheets, and as they are made."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from askalign.errors import InputError
from askalign.loop.answer_log import AnswerLog
from askalign.questions import PERSON, Answer, Judgement, Question, Verdict
from askalign.readers.mappings.given import File, Given, Ids, listed
from askalign.schema import Schema, with_named_groups


class Decisions:
    """The latest word on each pair, keyed by the two ids, so that it outlives the data."""

    def __init__(self, log: AnswerLog, source: Schema, target: Schema) -> None:
        self._log, self._source, self._target = log, source, target
        self.verdicts: dict[Ids, Verdict] = {}
        self._imported: dict[tuple[str, Ids], Verdict] = {}
        self._reworded: dict[Ids, bool] = {}
        self._notes: list[str] = []
        for record in log.records:
            if record.by == PERSON:
                for id, judgement in zip(record.targets, record.judgements, strict=True):
                    self._note((record.source, id), judgement.verdict, record.file)
                    self._reworded[record.source, id] = not record.same_wording

    def _note(self, pair: Ids, verdict: Verdict, file: str) -> None:
        self.verdicts[pair] = verdict
        self._reworded[pair] = False
        if file:
            self._imported[file, pair] = verdict
        if verdict is Verdict.FAILED:
            del self.verdicts[pair]

    def add(self, *answers: Answer, file: str = "") -> None:
        self._log.append(*answers, file=file)
        for answer in answers:
            for pair, judgement in zip(answer.question.pairs, answer.judgements, strict=True):
                self._note(pair, judgement.verdict, file)

    def read(self, path: File) -> None:
        """Take over a file's decisions. One read before does not undo a later change of mind."""
        name, given = Path(path).name, Given.read(path, "")
        decided = [row for row in given.rows if row.match is not None and not row.predicted]
        rows, notes = given._replace(rows=decided).place(self._source, self._target)
        verdicts: dict[Ids, Verdict] = {}
        for row in rows:
            verdict = Verdict.YES if row.match else Verdict.NO
            if verdicts.setdefault(row[:2], verdict) is not verdict:
                raise InputError(f"{path}: says both yes and no to {listed([row[:2]])}")
        source, target = with_named_groups(self._source, self._target, verdicts)
        new = {p: v for p, v in verdicts.items() if self._imported.get((name, p)) is not v}
        if overruled := [
            p for p, v in new.items() if self.verdicts.get(p) not in (None, Verdict.UNSURE, v)
        ]:
            notes.append(f"{name}: reverses the earlier decision on {listed(overruled)}.")
        answers = (
            Answer(Question(source[s], (target[t],), source, target), (Judgement(verdict),))
            for (s, t), verdict in new.items()
        )
        self.add(*answers, file=name)
        plural = "s" * (len(verdicts) != 1)
        self._notes += [f"{name}: took {len(verdicts):,} decision{plural}.", *notes]
        if predicted := sum(row.predicted for row in given.rows):
            self._notes.append(f"{name}: left out {predicted:,} rows that a program decided.")

    def notes(self, source: Schema, target: Schema) -> Iterator[str]:
        """What a person should look at again."""
        yield from self._notes
        decided = [pair for pair, verdict in self.verdicts.items() if verdict is not Verdict.UNSURE]
        present = {(s, t) for s, t in decided if s in source and t in target}
        if gone := [pair for pair in decided if pair not in present]:
            yield f"Decisions kept for elements that are no longer there: {listed(gone)}."
        if reworded := sorted(pair for pair in present if self._reworded[pair]):
            yield f"A name or description has changed since a person decided {listed(reworded)}."
        shared = defaultdict(list)
        for pair in sorted(present):
            if self.verdicts[pair] is Verdict.YES:
                for end in enumerate(pair):
                    shared[end].append(pair)
        if conflicts := [pair for pairs in shared.values() if len(pairs) > 1 for pair in pairs]:
            yield f"People confirmed conflicting pairs, and all are kept: {listed(conflicts)}."
