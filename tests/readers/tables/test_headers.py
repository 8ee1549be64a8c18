import pytest

from askalign.errors import InputError
from askalign.readers import InputFile, read_schema

SURVEY = """ResponseId,Q1,Q2
Response ID,What is your age?,Which city do you live in?
"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"
R_a81,34,Leeds
R_b72,51,Porto
"""


@pytest.mark.parametrize(
    ("text", "ids", "count"),
    [
        # Headers that look like titles or remarks.
        ("Name:,Email:,Comments / Ada,a@example.com,call / Bo,b@example.com,", None, 2),
        ("Name:,Comments / Ada,call first / Bo,none", None, 2),
        ("name,email,,, / Ada,a@example.com,x,y,z / Bo,b@example.com,,,", "name,email,3,4,5", 2),
        ("name,city,,, / Ada,Leeds,called,late,moved / Bo,Porto,,,", "name,city,3,4,5", 2),
        ("#,Miasto,, / 24,Cork,Cy,1.5 / 26,Graz,Ed,2.5", "#,Miasto,3,4", 2),
        ("# id,name,value / 1,Ada,4", None, 1),
        # Headers that look like records.
        ("Region,2024-01-31,2024-02-29 / North,4,5 / South,6,7", None, 2),
        ("country,2020 / Peru,5.1 / Chile,6", None, 2),
        ("sample,400,410,420 / a,0.1,0.2,0.3", None, 1),
        ("gene,GSM1001,GSM1002 / TP53,1.5,2.5", None, 1),
        ("col1,col2 / val1,val2", None, 1),
        ("Kto,Miasto / Ada,Leeds / Bo,Porto", None, 2),
        # Records that look like more of the header.
        ("name,age / Ada,unknown / Bo,34 / Cy,40", None, 3),
        ("who,mass,height / Bo,NA,NULL / Al,70,1.8 / Cy,60,1.7", None, 3),
        ("question,answer / Why?,Because / How?,So", None, 2),
        ("sku,title,price / Tools,, / A1,Trowel,4.10 /  / Seeds,, / A2,Kale,4.60", None, 4),
        # Details above the header.
        (
            "Account,123456 / Owner,Ann Other /  / Qty,Amount,Payee / 1,2.5,Bo",
            "Qty,Amount,Payee",
            1,
        ),
        ("Author,Bob, / name,city,age / Al,Leeds,3 / Bo,Lyon,4", "name,city,age", 2),
        ("Exported,2024-01-31 / Rows,12 /  / who,when / Al,2024-01-02", "who,when", 1),
        ("# one, two, three / " * 300 + "a,b / 1,2", "a,b", 1),
        # Groups of names.
        (
            "ID,Name,,Address, / ,First,Last,Street,City / 1,Ada,Example,1 Elm St,Austin",
            "ID,Name First,Name Last,Address Street,Address City",
            1,
        ),
        (
            ",2023,,2024, / Shop,In,Out,In,Out / A,1,2,3,4",
            "Shop,2023 In,2023 Out,2024 In,2024 Out",
            1,
        ),
        (
            "ID,Name,,Home, / ,,,, / ,First,Last,City,Zip / 1,Ada,Li,Bath,12",
            "ID,Name First,Name Last,Home City,Home Zip",
            1,
        ),
        ("Buy,Buy,Sell,Sell / Qty,Fee,Qty,Fee / 1,2,3,4", "Buy Qty,Buy Fee,Sell Qty,Sell Fee", 1),
        # No header.
        ("2024-03-01,Corner Bakery,-4.50 / 2024-03-02,City Transit,-2.75", "1,2,3", 2),
        ("Statement for Ann /  / Ada,a@example.com / Bo,b@example.com", "1,2", 2),
        ("C-1001,Ada,gold / C-1002,Bo,tin", "1,2,3", 2),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_the_header_is_found_and_no_record_is_lost(read, text, ids, count):
    names = (ids or text.partition(" / ")[0]).split(",")
    expected = [f"(column {name})" if len(name) == 1 and name.isdigit() else name for name in names]
    found, rows = read(text)
    assert (found, len(rows)) == (expected, count)


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Ada Example,Leeds / Bo Sample,Porto / Cy Instance,Lyon", "--header none"),
        ("Ada,Leeds,Nurse / Bo,Leeds,Teacher", "--header none"),
        ("1,Ada,34 / 2,Bo,51", "--header none"),
        ("Ada Example,+44 20 7946 0958 / Bo,(555) 010-1234 / Cy,555-0101", "--header none"),
        ("Ada Example,SW1A 1AA / Bo,M1 1AE / Cy,EH8 9YL", "--header none"),
        ("Ada,DE89370400440532013000 / Bo,GB29NWBK601613 / Cy,NL91ABNA04171", "--header none"),
        ("Ada,3 maart 2024 / Bo,4 april 2024 / Cy,5 mei 2024", "--header none"),
        ("P1,Ada,asthma / P2,Bo,gout / P3,Cy,flu", "--header none"),
        ("Ada,Elm Street,Kansas City / Bo,Oak Street,Leeds / Cy,Mill Lane,York", "--header none"),
        ("Guest,, / Ada Example,vegan,table near door / Bo Sample,none,late", "--header 1 "),
        ("2024-03-01,Bakery,-4.50", "--header none"),
        ("name,t1,t2 / Ada,absent,excused / Bo,3,4 / Cy,4,5", "--header 1 "),
        ("name,size,fit / Ada,M,L / Bo,34,5 / Cy,40,6", "--header 1 "),
        ("Station,Leeds,UK / date,temp,rain / 2024-01-01,3.5,0", "--header 2"),
        ("Naam,,Adres, / Voor,Achter,Straat,Stad / Ada,Example,Elm St,Austin", "--header 1,2"),
        ("Klanten / Li, Bo / Smith, Ann", "--separator none"),
        # Two tables.
        ("sku,price / A1,4.10 /  / Suppliers / name,phone / Acme,555-0101", "--header 5"),
        ("sku,price / A1,4.10 / A2,4.60 / name,phone / Acme,555-0101", "--header 4"),
        (
            "sku,price / A1,4.1 / A2,4.6 /  / name,phone,iban,city,zip / A,5,DE8,Leeds,1",
            "--header 5",
        ),
        ("name,city / Ada,Leeds / Bo,Lyon /  / product,colour / Hose,green", "--header 5"),
        ("Kto,Ile / " + "Ada,4 / " * 500 + " / Firma,Konto / Acme,DE89", "--header 503"),
    ],
    ids=lambda value: value[:24],
)
def test_what_can_be_read_in_two_ways_is_refused_with_the_option(read, text, option):
    with pytest.raises(InputError, match=option):
        read(text)


def test_a_record_never_becomes_a_name(file):
    schema = read_schema(file("t.csv", "2024-03-01,Bakery,-4.50\n2024-03-02,Transit,-2.75\n"))
    assert [element.names for element in schema] == [(), (), ()]
    assert "found no header" in schema.notes[0]


@pytest.mark.parametrize(
    ("text", "descriptions"),
    [
        (SURVEY, ["Response ID", "What is your age?", "Which city do you live in?"]),
        ("who,mass,height\n,kg,m\nAl,70,1.8\nCy,60,1.7\n", ["", "kg", "m"]),
        ("sku,qty\nstring,int\nA1,3\nA2,4\n", ["string", "int"]),
        ("Q1,Q2\nWhere from?,Which job?\nLeeds,Nurse\nLyon,Cook\n", ["Where from?", "Which job?"]),
    ],
)
def test_questions_and_units_are_descriptions(file, read, text, descriptions):
    schema = read_schema(file("t.csv", text))
    assert [element.description for element in schema] == descriptions
    assert "as descriptions" in schema.notes[0]
    assert len(read(text.strip())[1]) == 2
    assert len(read(text.strip(), header=1)[1]) == text.count("\n") - 1


@pytest.mark.parametrize(
    ("header", "ids", "count"),
    [
        ("none", ["(column 1)", "(column 2)"], 4),
        (3, ["a", "b"], 2),
        ("4", ["1", "2"], 1),
        ((3, 4), ["a 1", "b 2"], 1),
        ("1-3", ["Top a", "Top b"], 2),
    ],
)
def test_a_header_that_is_given_is_taken(read, header, ids, count):
    found, rows = read("Top, /  / a,b / 1,2 / 3,4", header=header)
    assert (found, len(rows)) == (ids, count)


def test_a_header_far_down_can_be_given(read):
    assert read("x / " * 400 + "a,b / 1,2", header=401) == (["a", "b"], [["1", "2"]])


@pytest.mark.parametrize(
    "options",
    [
        *({"header": header} for header in (0, "top", "3-1", "1-99", True, 2, 9)),
        {"separator": "ab"},
        {"separator": '"'},
        {"encoding": "klingon"},
        {"encoding": "hex"},
    ],
    ids=str,
)
def test_a_wrong_option_is_named(read, options):
    with pytest.raises(InputError, match=next(iter(options))):
        read("a,b /  / 1,2", **options)


def test_keywords_overrule_the_options_of_a_file(file):
    given = InputFile(file("t.csv", "a;b\n1;2\n"), header="none", separator=";")
    assert [element.id for element in read_schema(given, header=1)] == ["a", "b"]
