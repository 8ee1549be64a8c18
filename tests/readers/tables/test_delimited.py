import gzip

import pytest

from askalign.errors import InputError
from askalign.readers import read_schema, read_tables


@pytest.mark.parametrize(
    ("text", "first_row"),
    [
        ("Item;Weight, kg;Price, EUR / Trowel;0,21;4,10", ["Trowel", "0,21", "4,10"]),
        ("Trowel;0,21;4,10 / Fork;0,24;4,60", ["Trowel", "0,21", "4,10"]),
        ("name;price;note / A;1,5 / B;2,5 / C;1,5;x", ["A", "1,5", ""]),
        ("id,tags / 1,a;b;c;d / 2,e;f;g;h", ["1", "a;b;c;d"]),
        ("id|name, full / 1|Li, Bo", ["1", "Li, Bo"]),
        ("id^name / 1^Bo", ["1", "Bo"]),
        ('id,name / 1,pipe 1/2" / 2,pipe 3"', ["1", 'pipe 1/2"']),
        ('id\tnote / 1\t"two / lines" / 2\t"say ""hi"""', ["1", "two\nlines"]),
        (r'id,path / 1,"C:\temp\" / 2,"D:\new"', ["1", "C:\\temp\\"]),
    ],
)
def test_separators_and_quotes(read, text, first_row):
    assert read(text)[1][0] == first_row


@pytest.mark.parametrize(
    ("text", "separator"), [("a;b,c / x;y,z", "comma"), ("a b / 1 2", "space")]
)
def test_a_separator_in_doubt_is_asked_for(read, text, separator):
    with pytest.raises(InputError, match=f"--separator {separator}"):
        read(text)
    assert len(read(text, separator=separator)[0]) == 2
    assert len(read(text, separator="none")[0]) == 1


def test_stray_quotes_merge_no_rows(read):
    text = 'id,name,code / 1,"warfarin,A / 2,heparin,B / 3,needle 1/2",C / 4,codeine,D'
    rows = read(text.replace(",", "\t"))[1]
    assert [row[1:] for row in rows[::2]] == [['"warfarin', "A"], ['needle 1/2"', "C"]]
    with pytest.raises(InputError, match=r"line 2: a quote.*--separator"):
        read(text)
    late = text.replace("code / ", "code / " + f"0,{'x' * 100},Z / " * 3000).replace(",", "\t")
    with pytest.raises(InputError, match="line 3002: a quote"):
        read(late)


def test_a_code_fence_is_no_record_and_totals_are_noted(file):
    (table,) = read_tables(file("t.csv", "```csv\nsku,qty\nA,1\nTotal,1\n```"))
    assert [*table.rows] == [["A", "1"], ["Total", "1"]]
    assert "row 4 as a record" in table.notes[-1]


@pytest.mark.parametrize(
    ("last", "kept"),
    [('Total,,"3,50"', 2), (",Grand total,3.5\n\nSource: Ann,,", 2), ("Total,oil,7", 3)],
)
def test_a_last_row_is_left_out_only_if_it_adds_up_the_others(file, read, last, kept):
    figure = '"1,50"' if '"' in last else "1.5"
    text = f"firm,kind,sales\nAcme,tools,{figure}\nBolt,nails,2\n{last}"
    assert len(read(text)[1]) == kept
    assert len(read(text, header=1)[1]) == len([*filter(None, text.splitlines())]) - 1
    assert read_tables(file("t.csv", text))[0].layout is None


def test_small_print_does_not_hide_the_separator(read):
    text = '"Name","Amount" / "Acme","10" /  / "Pipeline" / "Copyright, 2024" / "By Ada"'
    assert read(text)[0] == ["Name", "Amount"]


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("t.xls", "<html><table></table></html>", "holds text, not a workbook"),
        ("t.xls", "id\tname\n1\tAda", "holds text, not a workbook"),
        ("t.json", '{"id": 1}', "a record a line"),
        ("t.json", '[{"id": 1}, 2]', "record 2: .*expected a JSON object"),
        ("t.json", '[{"id": 1}', "the list's end: line 1"),
        ("t.json", '[{"id": 1}] [{"id": 2}]', "the list's end"),
    ],
)
def test_other_text_is_refused_with_advice_that_works(file, name, text, advice):
    with pytest.raises(InputError, match=advice):
        read_schema(file(name, text))


def test_what_mysql_exports(read):
    text = r'id,note,smoker / 1,"said \"hi\" in C:\temp","Y" / 2,"a\\b",\N'
    assert read(text)[1] == [["1", r'said "hi" in C:\temp', "Y"], ["2", r"a\b", ""]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Имя,Телефон,Город\n" + "Иван,123,Москва\n", "cp1251"),
        ("名前,住所\n山田太郎,東京都\n佐藤花子,大阪府\nすずき,札幌市\n", "cp932"),
        ("Name,Straße\nJürgen Müller,Köln\n", "cp1252"),
        ("name,city\nJosé,Zürich\n", "utf-16-le"),
        ("name,city\n" + "Ann,Leeds\n" * 30_000 + "José,Zürich\n", "cp1252"),
        ("name,city\n" + "Ann,Leeds\n" * 30_000 + "José,Zürich\n", "utf-8"),
    ],
    ids=range(6),
)
def test_encodings_are_detected(read, text, encoding):
    ids, rows = read(text.encode(encoding))
    assert [ids, *rows] == [line.split(",") for line in text.splitlines()]


def test_an_encoding_in_doubt_is_asked_for(read):
    polish = "name,city\nŁukasz Żółć,Łódź\nJiří,Plzeň\n".encode("iso8859-2")
    mixed = "name,city\nJosé,Zürich\n".encode() + "René,Köln\n".encode("cp1252")
    late = ("name,city\n" + "José,Zürich\n" * 50_000).encode() + "René,Köln\n".encode("cp1252")
    for content in (polish, mixed, late):
        with pytest.raises(InputError, match="--encoding"):
            read(content)
    assert read(polish, encoding="latin2")[1][0] == ["Łukasz Żółć", "Łódź"]


def test_a_guessed_encoding_is_noted(file):
    (note,) = read_schema(file("t.csv", "Name,Straße\nJürgen,Köln\n".encode("cp1252"))).notes
    assert "read as cp1252" in note


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_layout_of_a_file(file, end):
    text = 'Title\nid;name\n1;"Li; Bo"\n2;\\N\n'.replace("\n", end)
    (table,) = read_tables(file("t.csv", text))
    layout = table.layout
    assert (layout.separator, layout.escape, layout.lines_before_data) == (";", '"', 2)
    assert layout.is_plain()
    assert [*table.numbered_rows] == [(3, ["1", "Li; Bo"]), (4, ["2", ""])]


@pytest.mark.parametrize(
    "late", [",\n", "\n", '"id","name"\n', '3,"a\nb"\n', '3, "a"\n', "3,\0\n", "3,a\r\n", "\xa0,\n"]
)
def test_what_readers_differ_on_is_not_plain(file, late):
    text = "id,name\n" + "1,Bo\n" * 300 + late + "2,Al\n"
    assert not read_tables(file("t.csv", text))[0].layout.is_plain()


@pytest.mark.parametrize("note", ["x", '"a\nb\nc"'])
def test_a_large_file_is_sampled_throughout(file, monkeypatch, note):
    monkeypatch.setattr("askalign.readers.tables.delimited.MIN_BYTES_TO_SPOT", 0)
    text = "n,minus,note\n" + "".join(f"{n},-{n},{note}\n" for n in range(10_000, 30_000))
    for path in (file("t.csv", text), file("t.csv.gz", gzip.compress(text.encode()))):
        schema = read_schema(path)
        numbers = [*map(int, schema["n"].values.cells)]
        assert len({*numbers}) > 1990
        assert 900 < sum(n > 20_000 for n in numbers) < 1100
        assert schema["minus"].values.cells == tuple(f"-{n}" for n in numbers)
