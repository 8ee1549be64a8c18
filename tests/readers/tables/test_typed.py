"""Workbooks, Parquet and JSON Lines: values come back as the file shows them."""

import datetime
import zipfile
from decimal import Decimal

import openpyxl
import polars as pl
import pytest
import xlsxwriter

from askalign.errors import InputError
from askalign.readers import read_rows, read_schema, read_tables


@pytest.fixture
def workbook(tmp_path):
    def save(rows, *, merged=(), formats=None, cells=None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for place in merged:
            book.active.merge_cells(place)
        for place, code in (formats or {}).items():
            book.active[place].number_format = code
        for place, value in (cells or {}).items():
            book.active[place] = value
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save


def rows(path):
    return [[*row] for row in read_rows(path)[1]]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (2139, "00000", "02139"),
        (12345678, "000\\-00\\-0000", "012-34-5678"),
        (42, '"INV-"0000', "INV-0042"),
        ("AB", "00000", "AB"),
        (1.23456789012345e18, "0", "1234567890123450000"),
        (1.5, "[h]:mm", "36:00"),
        (1.5, "[h]:mm:ss", "36:00:00"),
        # Rounding and signs of currency are only for the eye.
        (1234.567, "$#,##0.00", "1234.567"),
    ],
)
def test_cells_are_as_the_sheet_shows_them(workbook, value, code, shown):
    path = workbook([[], [None, "name", "value"], [None, "Al", value]], formats={"C3": code})
    assert rows(path) == [["Al", shown]]


def test_a_merged_cell_holds_for_each_of_its_rows(workbook):
    table = [
        [None, "customer", "item"],
        [None, "Acme", "i1"],
        [None, None, "i2"],
        [None, None, "i3"],
    ]
    assert rows(workbook(table, merged=["B2:B3"])) == [["Acme", "i1"], ["Acme", "i2"], ["", "i3"]]


def test_merged_headers_are_joined(workbook):
    table = [["Survey"], [], ["Region", "Now", None, "Later"], [None, *["People", "Share"] * 2]]
    path = workbook(
        [*table, ["North", 20, 0.2, 74, 0.3]], merged=["A1:E1", "A3:A4", "B3:C3", "D3:E3"]
    )
    assert read_rows(path)[0] == [
        "Region",
        "Now People",
        "Now Share",
        "Later People",
        "Later Share",
    ]
    assert len(rows(path)) == 1


def test_a_formula_without_a_result_is_not_copied_as_blank(workbook):
    path = workbook([["a", "b"], [1, "=A2*2"]])
    assert "formula in B2" in read_schema(path).notes[0]
    with pytest.raises(InputError, match="formula in B2 has never been computed"):
        read_tables(path)


def test_only_a_stand_in_for_a_result_is_refused(tmp_path):
    def save(*result):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["a", "b"])
            sheet.write(1, 0, 1)
            sheet.write_formula(1, 1, "=A2*2", None, *result)
        return tmp_path / "t.xlsx"

    assert rows(save(2)) == [["1", "2"]]
    with pytest.raises(InputError, match="never been computed"):
        rows(save())


def test_a_stray_cell_is_refused_and_a_coloured_one_is_not(workbook):
    table = [["a", "b"], [1, 2]]
    with pytest.raises(InputError, match="column CM and row 1048576"):
        read_schema(workbook(table, cells={"CM1048576": " "}))
    assert rows(workbook(table, formats={"CM1048576": "0.0"})) == [["1", "2"]]


def test_open_document_codes_and_merged_cells(tmp_path):
    def cell(text, attributes='office:value-type="string"'):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    table = [
        cell("customer") + cell("zip"),
        cell("Acme", 'office:value-type="string" table:number-rows-spanned="2"')
        + cell("02139", 'office:value-type="float" office:value="2139"'),
        "<table:covered-table-cell/>"
        + cell("1.5", 'office:value-type="float" office:value="1.52"'),
        cell("Bolt") + cell("36:00", 'office:value-type="time" office:time-value="PT36H00M00S"'),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            '<table:table table:name="S">'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in table)
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert rows(tmp_path / "t.ods") == [["Acme", "02139"], ["Acme", "1.52"], ["Bolt", "36:00"]]


def test_parquet_loses_no_digit(tmp_path):
    values = {
        "01:02:03.456": datetime.time(1, 2, 3, 456000),
        "2024-01-02 03:04:05.000006": datetime.datetime(2024, 1, 2, 3, 4, 5, 6),
        "-36:00:00.5": -datetime.timedelta(hours=36, seconds=0.5),
        "12345678901234567.80": Decimal("12345678901234567.80"),
        "[1.10]": [Decimal("1.10")],
    }
    pl.DataFrame([values]).write_parquet(tmp_path / "t.parquet")
    assert rows(tmp_path / "t.parquet") == [[*values]]


def test_a_long_parquet_file_is_sampled_throughout(tmp_path):
    pl.DataFrame({"n": range(50_000)}).write_parquet(tmp_path / "t.parquet")
    numbers = {*map(int, read_schema(tmp_path / "t.parquet")["n"].values.cells)}
    assert len(numbers) == 2000
    assert 900 < sum(n > 25_000 for n in numbers) < 1100


def test_json_loses_no_digit_and_no_key(file):
    path = file("t.jsonl", '{"prices":[1.10,12345678901234567.89,{"a":"2"}]}')
    assert rows(path) == [['[1.10, 12345678901234567.89, {"a": "2"}]']]
    with pytest.raises(InputError, match=r"line 1.*same name"):
        rows(file("t.jsonl", '{"a.b": 1, "a": {"b": 2}}'))


def test_the_tables_of_a_folder_have_the_ids_of_its_schema(file, tmp_path):
    file("all/sales.csv", "id,id,\n1,2,x\n")
    for name in ("east", "west"):
        with xlsxwriter.Workbook(tmp_path / "all" / f"{name}.xlsx") as book:
            for sheet in ("shops", name):
                book.add_worksheet(sheet).write_column(0, 0, ["town", "Oslo"])
    ids = [id for table in read_tables(tmp_path / "all") for id in (table.name, *table.ids)]
    assert ids == [element.id for element in read_schema(tmp_path / "all")]
    assert {"east.shops.town", "sales.id (2)"} <= {*ids}


def test_a_hidden_sheet_is_no_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "owner"])
    lists = book.create_sheet("Lists")
    lists.append(["Ada Example"])
    lists.sheet_state = "hidden"
    book.save(tmp_path / "t.xlsx")
    schema = read_schema(tmp_path / "t.xlsx")
    assert [element.id for element in schema] == ["id", "owner"]
    assert "skipped the sheet Lists" in schema.notes[0]


def test_keys_that_are_values_do_not_become_names(file):
    path = file("t.jsonl", '{"home": {"city": "Bath"}, "votes": {"ada@example.com": 1.10}}\n')
    ids, rows, _ = read_rows(path)
    assert (ids, [*rows]) == (["home.city", "votes"], [["Bath", '{"ada@example.com": 1.10}']])
