"""The options reach the reader from the command line, and refusals spell them as it does."""

import pytest
from typer.testing import CliRunner

from askalign.cli import app
from askalign.cli.inputs import Inputs
from askalign.errors import InputError
from askalign.readers import read_schema


def test_inspect_takes_the_options(file):
    path = file("t.txt", "Title\nŁódź Plzeň\n1 2\n".encode("iso8859-2"))
    options = ["--header", "2", "--separator", "space", "--encoding", "latin2"]
    shown = CliRunner().invoke(app, ["inspect", str(path), *options]).stdout
    assert [line.split()[0] for line in shown.splitlines()[-2:]] == ["Łódź", "Plzeň"]


def test_each_side_has_its_own(file):
    path = str(file("t.csv", "1,Ada\n2,Bo\n"))
    with pytest.raises(InputError, match="--target-header 1 or --target-header none"):
        Inputs(path, path, source_header="none").read()
    source, target = Inputs(path, path, source_header="none", target_header="1").read()
    assert ("(column 1)" in source, "Ada" in target) == (True, True)


def test_an_encoding_holds_for_other_formats_too(file):
    path = file("t.sql", "CREATE TABLE t (łódź int);".encode("iso8859-2"))
    assert "t.łódź" in read_schema(path, encoding="latin2")
