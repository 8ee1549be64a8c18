"""Opening files within limits, and turning what goes wrong into one message."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path
lazy from xml.parsers import expat
lazy from xml.sax import parseString, saxutils

lazy import chardet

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
GZIP_MAGIC = b"\x1f\x8b"

# How much of a file its encoding, format and separator are judged by.
_HEAD_BYTES = 1 << 18
# A file whose first 256 MB are ASCII is read as UTF-8, and refused where it turns out otherwise.
_BLOCKS_SEARCHED = 1024
# Those that programs still save in. Rarer ones would only take wrong guesses.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859-2", "koi8-r", "mac-roman", "cp850", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
]
# On small tables chardet's wrong guesses stayed under this confidence. Windows-1252, by far the
# commonest, seldom reaches it, so that only has to come this near to the best guess.
_SURE, _NEARLY = 0.06, 0.8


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
        option = InputFile.of(where if isinstance(where, InputFile) else "").option(
            "encoding", "NAME"
        )
        cause = f"not {error.encoding}; it is cut short, mixes encodings or needs {option}"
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
    return _Gzip(path) if magic == GZIP_MAGIC else path.open("rb")


def read_bytes(path: File) -> bytes:
    whole = io.BytesIO()
    with reading(path), open_bytes(path) as stream:
        check_size(path, Path(path).stat().st_size)
        while chunk := stream.read(1 << 20):
            whole.write(chunk)
            check_size(path, whole.tell())
    return whole.getvalue()


def detect_encoding(path: File) -> str:
    """The encoding that chardet finds in the first bytes that are not ASCII."""
    with reading(path), open_bytes(path) as stream:
        blocks = islice(iter(partial(stream.read, _HEAD_BYTES), b""), _BLOCKS_SEARCHED)
        first = next(blocks, b"")
        telling = next(filterfalse(bytes.isascii, chain([first], blocks)), None)
        sample = first if telling is None else telling + stream.read(_HEAD_BYTES)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=2 * _HEAD_BYTES - 1,
        include_encodings=_ENCODINGS,
        compat_names=False,
        no_match_encoding=None,
    )
    best = guesses[0]["confidence"]
    for guess in guesses:
        sure = guess["confidence"] == best >= _SURE
        usual = guess["encoding"] == "cp1252" and guess["confidence"] >= _NEARLY * best
        if guess["encoding"] and (sure or usual):
            return guess["encoding"]
    likely = guesses[0]["encoding"]
    cause = "cannot tell its encoding" if likely else "a binary file, or in an unknown encoding"
    option = InputFile.of(path).option("encoding", "NAME")
    raise InputError(f"{path}: {cause}; give {option}, such as cp1252 or {likely or 'utf-8'}")


class Text:
    """A text file: its encoding, its beginning, and ways to read the rest."""

    def __init__(self, path: File) -> None:
        self.path = path
        given = InputFile.of(path).encoding
        encoding = codecs.lookup(given or detect_encoding(path)).name
        self.encoding = "utf-8-sig" if encoding in ("ascii", "utf-8") else encoding
        self.notes = []
        if not given and not self.encoding.startswith("utf"):
            option = InputFile.of(path).option("encoding", "NAME")
            self.notes.append(f"read as {encoding}; if letters look wrong, give {option}")
        with reading(path), open_bytes(path) as stream:
            text = io.TextIOWrapper(stream, self.encoding, newline="")
            self.head = text.read(_HEAD_BYTES) + text.readline(MAX_LINE)
            self.head_is_whole = not text.read(1)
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
