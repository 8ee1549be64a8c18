"""Keeping a job that moves to another worker from spending its budget a second time.

Only its answer log knows what a job has spent, and two machines can have different files under
one path. So the first attempt leaves a claim beside the job's output, which every worker can see,
and a copy beside its log. A later attempt that cannot see the copy cannot see that log.
"""

import json
import secrets
from contextlib import suppress
from pathlib import Path

from askalign.batch.jobs import Job
from askalign.errors import AskalignError


def claim_log(job: Job, own: Path) -> Path:
    """The log of an unfinished attempt at this job if there was one, and else this worker's own."""
    file = _claim_file(job)
    # A default log's name stands for the two inputs, whichever folder it is in.
    identity = job.answers or own.name
    try:
        earlier = json.loads(file.read_text())
        log = Path(earlier["log"]) if earlier["job"] == identity else None
    except OSError, ValueError, LookupError, TypeError:
        log = None
    if log is None:
        claim = json.dumps({"job": identity, "log": str(own), "token": secrets.token_hex(8)})
        try:
            for place in (_copy(own), file):
                place.parent.mkdir(parents=True, exist_ok=True)
                place.write_text(claim)
        except OSError as error:
            raise AskalignError(f"cannot write {error.filename}: {error.strerror}") from None
        return own
    with suppress(OSError):
        if _copy(log).read_text() == file.read_text():
            return log
    raise AskalignError(
        f"an unfinished attempt logged its answers in {log}, where this worker cannot see them. "
        f"Put ASKALIGN_STATE on shared storage; to spend the budget again, delete {file}"
    )


def release_claim(job: Job, log: Path) -> None:
    """For a job whose result has been received. Until then, it may yet be run again."""
    for file in (_claim_file(job), _copy(log)):
        with suppress(OSError):
            file.unlink()


def _claim_file(job: Job) -> Path:
    output = Path(job.outputs[0])
    return output.with_name(f".{output.name}.claim")


def _copy(log: Path) -> Path:
    return log.with_name(f"{log.name}.claim")
