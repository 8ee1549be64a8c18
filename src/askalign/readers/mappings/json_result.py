"""askalign's JSON result, of either version, or a bare list of objects like its pairs."""

import json
from typing import Any

from askalign.alignment import Correspondence
from askalign.errors import InputError
from askalign.questions import NO_PARTNER
from askalign.readers.files import Text, check_width, reading
from askalign.readers.mappings.cells import guard_formula
from askalign.readers.mappings.tables import Table

VERSION = 2


def read_json_result(text: Text) -> tuple[Table, list[Correspondence]]:
    """The pairs, as the table that they would be in a CSV file, and the elements with none."""
    with reading(text.path, ValueError):
        document = json.loads(text.read())
    if not isinstance(document, dict):
        document = {"pairs": document}
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise InputError(f"{text.path}: is of version {version}; upgrade askalign to read it")
    if not isinstance(pairs := document.get("pairs"), list):
        raise InputError(f'{text.path}: expected a list under "pairs"')
    header = dict.fromkeys(("source", "target"))
    for number, pair in enumerate(pairs, 1):
        if not (isinstance(pair, dict) and pair.get("source") and pair.get("target")):
            raise InputError(
                f'{text.path}, pair {number}: expected an object with "source" and "target"'
            )
        header |= dict.fromkeys(key for key in pair if key != "reasons")
        check_width(text.path, len(header))
    rows = [[guard_formula(_text(pair.get(key))) for key in header] for pair in pairs]
    table = Table(str(text.path), list(header), list(enumerate(rows, 1)), row_noun="pair")
    return table, _no_partner(text, document.get("no_partner", {}))


def _text(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # JSON can spell half of an emoji, which no output could hold.
    return text.encode(errors="replace").decode()


def _no_partner(text: Text, ids: Any) -> list[Correspondence]:
    if not (isinstance(ids, dict) and all(isinstance(side, list) for side in ids.values())):
        raise InputError(f'{text.path}: expected lists of ids under "no_partner"')
    return [
        *(Correspondence(_text(id), NO_PARTNER) for id in ids.get("source", []) if id),
        *(Correspondence(NO_PARTNER, _text(id)) for id in ids.get("target", []) if id),
    ]
