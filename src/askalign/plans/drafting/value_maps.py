"""The part of a value map that spelling alone settles. The rest is for a verifier or a person."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from askalign.plans.drafting.guess import words
from askalign.plans.plan import UNDECIDED
from askalign.plans.sql.functions import FALSE_WORDS, TRUE_WORDS

# These say that there is no value, at least where a number or a date should be.
PLACEHOLDERS = {"na", "n/a", "#n/a", "nan", "nat", "null", "(null)", "none", "\\n", "<na>"}
PLACEHOLDERS |= {"-", "--", "\u2013", "\u2014", "?", ".", "0000-00-00", "0000-00-00 00:00:00"}
_OPPOSITES = (("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"), ("1", "0"))


def truth(value: str) -> bool | None:
    return True if value.lower() in TRUE_WORDS else False if value.lower() in FALSE_WORDS else None


def truth_words(cells: Sequence[str]) -> tuple[str, str]:
    """How a template writes true and false, even if its rows have only one of them."""
    seen = next(cell for cell in cells if truth(cell) is not None)
    pair = next((pair for pair in _OPPOSITES if seen.lower() in pair), _OPPOSITES[0])
    case = str.upper if seen.isupper() else str.title if seen.istitle() else str.lower
    return case(pair[0]), case(pair[1])


def _loose(value: str) -> str:
    """Without case, accents or spacing. Signs stay: A+ is not A-, and 1.5 is not 15."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", value) if not unicodedata.combining(c)
    )
    return re.sub(r"[\s_]+|(?<=[^\W\d])[-./]+(?=[^\W\d])|\.$", "", letters.casefold())


def respelt(values: Sequence[str], permitted: Sequence[str]) -> dict[str, str]:
    """The values that are permitted ones, as they stand or in another case or spacing."""
    counts, exact = Counter(map(_loose, permitted)), set(permitted)
    loose = {_loose(value): value for value in permitted if counts[_loose(value)] == 1}
    found = {value: value if value in exact else loose.get(_loose(value)) for value in values}
    return {value: partner for value, partner in found.items() if partner is not None}


def _abbreviates(short: str, long: str) -> bool:
    initials = "".join(word[0] for word in words(long).split())
    start = len(short) in (1, 3, 4) and _loose(long).startswith(_loose(short)) and " " not in long
    return short.isalpha() and len(short) < len(long) and (start or short.lower() == initials)


def onto(values: Sequence[str], permitted: Sequence[str], *, label: str = "") -> dict[str, str]:
    """Each value's partner among the permitted ones, or UNDECIDED.

    Args:
        label: The target column's name. A value that it contains means true: `Temporary` for
            `is_temporary`.

    >>> onto(["M", "f", "X", "Male"], ["female", "male", "unknown"])
    {'M': 'male', 'f': 'female', 'X': '???', 'Male': 'male'}
    """
    found = respelt(values, permitted)
    rest = [value for value in values if value not in found and value.lower() not in PLACEHOLDERS]
    meaning = {truth(value): value for value in permitted}
    if True in meaning and False in meaning:
        # 1 among 1 and 2, or N among N and S, is a code and no answer.
        if all(truth(value) is not None or len(value) > 2 for value in rest):
            found |= {value: meaning[truth(value)] for value in rest if truth(value) is not None}
        named = set(words(label).split())
        # In `not_active` or `no_mail`, a word stands for its opposite.
        named = set() if named & {"not", "no", "non"} else named
        for value in (value for value in rest if value not in found):
            plain = re.sub(r"^(in|un|non|not|no) ?", "", words(value))
            if words(value) in named or plain in named:
                found[value] = meaning[words(value) in named]
    rest = [value for value in rest if value not in found]
    options = {
        value: [p for p in permitted if _abbreviates(value, p) or _abbreviates(p, value)]
        for value in rest
    }
    unique = {value: partners[0] for value, partners in options.items() if len(partners) == 1}
    claims = Counter({_loose(value): partner for value, partner in unique.items()}.values())
    unique = {value: partner for value, partner in unique.items() if claims[partner] == 1}
    # One initial that fits may be chance, as M is among H and M for hombre and mujer.
    if len(set(unique.values())) > 1 or len(unique) == len(rest):
        found |= unique
    return {value: found.get(value, UNDECIDED) for value in values}
