import pytest

from askalign.readers import InputFile, read_tables


@pytest.fixture
def read(file):
    """The ids and rows of a table, given as lines parted by ` / `, or as bytes."""

    def read(content, name="t.csv", **options):
        content = content.replace(" / ", "\n") + "\n" if isinstance(content, str) else content
        given = InputFile(file(name, content), option_spelling="--{name} {value}", **options)
        (table,) = read_tables(given)
        return table.ids, [[*row] for row in table.rows]

    return read
