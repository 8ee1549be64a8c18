"""The headers of a data dictionary, and the evidence that a table is one.

A dictionary's cells become names and descriptions, which models and reports are shown. Data has
headers such as `name`, `type` and `notes` too, so the cells must agree.
"""

import re
from collections.abc import Callable, Sequence

from askalign.errors import InputError
from askalign.readers.input_file import InputFile
from askalign.readers.relational import declared_type
from askalign.readers.tables.evidence import VALUE_FORMS, filled, form, has_header_word
from askalign.readers.tables.grid import Grid, Row

# Only a dictionary has these.
_TELLING_HEADERS = (
    "columnname cdmfieldname variablename variablefieldname colname varname dataelement"
)
# For each role its headers, in lower case and without punctuation. The earliest present wins.
HEADERS = {
    "table": "table tablename cdmtablename entity entityname formname dataset",
    "schema": "schema tableschema schemaname",
    "column": f"{_TELLING_HEADERS} fieldname attributename column field variable attribute name",
    "type": "datatype cdmdatatype columntype fieldtype variabletype type",
    "description": "description columndescription fielddescription variabledescription definition "
    "userguidance comment comments columncomment fieldlabel variablelabel label desc meaning notes",
    "table description": "tabledescription tablecomment",
    "required": "required isrequired mandatory notnull requiredfield",
    "nullable": "nullable isnullable null allownulls",
    "key": "primarykey isprimarykey pk key columnkey",
    "references": "references foreignkey fk fktablename fktable referencedtable",
    "referenced column": "fkfieldname fkcolumn referencedcolumn",
    "length": "maxlength charactermaximumlength length",
    "values": "values permittedvalues permissiblevalues allowedvalues validvalues possiblevalues "
    "enum choices choicescalculationsorsliderlabels valuelabels codes",
    # A codebook has a row for each permitted value.
    "code": "valuecode code value",
    "code label": "valuelabel codelabel valuedescription categorylabel category response meaning",
}
# These say nothing of what a table is.
_COMMON_ROLES = {"length", "code", "code label"}

# A type and no more: `Long-term` and `Text me` are not.
_TYPE = re.compile(
    r"(?!(long|short|flag|national|real|money|currency|categor\w+)$)\w+(\s*\(.*\))?"
    r"( (varying|precision|unsigned|with(out)? time zone|not null)(\s*\(.*\))?)*",
    re.IGNORECASE,
)
# These are also kinds of appointment, message or leave.
_EVERYDAY_TYPES = {"date", "text", "time"}
# birth_date, birthDate, SMK, q12: not how people, places or things are written.
_IDENTIFIER = re.compile(r"[^\W\d]\w*_\w+|[a-z][\w.]*|[A-Z][A-Z\d]+|([A-Z][a-z]+){2,}|[A-Za-z]+\d+")
_TECHNICAL = re.compile(r"\w+_\w+|[a-z]+[A-Z]\w*")


def column_roles(header: Row) -> dict[str, int]:
    """The position of the column that has each role.

    >>> column_roles(["Field name", "Owner", "Data type"])
    {'column': 0, 'type': 2}
    """
    positions = {_plain(cell): at for at, cell in reversed([*enumerate(header)])}
    roles: dict[str, int] = {}
    for role, names in HEADERS.items():
        if name := next((name for name in names.split() if name in positions), None):
            roles[role] = positions.pop(name)
    return roles


def is_dictionary(grid: Grid, file: InputFile) -> bool:
    """On positive evidence. Raises if the headers are a dictionary's and the cells do not tell."""
    roles = column_roles(grid.header)
    telling = roles.keys() - _COMMON_ROLES
    if "column" not in roles or (len(telling) < 2 and not roles.keys() >= {"code", "code label"}):
        return False
    rows = grid.peek()
    names, types, tables = (
        filled([row[roles[role]] for row in rows]) if role in roles else []
        for role in ("column", "type", "table")
    )
    header = _plain(grid.header[roles["column"]])
    worded = _most(names, lambda name: bool(_TECHNICAL.fullmatch(name)) or has_header_word(name))
    named = worded or _most(names, lambda name: bool(_IDENTIFIER.fullmatch(name)))
    if _most(types, _is_type):
        varied = len({*map(declared_type, filter(_is_type, types))}) > 1
        technical = any(_is_type(type) and type.lower() not in _EVERYDAY_TYPES for type in types)
        if named or (varied and technical) or header != "name":
            return True
        if varied:
            raise _in_doubt(grid, file)
    if header == "name":
        numbered = _most(tables, lambda table: form(table) in VALUE_FORMS)
        return worded and not numbered and telling >= {"table", "description"}

    mostly = 2 * len(roles) > len(filled(grid.header))
    if header in _TELLING_HEADERS.split() or (header == "column" and "table" in roles and mostly):
        return mostly or len(telling) > 2 or ("table" in roles and not _repeats(rows, roles))
    describes = bool(roles.keys() & {"table", "description", "values", "code label"})
    if header in ("fieldname", "attributename"):
        if not (mostly or len(telling) > 2 or ("table" in roles and not _repeats(rows, roles))):
            return False
    elif not (mostly and describes) or _holds_measurements(grid.header, rows, roles):
        return False
    if names and not named:
        raise _in_doubt(grid, file)
    return True


def _in_doubt(grid: Grid, file: InputFile) -> InputError:
    return InputError(
        f"{grid.where}: has the headers of a data dictionary, but its rows may be records; "
        f"give {file.option('format', 'dictionary')} or {file.option('format', 'table')}"
    )


def _repeats(rows: Sequence[Row], roles: dict[str, int]) -> bool:
    """A log of changes names tables and columns too, but the same ones again and again."""
    named = [(row[roles["table"]], row[roles["column"]]) for row in rows]
    return "code" not in roles and len({*named}) < len(named)


def _holds_measurements(header: Row, rows: Sequence[Row], roles: dict[str, int]) -> bool:
    """Data in long form has `variable` and `value` too. A codebook labels its values."""
    if "value" not in map(_plain, header):
        return False
    labelled = roles.keys() & {"description", "code label"} and len(roles) == len(filled(header))
    names = [row[roles["column"]] for row in rows]
    return not labelled or "entity" in map(_plain, header) or len({*filled(names)}) == len(names)


def _plain(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.lower())


def _is_type(cell: str) -> bool:
    return bool(declared_type(cell) and _TYPE.fullmatch(cell[:200]))


def _most(cells: Sequence[str], holds: Callable[[str], bool]) -> bool:
    return 2 * sum(map(holds, cells)) > len(cells)
