import gzip
import tracemalloc
import zipfile

import pytest

from askalign.errors import InputError
from askalign.readers import read_mapping, read_schema


def peak_memory(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "a,b\n1,2\n" + "," * 20_000, "line 3: .* 20,000 columns"),
        ("t.jsonl", '{"a":' * 100_000, "line 1: nested too deeply"),
        ("t.jsonl", '{"' + "k" * 10_001 + '": {"a": 1}}', "line 1: .* 10,000 characters"),
        ("t.obo", "[Term]\nid: X:1\nname: " + "x" * 10_001, "X_1.* 10,000 characters"),
    ],
    ids=range(4),
)
def test_what_is_over_a_limit_is_refused(file, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_schema(file(name, content))


@pytest.mark.parametrize(
    ("limit", "name", "content", "cause"),
    [
        ("files.MAX_BYTES", "t.ttl", "<a> <b> <c> .\n" * 100, "more than the limit"),
        ("files.MAX_LINE", "t.csv", "a\n" + "x" * 100_000, "line 2: is longer"),
    ],
    ids=range(2),
)
def test_limits_on_size(file, monkeypatch, limit, name, content, cause):
    monkeypatch.setattr(f"askalign.readers.{limit}", 1000)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_schema(file(name, content))


def test_a_deep_mapping_is_refused(file):
    with pytest.raises(InputError, match="nested too deeply"):
        read_mapping(file("m.json", "[" * 100_000))


def test_compression_bombs_are_refused_early(file, tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 10_000_000)
    packed = gzip.compress(b"<a> <b> <c> .") + gzip.compress(b" " * 10_000_000) * 200

    def read():
        for path in (tmp_path / "t.xlsx", file("t.ttl.gz", packed)):
            with pytest.raises(InputError, match="300 times its size"):
                read_schema(path)

    assert peak_memory(read) < 200_000_000


def test_a_sample_of_long_cells_is_small(file):
    path = file("t.csv", "a,b\n" + f"1,{'word ' * 10_000}\n" * 1000)
    assert peak_memory(lambda: read_schema(path)) < path.stat().st_size / 3
