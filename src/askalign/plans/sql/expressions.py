"""A plan's expressions: parsed, tied to source columns, and written for an engine."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from functools import lru_cache

from sqlglot import exp
from sqlglot.dialects import Dialect
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError, UnsupportedError

from askalign.errors import InputError
from askalign.plans.dates import ISO_DATE, ISO_TIME
from askalign.plans.sql.engine import DUCKDB, POSTGRES, SQLITE, Engine, Inexpressible, identifier
from askalign.plans.sql.functions import FUNCTIONS, Call, exact_number
from askalign.plans.tables import Column, Table, closest, hint
from askalign.schema import DataType

type Tree = exp.Expr
# SQL for a source column as text, given the name of its table in the step and its own.
type ColumnSql = Callable[[str, str], str]

NEW_KEY = "new_key"
# Far above any real expression, and far below what takes long to parse.
MAX_EXPRESSION = 20_000
_SHOWN = 200
# Of an exact number's 38 digits, these may be decimals; the rest stand before the point.
_DECIMALS, _MOST_DECIMALS = 26, 18

_FORBIDDEN = (exp.Query, exp.Table, exp.Window, exp.AggFunc, exp.Star, exp.Placeholder, exp.Explode)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Abs, exp.Round)
_ORDERINGS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_EQUALITIES = (exp.EQ, exp.NEQ, exp.In)
# What gives the same in all three engines, as sqlglot writes it, and what else does in PostgreSQL.
_PORTABLE = (
    *(*_ARITHMETIC, *_ORDERINGS, *_EQUALITIES, exp.Column, exp.Identifier, exp.Literal, exp.Null),
    *(exp.Boolean, exp.Paren, exp.Case, exp.If, exp.And, exp.Or, exp.Not, exp.Is, exp.Coalesce),
    *(exp.Nullif, exp.DPipe, exp.Concat, exp.ConcatWs, exp.Trim, exp.Length, exp.Left, exp.Right),
    *(exp.Substring, exp.Replace, exp.StrPosition, exp.CurrentDate, exp.Cast, exp.DataType),
    exp.TimeToStr,
)
_IN_POSTGRES = (
    *(exp.Upper, exp.Lower, exp.Like, exp.ILike, exp.SplitPart, exp.RegexpReplace, exp.Greatest),
    *(exp.Least, exp.CurrentTimestamp, exp.Floor, exp.Ceil, exp.DataTypeParam, exp.MD5, exp.Uuid),
)
# SQL would make 2017 of 2020-01-02, 7 of 007, and 1.1 of 1.10.
_LOOKS_CONSTANT = re.compile(rf"{ISO_DATE}([T ]{ISO_TIME})?|{ISO_TIME}|0\d+|\d+\.\d*0")
_NUMERIC_TYPES = exp.DataType.INTEGER_TYPES | exp.DataType.REAL_TYPES
_SQLITE_CASTS = ("text", "varchar", "date", "time")


@lru_cache(maxsize=4096)
def _parsed(text: str) -> Tree:
    if len(text) > MAX_EXPRESSION:
        raise InputError(f"an expression is over the limit of {MAX_EXPRESSION:,} characters")
    try:
        trees: list[Tree | None] = Dialect.get_or_raise(DUCKDB).parse_into(exp.Condition, text)
    except RecursionError as error:
        raise InputError("the expression is nested too deeply") from error
    except (SqlglotError, ValueError, IndexError) as error:
        text = text[:_SHOWN]
        first = error.errors[0] if isinstance(error, ParseError) and error.errors else {}
        near = f" (near {first['highlight']!r})" if first.get("highlight") else ""
        raise InputError(f"{text!r} is no source column and no SQL expression{near}") from error
    if len(trees) != 1 or trees[0] is None or trees[0].find(*_FORBIDDEN):
        raise InputError(f"{text!r} is not one expression on one row: no statements or subqueries")
    return trees[0]


def named_columns(text: str, known: Container[str]) -> set[str]:
    """The names of the columns in an expression, without their tables."""
    # A name such as `Weight (kg)` would parse too, as a call.
    if text in known:
        return {text}
    try:
        return {column.name for column in _parsed(text).find_all(exp.Column)}
    except InputError:
        return {text}


def quoted(name: str) -> str:
    """A column's or a table's name as an expression has to spell it."""
    try:
        if re.fullmatch(r"[^\W\d]\w*", name) and isinstance(_parsed(f"({name})").this, exp.Column):
            return name
    except InputError:
        pass
    return identifier(name)


def function_name(node: Tree | None) -> str:
    return node.name.lower() if isinstance(node, exp.Anonymous) else ""


class Scope:
    """The source tables of one step, by the names that its expressions use. The first leads."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self.tables = tables
        self.base = next(iter(tables))

    def parse(self, text: str) -> Tree:
        """An expression whose columns are all known, each under its table's name."""
        whole = self._find("", text) or self._find(*text.partition(".")[::2])
        if whole:
            return exp.column(whole[1], whole[0], quoted=True)
        if _LOOKS_CONSTANT.fullmatch(text):
            return exp.Literal.string(text)
        tree = _parsed(text).copy()
        for node in list(tree.find_all(exp.Column)):
            table = ".".join(part.name for part in node.parts[:-1])
            if not (found := self._find(table, node.name)):
                raise InputError(self._missing(table, node.name, alone=node is tree))
            node.args.clear()
            node.args |= exp.column(found[1], found[0], quoted=True).args
        for node in list(tree.find_all(exp.Column)):
            if reader := self._reader(node):
                node.replace(exp.Anonymous(this=reader, expressions=[node.copy()]))
        return tree

    def has(self, name: str) -> bool:
        return self._find("", name) is not None

    def inputs(self, tree: Tree) -> list[tuple[str, str]]:
        return list(dict.fromkeys((c.table, c.name) for c in tree.find_all(exp.Column, bfs=False)))

    def column(self, node: Tree) -> Column:
        return self.tables[node.text("table")].columns[node.name]

    def _find(self, table: str, name: str) -> tuple[str, str] | None:
        aliases = filter(None, [closest(table, self.tables)]) if table else self.tables
        found = [(a, own) for a in aliases if (own := closest(name, self.tables[a].columns))]
        if len(found) > 1 and found[0][0] != self.base:
            raise InputError(f"{name!r} is in {found[0][0]} and {found[1][0]}: name its table")
        return found[0] if found else None

    def _missing(self, table: str, name: str, *, alone: bool) -> str:
        if table and closest(table, self.tables) is None:
            return f"the table {table!r} is neither under `from` nor under `join`"
        near = hint(name, (own for each in self.tables.values() for own in each.columns))
        advice = f"; for that very text, write `{{constant: {name}}}`" if alone and not near else ""
        return f"the source has no column {name!r}{near}{advice}"

    def _reader(self, node: exp.Column) -> str:
        """Source values are text. This is what reads one that is used as a number or a date."""
        parent, type = node.parent, self.column(node).element.type
        # DuckDB's own cast would round 1.7 to 2, and read 19-03-31 as a day of the year 19.
        if isinstance(parent, exp.Cast) and not isinstance(parent, exp.TryCast):
            is_date = parent.to.is_type("date", "timestampntz", "timestamp", "datetime")
            return "as_number" if parent.to.this in _NUMERIC_TYPES else "as_date" * is_date
        if isinstance(parent, _ORDERINGS) and type is DataType.DATE:
            return "as_date"
        numeric = isinstance(parent, _ORDERINGS) and type in (DataType.INTEGER, DataType.NUMBER)
        if isinstance(parent, (*_ORDERINGS, *_EQUALITIES)):
            numeric |= any(other.is_number for other in parent.iter_expressions())
        if function_name(parent) in FUNCTIONS and parent:
            numeric = list(_argument_kinds(parent))[node.index or 0] == "n"
        return "as_number" if numeric or isinstance(parent, _ARITHMETIC) else ""


def _argument_kinds(call: Tree) -> Iterator[str]:
    function, count = FUNCTIONS[function_name(call)], len(call.expressions)
    kinds, more = function.arguments.rstrip("*?"), function.arguments[-1]
    least = len(kinds) - (more in "*?")
    if count < least or (count > len(kinds) and more != "*"):
        raise InputError(f"write {function.usage}")
    for at, argument in enumerate(call.expressions):
        kind = kinds[min(at, len(kinds) - 1)]
        if kind == "o" and not isinstance(argument, exp.Literal):
            raise InputError(f"write {function.usage}, with single quotes")
        yield kind


def _scale(tree: Tree) -> int:
    """The decimals that numbers may have, so that their products still fit an exact number."""
    spare, factors = _DECIMALS, 1
    for product in tree.find_all(exp.Mul):
        sides = product.left, product.right
        factors += all(side.find(exp.Column) for side in sides)
        spare -= sum(len(side.name.partition(".")[2]) for side in sides if side.is_number)
    return max(min(_MOST_DECIMALS, spare // factors), 0)


def _cast_scale(node: Tree | None, otherwise: int) -> int:
    """The decimals that a cast keeps, if the node is one that could round."""
    if isinstance(node, exp.Cast) and node.to.this in exp.DataType.INTEGER_TYPES:
        return 0
    if isinstance(node, exp.Cast) and node.to.is_type("decimal"):
        return int([*(size.name for size in node.to.expressions), "0", "0"][1])
    return otherwise


def _check_portable(tree: Tree, engine: Engine) -> None:
    allowed = (*_PORTABLE, *_IN_POSTGRES) if engine.name == POSTGRES else _PORTABLE
    for node in tree.walk():
        fine = type(node) in allowed or function_name(node) in FUNCTIONS
        if engine.name == SQLITE:
            if isinstance(node, exp.Cast):
                fine &= node.to.is_type(*_SQLITE_CASTS)
            elif isinstance(node, exp.TimeToStr):
                fine = set(re.findall("%(.)", node.text("format"))) <= set("YmdHMSIp")
            elif function_name(node) == "as_date":
                fine = not isinstance(node.parent, _ARITHMETIC)
        if not fine:
            raise Inexpressible(node.name if isinstance(node, exp.Anonymous) else node.key)


def to_sql(tree: Tree, engine: Engine, column_sql: ColumnSql) -> str:
    """The expression for an engine. An outermost `as_number` gives text, with every digit."""
    if engine.name != DUCKDB:
        _check_portable(tree, engine)
    scale = _scale(tree)

    def written(node: Tree) -> str:
        try:
            # The plan's functions write SQL that must pass through as it is.
            return node.transform(rewritten).sql(
                engine.name, comments=False, unsupported_level=ErrorLevel.RAISE
            )
        except UnsupportedError as error:
            raise Inexpressible(str(error)) from error

    def rewritten(node: Tree) -> Tree:
        if isinstance(node, exp.Column):
            return exp.Var(this=column_sql(node.table, node.name))
        if function_name(node) == "as_number":
            return exp.Var(
                this=exact_number(engine, expanded(node), _cast_scale(node.parent, scale))
            )
        if function_name(node) in FUNCTIONS:
            return exp.Var(this=expanded(node))
        if function_name(node) == NEW_KEY:
            raise InputError(f"{NEW_KEY}(...) fills a column alone")
        special = _differences(node, engine, written) if engine.name != DUCKDB else ""
        return exp.Var(this=special) if special else node

    def expanded(call: Tree) -> str:
        values, options = [], []
        for kind, argument in zip(_argument_kinds(call), call.expressions, strict=True):
            if kind == "o":
                options.append(argument.name)
            elif kind == "t" and not isinstance(argument, exp.Column):
                values.append(f"CAST({whole(argument)} AS TEXT)")
            else:
                sql = written(argument)
                values.append(sql if isinstance(argument, exp.Column | exp.Func) else f"({sql})")
        return FUNCTIONS[function_name(call)].expand(Call(engine, values, options))

    def whole(node: Tree) -> str:
        return expanded(node) if function_name(node) == "as_number" else written(node)

    return whole(tree)


def _differences(node: Tree, engine: Engine, written: Callable[[Tree], str]) -> str:
    """SQL for what sqlglot would translate to something else than DuckDB does."""
    if isinstance(node, exp.Div):
        type = "NUMERIC" if engine.name == POSTGRES else "REAL"
        return f"CAST({written(node.left)} AS {type}) / {written(node.right)}"
    if isinstance(node, exp.Round):
        return f"ROUND({', '.join(map(written, node.iter_expressions()))})"
    if engine.name == SQLITE and isinstance(node, exp.Left | exp.Right):
        size = written(node.expression)
        span = f"1, {size}" if isinstance(node, exp.Left) else f"-({size})"
        return f"SUBSTR({written(node.this)}, {span})"
    if engine.name == SQLITE and isinstance(node, exp.Cast) and node.to.is_type("time"):
        return f"TIME({written(node.this)})"
    return ""
