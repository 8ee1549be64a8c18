"""A script as the statements that take effect when it is loaded."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from askalign.errors import InputError
from askalign.readers.databases.ddl.dialects import batch_end, token_pattern
from askalign.readers.databases.ddl.tokens import Cursor, Token, unquoted
from askalign.readers.files import check_depth

# Far above real use, and low enough for the functions that recurse into brackets.
MAX_BRACKETS = 100

# The comments with which goose, sql-migrate, dbmate, node-pg-migrate, Play, MyBatis and tern
# divide a migration from its rollback.
_DIRECTION = re.compile(
    r"(?:\+goose |\+migrate |migrate:|!)(?P<tagged>up|down)s?\b.*|(?P<bare>up|down)(?: migration)?"
    r"|@undo|create above / drop below",
    re.IGNORECASE,
)
# SQL Server needs no semicolons and people forget them, so these begin a statement anywhere.
_STATEMENT_START = re.compile(
    r"(?:create|alter\s+(?:table|(?P<type>type))|drop\s+table|comment\s+on)\s"
    r"|exec(?:ute)?\s+[\w.\[\]]*sp_",
    re.IGNORECASE,
)
# After these, such words are only mentioned, as in `GRANT CREATE TABLE`.
_MENTIONING = {"GRANT", "REVOKE", "DENY", "SHOW", "AUDIT", "EXPLAIN"}
_TSQL_LINE_STARTS = {"IF", "ELSE", "END", "PRINT", "USE", "SET", "INSERT", "UPDATE", "COMMIT"}
_ROUTINES = {"PROCEDURE", "PROC", "FUNCTION", "TRIGGER", "EVENT", "PACKAGE"}
_ROUTINE_HEAD = re.compile(r"CREATE( OR \w+| \w*EDITIONABLE| TEMP\w*| DEFINER .*)*")
_TOKENS_IN_ROUTINE_HEAD = 10
_CLOSERS = {")": "(", "]": "["}


class UnclosedQuoteError(InputError):
    """Reading backslashes the other way may yet close it."""


class Statement(NamedTuple):
    line: int
    tokens: list[Token]
    # False if a bracket is still open at its end.
    complete: bool = True


class Scanner:
    """Splits a script into statements, leaving out routines and the rollbacks of migrations.

    Args:
        where: What messages call the script.
        text: The script, with `\\n` ending its lines.
        dialect: A name from `detect_dialect`.
        backslashes: Whether a backslash in a string escapes the next character.
    """

    def __init__(self, where: object, text: str, *, dialect: str, backslashes: bool) -> None:
        self.where, self.text, self.dialect, self.backslashes = where, text, dialect, backslashes
        # The lines at which rollbacks begin.
        self.rollbacks: list[int] = []
        self._has_batches = bool(re.search(rf"(?im)^[ \t]*+{batch_end(dialect)}[ \t]*$", text))
        self._delimiter = ""
        self._in_rollback = False
        self._position = 0
        self._line, self._counted = 1, 0

    def __iter__(self) -> Iterator[Statement]:
        while self._position < len(self.text):
            statement = self._statement()
            if statement and not self._in_rollback:
                yield statement

    def _line_at(self, position: int) -> int:
        self._line += self.text.count("\n", self._counted, position)
        self._counted = max(position, self._counted)
        return self._line

    def _matches(self) -> Iterator[tuple[str, re.Match[str]]]:
        """The tokens from here on, each with its kind."""
        pattern = token_pattern(
            self.dialect, backslashes=self.backslashes, delimiter=self._delimiter
        )
        while found := pattern.match(self.text, self._position):
            self._position, kind = found.end(), found.lastgroup or ""
            if kind == "unclosed":
                cause = "a quote or comment here or above is never closed; is the file cut short?"
                line = self._line_at(self._position)
                raise UnclosedQuoteError(f"{self.where}, near line {line}: {cause}")
            yield kind, found
        self._position = len(self.text)

    def _rest_of_line(self) -> str:
        start, end = self._position, self.text.find("\n", self._position)
        self._position = len(self.text) if end < 0 else end
        return self.text[start : self._position].strip()

    def _statement(self) -> Statement | None:
        top: list[Token] = []
        groups: list[Token] = []
        previous, waiting_comment, line = None, "", 0
        for kind, found in self._matches():
            sql, start = found[kind], found.start(kind)
            starts_line = not found.start() or "\n" in self.text[found.start() : start]
            key = sql.upper() if kind in ("word", "sign", "open") else ""
            if kind == "comment":
                comment = _comment_text(sql)
                if starts_line and not groups and (direction := _DIRECTION.fullmatch(comment)):
                    if top:
                        self._position = found.start()
                        break
                    self._turn(direction)
                elif previous and not starts_line:
                    previous.comment += f" {comment}"
                else:
                    waiting_comment += f" {comment}"
                continue
            if kind == "batch_end" and groups and not self._delimiter:
                kind, key = ("sign" if sql == "/" else "word"), sql.upper()
            if kind == "batch_end" or key == ";":
                break
            if kind == "command":
                return None if top else _psql_command(self._line_at(start), sql)
            if kind == "word" and not groups:
                if top and self._starts_statement(top, key, start, starts_line=starts_line):
                    self._position = found.start()
                    break
                if self._passed_client_command(top, key) or self._passed_routine(top, key):
                    return None
            if groups and (closed := _closed(groups, key)):
                previous = closed
                continue
            token = Token("group" if kind == "open" else kind, sql, key, text=sql)
            token.spaced, token.comment = start > found.start(), waiting_comment
            if kind in ("string", "quoted"):
                token.text = unquoted(sql, backslashes=self.backslashes)
            (groups[-1].inside if groups else top).append(token)
            # A comment after a comma is about what precedes the comma.
            if key != ",":
                previous, waiting_comment = token, ""
            elif starts_line:
                previous = None
            line = line or self._line_at(start)
            if kind == "open":
                groups.append(token)
                if len(groups) > MAX_BRACKETS:
                    check_depth(f"{self.where}, line {line}", len(groups), MAX_BRACKETS)
        return Statement(line, top, complete=not groups) if top else None

    def _turn(self, direction: re.Match[str]) -> None:
        self._in_rollback = (direction["tagged"] or direction["bare"] or "").lower() != "up"
        if self._in_rollback:
            self.rollbacks.append(self._line_at(self._position))

    def _starts_statement(
        self, top: list[Token], key: str, position: int, *, starts_line: bool
    ) -> bool:
        if starts_line and self.dialect == "tsql" and key in _TSQL_LINE_STARTS:
            return True
        # SQL*Plus commands end with their line.
        if starts_line and top[0].key in ("SET", "SPOOL", "WHENEVER", "USE"):
            return True
        if top[-1].key in _MENTIONING or top[-1].key == ",":
            return False
        found = _STATEMENT_START.match(self.text, position)
        # `ALTER TABLE t ALTER type ...` is about a column called "type".
        return found is not None and not (found["type"] and top[0].key == "ALTER")

    def _passed_client_command(self, top: list[Token], key: str) -> bool:
        if top or key not in ("DELIMITER", "PROMPT", "REM", "REMARK"):
            return False
        argument = self._rest_of_line()
        if key == "DELIMITER":
            self._delimiter = "" if argument == ";" else argument.partition(" ")[0]
        return True

    def _passed_routine(self, top: list[Token], key: str) -> bool:
        """Pass a routine, if `key` begins one. Its body runs when it is called, not now."""
        if key not in _ROUTINES or len(top) > _TOKENS_IN_ROUTINE_HEAD:
            return False
        head = " ".join(token.key for token in top)
        if not (_ROUTINE_HEAD.fullmatch(head) or (head == "ALTER" and self.dialect == "tsql")):
            return False
        ends_with_batch = self._delimiter or self._has_batches
        depth, brackets, previous, line = 0, 0, "", self._line_at(self._position)
        for kind, found in self._matches():
            brackets += (found[kind] == "(") - (found[kind] == ")")
            word = found[kind].upper() if kind in ("word", "sign") and brackets <= 0 else ""
            if kind == "batch_end" or (word == ";" and depth <= 0 and not ends_with_batch):
                return True
            if previous == "END":
                # These close blocks whose beginnings were not counted.
                depth += word in ("IF", "LOOP", "WHILE", "REPEAT", "FOR")
            elif previous == "BEGIN" and word in ("TRAN", "TRANSACTION"):
                depth -= 1
            else:
                depth += word in ("BEGIN", "CASE") and previous != "."
            depth -= word == "END" and previous != "."
            previous = word
        if depth > 0 and not ends_with_batch:
            raise InputError(f"{self.where}, line {line}: the {key.lower()} here lacks its END")
        return True


def _comment_text(sql: str) -> str:
    # MySQL hides newer syntax from older servers in `/*!`.
    return "" if sql.startswith(("/*!", "/*M!")) else " ".join(sql.strip("-#/* \t\n").split())


def _closed(groups: list[Token], key: str) -> Token | None:
    """Take off the group that `key` closes, if it closes one."""
    if key == ">" and groups[-1].key.endswith("<"):
        return groups.pop()
    if key in _CLOSERS:
        # What looked like the start of `MAP<...>` was a comparison.
        while len(groups) > 1 and groups[-1].key.endswith("<"):
            groups.pop()
        if groups[-1].key == _CLOSERS[key]:
            return groups.pop()
    return None


def _psql_command(line: int, command: str) -> Statement | None:
    """Of psql's commands only `\\connect` matters, and it does what `USE DATABASE` does."""
    found = re.match(r"""\\c(?:onnect)?\s+(?:.*dbname=)?["']?([^"';\n]+)""", command)
    if not found:
        return None
    words = [Token("word", word, word) for word in ("USE", "DATABASE")]
    return Statement(line, [*words, Token("quoted", found[1], text=found[1].strip())])


def committed(statements: Iterable[Statement]) -> Iterator[Statement]:
    """The statements that no `ROLLBACK` undoes."""
    pending: list[Statement] | None = None
    savepoints: dict[str, int] = {}
    for statement in statements:
        cursor = Cursor(statement.tokens)
        last_word = statement.tokens[-1].text.lower()
        if cursor.take("BEGIN", "START TRANSACTION"):
            pending = pending or []
        elif pending is None:
            yield statement
        elif cursor.take("SAVEPOINT"):
            savepoints[last_word] = len(pending)
        elif cursor.take("ROLLBACK TO", "ROLLBACK ? TO"):
            del pending[savepoints.get(last_word, len(pending)) :]
        elif cursor.take("ROLLBACK"):
            pending = None
        elif cursor.take("COMMIT", "END"):
            yield from pending
            pending = None
        else:
            pending.append(statement)
    yield from pending or ()
