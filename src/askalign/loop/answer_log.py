"""The one store: every answer about a job. `docs/answer-log.md` specifies the format."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from askalign.errors import InputError
from askalign.loop.input_versions import Inputs, InputVersion, digest
from askalign.loop.log_file import MALFORMED, Entry, LogFile
from askalign.loop.records import Logged, Record, parse_record
from askalign.schema import Schema

__all__ = ["AnswerLog", "default_path", "digest", "state_folder"]


def state_folder() -> Path:
    return Path(os.environ.get("ASKALIGN_STATE") or user_state_path("askalign"))


def default_path(source: Schema, target: Schema) -> Path:
    """In the user's state directory, named after the two inputs."""
    origins = [s.origin or sorted(element.id for element in s) for s in (source, target)]
    names = [re.sub(r"\W+", "_", schema.name)[-40:] for schema in (source, target)]
    return state_folder() / f"{'-'.join(names)}-{digest(json.dumps(origins), 8)}.jsonl"


class AnswerLog:
    """With no path, nothing is read, and records last only as long as this object."""

    def __init__(
        self, path: Path | None, source: Schema, target: Schema, *, read_only: bool = False
    ) -> None:
        self.path = None if read_only else path
        self.inputs = Inputs(source, target)
        self.records: list[Logged[Any]] = []
        self.notes: list[str] = []
        self._file = LogFile(path) if path else None
        self._today = InputVersion(self.inputs)
        self._unwritten: list[Entry] = []
        if self._file:
            last = self._read(self._file)
            self.notes = [*self._file.notes, *(last.notes() if last.same_job else ())]
            # A run that asks nothing should work in a read-only home.
            with suppress(InputError):
                if self._unwritten:
                    self._write([])

    def select[R: Record](self, kind: type[R], by: str) -> list[Logged[R]]:
        """The records of one kind from one giver, oldest first."""
        return [one for one in self.records if type(one.record) is kind and one.record.by == by]

    def append(self, *records: Record) -> None:
        """The records are on disk when this returns."""
        if self.path and self._file and records:
            # Another job may have described its own inputs since, and these must not pass for its.
            if self._file.has_news:
                self._read(self._file)
            time = datetime.now(UTC).isoformat(timespec="seconds")
            self._write(
                [{"time": time, **r.entry(), "inputs": self.inputs.digest} for r in records]
            )
        self.records += [Logged(record, self._today, True) for record in records]

    def check(self) -> None:
        """Fail now, before a round of questions is paid for, if its answers could not be kept."""
        if self.path and self._file:
            self._write([])
            self._file.check_room()

    @contextmanager
    def exclusive(self, needed: bool) -> Iterator[None]:
        """Wait for any other run that is asking, and take up its answers, to pay only once."""
        if not (needed and self.path and self._file):
            yield
            return
        with self._file.locked():
            if self._file.has_news:
                self._read(self._file)
            yield

    def _write(self, entries: list[Entry]) -> None:
        if self.path and self._file:
            self._file.append(self._unwritten + entries)
            self._unwritten = []

    def _read(self, file: LogFile) -> InputVersion:
        """Fill `records`, and return the inputs as the last run saw them."""
        version, self.records = InputVersion(self.inputs), []
        for number, entry in file.read():
            try:
                if "elements" in entry:
                    version = version.after(entry)
                    continue
                record = parse_record(entry)
            except MALFORMED as error:
                raise InputError(
                    f"{file.path}, line {number}: not a valid answer ({error})"
                ) from error
            self.records.append(Logged(record, version, entry.get("inputs") == self.inputs.digest))
        changes = version.entry_for_today()
        self._unwritten = [changes] if changes else []
        self._today = version.after(changes) if changes else version
        return version
