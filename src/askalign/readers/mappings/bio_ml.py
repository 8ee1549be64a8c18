"""The Bio-ML track's references and candidate lists."""

import re
from collections.abc import Iterator

from askalign.alignment import Correspondence
from askalign.readers.mappings.tables import Table

UNMATCHED = "UnMatched"
# The candidates are a Python literal, which is never evaluated.
_QUOTED = re.compile(r"""'([^']+)'|"([^"]+)\"""")


def has_candidates(table: Table) -> bool:
    return {"srcentity", "tgtcandidates"} <= set(table.keys)


def read_bio_ml(table: Table, *, candidates: bool) -> Iterator[Correspondence]:
    """Either each source's candidates, which do not give the answer away, or the answers."""
    for _, record in table.records():
        if not (source := record["srcentity"].strip()):
            continue
        if candidates or "tgtentity" not in record:
            ids = {"".join(id) for id in _QUOTED.findall(record["tgtcandidates"])} - {UNMATCHED}
            # Sorted, because the right answer often has a fixed place in the list.
            yield from (Correspondence(source, id, None) for id in sorted(ids))
        elif (target := record["tgtentity"].strip()) not in ("", UNMATCHED):
            yield Correspondence(source, target)
