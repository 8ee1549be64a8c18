"""The one store: a job's answers, a JSON object a line, only ever appended to.

`docs/answer-log.md` specifies the format.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_state_path

from askalign.errors import InputError
from askalign.questions import Answer, Cost, Judgement, Verdict
from askalign.schema import Element, Schema

VERSION = 1
_OPENING = b'{"askalign": '
_SIDES = ("source", "target")


class Record(NamedTuple):
    """A logged answer."""

    by: str
    source: str
    targets: tuple[str, ...]
    judgements: tuple[Judgement, ...]
    cost: Cost
    # The digest of a model's prompt.
    prompt: str
    # The name of the file that a person's decision came from, if any.
    file: str
    # Whether it was given for exactly today's inputs, and for today's names and descriptions.
    same_inputs: bool = True
    same_wording: bool = True


def digest(text: str, size: int = 12) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=size).hexdigest()


def default_path(source: Schema, target: Schema) -> Path:
    """In the user's state directory, named after the two inputs."""
    origins = [s.origin or sorted(element.id for element in s) for s in (source, target)]
    names = [re.sub(r"\W+", "_", schema.name)[-40:] for schema in (source, target)]
    folder = os.environ.get("ASKALIGN_STATE") or user_state_path("askalign")
    return Path(folder) / f"{'-'.join(names)}-{digest(json.dumps(origins), 8)}.jsonl"


class AnswerLog:
    """With no path, nothing is read or kept."""

    def __init__(
        self, path: Path | None, source: Schema, target: Schema, *, read_only: bool = False
    ) -> None:
        self.path = None if read_only else path
        self.records: list[Record] = []
        self.notes: list[str] = []
        # For whoever answered about other versions of the inputs: the last such version's wording.
        self._last_seen: dict[str, dict[str, dict[str, str]]] = {}
        if path is None:
            return
        schemas = dict(zip(_SIDES, (source, target), strict=True))
        self._today = today = {
            side: {e.id: _wording(e) for e in schema} for side, schema in schemas.items()
        }
        self._inputs = digest(
            repr([sorted((e.id, today[s][e.id], _content(e)) for e in schemas[s]) for s in _SIDES])
        )
        before = self._read(path, today)
        changes = {
            side: {
                id: today[side].get(id)
                for id in sorted(today[side].keys() | before[side].keys())
                if today[side].get(id) != before[side].get(id)
            }
            for side in _SIDES
        }
        for side, schema in schemas.items():
            if before[side] and changes[side]:
                self.notes.append(_describe(side, schema, changes[side], before[side]))
        self._unwritten = {"elements": changes} if any(changes.values()) else None
        # A run that asks nothing should work in a read-only home.
        with suppress(InputError):
            if self._unwritten:
                self.check()

    def familiar(self, by: str) -> tuple[set[str], set[str]]:
        """The sources and targets that are as they were when this verifier saw earlier inputs."""
        sources, targets = (
            {id for id, wording in seen.items() if self._today[side].get(id) == wording}
            for side, seen in self._last_seen.get(by, {side: {} for side in _SIDES}).items()
        )
        return sources, targets

    def check(self) -> None:
        """Fail now, before a question is paid for, if its answer could not be kept."""
        if self.path:
            self._write(self.path, self._unwritten)
            self._unwritten = None

    def append(self, answer: Answer, *, prompt: str = "", file: str = "") -> None:
        """The answer is on disk when this returns."""
        source = answer.question.element.id
        targets = tuple(candidate.id for candidate in answer.question.candidates)
        if self.path:
            if self._unwritten:
                self.check()
            entry = {
                "time": datetime.now(UTC).isoformat(timespec="seconds"),
                "by": answer.by,
                "source": source,
                "targets": targets,
                "verdicts": [judgement.verdict for judgement in answer.judgements],
                "confidences": [judgement.confidence for judgement in answer.judgements],
                "cost": {unit: amount for unit, amount in asdict(answer.cost).items() if amount},
                "prompt": prompt,
                "file": file,
                "inputs": self._inputs,
            }
            self._write(self.path, {key: value for key, value in entry.items() if value})
        self.records.append(
            Record(answer.by, source, targets, answer.judgements, answer.cost, prompt, file)
        )

    def _write(self, path: Path, entry: dict[str, Any] | None) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a+b") as file:
                if entry:
                    line = json.dumps({"askalign": VERSION, **entry}, ensure_ascii=False) + "\n"
                    # Never continue a line that a crash left unfinished.
                    file.seek(max(file.tell() - 1, 0))
                    start = "" if file.read(1) in (b"", b"\n") else "\n"
                    # One write to a file opened for appending, so two runs cannot interleave.
                    file.write((start + line).encode(errors="backslashreplace"))
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            raise InputError(
                f"{path}: cannot write the answer log: {error.strerror}. "
                "Name another place with --answers."
            ) from error

    def _read(self, path: Path, today: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        """Fill `records`, and return the wording of the elements as the last run saw them."""
        seen: dict[str, dict[str, str]] = {side: {} for side in _SIDES}
        for number, entry in self._entries(path):
            try:
                if "elements" in entry:
                    seen = {side: seen[side] | entry["elements"][side] for side in _SIDES}
                    continue
                ids = [("source", entry["source"]), *(("target", id) for id in entry["targets"])]
                same = all(seen[side].get(id) in (None, today[side].get(id)) for side, id in ids)
                self.records.append(_record(entry, entry.get("inputs") == self._inputs, same))
                if not self.records[-1].same_inputs:
                    self._last_seen[self.records[-1].by] = seen
            except (KeyError, TypeError, ValueError) as error:
                raise InputError(f"{path}, line {number}: not a valid answer ({error})") from error
        return seen

    def _entries(self, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
        try:
            lines = path.read_bytes().splitlines()
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise InputError(f"{path}: cannot read the answer log: {error.strerror}") from error
        for number, line in enumerate(lines, 1):
            try:
                entry = json.loads(line)
                newer = entry["askalign"] > VERSION
            except (KeyError, TypeError, ValueError, RecursionError) as error:
                # A power cut can leave zero bytes in place of the last write.
                if not _OPENING.startswith(line.strip(b"\0 \t")[: len(_OPENING)]):
                    raise InputError(f"{path}, line {number}: not an answer log") from error
                if line.strip():
                    self.notes.append(f"Line {number} of the answer log is cut short; skipped.")
                continue
            if newer:
                raise InputError(
                    f"{path}, line {number}: from a newer askalign; upgrade to read it"
                )
            yield number, entry


def _record(entry: dict[str, Any], same_inputs: bool, same_wording: bool) -> Record:
    targets = tuple(map(str, entry["targets"]))
    confidences = entry.get("confidences") or [None] * len(targets)
    judgements = tuple(
        Judgement(Verdict(verdict), None if confidence is None else float(confidence))
        for _, verdict, confidence in zip(targets, entry["verdicts"], confidences, strict=True)
    )
    cost = Cost() + Cost(**entry.get("cost", {}))
    prompt, file = str(entry.get("prompt", "")), str(entry.get("file", ""))
    by, source = str(entry["by"]), str(entry["source"])
    return Record(by, source, targets, judgements, cost, prompt, file, same_inputs, same_wording)


def _wording(element: Element) -> str:
    return digest("\n".join([*sorted(name.text for name in element.names), element.description]), 4)


def _content(element: Element) -> str:
    """Everything else that can change a result."""
    flags = [element.type, str(element.matchable), *sorted(map(" ".join, element.links))]
    return "\n".join(flags + sorted(element.values.counts))


def _describe(
    side: str, schema: Schema, changes: dict[str, str | None], before: dict[str, str]
) -> str:
    groups: dict[str, list[str]] = {"added": [], "changed": [], "dropped": []}
    for id, wording in changes.items():
        change = "dropped" if wording is None else "changed" if before.get(id) else "added"
        groups[change].append(schema[id].title if wording else id)
    parts = [
        f"{change} {len(ids):,} ({textwrap.shorten(', '.join(ids), 300, placeholder=' ...')})"
        for change, ids in groups.items()
        if ids
    ]
    return f"Since the last run, the {side} has {'; '.join(parts)}."
