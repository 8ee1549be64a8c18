"""Whether a table's rows are records, descriptions of columns, or permitted values."""

import pytest

from askalign.errors import InputError
from askalign.readers import read_schema

LISTS = (
    "colour,size,status,material / red,S,Yes,wood / green,M,No,steel / blue,L,,glass"
    " / black,XL,, / white,,, / pink,,,"
)


@pytest.fixture
def schema(file):
    return lambda text, *format: read_schema(file("t.csv", text.replace(" / ", "\n")), *format)


def permitted(schema):
    return {e.id: e.declaration.permitted if e.values.permitted else None for e in schema}


@pytest.mark.parametrize(
    "text",
    [
        "Name,Table,Notes / Ada Example,1,No nuts / Bo Sample,2,Wheelchair",
        "Name,Table,Notes / Ada,Rose,No nuts / Bo,Lily,Late",
        "Name,Type,Salary,Notes / Ada Example,Long-term,54000,On leave / Bo,Short-term,44000,",
        "Name,Type,Notes / Ada Example,Text,Rude / Bo Sample,Text,Deaf / Cy,Email,",
        "Name,Type,Notes / Ada Example,Long,x / Bo Sample,Real,y",
        "id,variable,value / 1,bp,120 / 1,hr,60",
        "entity,attribute,value / Ada,diagnosis,flu / Bo,diagnosis,gout",
        "Attribute,Value,Notes / colour,red,as Ada asked / size,4,",
        "name,email,phone,notes / Ada,a@b.co,555,x / Bo,b@b.co,556, / Cy,c@b.co,, / Di,,,",
        "table_name,column_name,old,new,changed_by / users,mail,a,b,ada / users,mail,b,c,bo",
    ],
    ids=range(10),
)
def test_data_stays_data(schema, text):
    assert permitted(schema(text)) == dict.fromkeys(text.partition(" / ")[0].split(","))


def test_everyday_words_for_types_do_not_make_a_dictionary(schema):
    with pytest.raises(InputError, match="format='dictionary' or format='table'"):
        schema("Name,Type,Description / Ada,Date,Dinner at eight / Bo,Text,Sent a message")


def test_headers_alone_do_not_make_a_dictionary(schema):
    text = "Field,Description / North meadow,Wet / Long acre,Let to Ada"
    with pytest.raises(InputError, match="format='dictionary' or format='table'"):
        schema(text)
    assert [element.id for element in schema(text, "dictionary")] == ["North meadow", "Long acre"]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Type,Description / Order Date,date,When /  / Customer,text,Who",
        "Name,Table,Description / Order Date,,When / Customer,,Who",
        "Field,Category,Description / Order Date,Sales,When / Customer,Sales,Who",
    ],
)
def test_dictionaries_with_everyday_headers(schema, text):
    found = [(element.id, element.description) for element in schema(text)]
    assert found == [("Order Date", "When"), ("Customer", "Who")]


@pytest.mark.parametrize(
    ("text", "description"),
    [
        (
            "variable,type,label,code,category / SMK,cat,Smokes,1,Never / SMK,cat,Smokes,2,Former"
            " / WGT,cont,Weight,,",
            "Smokes (1 = Never; 2 = Former)",
        ),
        (
            "variable,label,code,meaning / SMK,Smokes,, / ,,1,Never / ,,2,Former / WGT,Weight,,",
            "Smokes (1 = Never; 2 = Former)",
        ),
        (
            "variable,value,label / SMK,1,Never / SMK,2,Former / WGT,,Weight",
            "1 = Never; 2 = Former",
        ),
        ("variable,type,label,values / SMK,text,Smokes,1 / ,,,2 / WGT,float,Weight,", "Smokes"),
        (
            'field,label,choices / SMK,Smokes,"1, Never | 2, Former" / WGT,Weight,"f(a,b)"',
            "Smokes (1 = Never; 2 = Former)",
        ),
    ],
    ids=range(5),
)
def test_a_codebook_gives_each_variable_once_with_its_values(schema, text, description):
    codebook = schema(text)
    assert permitted(codebook) == {"SMK": ("1", "2"), "WGT": None}
    assert codebook["SMK"].description == description


def test_permitted_values_keep_their_spelling_and_examples_are_not_all(schema):
    text = "column,type,values / a,varchar(9),Yes; No; N/A / b,int,0-120 / c,text,x; y; etc."
    assert permitted(schema(text)) == {"a": ("Yes", "No", "N/A"), "b": None, "c": None}
    assert schema(text)["a"].declaration.length == 9


def test_ragged_lists_are_permitted_values_unless_overruled(schema):
    assert permitted(schema(LISTS))["status"] == ("Yes", "No")
    assert "format='table'" in schema(LISTS).notes[0]
    assert not any(permitted(schema(LISTS, "table")).values())
    assert permitted(schema("a,b / x,p / y,q", "value-lists")) == {"a": ("x", "y"), "b": ("p", "q")}
