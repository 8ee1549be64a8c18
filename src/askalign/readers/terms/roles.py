"""Which column of a list of terms holds the codes, which the labels, and so on."""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

from askalign.errors import InputError
from askalign.schema import Scope
from askalign.text.tokens import phrase


class Role(StrEnum):
    CODE = "code"
    LABEL = "label"
    SYNONYMS = "synonyms"
    PARENT = "parent"
    DESCRIPTION = "description"
    FREQUENCY = "frequency"
    OBSOLETE = "obsolete"
    # Shown with the term, as `specimen: serum`.
    CONTEXT = "context"
    # Neither matched on nor shown, but kept when the list is written out again.
    IGNORE = "ignore"


# The header, or the headers, that the user gives each role to.
type Columns = Mapping[str, str | Sequence[str]]

# Patterns for a header in lower case, with single spaces between its words. A column takes the
# first role that fits, so `parent code` is no code. Within a role, earlier patterns win.
_LABEL_WORDS = "label|name|title|term|display|text|bezeichnung|libell[eé]"
_HEADERS = {
    Role.IGNORE: [r"(target|mapped)( .*)?|(valid|created|modified|updated)( .*)|(.* )?date"],
    Role.OBSOLETE: [r"(is |owl )?(obsolete|deprecated)"],
    Role.PARENT: [
        r"(parents?|broader|subclass of|sub class of|is a) ?(code|id|uri|iri)?s?",
        r"(.* )?(parents?|broader)( .*)?",
        r"(full |category )?path|hierarchy|breadcrumbs?",
    ],
    Role.SYNONYMS: [
        r"(.* )?(synonyms?|alias(es)?|aka|also known as"
        r"|(alt\w*|other|related) ?(label|name|term)s?)( ?\d+| .*)?"
    ],
    Role.FREQUENCY: [
        r"(.* )?(frequency|freq|count|occurrences|usage|volume|uses)|n|(n|num|number of) .*"
    ],
    Role.CODE: [
        r"(source |concept |term |local )?id",
        r"(source |concept |term |local )?code|notation|curie|uri|iri|identifier",
        r"(?!(domain|vocabulary|concept class|unit) )(.* )?(code|id|num|number|no|nr|key|sku)",
        r"(?!zip|post|bar)\w+code",
        r"(icd|loinc|snomed|cpt|atc|naics|nace|isic|sic|soc|isco|hs|unspsc) ?\d*( ?cm)?",
    ],
    Role.LABEL: [
        rf"(preferred |pref ?|source |concept |term |long common )?({_LABEL_WORDS})",
        rf"(.* )?({_LABEL_WORDS})( \w\w)?|concept|item",
        # Code lists often call the label a description.
        r"(.* )?(description|descr?)( \w\w)?",
    ],
    Role.DESCRIPTION: [
        r"(.* )?(definitions?|descriptions?|descr?)( \w\w)?",
        r"meaning|scope notes?",
    ],
}
_SEVERAL = (Role.SYNONYMS, Role.CONTEXT, Role.IGNORE)
# Tables of other things have codes and names too, but more columns beside them than this.
_MAX_HINTED_CONTEXT = 2


def parse_columns(settings: Iterable[str]) -> Columns:
    """The command line's form of `Columns`.

    >>> parse_columns(["label=Test name", "ignore=Owner", "ignore=Cost"])
    {'label': ['Test name'], 'ignore': ['Owner', 'Cost']}
    """
    columns: dict[str, list[str]] = {}
    for setting in settings:
        role, equals, header = setting.partition("=")
        if not equals:
            raise InputError(f"{setting!r}: give a role and a header, such as label=Name")
        columns.setdefault(role, []).append(header)
    return columns


def column_roles(
    header: Sequence[str], columns: Columns, *, where: str, first_cells: Sequence[str] = ()
) -> list[Role]:
    """Each column's role: as given in `columns`, or else by its header.

    A role given as "" is one that no column has. There may be no label. Where no header
    names the code, a first column is the code if its `first_cells` are distinct and unspaced.

    >>> [*map(str, column_roles(["Test ID", "Test name", "Unit"], {}, where="tests.csv"))]
    ['code', 'label', 'context']
    """
    headers = [_plain(cell) for cell in header]
    roles, settled = _given_roles(header, columns, where)
    for role, patterns in _HEADERS.items():
        fitting = [
            at
            for pattern in patterns
            for at, text in enumerate(headers)
            if at not in roles and re.fullmatch(pattern, text)
        ]
        if role not in settled or role is Role.IGNORE:
            roles |= dict.fromkeys(fitting if role in _SEVERAL else fitting[:1], role)
        # A second code, or the parent's name beside its code, would only mislead as context.
        if role in (Role.PARENT, Role.CODE):
            roles = dict.fromkeys(fitting, Role.IGNORE) | roles
    found = [roles.get(at, Role.CONTEXT) for at in range(len(header))]
    has_header = bool(roles) or not any(headers)
    could_be_code = len(found) > 1 and found[0] is Role.CONTEXT and 0 not in roles
    if could_be_code and Role.CODE not in {*found, *settled} and _are_codes(first_cells):
        found[0] = Role.CODE
    # The one column left may be called after what it lists: `Diagnosis`. By itself, though, that
    # could as well be the first term of a list without a header.
    if (
        has_header
        and Role.LABEL not in found
        and found.count(Role.CONTEXT) == 1
        and Role.CONTEXT not in settled
    ):
        found[found.index(Role.CONTEXT)] = Role.LABEL
    return found


def looks_like_terms(header: Sequence[str]) -> bool:
    """Whether a table's headers are those of a list of terms. Good for a hint, and no more.

    >>> looks_like_terms(["code", "label", "parent"]), looks_like_terms(["id", "name", "email"])
    (True, False)
    """
    roles = column_roles(header, {}, where="")
    headers = dict(zip(roles, map(_plain, header), strict=True))
    if Role.LABEL not in roles or len(roles) < 2 or roles.count(Role.CONTEXT) > _MAX_HINTED_CONTEXT:
        return False
    coded = headers.get(Role.CODE, "").endswith("code") or headers[Role.LABEL] in ("label", "term")
    return coded or Role.PARENT in roles or Role.SYNONYMS in roles


def synonym_scope(header: str) -> Scope:
    """How closely the names in a column of synonyms stand for their term.

    >>> synonym_scope("hasBroadSynonym"), synonym_scope("Aliases")
    (<Scope.BROAD: 'broad'>, <Scope.EXACT: 'exact'>)
    """
    loose = (Scope.BROAD, Scope.NARROW, Scope.RELATED)
    return next((scope for scope in loose if scope in _plain(header).split()), Scope.EXACT)


def _are_codes(cells: Sequence[str]) -> bool:
    return 1 < len(cells) == len(set(cells)) and all(len(cell.split()) == 1 for cell in cells)


def _plain(header: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", phrase(header[:200])))


def _given_roles(
    header: Sequence[str], columns: Columns, where: str
) -> tuple[dict[int, Role], set[Role]]:
    """The roles that the user gave, by position, and every role that they spoke of."""
    roles: dict[int, Role] = {}
    settled = set()
    for name, given in columns.items():
        if name.strip().lower() not in Role:
            raise InputError(f"unknown role {name!r} for a column: use {', '.join(Role)}")
        settled.add(role := Role(name.strip().lower()))
        headers = [*filter(None, [given] if isinstance(given, str) else given)]
        if len(headers) > 1 and role not in _SEVERAL:
            raise InputError(f"{where}: only one column can be the {role}")
        for wanted in headers:
            if roles.setdefault(_position(header, wanted, where), role) is not role:
                raise InputError(f"{where}: the column {wanted!r} is given two roles")
    return roles, settled


def _position(header: Sequence[str], wanted: str, where: str) -> int:
    """The column with this header, in any case or spacing; or else with this number, from 1."""
    for spell in (str.strip, _plain):
        if spell(wanted) and spell(wanted) in (spelt := [*map(spell, header)]):
            return spelt.index(spell(wanted))
    if wanted.strip() in (numbers := [str(at + 1) for at in range(len(header))]):
        return numbers.index(wanted.strip())
    raise InputError(f"{where}: has no column {wanted!r}; its headers are {', '.join(header)}")
