"""Evidence from kinds of value: as declared, as the data shows, and as a name suggests."""

import re

import numpy as np

from askalign.matchers.candidates import Candidates, Features
from askalign.schema import DataType, Element, Kind
from askalign.support.arrays import Floats

# What the words of a name say that its column holds. The first that fits counts.
_ROLES = {
    "flag": r"^(is|has|can|allow|enable|show|use)\b.|\b(flag|indicator|ind|yn|enabled|active)$",
    "time": r"(date|time|timestamp|\b(at|on|since|start|end|stop|until))$|^(date|time)\b"
    r"|\b(date|datetime|timestamp)\b|\b(created|updated|modified|added|expires)$",
    "quantity": r"^(number|num|no|total|count) .|\b(amount|quantity|count|total|price|cost|fees?"
    r"|balance|weight|rate|percent|sum|length|width|height|size|score|age|debit|credit)( \d+)?$",
    "identifier": r"\b(identifier|no|key|reference|number|uuid|guid)( \d+)?$|^identifier\b",
    "category": r"\b(code|type|status|state|category|class|kind|level|mode|unit|currency)( \d+)?$",
    "name": r"\b(name|title|label|subject)( \d+)?$",
    "prose": r"\b(description|notes?|comments?|remarks?|text|body|message|memo|content|details?)$",
    "address": r"\b(url|uri|link|website|email|path|image|file)$",
}
_PATTERNS = [re.compile(pattern) for pattern in _ROLES.values()]
# How readily a role holds each type: boolean, integer, number, date and text.
_TYPES = (DataType.BOOLEAN, DataType.INTEGER, DataType.NUMBER, DataType.DATE, DataType.TEXT)
_HOLDS = np.array(
    [
        [1, 0.7, 0, 0, 0.4],
        [0, 0.4, 0.1, 1, 0.4],
        [0.1, 1, 1, 0, 0.2],
        [0, 1, 0.2, 0, 0.8],
        [0.5, 0.7, 0, 0, 1],
        [0, 0.1, 0, 0, 1],
        [0, 0, 0, 0, 1],
        [0, 0, 0, 0, 1],
    ]
)
_LONG_TEXT = re.compile(r"text|clob|\(max\)", re.I)
# Stands in for the length of a text without a limit.
_UNLIMITED = 2000


def compare(candidates: Candidates) -> Features:
    """Whether the two elements hold the same kind of value."""
    index, ends = candidates.index, candidates.ends
    exact = np.array([_type(element) for element in index.elements], int)
    family = np.where(exact == _TYPES.index(DataType.INTEGER), exact + 1, exact)[ends]
    known = (family >= 0).all(axis=0)
    features = {
        "other family of type": -1.0 * (known & (family[0] != family[1])),
        "other type": -1.0 * (known & (exact[ends[0]] != exact[ends[1]])),
        "same type": 1.0 * (known & (exact[ends[0]] == exact[ends[1]])),
    }
    columns = index.are(Kind.COLUMN)
    if not columns.any():
        return features

    roles = np.array([_role(" ".join(label)) for label in index.labels])
    roles[~columns] = -1
    # Data that is dates or truth values says more than a name does.
    roles[exact == _TYPES.index(DataType.DATE)] = list(_ROLES).index("time")
    roles[(exact == _TYPES.index(DataType.BOOLEAN)) & (roles < 0)] = list(_ROLES).index("flag")
    role, types = roles[ends], exact[ends]
    misfit = ((role >= 0) & (types[::-1] >= 0)) * (_HOLDS[role, types[::-1]] - 1)
    features |= {
        "same role": 1.0 * ((role[0] == role[1]) & (role[0] >= 0)),
        "other role": -1.0 * ((role[0] != role[1]) & (role >= 0).all(axis=0)),
        "type suits the role": misfit.min(axis=0),
    }
    for name in ("flag", "time", "quantity", "identifier"):
        has = role == list(_ROLES).index(name)
        features[f"{name} on one side"] = -1.0 * (has[0] != has[1])
        features[f"{name} on both sides"] = 1.0 * (has[0] & has[1])
    lengths = np.array([_log_length(element) for element in index.elements])[ends]
    features["declared lengths"] = np.nan_to_num(1.5 - np.abs(lengths[0] - lengths[1]))
    return features


def _role(label: str) -> int:
    return next((number for number, role in enumerate(_PATTERNS) if role.search(label)), -1)


def _type(element: Element) -> int:
    """One leading zero makes a column of codes text, which its twin without any is not."""
    digits = element.values and all(shape.isdecimal() for shape in element.values.shapes)
    type = DataType.INTEGER if digits and element.type is DataType.TEXT else element.type
    return _TYPES.index(type) if type in _TYPES else -1


def _log_length(element: Element) -> Floats | float:
    declared = element.declaration
    if declared is None or element.type is not DataType.TEXT:
        return np.nan
    unlimited = _UNLIMITED if _LONG_TEXT.search(declared.sql_type) else np.nan
    return float(np.log(min(declared.length or unlimited, _UNLIMITED)))
