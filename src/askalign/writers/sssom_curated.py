"""Carrying the SSSOM sets that a job was given over into the set that it writes."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from askalign.alignment import Alignment, Correspondence
from askalign.errors import InputError
from askalign.questions import NO_PARTNER, PERSON, Ids
from askalign.readers.mappings.files import read_sssom_set
from askalign.readers.mappings.mapping_set import MappingSet, name_pairs
from askalign.readers.mappings.sssom import DECIDED_BY, SssomRow, SssomSet
from askalign.schema import Relation
from askalign.support.progress import logger
from askalign.writers.rows import chosen_or_decided

# Slots that a set may state once for all of its rows.
_INHERITED = (
    *("license", "creator_id", "creator_label", "mapping_date", "mapping_provider"),
    *("mapping_tool", "mapping_tool_version", "subject_source", "subject_source_version"),
    *("object_source", "object_source_version", "subject_type", "object_type"),
)

# A link's relation, or None for a rejection.
type Decision = Relation | None


def _decision(linked: bool | None, relation: Relation) -> Decision:
    return relation if linked else None


class CuratedSets:
    """The rows and metadata of the SSSOM files among `Alignment.known`.

    Every row is kept as it is, except askalign's own earlier predictions, which this run
    replaces, and rows that a person has since contradicted.
    """

    def __init__(self, alignment: Alignment) -> None:
        self._alignment = alignment
        self._decisions = {
            (pair.source, pair.target): _decision(pair.chosen, pair.relation)
            for pair in chosen_or_decided(alignment)
            if pair.decided_by == PERSON
        }
        self._sets: list[SssomSet] = []
        self.prefixes: dict[str, str] = {}
        # The pairs that a kept row speaks of, and those that a person's kept row settles.
        self.mentioned: set[Ids] = set()
        self.settled: set[Ids] = set()
        for path in dict.fromkeys(alignment.known):
            if found := read_sssom_set(path):
                self._add_prefixes(path, found.prefixes)
                self._sets.append(found._replace(rows=self._still_true(path, found)))

    def __bool__(self) -> bool:
        return bool(self._sets)

    @property
    def metadata(self) -> dict[str, Any]:
        """The first set's: the result is its next version."""
        return dict(self._sets[0].metadata) if self else {}

    @property
    def header(self) -> list[str]:
        return [name for found in self._sets for name in found.header]

    def rows(self, per_row: Collection[str]) -> Iterator[dict[str, str]]:
        """The kept rows. Each states what it inherited, where the merged set cannot."""
        merged = self.metadata
        for found in self._sets:
            inherited = {
                slot: "|".join(map(str, value)) if isinstance(value, list) else str(value)
                for slot in _INHERITED
                if (value := found.metadata.get(slot))
                and (slot in per_row or value != merged.get(slot))
            }
            for row in found.rows:
                yield inherited | {slot: cell for slot, cell in row.cells.items() if cell}

    def _add_prefixes(self, path: Path, prefixes: Mapping[str, str]) -> None:
        for name, namespace in prefixes.items():
            if self.prefixes.setdefault(name, namespace) != namespace:
                raise InputError(
                    f"{path}: its prefix {name} stands for something else in an earlier file, so "
                    "the two cannot be written as one set; rename it in one of them"
                )

    def _still_true(self, path: Path, found: SssomSet) -> list[SssomRow]:
        rows = [row for row in found.rows if not self._is_our_prediction(row)]
        meanings = [row.meaning for row in rows if row.meaning]
        resolved = MappingSet(str(path), meanings, prefixes=found.prefixes).resolve(
            self._alignment.source, self._alignment.target
        )
        outdated = self._outdated(resolved)
        gone = {old for old, row in zip(meanings, resolved, strict=True) if row in outdated}
        if outdated:
            pairs = name_pairs(sorted(row[:2] for row in outdated))
            logger.warning("note: %s: later decisions replace its rows on %s", path.name, pairs)
        kept = [row for row in resolved if row not in outdated]
        self.mentioned.update(row[:2] for row in kept)
        self.settled.update(row[:2] for row in kept if not row.predicted and row.match is not None)
        return [row for row in rows if row.meaning not in gone]

    def _outdated(self, rows: list[Correspondence]) -> set[Correspondence]:
        """The rows that contradict a decision which came from outside their set."""
        stated = [
            (row, _decision(row.match, row.relation)) for row in rows if row.match is not None
        ]
        own = {(row[:2], decision) for row, decision in stated if not row.predicted}
        later = {pair: now for pair, now in self._decisions.items() if (pair, now) not in own}
        sources, targets = self._alignment.no_partner
        for (source, target), now in list(later.items()):
            if now and source not in sources:
                later[source, NO_PARTNER] = None
            if now and target not in targets:
                later[NO_PARTNER, target] = None
        return {row for row, decision in stated if later.get(row[:2], decision) != decision}

    def _is_our_prediction(self, row: SssomRow) -> bool:
        """One with a remark, or that says what this job would not, may be a curator's edit."""
        if not (row.meaning and row.cells.get("comment", "").startswith(DECIDED_BY)):
            return False
        usual = row.meaning.relation is Relation.EXACT or self._alignment.relations
        return bool(
            row.meaning.predicted and row.meaning.match and usual and not row.meaning.comment
        )
