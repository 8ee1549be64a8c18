"""Opening files within limits, and turning what goes wrong into one message."""

from __future__ import annotations

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from askalign.errors import InputError

# For formats that are read whole. Data tables stream, and may be any size.
MAX_BYTES = 2 << 30
MAX_LINE = 16 << 20
MAX_COLUMNS = 20_000
MAX_NAME = 10_000
MAX_DEPTH = 1000
# A compressed file may unpack to this many bytes, or to MAX_RATIO times its size if that is more.
FREE_BYTES = 64 << 20
MAX_RATIO = 300

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


@contextmanager
def reading(where: object, *errors: type[BaseException]) -> Iterator[None]:
    """Report failures to read, and the given errors of a parser, as faults of the input."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{where}: no such file") from None
    except UnicodeError as error:
        raise InputError(f"{where}: cut short, or in mixed encodings ({error})") from None
    except RecursionError:
        raise InputError(f"{where}: nested too deeply") from None
    except BaseException as error:
        # Each Rust library has a PanicException of its own, which cannot be imported.
        expected = isinstance(error, (OSError, EOFError, zlib.error, *errors))
        if not expected and type(error).__name__ != "PanicException":
            raise
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise InputError(f"{where}: cannot be read: {cause[:300]}") from None


@contextmanager
def needing(extra: str, where: object) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise InputError(f"{where}: to read this, run: pip install 'askalign[{extra}]'") from None


def ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_unpacked(path: Path, size: int) -> None:
    if size > FREE_BYTES and size > MAX_RATIO * path.stat().st_size:
        raise InputError(f"{path}: unpacks to over {MAX_RATIO} times its size, which is the limit")


class _Gzip(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        check_unpacked(Path(self.name), self.tell())
        return super().read(size)

    def read1(self, size: int = -1) -> bytes:
        return self.read(size)


def open_bytes(path: Path) -> io.BufferedReader | _Gzip:
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is a folder or a pipe, where a file is needed")
    with path.open("rb") as stream:
        magic = stream.read(2)
    if not magic:
        raise InputError(f"{path}: the file is empty")
    return _Gzip(path) if magic == b"\x1f\x8b" else path.open("rb")


def read_bytes(path: Path) -> bytes:
    whole = io.BytesIO()
    with reading(path), open_bytes(path) as stream:
        while chunk := stream.read(1 << 20):
            whole.write(chunk)
            if max(whole.tell(), path.stat().st_size) > MAX_BYTES:
                raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 30} GB")
    return whole.getvalue()


class Text:
    """A text file: its encoding, its beginning, and ways to read the rest."""

    def __init__(self, path: Path) -> None:
        from charset_normalizer import from_bytes

        with reading(path), open_bytes(path) as stream:
            head = stream.read(1 << 18)
            if rest := stream.readline(MAX_LINE):
                # End between characters, whether they take one byte or two.
                head += rest
                head = head[: len(head) - (len(head) % 2 and head.endswith(b"\n"))]
        # Valid UTF-8 is UTF-8, however odd its symbols look to the library.
        fits = from_bytes(head, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=99)
        found = min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding), default=None)
        if (
            found is None
            or "\0" in str(found)
            or (found.encoding == "cp1252" and found.chaos > 0.2)
        ):
            raise InputError(f"{path}: a binary file, or text in an unknown encoding (use UTF-8)")
        self.path = path
        self.ends_line = True
        self.head = str(found).removeprefix("\ufeff")
        self.encoding = "utf-8-sig" if found.encoding == "utf_8" else found.encoding
        self.notes = [] if "utf" in self.encoding else [f"read as {self.encoding} text"]
        if not self.head.strip():
            raise InputError(f"{path}: the file is empty")

    def read(self) -> str:
        with reading(self.path):
            return read_bytes(self.path).decode(self.encoding)

    def lines(self) -> Iterator[str]:
        with reading(self.path), open_bytes(self.path) as stream:
            text = io.TextIOWrapper(stream, self.encoding, newline="")
            while line := text.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise InputError(f"{self.path}: a line is over the limit of 16 MB")
                yield line
                self.ends_line = line[-1] in "\r\n"


def check_depth(path: Path, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"{path}: nested deeper than the limit of {MAX_DEPTH:,} levels")


def read_xml(path: Path) -> bytes:
    """Well-formed UTF-8 XML with no entities left to expand: safe to hand to any parser."""
    from xml.parsers import expat

    data = read_bytes(path).lstrip()
    plain = b"\0" not in data[:4]

    def declaration(version: str, encoding: str | None, standalone: int) -> None:
        nonlocal plain
        plain &= (encoding or "utf-8").lower() == "utf-8"

    depth = 0

    def nest(step: int, *_: object) -> None:
        nonlocal depth
        check_depth(path, depth := depth + step)

    def doctype(*_: object) -> None:
        nonlocal plain
        plain = False

    def external(context: str, base: str | None, system: str | None, public: str | None) -> int:
        raise InputError(f"{path}: uses the external entity {system!r}, which is never fetched")

    # Expat refuses entity bombs and files that are cut short. The RDF parser does neither.
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = partial(nest, 1), partial(nest, -1)
    parser.XmlDeclHandler = declaration
    parser.StartDoctypeDeclHandler = doctype
    parser.ExternalEntityRefHandler = external
    with reading(f"{path} (XML)", expat.ExpatError, ValueError, LookupError):
        parser.Parse(data, True)
    if plain:
        return data
    from xml.sax import parseString, saxutils

    rewritten = io.BytesIO()
    parseString(data, saxutils.XMLGenerator(rewritten, "utf-8"))
    return rewritten.getvalue()
