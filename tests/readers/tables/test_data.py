import csv
import datetime
import gzip
import io
import random
import tracemalloc

import pytest

from askalign.errors import InputError
from askalign.readers import read_rows, read_schema

CLEAN = 'id,name,paid,day\n1,José Núñez,1234.5,2021-03-25\n2,"Li, Bo",20,2020-12-01\n'
ROWS = [
    ["id", "name", "paid", "day"],
    [1, "José Núñez", 1234.5, datetime.date(2021, 3, 25)],
    [2, "Li, Bo", 20.0, datetime.date(2020, 12, 1)],
]


def cells(schema):
    return {element.id: element.values.cells for element in schema}


def workbook(path, **sheets):
    import openpyxl

    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.fixture
def clean(file):
    return read_schema(file("clean.csv", CLEAN)).elements


def test_a_data_table_is_only_its_columns(clean):
    assert [(e.id, e.kind, e.type, e.values.cells) for e in clean] == [
        ("id", "column", "integer", ("1", "2")),
        ("name", "column", "text", ("José Núñez", "Li, Bo")),
        ("paid", "column", "number", ("1234.5", "20")),
        ("day", "column", "date", ("2021-03-25", "2020-12-01")),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n,,,\r\n\r\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN + "Total,,1254.5,\n",
        CLEAN.replace("\n2", "\nid,name,paid,day\n2"),
        CLEAN.replace("Núñez", "Núñez\0\0"),
        "sep=,\n" + CLEAN,
        "Sales report,,,\nExported:,2024-01-01,,\n\n" + CLEAN,
        "# made by us, for you, today, again\n" + CLEAN,
        "id;name;paid;day\n1;José Núñez;1.234,50;25.03.2021\n2;Li, Bo;20,00;01.12.2020",
        'id, name, paid, day\n1, José Núñez, 1234.5, 3/25/2021\n2, "Li, Bo", 20, 12/1/2020\n',
        "id\tname\tpaid\tday\n1\tJosé Núñez\t1,234.5\t25 Mar 2021\n2\tLi, Bo\t20\t1 Dec 2020\n",
    ],
    ids=range(16),
)
def test_files_as_people_save_them(file, clean, saved):
    assert read_schema(file("other name.csv", saved)).elements == clean


def test_every_container_gives_the_same_columns(file, tmp_path, clean):
    import pandas as pd
    import polars as pl

    frame = pl.DataFrame(ROWS[1:], schema=ROWS[0], orient="row")
    frame.write_parquet(tmp_path / "t[1].parquet")
    for source in (
        frame,
        pd.DataFrame(ROWS[1:], columns=ROWS[0]).astype({"day": "datetime64[s]"}),
        tmp_path / "t[1].parquet",
        file("t.jsonl", frame.write_ndjson()),
        workbook(tmp_path / "t.xlsx", Notes=[["Made for you"]], Sales=[["Title"], [], *ROWS]),
    ):
        assert read_schema(source).elements == clean


def test_frames_with_odd_headers_and_cells():
    import pandas as pd
    import polars as pl

    frame = pd.DataFrame([[1, pd.NA, [1]], [None, "x", pd.NaT]], columns=[0, "a", "a"])
    assert cells(read_schema(frame)) == {"0": ("1", ""), "a": ("", "x"), "a (2)": ("[1]", "")}
    frame = pl.DataFrame({"^a$": pl.Series([0.1, None], dtype=pl.Float32), "*": [[1], None]})
    assert cells(read_schema(frame)) == {"^a$": ("0.1", ""), "*": ("[1]", "")}
    assert cells(read_schema(frame.clear())) == {"^a$": (), "*": ()}


def test_json_lines_keys_may_be_nested_or_late(file):
    path = file("t.jsonl", '{"a": {"b": 1.10}}\n\n{"c": 12345678901234567890.5}\n')
    ids, rows, _ = read_rows(path)
    assert (ids, list(rows)) == (["a.b", "c"], [["1.10", ""], ["", "12345678901234567890.5"]])


def test_a_json_list_of_records_is_a_table(file):
    text = ' [\n {"a": {"b": 1.10},\n  "c": "], {"} ,\n {"c": [1, "2"]}\n]\n'
    ids, rows, _ = read_rows(file("t.json", text))
    assert (ids, list(rows)) == (["a.b", "c"], [["1.10", "], {"], ["", '[1, "2"]']])


def test_columns_may_be_named_by_iris(file):
    header = ["Class ID", "Label", "Obsolete", *(f"http://example.org/has{n}" for n in "ABC")]
    rows = [f"http://example.org/{n},{n},FALSE,,,http://example.org/top" for n in ("ash", "elm")]
    ids, found, _ = read_rows(file("t.csv", "\n".join([",".join(header), *rows])))
    assert (ids, len(list(found))) == (header, 2)


def test_numbers_in_json_lists_stay_numbers(file):
    assert list(read_rows(file("t.jsonl", '{"a": {"b": [1, "2"]}}'))[1]) == [['[1, "2"]']]


def test_a_workbook_keeps_its_error_cells(tmp_path):
    path = workbook(tmp_path / "t.xlsx", Sales=[["a", "b"], [0, "#DIV/0!"]])
    assert list(read_rows(path)[1]) == [["0", "#DIV/0!"]]
    assert cells(read_schema(path)) == {"a": ("0",), "b": ("",)}


def test_serial_numbers_are_dates_only_under_a_header_that_says_so(file):
    schema = read_schema(file("t.csv", "orderDate,zip,date_id,date\n44280,44280,44280,2021\n"))
    assert [e.values.cells[0] for e in schema] == ["2021-03-25", "44280", "44280", "2021"]
    assert schema.notes == ("column 'orderDate': read numbers as a spreadsheet's dates",)


def test_half_an_emoji_in_json_is_replaced(file):
    assert cells(read_schema(file("t.jsonl", '{"a": "cut \\ud83d"}'))) == {"a": ("cut ?",)}


def test_sheets_and_folders_have_tables(file, tmp_path):
    file("all/Sales.csv.gz", gzip.compress(CLEAN.encode()))
    file("all/Towns.tsv", "town\nOslo\n")
    file("all/readme.md", "Hello")
    folder = read_schema(tmp_path / "all")
    book = workbook(tmp_path / "t.xlsx", Sales=ROWS, Towns=[["town"], ["Oslo"]])
    assert folder.elements == read_schema(book).elements
    assert [table.id for table in folder.parents(folder["Towns.town"])] == ["Towns"]
    assert folder.notes == ("skipped, as not tables: readme.md",)
    with pytest.raises(InputError, match="several sheets"):
        read_rows(book)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ('a.b,"x ""y""",a->b:c,7\n1,2,3,4\n', ["a.b", 'x "y"', "a->b:c", "7"]),
        ("a,a,a (2),\n1,2,3,4\n", ["a", "a (2)'", "a (2)", "(column 4)"]),
        (",a\n0,x\n", ["(column 1)", "a"]),
        ("a,b,,\n1,2,3,4\n", ["a", "b", "(column 3)", "(column 4)"]),
        ("Title,,\nland,2019,2020\nPeru,1,2\n", ["land", "2019", "2020"]),
        ("Report,Q1,,\nland,2019,2020,2021\nPeru,1,2,3\n", ["land", "2019", "2020", "2021"]),
        ("0,1\n5,6\n", ["0", "1"]),
        ("# of items,name\n1,x\n", ["# of items", "name"]),
        ("# of items,name\n", ["# of items", "name"]),
        ("Title,\na,b\n1,2\n", ["a", "b"]),
        ("price\n1,5\n2,5\n", ["price"]),
        ("name\nBo\nLi, Bo\nAnn\nCy\n", ["name"]),
        ("a,b", ["a", "b"]),
    ],
)
def test_headers(file, text, ids):
    path = file("t.csv", text)
    assert [element.id for element in read_schema(path)] == read_rows(path)[0] == ids


def test_a_skipped_title_is_noted_and_blank_headers_have_no_name(file):
    schema = read_schema(file("t.csv", "Title\n\na,a,\n1,2,3\n"))
    assert [[name.text for name in element.names] for element in schema] == [["a"], ["a"], []]
    assert "row 3" in schema.notes[0]


def test_other_ways_of_quoting(file):
    assert list(read_rows(file("t.tsv", 'a\tb\n"Al" Y\t\\N\n'))[1]) == [['"Al" Y', ""]]
    assert list(read_rows(file("t.csv", 'a,b\n"say \\"hi\\"",2\n'))[1]) == [['say "hi"', "2"]]


def test_rows_come_back_as_written(file):
    rng = random.Random(0)
    pieces = ["007", "NA", " ", ",", ";", '"', "\n", "\t", "\\", "é", "1.50", "|", "#", "word"]
    for _ in range(150):
        header = [f"column {i}" for i in range(rng.randint(2, 5))]
        rows = [
            [str(n)] + ["".join(rng.choices(pieces, k=rng.randrange(4))) for _ in header[1:]]
            for n in range(rng.randrange(6))
        ]
        text = io.StringIO()
        csv.writer(text, delimiter=rng.choice(",;\t|")).writerows([header, *rows])
        ids, found, _ = read_rows(file("t.csv", text.getvalue()))
        assert (ids, list(found)) == (header, rows)


def test_a_long_table_is_sampled_throughout_in_bounded_memory(file):
    path = file("t.csv", "a,b,c\n" + "".join(f"{n},{-n},{'x' * 500}\n" for n in range(1, 30_001)))
    schema = read_schema(path)
    numbers = [*map(int, schema["a"].values.cells)]
    assert len(set(numbers)) == 2000
    assert 900 < sum(n > 15_000 for n in numbers) < 1100
    assert schema["b"].values.cells == tuple(str(-n) for n in numbers)
    tracemalloc.start()
    again = read_schema(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert again == schema
    assert peak < path.stat().st_size / 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", " \n\n", "empty"),
        ("t.csv", ",,\n,,\n", "empty"),
        ("t.csv", bytes(range(256)), "binary"),
        ("t.csv", 'a,b\n1,2\n3,"cut', "line 3: the file ends inside a quoted cell"),
        ("t.tsv", 'a\tb\n1\t2\n3\t"cut', "line 3: the file ends inside a quoted cell"),
        ("t.csv", "a,b,c\n1,2,3\n4,5", "line 3: .* cut short"),
        ("t.csv", "a,b\n1,2\n3,4,5\n6,7\n", "row 3: 3 cells under a header of 2"),
        ("t.csv", "a,b\nx,y\nx,y\nLi, Bo,z\nx,y\nx,y\n", "row 4: 3 cells under a header of 2"),
        ("t.csv", "a," * 20_001, "20,000 columns"),
        ("t.csv", "a" * 10_001, "10,000 characters"),
        ("t.csv.gz", gzip.compress(CLEAN.encode())[:-12], "ended before"),
        ("t.xlsx", b"PK\3\4 cut", "workbook"),
        ("t.parquet", b"PAR1 cut", "Parquet"),
        ("t.jsonl", '{"a": 1}\n{"a": ', "line 2"),
        ("t.jsonl", "[1]", "JSON object"),
        ("t.pdf", "%PDF", "cannot tell its format"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_bad_input_names_the_file_and_the_cause(file, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_schema(file(name, content))


def test_wrong_arguments(tmp_path):
    for source, format, cause in [
        (tmp_path / "none.csv", None, "none.csv: no such file"),
        (tmp_path, None, "no tables"),
        (tmp_path, "csv", "unknown format"),
        ([1], None, "not list"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_schema(source, format)


@pytest.mark.parametrize("name", ["price µg", "™", "°C", "x§", "x\u009by"])
def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path, name):
    (tmp_path / "t.csv").write_text(f"id,{name}\n1,Ωmega\n2,€\n", encoding="utf-8")
    assert [element.id for element in read_schema(tmp_path / "t.csv")] == ["id", name]


def test_rules_and_code_fences_give_no_values_but_a_table_of_signs_does(tmp_path):
    (tmp_path / "clean.csv").write_text(CLEAN, encoding="utf-8")
    ruled = CLEAN.replace("day\n", "day\n--,--,--,--\n")
    (tmp_path / "pasted.csv").write_text(f"```csv\n{ruled}```\n", encoding="utf-8")
    assert cells(read_schema(tmp_path / "pasted.csv")) == cells(read_schema(tmp_path / "clean.csv"))
    (tmp_path / "signs.csv").write_text("strand\n+\n-\n+\n")
    assert cells(read_schema(tmp_path / "signs.csv")) == {"strand": ("+", "-", "+")}
