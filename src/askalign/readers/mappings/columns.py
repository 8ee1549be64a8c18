"""What each column of a table of pairs is for, and the refusal of those that nobody knows."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from askalign.errors import InputError
from askalign.readers.mappings.cells import RELATIONS, VERDICTS, quoted, relation_word, word
from askalign.readers.mappings.tables import SIDE_WORDS, Row, Table
from askalign.schema import Relation


class Role(Enum):
    SOURCE = auto()
    TARGET = auto()
    SOURCE_LABEL = auto()
    TARGET_LABEL = auto()
    # A partner that a person names in place of the one shown.
    CORRECT_SOURCE = auto()
    CORRECT_TARGET = auto()
    # A person's word. `chosen` is a program's, unless `decided_by` says otherwise.
    VERDICT = auto()
    CHOSEN = auto()
    DECIDED_BY = auto()
    SUGGESTION = auto()
    RELATION = auto()
    PROBABILITY = auto()
    COMMENT = auto()
    # These decide nothing: facts about either element, and about the row, such as its author.
    DESCRIPTION = auto()
    ANNOTATION = auto()


_SIDE = "|".join(word for words in SIDE_WORDS for word in words)
_SCORE = "probability|score|confidence|similarity|measure"
_FACT = "name|id|code|iri|context|description|definition|(data)?type|table|schema|examples?"
# Matched against whole header keys, in this order. The first column to fit a role takes it.
_HEADERS = [
    (role, re.compile(pattern))
    for role, pattern in (
        (Role.SOURCE_LABEL, "sourcelabel"),
        (Role.TARGET_LABEL, "targetlabel"),
        (Role.CORRECT_SOURCE, "correct(ed)?source"),
        (Role.CORRECT_TARGET, "correct(ed)?target"),
        (Role.DECIDED_BY, "decidedby"),
        (Role.CHOSEN, "chosen"),
        (Role.SUGGESTION, "suggestion"),
        (Role.RELATION, "relation(ship)?(type)?|predicate(id)?|equivalence|(match|mapping)type"),
        (Role.PROBABILITY, _SCORE),
        (Role.COMMENT, ".*(comment|note|remark)s?|reason|why|rationale"),
        (Role.DESCRIPTION, f"({_SIDE})(label|required|values|{_FACT})"),
        (Role.ANNOTATION, f"{_FACT}|{_SCORE}|author|reviewer|curator|method|tool|rank"),
        (Role.ANNOTATION, ".*date|(added|created|mapped|modified|updated)(by|on|at)"),
        (Role.VERDICT, "verdict"),
        (Role.VERDICT, ".*(verdict|decision).*"),
        (
            Role.VERDICT,
            "(is)?(match|answer|approved?|accept(ed)?|confirm(ed)?|correct|ok|valid|keep|status"
            "|label)(yn|yesno)?",
        ),
    )
]
# Several columns may have these roles.
_REPEATABLE = (Role.COMMENT, Role.DESCRIPTION, Role.ANNOTATION)
# A cross may be a tick or a refusal, so it is never read, but it does mark a column as verdicts.
_MARKS = {*VERDICTS, "x"} - {""}
_END_OF_CLAUSE = re.compile(r"[,;:(]|\s[-\u2013]|\.\s")
# A tab, a title or a subheading that turns the pairs below it into something other than a yes.
_NOT_ACCEPTED = re.compile(
    r"\W*(reject(ed|ions?|s)?|wrong|incorrect|unsure|doubtful|to (check|review)|"
    r"(not?|non|false)[ -](a )?match(es|ed|ing)?)( (pairs|matches|mappings))?\W*",
    re.IGNORECASE,
)
# In a remark or a heading, any of these may be all that says a pair is not accepted.
_OBJECTION = re.compile(
    r"\?|n['\u2019]t\b|\b(not?|never|cannot|nope|nah|unsure|maybe|perhaps|tb[cd]|todo|bad|false|"
    r"(wrong|incorrect|invalid|differ|unrelated|mismatch|mistake|reject|doubt|question|uncertain|"
    r"unclear|remove|delete|drop|ignore|exclude|skip)\w*|instead|should be|to (check|confirm))\b",
    re.IGNORECASE,
)


class Columns:
    """The roles of one table's columns."""

    def __init__(self, table: Table) -> None:
        self.where = table.where
        self._table = table
        source, target = table.id_columns
        self._places = {Role.SOURCE: [source], Role.TARGET: [target]}
        columns = range(1 if _numbers_its_rows(table) else 0, len(table.header))
        self._unknown = [at for at in columns if at not in (source, target)]
        for role, pattern in _HEADERS:
            fitting = [at for at in self._unknown if pattern.fullmatch(table.keys[at])]
            taken = self._places.get(role, [])
            if new := fitting if role in _REPEATABLE else fitting[: 1 - len(taken)]:
                self._places[role] = taken + new
                self._unknown = [at for at in self._unknown if at not in new]

    def __contains__(self, role: Role) -> bool:
        return role in self._places

    def records(self) -> Iterator[tuple[str, dict[Role, str]]]:
        """Where each row is, and its cells by role. A role with no column is blank."""
        blank = dict.fromkeys(Role, "")
        single = [(role, at[0]) for role, at in self._places.items() if role not in _REPEATABLE]
        comments = self._places.get(Role.COMMENT, [])
        for number, row in self._table.rows:
            record = blank.copy()
            for role, at in single:
                record[role] = row[at]
            if comments:
                record[Role.COMMENT] = "; ".join(filter(None, (row[at].strip() for at in comments)))
            yield self._table.at(number), record

    def check(self) -> None:
        """Refuse a table in which something that will not be read may decide a pair."""
        if Role.VERDICT in self:
            self._check_second_opinions()
        else:
            self._check_listing_means_yes()

    def _cells(self, columns: Sequence[int]) -> Iterator[tuple[int, Row, int]]:
        """The row's number, the row and the column of each cell that is filled."""
        for number, row in self._table.rows if columns else ():
            yield from ((number, row, at) for at in columns if row[at].strip())

    def _check_second_opinions(self) -> None:
        """Beside verdicts, other columns are harmless unless they give a verdict or a relation."""
        (verdicts,) = self._places[Role.VERDICT]
        for number, row, at in self._cells(self._unknown + self._places.get(Role.ANNOTATION, [])):
            said, key = word(row[at]), self._table.keys[at]
            named = at in self._unknown and re.search("verdict|decision", key)
            is_verdict = named or (said in _MARKS and not said.isdigit())
            if is_verdict and VERDICTS.get(said, said) != VERDICTS.get(word(row[verdicts])):
                raise self._refusal(number, at, row[at], "keep one column `verdict`")
            if Role.RELATION not in self and _is_other_relation(said):
                raise self._refusal(number, at, row[at], "call the column `relation`")

    def _check_listing_means_yes(self) -> None:
        """With no verdicts every row is a yes, so nothing in the table may go unread."""
        table = self._table
        if Role.SUGGESTION in self or "sourcecontext" in table.keys:
            raise InputError(f"{table.where}: a review sheet needs exactly one column `verdict`")
        subheadings = [" ".join(row) for _, row in table.rows if not row[table.id_columns[1]]]
        titles = [*table.titles, *(text for text in subheadings if text.rstrip().endswith(":"))]
        objections = (title for title in titles if _OBJECTION.search(title))
        for title in (*filter(_NOT_ACCEPTED.fullmatch, (*titles, *subheadings)), *objections):
            raise InputError(
                f"{table.where}: pairs under {quoted(title.strip())} would count as accepted; "
                "add a column `verdict` with yes or no"
            )
        for number, row, at in self._cells(self._unknown):
            raise self._refusal(number, at, row[at], "if it holds decisions, call it `verdict`")
        # Reviewers also write verdicts under their names, or open a remark with "wrong, ask Bo".
        remarks = self._places.get(Role.COMMENT, []) + self._places.get(Role.ANNOTATION, [])
        for number, row, at in self._cells(remarks):
            opening = word(_END_OF_CLAUSE.split(row[at], maxsplit=1)[0])
            if opening in _MARKS and not VERDICTS.get(opening) and not opening.isdigit():
                raise self._refusal(number, at, row[at], "add a column `verdict`")
            if Role.RELATION not in self and _is_other_relation(opening):
                raise self._refusal(number, at, row[at], "add a column `relation`")
        if Role.CHOSEN not in self and Role.RELATION not in self:
            for number, row, at in self._cells(self._places.get(Role.COMMENT, [])):
                is_pair = all(row[side].strip() for side in table.id_columns)
                if is_pair and _OBJECTION.search(row[at].lower().replace("no doubt", "")):
                    raise self._refusal(number, at, row[at], "add a column `verdict`")

    def _refusal(self, number: int, at: int, cell: str, advice: str) -> InputError:
        name = self._table.header[at].strip()
        column = f"under {quoted(name)}" if name else f"in the unnamed column {at + 1}"
        if at in self._unknown:
            advice += "; if it holds remarks, call it `comment`"
        return InputError(
            f"{self._table.at(number)}: cannot tell what {quoted(cell)} {column} means for the "
            f"pair; {advice}"
        )


def _is_other_relation(text: str) -> bool:
    return RELATIONS.get(relation_word(text), Relation.EXACT) is not Relation.EXACT


def _numbers_its_rows(table: Table) -> bool:
    """Whether the first column counts the rows, as a data frame's index does."""
    cells = [row[0].strip() for _, row in table.rows]
    counts = ([str(start + at) for at in range(len(cells))] for start in (0, 1))
    return table.keys[0] in ("", "unnamed0", "index", "row", "no", "nr") and cells in counts
