"""Data dictionaries: one row for each column of the data they describe."""

import re
from unicodedata import normalize

from askalign.errors import InputError
from askalign.readers.relational import Column, Table, declared_type
from askalign.readers.tables.cells import clean
from askalign.readers.tables.grids import Grid, Row
from askalign.schema import Values

# Headers, in lower case and without punctuation. Earlier ones win where a file has several.
_HEADERS = {
    "table": "table tablename cdmtablename entity entityname formname dataset",
    "schema": "schema tableschema schemaname",
    "column": "columnname fieldname cdmfieldname variablename variablefieldname attributename "
    "colname varname column field variable attribute dataelement name",
    "type": "datatype cdmdatatype columntype fieldtype variabletype type",
    "description": "description columndescription fielddescription variabledescription definition "
    "userguidance comment comments columncomment fieldlabel variablelabel label desc meaning notes",
    "table description": "tabledescription tablecomment",
    "required": "required isrequired mandatory notnull requiredfield",
    "nullable": "nullable isnullable null allownulls",
    "key": "primarykey isprimarykey pk key columnkey",
    "references": "references foreignkey fk fktablename fktable referencedtable",
    "referenced column": "fkfieldname fkcolumn referencedcolumn",
    "values": "values permittedvalues permissiblevalues allowedvalues validvalues possiblevalues "
    "enum choices choicescalculationsorsliderlabels",
}
_YES = {"yes", "y", "true", "t", "1", "x", "required", "not null", "pk", "pri", "primary key"}
_NO = {"no", "n", "false", "f", "0", "not null"}


def plain_header(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell.lower())


def _roles(header: Row) -> dict[str, int]:
    at = {plain_header(cell): i for i, cell in reversed(list(enumerate(header)))}
    found = {role: [at[n] for n in names.split() if n in at] for role, names in _HEADERS.items()}
    return {role: positions[0] for role, positions in found.items() if positions}


def is_dictionary(grid: Grid) -> bool:
    """Data has headers such as `name`, `type` and `field` too, so the rows must agree."""
    roles = _roles(grid.header)
    if "column" not in roles or len(roles) < 2:
        return False
    rows = grid.peek()
    types = [row[roles["type"]] for row in rows if "type" in roles and row[roles["type"]].strip()]
    if 2 * sum(bool(declared_type(type)) for type in types) > len(types):
        return True
    header = plain_header(grid.header[roles["column"]])
    if header == "name":
        return "table" in roles and "description" in roles
    mostly = 2 * len(roles) > sum(bool(cell.strip()) for cell in grid.header)
    if header in ("field", "variable", "attribute", "column"):
        return mostly and bool(roles.keys() & {"table", "description"})
    return mostly or len(roles) > 2 or "table" in roles


def dictionary_tables(grid: Grid) -> list[Table]:
    roles = _roles(grid.header)
    if "column" not in roles:
        raise InputError(f"{grid.where}: a dictionary needs a header such as `column` or `field`")
    tables: dict[str, Table] = {}
    notes = grid.notes
    if "table" not in roles:
        notes.append("read as a data dictionary; if it is data, give the format `table`")
    place = ("", "")
    skipped = []
    for number, row in grid.rows:
        cell = dict.fromkeys(_HEADERS, "") | {role: row[at].strip() for role, at in roles.items()}
        # People name a table once, or merge its cells.
        place = (cell["schema"] or place[0], cell["table"]) if cell["table"] else place
        spelling = normalize("NFKC", ".".join(place)).casefold()
        table = tables.setdefault(spelling, Table(place[1], schema=place[0]))
        table.description = table.description or " ".join(cell["table description"].split())
        if cell["column"]:
            table.columns.append(_column(cell))
        elif cell["table"] and not table.description:
            table.description = " ".join(cell["description"].split())
        else:
            skipped.append(number)
    if skipped:
        more = f", and {len(skipped) - 1:,} more like it" if len(skipped) > 1 else ""
        notes.append(f"skipped row {skipped[0]}, which names no column{more}")
    found = [table for table in tables.values() if table.columns]
    if not found:
        raise InputError(f"{grid.where}: has the header of a dictionary, but lists no columns")
    found[0].notes = notes
    return found


def _column(cell: dict[str, str]) -> Column:
    column = Column(
        cell["column"],
        declared_type(cell["type"]),
        "" if cell["description"] in ("NA", "NULL") else " ".join(cell["description"].split()),
        required=cell["required"].lower() in _YES or cell["nullable"].lower() in _NO,
        key=cell["key"].lower() in _YES,
    )
    if listed := cell["values"].strip("[]{}"):
        mark = next((mark for mark in "\n|;" if mark in listed), ",")
        values = clean([value.strip().strip("'\"") for value in listed.split(mark)]).values
        column.values = Values(values.cells, permitted=True)
    if cell["referenced column"]:
        column.references = cell["references"], cell["referenced column"]
    elif found := re.fullmatch(r"(.+)[.(]([^.()]+)\)?", cell["references"][:500]):
        column.references = found[1].strip(), found[2].strip()
    elif cell["references"]:
        column.references = cell["references"], ""
    return column
