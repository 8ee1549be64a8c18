import os
import resource
from contextlib import contextmanager
from dataclasses import replace

import pytest

from askalign.errors import InputError
from askalign.writers import ENDINGS, check_output, write, write_table


@contextmanager
def full_disk():
    """The system refuses to let any file grow past 100 bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("end", ENDINGS)
def test_missing_folders_are_made_and_permissions_are_normal(crm, tmp_path, end):
    path = tmp_path / "new folder" / "deeper" / f"out{end.upper()}"
    check_output(path)
    assert not list(tmp_path.iterdir())
    write(crm, path)
    (tmp_path / "plain").touch()
    assert list(path.parent.iterdir()) == [path]
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize("end", ENDINGS)
def test_no_matches_still_gives_a_file(align, tmp_path, end):
    write(align(["a"], ["b"]), tmp_path / f"out{end}")
    assert (tmp_path / f"out{end}").stat().st_size


@pytest.mark.parametrize("end", [*ENDINGS, ".parquet", ".jsonl"])
def test_a_full_disk_leaves_the_old_file_whole(crm, tmp_path, end):
    def save(path):
        return write(crm, path) if end in ENDINGS else write_table(path, ["a"], [["b"]] * 99)

    path = tmp_path / f"out{end}"
    save(path)
    old = path.read_bytes()
    with pytest.raises(InputError, match=r"out.*cannot be written"), full_disk():
        save(path)
    assert path.read_bytes() == old
    assert list(tmp_path.iterdir()) == [path]


def test_a_private_file_stays_private_and_a_link_stays_a_link(crm, tmp_path):
    (tmp_path / "real.tsv").touch(0o600)
    (tmp_path / "link.tsv").symlink_to("real.tsv")
    write(crm, tmp_path / "link.tsv")
    assert (tmp_path / "real.tsv").read_text().startswith("source")
    assert (tmp_path / "real.tsv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["in.csv", "x/../in.csv", "soft.csv", "hard.csv"])
@pytest.mark.parametrize("side", ["source", "target"])
def test_an_input_is_never_overwritten(crm, tmp_path, name, side):
    given = tmp_path / "in.csv"
    given.write_text("precious")
    (tmp_path / "soft.csv").symlink_to(given)
    (tmp_path / "hard.csv").hardlink_to(given)
    alignment = replace(crm, **{side: replace(getattr(crm, side), origin=str(given))})
    with pytest.raises(InputError, match="is an input"):
        write(alignment, tmp_path / name)
    assert given.read_text() == "precious"


def test_no_table_is_put_into_a_folder_of_tables(tmp_path):
    with pytest.raises(InputError, match="input folder"):
        check_output(tmp_path / "out.csv", inputs=[tmp_path])
    check_output(tmp_path / "out.html", inputs=[tmp_path])
    check_output(tmp_path / "out.csv", inputs=["", "column\0" * 999, "postgresql://db/x"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("out.docx", r"use one of \.tsv"),
        ("out", "ending"),
        ("folder.tsv", "not a file"),
        ("file/out.tsv", "cannot be written"),
        ("x" * 300 + ".tsv", "too long"),
    ],
)
def test_a_bad_output_is_refused_beforehand(tmp_path, name, cause):
    (tmp_path / "folder.tsv").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        check_output(tmp_path / name)


def test_a_read_only_file_is_refused(tmp_path, monkeypatch):
    (tmp_path / "out.tsv").touch(0o444)
    if os.geteuid() == 0:
        monkeypatch.setattr(os, "access", lambda path, _: bool(path.stat().st_mode & 0o200))
    with pytest.raises(InputError, match="read-only"):
        check_output(tmp_path / "out.tsv")
