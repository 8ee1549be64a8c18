"""What sheets and reports give away."""

import zipfile

import pytest

from askalign.errors import InputError
from askalign.schema import Element, Kind, Link, LinkType, Name
from askalign.writers import to_html, write
from askalign.writers.rows import public_name


@pytest.fixture(params=["r.xlsx", "r.html"])
def sent(request, tmp_path):
    def sent(alignment, **options):
        path = tmp_path / request.param
        write(alignment, path, **options)
        if path.suffix == ".html":
            return path.read_text(encoding="utf-8")
        with zipfile.ZipFile(path) as book:
            return "".join(book.read(name).decode() for name in book.namelist())

    return sent


def test_by_default_only_shapes_and_no_paths(crm, sent):
    for text in (sent(crm), to_html(crm)):
        assert "999-9999" in text
        assert not any(secret in text.lower() for secret in ("555-01", "lovelace", "someone"))


def test_shared_values_keep_their_spelling(crm, sent):
    assert "Ada Lovelace" in sent(crm, share_values=True)


def test_hiding_a_column_hides_its_group_and_its_match(crm, sent):
    text = sent(crm, share_values=True, hide_values=["LAST"])
    assert "555-0100" in text
    assert "lovelace" not in text.lower()


@pytest.mark.parametrize("name", ["Patient.Name", "name", "patient"])
def test_a_column_is_hidden_by_its_id_name_or_table(align, column, sent, name):
    parent = (Link(LinkType.PARENT, "patient"),)
    source = [
        Element("patient", Kind.TABLE, (Name("patient"),)),
        column("patient.name", "Hopper", label="name", links=parent),
    ]
    alignment = align(source, [column("who", "Knuth")], ("patient.name", "who", 0.4, False))
    text = sent(alignment, share_values=True, hide_values=[name])
    assert "Knuth" in text
    assert "hopper" not in text.lower()


def test_a_mistyped_name_is_refused(crm, sent, tmp_path):
    with pytest.raises(InputError, match="'lsat'"):
        sent(crm, share_values=True, hide_values=["first", "lsat"])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("local:google/flan-t5-base", "local:google/flan-t5-base"),
        ("local:/home/me/tuned/", "local:tuned"),
        ("local:C:\\Users\\me\\tuned", "local:tuned"),
        ("simulate:private/reference.tsv", "simulate:reference.tsv"),
        ("evidence", "evidence"),
    ],
)
def test_a_verifier_is_named_without_its_folders(name, shown):
    assert public_name(name) == shown
