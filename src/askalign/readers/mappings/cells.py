"""What single cells of a mapping file mean: verdicts, relations, probabilities and ids."""

import math
import re
from functools import lru_cache
from unicodedata import normalize
from urllib.parse import quote, unquote

from askalign.errors import InputError
from askalign.schema import Relation

_YES = "yes y true t 1 match correct ok okay accept accepted approve approved confirmed ✓ ✔ ✅"
_NO = "no n false f 0 wrong incorrect reject rejected ✗ ✘ ❌"
_UNSURE = "unsure maybe skip pending ?"
# On a review sheet, this says that the element has no partner at all.
NO_MATCH = "no match"
VERDICTS: dict[str, bool | None] = {
    **dict.fromkeys(_YES.split(), True),
    **dict.fromkeys((*_NO.split(), NO_MATCH, "not a match", "not ok"), False),
    **dict.fromkeys((*_UNSURE.split(), "not sure", ""), None),
}

# `<` says that the source is narrower, and so that the target is broader.
_RELATION_WORDS = {
    Relation.EXACT: "= == ≡ exact equal equivalent equivalence same exactmatch sameas "
    "equivalentclass equivalentproperty",
    Relation.BROADER: "< <= broader broad wider broadmatch subclassof subpropertyof",
    Relation.NARROWER: "> >= narrower narrow narrowmatch",
    Relation.RELATED: "~ related close inexact relatedmatch closematch",
}
RELATIONS = {word: kind for kind, words in _RELATION_WORDS.items() for word in words.split()}
# Words that stand in a relation's place, but reject the pair or leave it open.
NON_RELATIONS = {
    **dict.fromkeys(("%", "!=", "≠", "disjoint", "disjointwith", "differentfrom"), False),
    "?": None,
}

# A spreadsheet runs such a cell as a formula, even after spaces or tabs. Apostrophes are counted
# in so that a name that starts with one reads back unchanged.
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_MINTED = re.compile(r"urn:askalign:(?:source|target):(.*)")


def quoted(text: str) -> str:
    """A cell for a message, cut to fit a line."""
    return repr(text[:80])


@lru_cache
def word(text: str) -> str:
    """A typed cell without its case, spacing, closing punctuation and emoji styling."""
    return " ".join(normalize("NFKC", text).casefold().split()).rstrip(".!\ufe0f") or text.strip()


def read_verdict(where: str, text: str) -> bool | None:
    try:
        return VERDICTS[word(text)]
    except KeyError:
        raise InputError(f"{where}: cannot read {quoted(text)}; write yes, no or unsure") from None


@lru_cache
def relation_word(text: str) -> str:
    """The key into RELATIONS: `skos:broadMatch`, its IRI and `Broad match` are all one."""
    return re.sub(r"[\s_'-]", "", re.split("[:#/]", word(text))[-1]) or text.strip()


def read_relation(where: str, text: str) -> tuple[bool | None, Relation]:
    """Whether the cell links the pair, and how. A blank is an equivalence."""
    if (key := relation_word(text) or "=") in RELATIONS:
        return True, RELATIONS[key]
    if key in NON_RELATIONS:
        return NON_RELATIONS[key], Relation.EXACT
    raise InputError(
        f"{where}: cannot read the relation {quoted(text)}; write {', '.join(Relation)}"
    )


def read_number(where: str, text: str, *, lowest: int = 0) -> float | None:
    """A number up to 1, which may have a decimal comma or be a percentage. None for a blank."""
    if not (text := text.strip()):
        return None
    try:
        value = float(text.rstrip("% \xa0").replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        value = math.nan
    if text.endswith("%"):
        value /= 100
    if not lowest <= value <= 1:
        raise InputError(f"{where}: {quoted(text)} is not a number from {lowest} to 1")
    return value


def guard_formula(text: str) -> str:
    """Keep a spreadsheet from running a cell.

    >>> guard_formula(" =1+1"), unguard_formula(guard_formula(" =1+1"))
    ("' =1+1", ' =1+1')
    """
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def mint_iri(side: str, id: str) -> str:
    """An IRI for an element that has none, such as a column."""
    return f"urn:askalign:{side}:{quote(id, safe='')}"


def id_of_iri(iri: str) -> str:
    return unquote(minted[1]) if (minted := _MINTED.fullmatch(iri)) else iri
