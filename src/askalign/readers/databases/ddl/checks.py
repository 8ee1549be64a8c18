"""The values that a CHECK constraint permits."""

from collections.abc import Sequence

from askalign.readers.databases.ddl.tokens import Cursor, Token, split, to_sql, unwrapped

type Permitted = dict[str, list[str]]

# What may follow the first word of a type after `::`.
_TYPE_TAILS = ("VARYING", "PRECISION", "WITH TIME ZONE", "WITHOUT TIME ZONE", "(", "[")


def _without_casts(tokens: Sequence[Token]) -> Sequence[Token]:
    """PostgreSQL prints `x` as `((x)::character varying)::text`."""
    kept = []
    cursor = Cursor(unwrapped(tokens))
    while cursor:
        if cursor.take("::"):
            cursor.dotted()
            while cursor.take(*_TYPE_TAILS):
                pass
        else:
            kept.append(cursor.next())
    return _without_casts(kept) if len(kept) == 1 and kept[0].key == "(" else kept


def _literals(items: Sequence[Sequence[Token]]) -> list[str] | None:
    """The values of the items, or None if any of them is not a plain value."""
    values = []
    for item in map(_without_casts, items):
        match item:
            case [token] if token.is_text or token.key in ("TRUE", "FALSE"):
                values.append(token.text)
            case [Token(kind="number")] | [Token(key="-"), Token(kind="number")]:
                values.append(to_sql(item))
            case [Token(key="NULL")]:
                pass
            case _:
                return None
    return values


def _comparison(tokens: Sequence[Token]) -> Permitted:
    values: list[str] | None = None
    match tokens[1:]:
        case [Token(key="IN"), Token(key="(", inside=items)]:
            values = _literals(split(items))
        case [Token(key="="), Token(key="ANY"), array]:
            match _without_casts([array]):
                case [Token(key="ARRAY"), Token(key="[", inside=items)]:
                    values = _literals(split(items))
        case [Token(key="="), *value] if value and value[0].kind != "quoted":
            values = _literals([value])
        case [Token(key="IS"), Token(key="NULL")]:
            values = []
    match _without_casts(tokens[:1]):
        case [column] if column.is_name and values is not None:
            return {column.text.lower(): values}
    return {}


def permitted_values(condition: Sequence[Token]) -> Permitted:
    """For each column that `condition` confines to a list: its name in lower case, and the list."""
    condition = _without_casts(condition)
    if any(token.key == "CASE" for token in condition):
        return {}
    permitted: Permitted = {}
    if len(parts := split(condition, "OR")) > 1:
        # A column is confined only if every alternative confines it.
        first, *others = alternatives = [*map(permitted_values, parts)]
        for name in first:
            if all(name in other for other in others):
                permitted[name] = [value for found in alternatives for value in found[name]]
    elif len(parts := split(condition, "AND")) > 1:
        for part in parts:
            for name, values in permitted_values(part).items():
                permitted[name] = both(permitted.get(name, values), values)
    else:
        permitted = _comparison(condition)
    return permitted


def both(first: Sequence[str], second: Sequence[str]) -> list[str]:
    """The values that two lists both permit, in the order of the first."""
    allowed = set(second)
    return [value for value in dict.fromkeys(first) if value in allowed]
