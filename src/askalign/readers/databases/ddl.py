"""SQL scripts and dumps: tables, keys and comments. Nothing is run."""

import gc
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from sqlglot import Dialect, TokenType, exp
from sqlglot.errors import SqlglotError, TokenError
from sqlglot.tokenizer_core import Token

from askalign.errors import InputError
from askalign.readers.files import Text, check_depth, reading
from askalign.readers.relational import Column, Table, declared_type
from askalign.readers.tables.cells import clean

# Characters of SQL, without the rows of a dump. Parsing takes far more memory than the text.
MAX_SCRIPT = 32 << 20
MAX_BRACKETS = 100
# Those with more signs in the file are tried first, and otherwise in this order.
_DIALECTS = {
    "postgres": r"::|\bserial\b",
    "mysql": r"`|auto_increment|\bengine ?=|\bcomment '",
    "tsql": r"^go\s*$|\btable \[|\bnvarchar\b",
    "oracle": r"varchar2",
    "sqlite": r"autoincrement",
    "snowflake": r"timestamp_ntz",
    "bigquery": r"\bint64\b",
}
_WANTED = re.compile(
    r"CREATE (\w+ ){0,4}?TABLE |COMMENT ON (TABLE|COLUMN) "
    r"|ALTER TABLE .*\b(ADD|DROP|RENAME|MODIFY|CHANGE|NOT NULL)\b"
)
# Rows of data, and what is meant for the client and not the server: psql's commands, and GO.
# An INSERT that this is not sure of is left to the tokenizer, which is much slower.
_NOT_SQL = re.compile(
    r"^(?:COPY [^\n]* FROM stdin;(?:\n(?!\\\.)|[^\n]++)*+"
    r"|(?:INSERT(?: IGNORE)? (?:INTO |\[)|REPLACE INTO )"
    r"""(?:[^'";*$\n]++|'(?:[^'\\\n]++|\\.)*+'|"[^"\n]*+"|\n(?=[ \t]*+\())*+(?=;|$)"""
    r"|\\.*|[ \t]*+(?:GO|/)[ \t]*+$)",
    re.I | re.M,
)
_NESTING = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}


def _statements(tokens: list[Token], dialect: Dialect) -> list[list[Token]]:
    """The statements that say something about tables."""
    statements: list[list[Token]] = [[]]
    for token in tokens:
        # T-SQL needs no semicolons.
        if token.token_type in (TokenType.SEMICOLON, TokenType.CREATE):
            statements.append([])
        # Oracle's exports end constraints with ENABLE, which sqlglot does not know.
        switch = token.text == "ENABLE" and token.token_type is TokenType.VAR
        if token.token_type is not TokenType.SEMICOLON and not (switch and dialect == "oracle"):
            statements[-1].append(token)
    return [s for s in statements if _WANTED.match(" ".join(t.text.upper() for t in s[:30]))]


def _depths(tokens: list[Token]) -> list[int]:
    return list(accumulate(_NESTING.get(token.token_type, 0) for token in tokens))


def _tree(tokens: list[Token], script: str, dialect: Dialect) -> exp.Expr | None:
    attempts, depths = [tokens], _depths(tokens)
    if tokens[0].token_type is TokenType.CREATE and 1 in depths:
        # Storage options after the column list are what parsers most often do not know.
        with suppress(ValueError):
            attempts.append(tokens[: depths.index(0, depths.index(1)) + 1])
    for attempt in attempts:
        # Without a bound, it can backtrack through nested brackets for ever.
        parser = dialect.parser(max_nodes=1000 + 20 * len(attempt))
        with suppress(SqlglotError):
            tree = parser.parse(attempt, script)[0]
            if isinstance(tree, exp.Create | exp.Alter | exp.Comment):
                return tree
    return None


def _retried(text: str, names: list[str]) -> exp.Expr | None:
    """One statement, in the first of some dialects that understands it."""
    for dialect in map(Dialect.get_or_raise, names):
        with suppress(TokenError):
            for tokens in _statements(dialect.tokenize(text), dialect)[:1]:
                if tree := _tree(tokens, text, dialect):
                    return tree
    return None


def _parse(path: Path, script: str, names: list[str], failed: list[str]) -> Iterator[exp.Expr]:
    """The statements that some dialect understands. `failed` gets a line about each other one."""
    lines = []
    for dialect in map(Dialect.get_or_raise, names):
        tokenizer = dialect.tokenizer()
        try:
            statements = _statements(tokenizer.tokenize(script), dialect)
            break
        except TokenError:
            lines.append(tokenizer.tokens[-1].line if tokenizer.tokens else 1)
    else:
        cause = "a quote or comment here or above is never closed; is the file cut short?"
        raise InputError(f"{path}, near line {lines[0]}: {cause}")
    for number, tokens in enumerate(statements, 1):
        if not number % 100:
            gc.collect(1)  # The collector is paused while reading, and used trees are cycles.
        text, line = script[tokens[0].start : tokens[-1].end + 1], tokens[0].line
        words = " ".join(text[:200].split())[:60]
        check_depth(f"{path}, line {line}", max(depths := _depths(tokens)), MAX_BRACKETS)
        if depths[-1] > 0:
            raise InputError(f"{path}, line {line}: `{words}` lacks a closing bracket")
        with reading(f"{path}, line {line}"):
            tree = _tree(tokens, script, dialect) or _retried(text, names[len(lines) + 1 :])
        if tree:
            yield tree
        else:
            failed.append(f"line {line}: cannot parse `{words}`")


@dataclass
class _Draft(Table):
    """A table that later statements may change."""

    by_name: dict[str, Column] = field(default_factory=dict)

    def add(self, column: Column) -> None:
        self.columns.append(column)
        self.by_name[column.name.lower()] = column

    def named(self, *nodes: exp.Expr) -> list[Column]:
        """A column that the table lacks gets a stand-in, which keeps the others in position."""
        return [self.by_name.get(name.lower()) or Column(name) for name in _names(nodes)]

    def rename(self, column: Column, name: str) -> None:
        if self.by_name.pop(column.name.lower(), None):
            column.name, self.by_name[name.lower()] = name, column


def _remark(node: exp.Expr) -> str:
    return " ".join(" ".join(c for part in node.walk() for c in part.comments or ()).split())


def _names(nodes: Iterable[exp.Expr]) -> list[str]:
    return [found.name for node in nodes if (found := node.find(exp.Identifier))]


def _column(node: exp.Expr) -> Column:
    column = Column(node.name, description=_remark(node))
    if kind := node.args.get("kind"):
        column.type = declared_type(kind.sql(copy=False))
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


def _define(table: _Draft, node: exp.Expr, old: exp.Expr | None = None) -> None:
    """Add a column or, if the table has it, declare it anew, keeping its keys."""
    new = _column(node)
    if column := table.by_name.get((old or node).name.lower()):
        table.rename(column, new.name)
        column.type, column.required = new.type or column.type, new.required
        column.description = new.description or column.description
        column.values, column.key = new.values or column.values, new.key or column.key
    else:
        table.add(new)


def _constrain(table: _Draft, statement: exp.Expr) -> None:
    """Apply the keys, checks and changes that a statement declares apart from its columns."""
    for node in statement.walk():
        match node:
            case exp.PrimaryKey():
                for column in table.named(*node.expressions):
                    column.key = True
            case (
                exp.ClusteredColumnConstraint(this=list())
                | exp.NonClusteredColumnConstraint(this=list())
            ) if node.parent and node.parent.find(exp.PrimaryKeyColumnConstraint):
                for column in table.named(*node.this):
                    column.key = True
            case exp.ForeignKey() if reference := node.args.get("reference"):
                columns = table.named(*node.expressions)
                for column, to in zip(columns, _referenced(reference), strict=False):
                    column.references = to
            case exp.CheckColumnConstraint(this=exp.In(this=exp.Column()) as listed):
                for column in table.named(listed.this):
                    column.values = clean([value.name for value in listed.expressions]).values
            case exp.AlterColumn() if node.args.get("allow_null") is not None:
                for column in table.named(node.this):
                    column.required = not node.args["allow_null"]
            case exp.RenameColumn():
                for column in table.named(node.this):
                    table.rename(column, node.args["to"].name)
            case exp.AlterRename():
                table.name = node.this.name
            case exp.Drop() if node.args.get("kind") == "COLUMN":
                for name in _names(node.find_all(exp.Column)):
                    dropped = table.by_name.pop(name.lower(), None)
                    table.columns = [column for column in table.columns if column is not dropped]
            case exp.SchemaCommentProperty():
                table.description = node.name


def _tables(statements: Iterable[exp.Expr], notes: list[str]) -> list[Table]:
    # By schema and name. The name alone leads to the latest table that has it.
    tables: dict[tuple[str, str], _Draft] = {}
    latest: dict[str, tuple[str, str]] = {}

    def find(node: exp.Expr, part: str = "this") -> tuple[str, str]:
        schema, name = key = node.text("db").lower(), node.text(part).lower()
        other = latest.get(name, key)
        return key if key in tables or (schema and other[0]) else other

    def keep(table: _Draft) -> None:
        key = latest[table.name.lower()] = table.schema.lower(), table.name.lower()
        tables[key] = table

    for statement in statements:
        target = statement.this
        place = statement.find(exp.Table) or exp.Table()
        match statement:
            case exp.Create():
                table = _Draft(place.name, schema=place.db)
                # SQLite lets a column go without a type.
                own = [n for n in target.expressions if type(n) in (exp.ColumnDef, exp.Identifier)]
                copied = statement.find_all(exp.InheritsProperty, exp.LikeProperty)
                bases = (tables.get(find(n)) for part in copied for n in part.find_all(exp.Table))
                inherited = {k: c for base in bases if base for k, c in base.by_name.items()}
                for node in own:
                    inherited.pop(node.name.lower(), None)
                for column in (*map(replace, inherited.values()), *map(_column, own)):
                    table.add(column)
                if table.columns:
                    _constrain(table, statement)
                    keep(table)
                else:
                    notes.append(f"skipped table {place.name}, which does not list its columns")
            case exp.Alter() if found := tables.get(key := find(place)):
                for node in statement.find_all(exp.ColumnDef):
                    _define(found, node, node.parent and node.parent.args.get("rename_from"))
                _constrain(found, statement)
                if found.name.lower() != key[1]:
                    keep(tables.pop(key))
            case exp.Comment(this=exp.Column()) if found := tables.get(find(target, "table")):
                for column in found.named(target.this):
                    column.description = statement.text("expression")
            case exp.Comment() if found := tables.get(find(place)):
                found.description = statement.text("expression")
    return list(tables.values())


def ddl_tables(path: Path) -> list[Table]:
    script = Text(path).read().replace("\r\n", "\n").replace("\r", "\n")
    script = _NOT_SQL.sub(lambda found: ";" + "\n" * found[0].count("\n"), script)
    if len(script) - script.count("\n") - script.count(";") > MAX_SCRIPT:
        limit = f"the limit of {MAX_SCRIPT >> 20} MB of SQL"
        raise InputError(f"{path}: has over {limit}; dump the schema without the data")
    lowered = script.lower()
    names = sorted(_DIALECTS, key=lambda name: -len(re.findall(_DIALECTS[name], lowered, re.M)))
    failed: list[str] = []
    notes: list[str] = []
    logger = logging.getLogger("sqlglot")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        with reading(path):
            tables = _tables(_parse(path, script, names, failed), notes)
    finally:
        logger.disabled = was_disabled
    if failed and not tables:
        raise InputError(f"{path}, {failed[0]}")
    if not tables:
        raise InputError(f"{path}: has no CREATE TABLE statement that lists columns")
    tables[0].notes = [f"skipped {why}" for why in failed] + notes
    return tables
