"""Records of what each output was made from, so that an unchanged job need not run again."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from askalign.batch.jobs import Job, Settings, files_read, is_url
from askalign.loop.answer_log import state_folder


def fingerprint(job: Job, settings: Settings) -> str:
    """A digest of what the result depends on, or "" if a database or an object hides that."""
    if is_url(job.source) or is_url(job.target) or " at 0x" in repr(settings):
        return ""
    found = {file for path in files_read(job, settings) for file in (path, *path.rglob("*"))}
    files = sorted(file for file in found - set(map(Path, job.outputs)) if file.is_file())
    return _digest([job._replace(outputs=()), settings, files, *map(_version, files)])


def is_current(job: Job, fingerprint: str) -> bool:
    """Whether every output exists, and was made from these inputs and today's answer log."""

    def stamped(output: str) -> bool:
        with suppress(OSError, TypeError, ValueError):
            made_from, log, version = json.loads(_stamp_file(output).read_text())
            return (made_from, version) == (fingerprint, _version(Path(log)))
        return False

    return bool(fingerprint) and all(Path(o).is_file() and stamped(o) for o in job.outputs)


def stamp(job: Job, fingerprint: str, log: str) -> None:
    """If the record cannot be written, the job merely runs again."""
    with suppress(OSError):
        for file in map(_stamp_file, job.outputs):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps([fingerprint, log, _version(Path(log))]))


def remove_stamps(job: Job) -> None:
    for file in map(_stamp_file, job.outputs):
        with suppress(OSError):
            file.unlink()


def _stamp_file(output: str) -> Path:
    return state_folder() / "batches" / f"{_digest(output)}.json"


def _version(file: Path) -> str:
    try:
        found = file.stat()
    except OSError:
        return ""
    return f"{found.st_size} {found.st_mtime_ns}"


def _digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()
