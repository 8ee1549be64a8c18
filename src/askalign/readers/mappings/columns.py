"""What each column of a table of pairs is for, and the refusal of those that nobody knows."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from askalign.errors import InputError
from askalign.readers.mappings.cells import VERDICTS, quoted, word
from askalign.readers.mappings.tables import SIDE_WORDS, Table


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
    # Facts about either element, or about who made the row and when. They decide nothing.
    DESCRIPTION = auto()


_SIDE = "|".join(word for words in SIDE_WORDS for word in words)
_FACT = "label|name|id|code|iri|context|description|definition|(data)?type|table|schema|examples?"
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
        (Role.PROBABILITY, "probability|score|confidence|similarity|measure"),
        (Role.COMMENT, ".*(comment|note|remark)s?|reason|why|rationale"),
        (Role.DESCRIPTION, f"({_SIDE})({_FACT}|required|values)|{_FACT.removeprefix('label|')}"),
        (Role.DESCRIPTION, "author|reviewer|curator|.*(edby|edon|edat|date)|method|tool|rank|row"),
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
_REPEATABLE = (Role.COMMENT, Role.DESCRIPTION)
# A cross may be a tick or a refusal, so it is never read, but it does mark a column as verdicts.
_MARKS = {*VERDICTS, "x"} - {""}
# A tab, a title or a subheading that turns the pairs below it into something other than a yes.
_NOT_ACCEPTED = re.compile(
    r"\W*(reject(ed|ions?|s)?|wrong|incorrect|unsure|doubtful|to (check|review)|"
    r"(not?|non|false)[ -](a )?match(es|ed|ing)?)( (pairs|matches|mappings))?\W*",
    re.IGNORECASE,
)


class Columns:
    """The roles of one table's columns."""

    def __init__(self, table: Table) -> None:
        self._table = table
        source, target = table.id_columns
        self._places = {Role.SOURCE: [source], Role.TARGET: [target]}
        self._unknown = [at for at in range(len(table.header)) if at not in (source, target)]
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

    def _check_second_opinions(self) -> None:
        """Beside verdicts, other columns are harmless unless they hold verdicts of their own."""
        (verdicts,) = self._places[Role.VERDICT]
        for at in self._unknown:
            named = re.search("verdict|decision", self._table.keys[at])
            for number, row in self._table.rows:
                said, verdict = word(row[at]), VERDICTS.get(word(row[verdicts]))
                is_verdict = said and (named or (said in _MARKS and not said.isdigit()))
                if is_verdict and VERDICTS.get(said, said) != verdict:
                    raise self._refusal(number, at, row[at], "keep one column `verdict`")

    def _check_listing_means_yes(self) -> None:
        """With no verdicts every row is a yes, so nothing in the table may go unread."""
        table, advice = self._table, "if it holds decisions, call the column `verdict`"
        if Role.SUGGESTION in self or "sourcecontext" in table.keys:
            raise InputError(f"{table.where}: a review sheet needs exactly one column `verdict`")
        subheadings = (" ".join(row) for _, row in table.rows if not row[table.id_columns[1]])
        for title in filter(_NOT_ACCEPTED.fullmatch, (*table.titles, *subheadings)):
            raise InputError(
                f"{table.where}: pairs under {quoted(title.strip())} would count as accepted; "
                "add a column `verdict` with yes or no"
            )
        comments = self._places.get(Role.COMMENT, [])
        # Reviewers also write their verdicts under their names, or in a remark: "wrong, ask Bo".
        people = [at for at, key in enumerate(table.keys) if key in ("reviewer", "curator")]
        for number, row in table.rows:
            for at in self._unknown:
                if row[at].strip():
                    raise self._refusal(number, at, row[at], advice)
            for at in (*comments, *people):
                opening = word(re.split(r"[,;:(]|\s[-\u2013]|\.\s", row[at])[0])
                if opening in _MARKS and not VERDICTS.get(opening) and not opening.isdigit():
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
