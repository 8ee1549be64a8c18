"""The whole result as JSON, for programs."""

import json
import math
from dataclasses import asdict

from askalign.alignment import Alignment
from askalign.readers.mappings.json_result import VERSION
from askalign.writers.rows import HEADER, chosen_or_decided, every_pair, reasons, rows


def to_json(alignment: Alignment, *, all: bool) -> str:
    """A line for each key and each pair, which is easy to compare and quick to write."""
    encode = json.JSONEncoder(ensure_ascii=False, default=float).encode
    pairs, lines = every_pair(alignment) if all else chosen_or_decided(alignment), []
    for row, parts in zip(rows(alignment, pairs), reasons(alignment, pairs, digits=6), strict=True):
        fields = dict(zip(HEADER, row, strict=True))
        if comment := alignment.comments.get((fields["source"], fields["target"])):
            fields["comment"] = comment
        fields["reasons"] = {
            why: part for why, part in zip(alignment.contributions, parts, strict=True) if part
        }
        lines.append("\n    " + encode(fields))
    document = {
        "version": VERSION,
        "source": alignment.source.name,
        "target": alignment.target.name,
        "unmatched": {
            "source": [element.id for element in alignment.unmatched_sources],
            "target": [element.id for element in alignment.unmatched_targets],
        },
        "no_partner": {
            "source": sorted(alignment.no_partner[0]),
            "target": sorted(alignment.no_partner[1]),
        },
        "expected_wrong": alignment.expected_wrong,
        "expected_missed": alignment.expected_missed,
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
    head = "".join(f'  "{key}": {encode(value)},\n' for key, value in document.items())
    return f'{{\n{head}  "pairs": [{",".join(lines)}\n  ]\n}}\n'
