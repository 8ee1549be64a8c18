"""The one store: a job's answers, a JSON object a line, only ever appended to.

`docs/answer-log.md` specifies the format.
"""

import hashlib
import json
import os
import re
import tempfile
import textwrap
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_state_path

from askalign.errors import InputError
from askalign.questions import Answer, Cost, Judgement, Verdict
from askalign.schema import Element, Schema

VERSION = 1
_OPENING = b'{"askalign": '
_SIDES = ("source", "target")
# Bytes that must be free before a round: enough for about 2,500 answers.
_ROOM = 1_000_000
# A look-up here is much quicker than calling the enum.
_VERDICTS = {verdict.value: verdict for verdict in Verdict}
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)

# For each side, the digest of each id's names and description. None marks one that was dropped.
_Wordings = dict[str, dict[str, str | None]]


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


def state_folder() -> Path:
    return Path(os.environ.get("ASKALIGN_STATE") or user_state_path("askalign"))


def default_path(source: Schema, target: Schema) -> Path:
    """In the user's state directory, named after the two inputs."""
    origins = [s.origin or sorted(element.id for element in s) for s in (source, target)]
    names = [re.sub(r"\W+", "_", schema.name)[-40:] for schema in (source, target)]
    return state_folder() / f"{'-'.join(names)}-{digest(json.dumps(origins), 8)}.jsonl"


class AnswerLog:
    """With no path, nothing is read or kept."""

    def __init__(
        self, path: Path | None, source: Schema, target: Schema, *, read_only: bool = False
    ) -> None:
        self.path = None if read_only else path
        self.records: list[Record] = []
        self.notes: list[str] = []
        # For whoever answered about other versions of the inputs: the last such version's wording.
        self._last_seen: dict[str, _Wordings] = {}
        if path is None:
            return
        schemas = dict(zip(_SIDES, (source, target), strict=True))
        self._today = today = {
            side: {e.id: _wording(e) for e in schema} for side, schema in schemas.items()
        }
        self._inputs = digest(
            repr([sorted((e.id, today[s][e.id], _content(e)) for e in schemas[s]) for s in _SIDES])
        )
        before = self._read(path)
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
        self._unwritten = [{"elements": changes}] if any(changes.values()) else []
        # A run that asks nothing should work in a read-only home.
        with suppress(InputError):
            if self._unwritten:
                self._write([])

    def familiar(self, by: str) -> tuple[set[str], set[str]]:
        """The sources and targets that are as they were when this verifier saw earlier inputs."""
        sources, targets = (
            {id for id, wording in seen.items() if self._today[side].get(id) == wording}
            for side, seen in self._last_seen.get(by, {side: {} for side in _SIDES}).items()
        )
        return sources, targets

    def check(self) -> None:
        """Fail now, before a round of questions is paid for, if its answers could not be kept."""
        if self.path:
            self._write([])
            # Only trying tells: the disk's free space says nothing of a quota.
            with _writing(self.path), tempfile.TemporaryFile(dir=self.path.parent) as trial:
                trial.write(bytes(_ROOM))

    def append(self, *answers: Answer, prompt: str = "", file: str = "") -> None:
        """The answers are on disk when this returns."""
        records = []
        for answer in answers:
            source = answer.question.element.id
            targets = tuple(candidate.id for candidate in answer.question.candidates)
            records.append(
                Record(answer.by, source, targets, answer.judgements, answer.cost, prompt, file)
            )
        if self.path and records:
            self._write([_entry(record, self._inputs) for record in records])
        self.records += records

    def _write(self, entries: list[dict[str, Any]]) -> None:
        if not self.path:
            return
        lines = "".join(
            json.dumps({"askalign": VERSION, **entry}, ensure_ascii=False, default=float) + "\n"
            for entry in self._unwritten + entries
        )
        with _writing(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+b") as file:
                if lines:
                    # Never continue a line that a crash left unfinished.
                    file.seek(max(file.tell() - 1, 0))
                    start = "" if file.read(1) in (b"", b"\n") else "\n"
                    # One write to a file opened for appending, so two runs cannot interleave.
                    file.write((start + lines).encode(errors="backslashreplace"))
                    file.flush()
                    os.fsync(file.fileno())
        self._unwritten = []

    def _read(self, path: Path) -> _Wordings:
        """Fill `records`, and return the wording of the elements as the last run saw them."""
        seen: _Wordings = {side: {} for side in _SIDES}
        reworded: dict[str, set[str]] = {side: set() for side in _SIDES}
        for number, entry in self._entries(path):
            if entry["askalign"] > VERSION:
                raise InputError(
                    f"{path}, line {number}: from a newer askalign; upgrade to read it"
                )
            try:
                if "elements" in entry:
                    seen = {side: seen[side] | entry["elements"][side] for side in _SIDES}
                    for side, today in self._today.items():
                        reworded[side] = {
                            id for id, was in seen[side].items() if was and was != today.get(id)
                        }
                    continue
                record = _record(entry, entry.get("inputs") == self._inputs, reworded)
            except _MALFORMED as error:
                raise InputError(f"{path}, line {number}: not a valid answer ({error})") from error
            self.records.append(record)
            if not record.same_inputs:
                self._last_seen[record.by] = seen
        return seen

    def _entries(self, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
        try:
            lines = path.read_bytes().removeprefix(BOM_UTF8).splitlines()
        except FileNotFoundError, NotADirectoryError:
            return
        except OSError as error:
            raise InputError(f"{path}: cannot read the answer log: {error.strerror}") from error
        for number, line in enumerate(lines, 1):
            if entry := _parse(line):
                yield number, entry
                continue
            # One run may have appended its line just as another's was cut short.
            for piece in filter(bytes.strip, re.split(rb'(?=\{"askalign": \d)', line)):
                if entry := _parse(piece):
                    yield number, entry
                # A power cut can leave zero bytes in place of any part of the last write.
                elif _OPENING.startswith(piece.partition(b"\0")[0].strip()[: len(_OPENING)]):
                    self.notes.append(f"Line {number} of the answer log is cut short; skipped.")
                else:
                    raise InputError(f"{path}, line {number}: not an answer log")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: cannot write the answer log: {error.strerror}. "
            "Mend that, or copy the log elsewhere and name it with --answers."
        ) from error


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        entry = json.loads(line.decode())
        return entry if isinstance(entry["askalign"], int) else None
    except _MALFORMED:
        return None


def _entry(record: Record, inputs: str) -> dict[str, Any]:
    entry = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "by": record.by,
        "source": record.source,
        "targets": record.targets,
        "verdicts": [judgement.verdict for judgement in record.judgements],
        "confidences": [judgement.confidence for judgement in record.judgements],
        "cost": {unit: amount for unit, amount in asdict(record.cost).items() if amount},
        "prompt": record.prompt,
        "file": record.file,
        "inputs": inputs,
    }
    return {key: value for key, value in entry.items() if value or key in ("by", "source")}


def _record(entry: dict[str, Any], same_inputs: bool, reworded: dict[str, set[str]]) -> Record:
    by, source, targets = str(entry["by"]), str(entry["source"]), tuple(map(str, entry["targets"]))
    confidences = entry.get("confidences") or [None] * len(targets)
    if not len(targets) == len(entry["verdicts"]) == len(confidences):
        raise ValueError("each target needs one verdict and one confidence")
    judgements = tuple(map(_judgement, entry["verdicts"], confidences, strict=False))
    cost = _cost(**entry.get("cost", {}))
    prompt, file = str(entry.get("prompt", "")), str(entry.get("file", ""))
    same_wording = source not in reworded["source"] and reworded["target"].isdisjoint(targets)
    return Record(by, source, targets, judgements, cost, prompt, file, same_inputs, same_wording)


@lru_cache
def _judgement(verdict: str, confidence: float | None) -> Judgement:
    """An impossible confidence does not cost the verdict that it came with."""
    possible = confidence is not None and 0 <= confidence <= 1
    return Judgement(_VERDICTS[verdict], confidence if possible else None)


@lru_cache(4096)
def _cost(pairs: int = 0, tokens: int = 0, usd: float = 0.0) -> Cost:
    if not all(0 <= amount < 1e18 for amount in (pairs, tokens, usd)):
        raise ValueError("its cost is out of range")
    return Cost(int(pairs), int(tokens), float(usd))


def _wording(element: Element) -> str:
    return digest("\n".join([*sorted(name.text for name in element.names), element.description]), 4)


def _content(element: Element) -> str:
    """Everything else that can change a result."""
    flags = [element.type, str(element.matchable), *sorted(map(" ".join, element.links))]
    return "\n".join(flags + sorted(element.values.counts))


def _describe(
    side: str, schema: Schema, changes: dict[str, str | None], before: dict[str, str | None]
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
