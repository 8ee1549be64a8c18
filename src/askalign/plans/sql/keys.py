"""New keys: the same numbers for the same source keys, in every engine."""

from askalign.plans.sql.binding import KeyMap
from askalign.plans.sql.engine import POSTGRES, SQLITE, Engine, Inexpressible, literal
from askalign.plans.tables import Type


def numbered(engine: Engine, key_map: KeyMap, old_keys: str, after: int = 0) -> str:
    """A query with each distinct `old_key` of another, and its `new_key`, counted from `after`."""
    if key_map.key.type is Type.UUID:
        if engine.name == SQLITE:
            raise Inexpressible("a UUID")
        new = f"CAST(MD5({literal(key_map.table.name + ':')} || old_key) AS UUID)"
    else:
        # Shortest first, so that 9 comes before 10; then by bytes, which no locale changes.
        order = "LENGTH(old_key), old_key" + ' COLLATE "C"' * (engine.name == POSTGRES)
        new = f"{after} + " * bool(after) + f"ROW_NUMBER() OVER (ORDER BY {order})"
    distinct = f"SELECT DISTINCT old_key FROM ({old_keys}) AS every WHERE old_key IS NOT NULL"
    return f"SELECT old_key, {new} AS new_key FROM ({distinct}) AS keys"
