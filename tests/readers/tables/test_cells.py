import random

import pytest

from askalign.readers.tables.cells import MAX_CELL, clean


@pytest.mark.parametrize(
    ("cells", "expected", "type"),
    [
        ("4.0|10.00|100|", "4|10|100|", "integer"),
        ("1,234.50|7|(2.5)|3-|$4|1e-3|.5", "1234.5|7|-2.5|-3|4|0.001|0.5", "number"),
        ("1.234,50|7,25|1 000", "1234.5|7.25|1000", "number"),
        ("12345678901234567890123456789012| 1", "12345678901234567890123456789012|1", "integer"),
        ("01234|99501|4.0", "01234|99501|4.0", "text"),
        ("+4915112345678|+4915112345679", "+4915112345678|+4915112345679", "text"),
        ("1|NULL|\\N|NaN|N/A|-|NA|#DIV/0!", "1|||||||", "integer"),
        ("NA|EU|null", "NA|EU|", "text"),
        ("Oslo|NA|None", "Oslo||None", "text"),
        ("25/03/2021|01/02/2021", "2021-03-25|2021-02-01", "date"),
        ("3/25/21|1/2/99", "2021-03-25|1999-01-02", "date"),
        ("March 5th, 2021|5-Mar-21|Fri, 05 Mar 2021", "2021-03-05|2021-03-05|2021-03-05", "date"),
        ("2021-03-05T00:00:00Z|2021/3/5 8:30 PM", "2021-03-05|2021-03-05T20:30:00", "date"),
        ("1.2.10|2.3.11", "1.2.10|2.3.11", "text"),
        ("Y|n|", "true|false|", "boolean"),
        ("F|F", "F|F", "text"),
        ("Yes|No|Unknown", "true|false|Unknown", "text"),
        ("NO|SE", "NO|SE", "text"),
        ("|NULL", "|", ""),
    ],
)
def test_spellings(cells, expected, type):
    assert clean(cells.split("|")) == (clean(expected.split("|")).values, type, "")
    assert "|".join(clean(cells.split("|")).values.cells) == expected


def test_ambiguous_columns_say_how_they_were_read():
    values, _, guess = clean(["01/02/2024"])
    assert values.cells == ("2024-01-02",)
    assert "read month first" in guess
    assert clean(["01.02.2024"]).values.cells == ("2024-02-01",)
    assert "read as thousands" in clean(["1,234"]).guess
    assert clean(["1,234"], decimal_comma=True).values.cells == ("1.234",)


def test_a_few_strays_do_not_make_numbers_text():
    values, type, _ = clean(["2.0"] * 19 + ["unknown"])
    assert (values.cells[-2:], type) == (("2", "unknown"), "integer")


def test_long_cells_are_cut():
    assert clean(["x" * 5000]).values.cells == ("x" * MAX_CELL,)


def test_the_fast_path_for_plain_numbers_agrees_with_the_general_one():
    rng = random.Random(0)
    for _ in range(2000):
        cells = ["".join(rng.choices("-.00012", k=rng.randrange(6))) for _ in range(2)]
        # Padding rules the fast path out.
        assert clean(cells) == clean([f" {cell}" for cell in cells]), cells


def test_the_fast_path_for_iso_dates_agrees_with_the_general_one():
    for day in ("2021-03-25", "2021-02-30", "0000-01-01", "0987-13-01"):
        for time in ("", "Z", "T00:00:00Z", " 08:30:00", "T24:00:00", "T23:59:60"):
            fast, general = clean([day + time]), clean([day.replace("-", "/") + time])
            assert fast.type == general.type
            assert fast.type == "text" or fast == general
