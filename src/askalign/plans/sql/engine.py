"""The few pieces of SQL in which DuckDB, PostgreSQL and SQLite differ."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot.dialects import DIALECT_MODULE_NAMES

from askalign.errors import InputError

_SPELLINGS = {"postgresql": "postgres", "mssql": "tsql", "sqlserver": "tsql", "mariadb": "mysql"}
DUCKDB, POSTGRES, SQLITE = "duckdb", "postgres", "sqlite"
# The engines whose SQL is written here, and run by the tests. sqlglot writes that of the others.
TESTED = (DUCKDB, POSTGRES, SQLITE)


def dialect_name(dialect: str | None) -> str | None:
    """sqlglot's name for a dialect. Raises InputError for one that it does not know."""
    if dialect is None:
        return None
    name = _SPELLINGS.get(dialect.lower(), dialect.lower())
    if name not in DIALECT_MODULE_NAMES:
        known = ", ".join(sorted(DIALECT_MODULE_NAMES))
        raise InputError(f"SQL dialect {dialect!r} is unknown: use one of {known}")
    return name


def literal(text: str | None) -> str:
    return "NULL" if text is None else "'{}'".format(text.replace("'", "''"))


def identifier(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def replaced(text: str, replacements: Iterable[tuple[str, str]]) -> str:
    for old, new in replacements:
        text = f"REPLACE({text}, {literal(old)}, {literal(new)})"
    return text


def tidied(text: str) -> str:
    return f"NULLIF(TRIM({text}), '')"


class Inexpressible(Exception):
    """An engine has no way to do what a plan says. The message names what."""


class Rule(NamedTuple):
    """Cells of one shape, and their conversion. The functions take and give SQL."""

    pattern: str
    convert: Callable[[str], str]
    # The test for SQLite, which has no regular expressions.
    sqlite_test: Callable[[str], str] | None = None
    # A test that is quicker than the pattern, and passes its commonest cells.
    quick_test: Callable[[str], str] | None = None


@dataclass(frozen=True)
class Engine:
    name: str = DUCKDB
    # Spend more SQL on speed, since nobody will read it.
    tuned: bool = False
    # False for SQL that sqlglot will translate, which it cannot do for the tests of shape.
    strict: bool = True

    def matches(self, text: str, pattern: str) -> str:
        if self.name == SQLITE:
            raise Inexpressible("a regular expression")
        if self.name == POSTGRES:
            return f"{text} ~ {literal(f'^(?:{pattern})$')}"
        return f"REGEXP_FULL_MATCH({text}, {literal(pattern)})"

    def group(self, text: str, pattern: str, number: int) -> str:
        whole = literal(f"^(?:{pattern})$")
        if self.name == POSTGRES:
            return f"(REGEXP_MATCH({text}, {whole}))[{number}]"
        return f"REGEXP_EXTRACT({text}, {whole}, {number})"

    def position(self, text: str, part: str) -> str:
        return f"{'INSTR' if self.name == SQLITE else 'STRPOS'}({text}, {part})"

    def failure(self, text: str, why: str, type: str = "TEXT") -> str:
        """SQL that stops the statement and names the text, unless that is NULL."""
        message = f"{literal(f'{why}: ')} || {text}"
        if self.name == SQLITE:
            return f"JSON_EXTRACT('0', {message})"
        # DuckDB's error() cannot be caught row by row, and PostgreSQL has none.
        if type in ("INTEGER", "BIGINT", "BOOLEAN", "UUID"):
            return f"CAST({message} AS {type})"
        stop = f"CAST(CAST({message} AS INTEGER) AS TEXT)"
        return stop if type == "TEXT" else f"CAST({stop} AS {type})"

    def converted(self, text: str, rules: Sequence[Rule], *, why: str, type: str = "TEXT") -> str:
        """The first rule that fits the trimmed text. A blank is NULL, and all else an error."""
        tidy = tidied(text)
        if not self.strict:
            if len(rules) > 1:
                raise Inexpressible("several spellings in one column")
            return rules[0].convert(tidy)
        if self.name != DUCKDB:
            return self.let(tidy, lambda name: self._cases([name], rules, why, type))
        # Few cells need trimming, and it costs as much as converting them.
        return self._cases([text, tidy] if self.tuned else [tidy], rules, why, type)

    def _cases(self, texts: Sequence[str], rules: Sequence[Rule], why: str, type: str) -> str:
        def test(text: str, rule: Rule) -> str:
            if self.name == SQLITE and rule.sqlite_test:
                return rule.sqlite_test(text)
            return self.matches(text, rule.pattern)

        tests = [
            (r.quick_test(texts[0]), r, texts[0]) for r in rules if self.tuned and r.quick_test
        ]
        tests += [(test(text, rule), rule, text) for text in texts for rule in rules]
        whens = (f"WHEN {passes} THEN {rule.convert(text)}" for passes, rule, text in tests)
        return f"CASE {' '.join(whens)} ELSE {self.failure(texts[-1], why, type)} END"

    def let(self, value: str, use: Callable[[str], str]) -> str:
        """`use` of a value that it names several times, without writing the value out each time."""
        if self.name == DUCKDB:
            return use(value)  # Its TRY() takes no subquery.
        return f"(SELECT {use('v')} FROM (SELECT {value} AS v) AS t)"

    def mapped(
        self,
        text: str,
        partners: Sequence[tuple[Sequence[str], str]],
        why: str,
        *,
        raw: str = "",
        type: str = "TEXT",
    ) -> str:
        """The SQL that goes with whichever list holds the text. A text in none is an error.

        Args:
            raw: The text before it was tidied, which is quicker to try first.
        """

        def cases(name: str) -> str:
            whens = [
                f"WHEN {name} IN ({', '.join(map(literal, v))}) THEN {to}" for v, to in partners
            ]
            rest = self.failure(name, why, type)
            return f"CASE {' '.join(whens)} ELSE {rest} END" if whens else rest

        if self.tuned and raw.isidentifier() and partners:
            whens = (f"WHEN {literal(old)} THEN {new}" for olds, new in partners for old in olds)
            return f"CASE {raw} {' '.join(whens)} ELSE {cases(text)} END"
        return self.let(text, cases)
