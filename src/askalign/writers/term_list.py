"""A list of terms as it came, with each row's link added."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from askalign.alignment import Alignment
from askalign.readers.mappings.cells import guard_formula
from askalign.readers.terms.lists import TermList
from askalign.writers.rows import number, public_name
from askalign.writers.tables import write_table

_ADDED = ("target_code", "target_label", "relation", "probability", "decided_by")


def write_term_list(alignment: Alignment, terms: TermList, path: Path) -> None:
    """Every row is kept. A term with several links has a row for each."""
    # A workbook's cells are typed as text, so only delimited files need the guard.
    text = str if path.suffix.lower() == ".xlsx" else guard_formula

    def links(id: str) -> Iterator[Sequence[str]]:
        for pair in alignment.alternatives(id):
            if pair.chosen:
                target = text(pair.target), text(alignment.target[pair.target].label)
                yield *target, pair.relation, number(pair.probability), public_name(pair.decided_by)

    added: Sequence[str] = _ADDED
    while not set(added).isdisjoint(terms.header):
        added = [f"mapped_{name}" for name in added]
    rows = (
        (*row.cells, *link)
        for row in terms.rows
        for link in [*links(row.id)] or [[""] * len(added)]
    )
    write_table(path, [*terms.header, *added], rows)
