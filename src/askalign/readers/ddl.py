"""SQL scripts and dumps: tables, keys and comments. Nothing is run."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from sqlglot import Dialect, TokenType, exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token

from askalign.errors import InputError
from askalign.readers.cells import clean
from askalign.readers.files import Text, reading
from askalign.readers.relational import Column, Table, declared_type

# Tried in this order, except that a dialect whose sign is in the file comes first.
_DIALECTS = {
    "postgres": r"::|\bserial\b",
    "mysql": r"`|auto_increment|\bengine ?=",
    "tsql": r"^go\s*$|\btable \[|\bnvarchar\b",
    "oracle": r"varchar2",
    "sqlite": r"autoincrement",
    "snowflake": r"timestamp_ntz",
    "bigquery": r"\bint64\b",
}
_WANTED = re.compile(
    r"CREATE (\w+ ){0,4}?TABLE |COMMENT ON (TABLE|COLUMN) "
    r"|ALTER TABLE .*\b(ADD|DROP|RENAME|NOT NULL)\b"
)
# Rows of data, and what is meant for the client and not the server: psql's commands, and GO.
_NOT_SQL = re.compile(
    r"^COPY [^\n]* FROM stdin;.*?(?:^\\\.|\Z)|^INSERT INTO [^\n]*\);$"
    r"|^\\[^\n]*|^[ \t]*(?:GO|/)[ \t]*$",
    re.I | re.M | re.S,
)
_NESTING = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}


def _statements(script: str, dialect: Dialect) -> Iterator[list[Token]]:
    """The statements that say something about tables."""
    statements: list[list[Token]] = [[]]
    for token in dialect.tokenize(script):
        # T-SQL needs no semicolons.
        if token.token_type in (TokenType.SEMICOLON, TokenType.CREATE):
            statements.append([])
        # Oracle's exports end constraints with ENABLE, which sqlglot does not know.
        switch = (
            dialect == "oracle" and token.token_type is TokenType.VAR and token.text == "ENABLE"
        )
        if token.token_type is not TokenType.SEMICOLON and not switch:
            statements[-1].append(token)
    return (s for s in statements if _WANTED.match(" ".join(t.text.upper() for t in s[:30])))


def _parse(path: Path, script: str, name: str) -> tuple[list[exp.Expr], list[str]]:
    """The statements that a dialect understands, and a line about each of the others."""
    dialect = Dialect.get_or_raise(name)
    parsed: list[exp.Expr] = []
    failed = []
    for tokens in _statements(script, dialect):
        words = " ".join(script[tokens[0].start : tokens[-1].end + 1][:200].split())[:60]
        depths = list(accumulate(_NESTING.get(token.token_type, 0) for token in tokens))
        if depths[-1] > 0:
            raise InputError(f"{path}, line {tokens[0].line}: `{words}` lacks a closing bracket")
        attempts = [tokens]
        if tokens[0].token_type is TokenType.CREATE and 1 in depths:
            # Storage options after the column list are what parsers most often do not know.
            attempts.append(tokens[: depths.index(0, depths.index(1)) + 1])
        for attempt in attempts:
            with suppress(SqlglotError):
                tree = dialect.parser().parse(attempt, script)[0]
                if isinstance(tree, exp.Create | exp.Alter | exp.Comment):
                    parsed.append(tree)
                    break
        else:
            failed.append(f"line {tokens[0].line}: cannot parse `{words}`")
    return parsed, failed


def _remark(node: exp.Expr) -> str:
    return " ".join(" ".join(c for part in node.walk() for c in part.comments or ()).split())


def _names(nodes: list[exp.Expr]) -> list[str]:
    return [found.name for node in nodes if (found := node.find(exp.Identifier))]


def _column(node: exp.Expr) -> Column:
    column = Column(node.name, description=_remark(node))
    if kind := node.args.get("kind"):
        column.type = declared_type(kind.sql())
        if kind.is_type("enum"):
            column.values = clean([value.name for value in kind.expressions]).values
    for constraint in node.args.get("constraints") or ():
        match kind := constraint.args.get("kind"):
            case exp.NotNullColumnConstraint():
                column.required = not kind.args.get("allow_null")
            case exp.PrimaryKeyColumnConstraint():
                column.key = True
            case exp.CommentColumnConstraint():
                column.description = kind.name
            case exp.Reference():
                column.references = _referenced(kind)[0]
    return column


def _referenced(reference: exp.Expr) -> list[tuple[str, str]]:
    table = next(reference.find_all(exp.Table))
    name = f"{table.db}.{table.name}".lstrip(".")
    return [(name, key) for key in _names(reference.this.expressions) or [""]]


def _constrain(table: Table, statement: exp.Expr) -> None:
    """Apply the keys and checks that a statement declares apart from its columns."""
    columns = {column.name.lower(): column for column in table.columns}

    def named(nodes: list[exp.Expr]) -> list[Column]:
        return [columns.get(name.lower(), Column(name)) for name in _names(nodes)]

    for node in statement.walk():
        match node:
            case exp.PrimaryKey():
                for column in named(node.expressions):
                    column.key = True
            case exp.ClusteredColumnConstraint() | exp.NonClusteredColumnConstraint():
                if (
                    node.parent
                    and node.parent.find(exp.PrimaryKeyColumnConstraint)
                    and isinstance(node.this, list)
                ):
                    for column in named(node.this):
                        column.key = True
            case exp.ForeignKey() if reference := node.args.get("reference"):
                for column, to in zip(
                    named(node.expressions), _referenced(reference), strict=False
                ):
                    column.references = to
            case exp.CheckColumnConstraint(this=exp.In() as listed):
                for column in named([listed.this]):
                    column.values = clean([value.name for value in listed.expressions]).values
            case exp.AlterColumn() if node.args.get("allow_null") is not None:
                for column in named([node.this]):
                    column.required = not node.args["allow_null"]
            case exp.RenameColumn():
                for column in named([node.this]):
                    column.name = node.args["to"].name
            case exp.AlterRename():
                table.name = node.this.name
            case exp.Drop() if node.args.get("kind") == "COLUMN":
                dropped = {id(column) for column in named(list(node.find_all(exp.Column)))}
                table.columns = [column for column in table.columns if id(column) not in dropped]
            case exp.SchemaCommentProperty():
                table.description = node.name


def _tables(statements: list[exp.Expr], notes: list[str]) -> list[Table]:
    tables: dict[tuple[str, str], Table] = {}
    latest: dict[str, Table] = {}
    for statement in statements:
        target = statement.this
        about_column = isinstance(target, exp.Column)
        place = target if about_column else next(statement.find_all(exp.Table), target)
        name, schema = place.text("table" if about_column else "this"), place.text("db")
        key = (schema.lower(), name.lower())
        if isinstance(statement, exp.Create):
            # SQLite lets a column go without a type.
            nodes = [n for n in target.expressions if isinstance(n, exp.ColumnDef | exp.Identifier)]
            if not nodes:
                notes.append(f"skipped table {name}, which does not list its columns")
                continue
            table = tables[key] = latest[key[1]] = Table(
                name, [*map(_column, nodes)], schema=schema
            )
            _constrain(table, statement)
        elif found := tables.get(key) or latest.get(key[1]):
            if isinstance(statement, exp.Alter):
                found.columns += map(_column, statement.find_all(exp.ColumnDef))
                _constrain(found, statement)
                latest[found.name.lower()] = found
            elif about_column:
                for column in found.columns:
                    if column.name.lower() == target.name.lower():
                        column.description = statement.text("expression")
            else:
                found.description = statement.text("expression")
    return list(tables.values())


def ddl_tables(path: Path) -> list[Table]:
    script = re.sub(r"\r\n?", "\n", Text(path).read())
    signs = {name: re.search(sign, script, re.I | re.M) for name, sign in _DIALECTS.items()}
    script = _NOT_SQL.sub(lambda found: ";" + "\n" * found[0].count("\n"), script)
    attempts = []
    logger = logging.getLogger("sqlglot")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        with reading(path):
            for name in sorted(_DIALECTS, key=lambda name: not signs[name]):
                with suppress(SqlglotError):
                    attempts.append(_parse(path, script, name))
                    if not attempts[-1][1]:
                        break
    finally:
        logger.disabled = was_disabled
    if not attempts:
        raise InputError(f"{path}: a quote or comment is never closed; is the file cut short?")
    # The dialect that reads the most tables, and then the most of the rest.
    statements, failed = max(
        attempts,
        key=lambda tried: (sum(isinstance(s, exp.Create) for s in tried[0]), len(tried[0])),
    )
    notes = [f"skipped {why}" for why in failed]
    tables = _tables(statements, notes)
    if failed and not tables:
        raise InputError(f"{path}, {failed[0]}")
    if not tables:
        raise InputError(f"{path}: has no CREATE TABLE statement that lists columns")
    tables[0].notes = notes
    return tables
