"""One shop, as each engine's tools write it."""

import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from askalign.errors import InputError
from askalign.readers import read_schema
from askalign.readers.databases.ddl import script_tables
from askalign.readers.relational import table_elements

DUMPS = sorted((Path(__file__).parent / "dumps").iterdir())


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_every_engine_gives_the_same_shop(dump):
    schema = read_schema(dump)
    assert (schema.dialect, schema.notes) == (dump.stem, ())
    shop = {element.id.lower(): element for element in schema}
    assert {id: (e.type, e.required, e.key) for id, e in shop.items() if id != "sale.tax"} == {
        "client": ("", False, False),
        "client.id": ("integer", False, True),
        "client.name": ("text", True, False),
        "client.tier": ("text", False, False),
        "sale": ("", False, False),
        "sale.buyer": ("integer", True, True),
        "sale.day": ("date", False, True),
        "sale.total": ("number", False, False),
    }
    declared = {id: element.declaration for id, element in shop.items()}
    assert [id for id, found in declared.items() if found.identity] == ["client.id"]
    assert [id for id, found in declared.items() if found.computed] == ["sale.tax"]
    assert [id for id, found in declared.items() if found.default] == ["sale.day"]
    assert [id for id, found in declared.items() if found.unique] == ["client.id", "client.name"]
    assert declared["client.name"].length == 40
    assert (declared["sale.total"].precision, declared["sale.total"].scale) == (9, 2)
    assert declared["sale"].primary_key == (shop["sale.buyer"].id, shop["sale.day"].id)
    assert shop["sale.buyer"].linked("foreign key") == [shop["client.id"].id]
    tier = shop["client.tier"]
    assert (tier.values.cells, tier.values.permitted) == (("Gold", "Tin"), True)
    assert tier.description == "The client's rank"
    # SQLite has nowhere to describe a table.
    assert shop["client"].description == "Who buys" * (dump.stem != "sqlite")


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_windows_line_ends_and_utf16_change_nothing(dump, file):
    saved = file("t.sql", dump.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert read_schema(saved).elements == read_schema(dump).elements


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_a_damaged_script_is_read_or_refused(dump):
    chance = random.Random(0)
    pieces = re.findall(r"\w+\s*|\W\s*", dump.read_text())
    read = 0
    for _ in range(30):
        damaged = pieces[:]
        for _ in range(4):
            start = chance.randrange(len(damaged))
            damaged[start : start + chance.randrange(4)] = chance.choices(
                pieces, k=chance.randrange(2)
            )
        with suppress(InputError):
            tables, _ = script_tables("t.sql", "".join(damaged), dump.stem)
            elements, _ = table_elements(tables)
            assert {link.to for e in elements for link in e.links} <= {e.id for e in elements}
            read += 1
    assert read
