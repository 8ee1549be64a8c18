"""The answer log as a file: JSON lines that are only ever appended, and that survive a crash."""

import json
import os
import re
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy from filelock import FileLock, Timeout

from askalign.errors import InputError
from askalign.support.progress import logger

VERSION = 2
# What a line's fields can raise when they are not what they should be.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)

_OPENING = b'{"askalign": '
# Must be free before a round: enough for about 2,500 answers.
_MIN_FREE_BYTES = 1_000_000

type Entry = dict[str, Any]


class LogFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[str] = []
        # How many of the file's bytes this object has read or written.
        self._known_bytes = 0

    @property
    def has_news(self) -> bool:
        """Whether another run has written since the file was read."""
        return self.path.is_file() and self.path.stat().st_size != self._known_bytes

    def read(self) -> Iterator[tuple[int, Entry]]:
        """Each entry, with its line number."""
        self.notes = []
        try:
            content = self.path.read_bytes()
        except FileNotFoundError, NotADirectoryError:
            return
        except OSError as error:
            raise InputError(
                f"{self.path}: cannot read the answer log: {error.strerror}"
            ) from error
        self._known_bytes = len(content)
        for number, line in enumerate(content.removeprefix(BOM_UTF8).splitlines(), 1):
            for entry in [whole] if (whole := _parse(line)) else self._salvage(line, number):
                if entry["askalign"] > VERSION:
                    raise InputError(
                        f"{self.path}, line {number}: from a newer askalign; upgrade to read it"
                    )
                yield number, entry

    def _salvage(self, line: bytes, number: int) -> Iterator[Entry]:
        """One run may have appended its line just as another's was cut short."""
        for piece in filter(bytes.strip, re.split(rb'(?=\{"askalign": \d)', line)):
            if entry := _parse(piece):
                yield entry
            # A power cut can leave zero bytes in place of any part of the last write.
            elif _OPENING.startswith(piece.partition(b"\0")[0].strip()[: len(_OPENING)]):
                self.notes.append(f"Line {number} of the answer log is cut short; skipped.")
            else:
                raise InputError(f"{self.path}, line {number}: not an answer log")

    def append(self, entries: Iterable[Entry]) -> None:
        """The entries are on disk when this returns."""
        lines = "".join(
            json.dumps({"askalign": VERSION, **entry}, ensure_ascii=False, default=float) + "\n"
            for entry in entries
        )
        with self._writing(), self.path.open("a+b") as file:
            if lines:
                # Never continue a line that a crash left unfinished.
                file.seek(max(file.tell() - 1, 0))
                start = "" if file.read(1) in (b"", b"\n") else "\n"
                # One write to a file opened for appending, so two runs cannot interleave.
                self._known_bytes += file.write((start + lines).encode(errors="backslashreplace"))
                file.flush()
                os.fsync(file.fileno())

    def check_room(self) -> None:
        """Only trying tells: the disk's free space says nothing of a quota."""
        with self._writing(), tempfile.TemporaryFile(dir=self.path.parent) as trial:
            trial.write(bytes(_MIN_FREE_BYTES))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs waiting. The system releases the lock of a run that is killed."""
        lock = FileLock(self.path.with_name(f".{self.path.name}.lock"))
        with self._writing():
            try:
                lock.acquire(blocking=False)
            except Timeout:
                logger.warning("Waiting for another run that is asking about this job.")
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise InputError(
                f"{self.path}: cannot write the answer log: {error.strerror}. "
                "Mend that, or copy the log elsewhere and name it with --answers."
            ) from error


def _parse(line: bytes) -> Entry | None:
    try:
        entry = json.loads(line.decode())
        return entry if isinstance(entry["askalign"], int) else None
    except MALFORMED:
        return None
