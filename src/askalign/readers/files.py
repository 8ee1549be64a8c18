"""Opening files within limits, and turning what goes wrong into one message."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
lazy from xml.parsers import expat
lazy from xml.sax import parseString, saxutils

lazy from charset_normalizer import from_bytes

from askalign.errors import InputError
from askalign.readers.input_file import InputFile

type File = str | os.PathLike[str]

# For formats that are read whole. Data tables stream, and may be any size.
MAX_BYTES = 2 << 30
MAX_LINE = 16 << 20
MAX_COLUMNS = 20_000
MAX_NAME = 10_000
MAX_DEPTH = 1000
# A compressed file may unpack to this many bytes, or to MAX_RATIO times its size if that is more.
FREE_BYTES = 8 << 20
MAX_RATIO = 300

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_NOT_UNICODE = "read as Windows-1252; if letters look wrong, save it as UTF-8"


@contextmanager
def reading(where: object, *errors: type[BaseException]) -> Iterator[None]:
    """Report failures to read, and the given errors of a parser, as faults of the input."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{where}: no such file") from None
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end + 20]
        cause = "cut short, or in mixed encodings; save it as UTF-8"
        raise InputError(f"{where}, at {near!r}: {cause}") from None
    except RecursionError:
        raise InputError(f"{where}: nested too deeply") from None
    except BaseException as error:
        # Each Rust library has a PanicException of its own, which cannot be imported.
        expected = isinstance(error, (OSError, EOFError, zlib.error, *errors))
        if not expected and type(error).__name__ != "PanicException":
            raise
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise InputError(f"{where}: cannot be read: {cause[:300]}") from None


def ending(path: File) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def check_size(path: File, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: holds more than the limit of {MAX_BYTES >> 30} GB")


def check_width(where: object, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{where}: has more than the limit of {MAX_COLUMNS:,} columns")


def check_depth(where: object, depth: int, limit: int = MAX_DEPTH) -> None:
    if depth > limit:
        raise InputError(f"{where}: nested deeper than the limit of {limit:,} levels")


def check_unpacked(path: File, packed: int, size: int) -> None:
    if size > FREE_BYTES and size > MAX_RATIO * packed:
        raise InputError(f"{path}: unpacks to over {MAX_RATIO} times its size, which is the limit")


class _Gzip(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        # Against what has been read so far, so that a large bomb is stopped as early as a small.
        packed = os.lseek(self.fileno(), 0, os.SEEK_CUR)
        check_unpacked(Path(self.name), packed, self.tell())
        return super().read(size)

    def read1(self, size: int = -1) -> bytes:
        return self.read(size)


def open_bytes(path: File) -> io.BufferedReader | _Gzip:
    path = Path(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is a folder or a pipe, where a file is needed")
    with path.open("rb") as stream:
        magic = stream.read(2)
    if not magic:
        raise InputError(f"{path}: the file is empty")
    return _Gzip(path) if magic == b"\x1f\x8b" else path.open("rb")


def read_bytes(path: File) -> bytes:
    whole = io.BytesIO()
    with reading(path), open_bytes(path) as stream:
        check_size(path, Path(path).stat().st_size)
        while chunk := stream.read(1 << 20):
            whole.write(chunk)
            check_size(path, whole.tell())
    return whole.getvalue()


class Text:
    """A text file: its encoding, its beginning, and ways to read the rest."""

    def __init__(self, path: File) -> None:
        with reading(path), open_bytes(path) as stream:
            head = stream.read(1 << 18)
            if rest := stream.readline(MAX_LINE):
                # End between characters, whether they take one byte or two.
                head += rest
                head = head[: len(head) - (len(head) % 2 and head.endswith(b"\n"))]
        # With no chunk to judge by looks, this is the first encoding that decodes the bytes.
        found = from_bytes(
            head,
            steps=1,
            chunk_size=0,
            cp_isolation=[InputFile.of(path).encoding or ""]
            if InputFile.of(path).encoding
            else _ENCODINGS,
            preemptive_behaviour=False,
        ).best()
        if found is None or "\0" in str(found).partition("\n")[0]:
            raise InputError(f"{path}: a binary file, or text in an unknown encoding (use UTF-8)")
        self.path = path
        self.head = str(found).removeprefix("\ufeff")
        self.encoding = "utf-8-sig" if found.encoding == "utf_8" else found.encoding
        self.notes = [_NOT_UNICODE] if self.encoding == "cp1252" else []
        # Whether the text that `lines` has reached ends with a line break.
        self.ends_line = True
        if not self.head.strip():
            raise InputError(f"{path}: the file is empty")

    def read(self) -> str:
        with reading(self.path):
            return read_bytes(self.path).decode(self.encoding)

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self._blocks())

    def _blocks(self) -> Iterator[list[str]]:
        """Whole lines, many at a time, so that no Python runs for each."""
        with reading(self.path), open_bytes(self.path) as stream:
            text = io.TextIOWrapper(stream, self.encoding, newline="")
            done = 0
            while block := text.read(1 << 16) + text.readline(MAX_LINE):
                lines = io.StringIO(block, newline="").readlines()
                done += len(lines)
                if len(lines[-1]) >= MAX_LINE:
                    limit = f"the limit of {MAX_LINE >> 20} MB"
                    raise InputError(f"{self.path}, line {done}: is longer than {limit}")
                self.ends_line = block[-1] in "\r\n"
                yield lines


def read_xml(path: File) -> bytes:
    """Well-formed UTF-8 XML with no entities left to expand: safe to hand to any parser."""
    data = read_bytes(path).lstrip()
    plain = b"\0" not in data[:4]

    def declaration(version: str, encoding: str | None, standalone: int) -> None:
        nonlocal plain
        plain &= (encoding or "utf-8").lower() == "utf-8"

    depth = 0

    def start(name: str, attributes: object) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_DEPTH:
            check_depth(f"{path}, line {parser.CurrentLineNumber}", depth)

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1

    def doctype(*_: object) -> None:
        nonlocal plain
        plain = False

    def external(context: str, base: str | None, system: str | None, public: str | None) -> int:
        raise InputError(f"{path}: uses the external entity {system!r}, which is never fetched")

    # Expat refuses entity bombs and files that are cut short. The RDF parser does neither.
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.ordered_attributes = True
    parser.XmlDeclHandler = declaration
    parser.StartDoctypeDeclHandler = doctype
    parser.ExternalEntityRefHandler = external
    with reading(f"{path} (XML)", expat.ExpatError, ValueError, LookupError):
        parser.Parse(data, True)
    if plain:
        return data
    rewritten = io.StringIO()
    parseString(data, saxutils.XMLGenerator(rewritten, "utf-8"))
    return rewritten.getvalue().encode()
