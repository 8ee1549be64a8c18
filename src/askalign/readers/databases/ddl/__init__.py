"""SQL scripts and dumps, read as the schema that stands once they are loaded. Nothing is run.

A parser for a whole dialect refuses a statement over one clause that it does not know, and every
engine has hundreds. So this reader knows only the clauses that it needs, and passes the others.

`script` splits the text into statements of `tokens`. `statements`, `create_table` and
`alter_table` apply each to a `catalog` of `drafts`, which gives the tables at the end.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from askalign.errors import InputError
from askalign.readers.databases.ddl.catalog import Catalog
from askalign.readers.databases.ddl.checks import permitted_values
from askalign.readers.databases.ddl.dialects import BACKSLASH_DIALECTS, detect_dialect
from askalign.readers.databases.ddl.script import Scanner, Statement, UnclosedQuoteError, committed
from askalign.readers.databases.ddl.statements import apply_statement
from askalign.readers.databases.ddl.tokens import Cursor, to_sql
from askalign.readers.files import File, Text
from askalign.readers.relational import Table

# Characters of SQL, without the rows of a dump. Tokens take far more memory than their text.
MAX_SCRIPT = 32 << 20
# Rows of data, which are most of a dump. An INSERT that this is not sure of is left to the scanner.
_ROWS = re.compile(
    r"^(?:COPY [^\n]* FROM stdin\b[^\n]*;(?:\n(?!\\\.)|[^\n]++)*+"
    r"|(?:INSERT(?: IGNORE)? (?:INTO |\[)|REPLACE INTO )"
    r"""(?:[^'";*$/|\n]++|'(?:[^'\\\n]++|\\.)*+'|"[^"\n]*+"|\n(?=[ \t]*+\())*+(?=;|$))""",
    re.IGNORECASE | re.MULTILINE,
)
# Elsewhere DDL commits by itself, or a ROLLBACK in a script depends on a condition.
_TRANSACTIONAL = ("postgres", "sqlite", "")


def ddl_tables(path: File) -> list[Table]:
    """The tables that the script at `path` leaves behind. The first carries the notes."""
    script = Text(path).read().replace("\r\n", "\n").replace("\r", "\n")
    script = _ROWS.sub(lambda found: ";" + "\n" * found[0].count("\n"), script)
    if len(script) - script.count("\n") - script.count(";") > MAX_SCRIPT:
        limit = f"the limit of {MAX_SCRIPT >> 20} MB of SQL"
        raise InputError(f"{path}: has over {limit}; dump the schema without the data")
    tables, notes = script_tables(path, script, detect_dialect(script))
    if not tables:
        causes = "".join(f"; {note}" for note in notes)
        raise InputError(f"{path}: has no CREATE TABLE statement that lists columns{causes}")
    tables[0].notes = notes
    return tables


def script_tables(where: object, script: str, dialect: str) -> tuple[list[Table], list[str]]:
    """The tables that a script leaves behind, and notes on what was passed over.

    Args:
        where: What messages call the script.
        script: The SQL.
        dialect: A name from `detect_dialect`.

    >>> tables, notes = script_tables("shop.sql", "CREATE TABLE t (a int SPARSE, b date)", "tsql")
    >>> [column.name for column in tables[0].columns], notes
    (['a', 'b'], ['ignored the clause `SPARSE`: t.a'])
    """
    usual = dialect in BACKSLASH_DIALECTS
    try:
        catalog = _load(Scanner(where, script, dialect=dialect, backslashes=usual))
    except UnclosedQuoteError as error:
        # Whether backslashes escape is a setting of the server, which a script need not show.
        try:
            catalog = _load(Scanner(where, script, dialect=dialect, backslashes=not usual))
        except UnclosedQuoteError:
            raise error from None
    return catalog.standing(), catalog.notes


def checked_values(condition: str, dialect: str = "") -> dict[str, tuple[str, ...]]:
    """The values that the SQL of a check permits, for each column's name in lower case.

    >>> checked_values("Tier IN ('Gold', 'Tin') AND age > 0")
    {'tier': ('Gold', 'Tin')}
    """
    backslashes = dialect in BACKSLASH_DIALECTS
    with suppress(InputError):
        for statement in Scanner("a check", condition, dialect=dialect, backslashes=backslashes):
            permitted = permitted_values(statement.tokens).items()
            return {name: tuple(dict.fromkeys(values)) for name, values in permitted if values}
    return {}


def _load(scanner: Scanner) -> Catalog:
    catalog = Catalog(scanner.where, scanner.dialect)
    statements = committed(scanner) if scanner.dialect in _TRANSACTIONAL else scanner
    for line, tokens, complete in _with_blocks(statements, scanner):
        is_about_table = any(token.key == "TABLE" for token in tokens[:6])
        if is_about_table and not complete:
            words = to_sql(tokens).partition("(")[0].strip()[:60]
            raise InputError(f"{scanner.where}, line {line}: `{words}` lacks a closing bracket")
        apply_statement(Cursor(tokens), catalog)
    for line in scanner.rollbacks:
        catalog.note("skipped the rollback of a migration", f"line {line}")
    return catalog


def _with_blocks(statements: Iterable[Statement], scanner: Scanner) -> Iterator[Statement]:
    """Migrations for PostgreSQL guard their DDL with a `DO` block, which runs at once."""
    for statement in statements:
        if statement.tokens[0].key != "DO":
            yield statement
            continue
        for body in (token.text for token in statement.tokens if token.kind == "string"):
            where = f"{scanner.where}, in the block at line {statement.line}"
            yield from Scanner(where, body, dialect=scanner.dialect, backslashes=False)
