"""Putting a file in place whole, or not at all."""

import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from askalign.errors import InputError

# A file with one of these endings, put into a folder of tables, becomes one of its tables.
TABLE_ENDINGS = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx")


def ending(path: Path, known: Collection[str]) -> str:
    if found := [end for end in known if path.name.lower().endswith(end)]:
        return max(found, key=len)
    raise InputError(f"{path}: the ending picks the format, so use one of {', '.join(known)}")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error


def check_place(path: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a path that cannot be written or that is an input. Leaves nothing behind."""
    with _explained(path):
        real = Path(os.path.realpath(path))
        # Unlike Path.exists, this copes with origins that are no paths, however long.
        for given in (given for given in inputs if given and "\0" not in str(given)):
            same = real.exists() and os.path.exists(given) and real.samefile(given)  # noqa: PTH110
            if same or os.path.realpath(given) == str(real):
                raise InputError(f"{path}: is an input and would be overwritten; pick another name")
            if str(real.parent) == os.path.realpath(given) and real.suffix.lower() in TABLE_ENDINGS:
                raise InputError(f"{path}: is inside the input folder; pick another folder")
        # From Python 3.14, Path.exists hides errors such as a name that is too long.
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(real.stat().st_mode):
                raise InputError(f"{path}: cannot be written: it is not a file")
            if not os.access(real, os.W_OK):
                raise InputError(f"{path}: cannot be written: it is read-only")
        # Only trying tells: permission bits know nothing of read-only mounts.
        tempfile.TemporaryFile(dir=next(filter(Path.exists, real.parents))).close()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a file to write, which takes the place of `path` only if all goes well."""
    with _explained(path):
        real = path.resolve()
        real.parent.mkdir(parents=True, exist_ok=True)
        draft = real.with_name(f".askalign-{secrets.token_hex(8)}.tmp")
        try:
            draft.touch(exist_ok=False)
            if real.exists():
                shutil.copymode(real, draft)
            yield draft
            with draft.open("ab") as file:
                os.fsync(file.fileno())
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
