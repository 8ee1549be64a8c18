"""Our own mapping files: TSV, CSV and JSON."""

from __future__ import annotations

import json
import math
from dataclasses import asdict
from pathlib import Path

from askalign.alignment import Alignment
from askalign.writers.rows import HEADER, cell, columns, decided, reasons, records
from askalign.writers.tables import write_delimited


def write_plain(alignment: Alignment, path: Path, delimiter: str, *, all: bool) -> None:
    rows = zip(*columns(alignment, all=all).values(), strict=True)
    write_delimited(path, HEADER, ([cell(value) for value in row] for row in rows), delimiter)


def to_json(alignment: Alignment, *, all: bool) -> str:
    pairs = decided(alignment, all=all)
    document = {
        "version": 1,
        "source": alignment.source.name,
        "target": alignment.target.name,
        "pairs": [
            record | {"reasons": reasons(alignment, pair, 6)}
            for pair, record in zip(pairs, records(alignment, pairs), strict=True)
        ],
        "unmatched": {
            "source": [element.id for element in alignment.unmatched_sources],
            "target": [element.id for element in alignment.unmatched_targets],
        },
        "expected_errors": alignment.expected_errors,
        "spending": [
            spent._asdict()
            | {
                "budget": None if math.isinf(spent.budget.amount) else asdict(spent.budget),
                "cost": asdict(spent.cost),
            }
            for spent in alignment.spending
        ],
        "notes": alignment.notes,
    }
    return json.dumps(document, ensure_ascii=False, indent=2, default=float) + "\n"
