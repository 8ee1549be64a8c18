"""SSSOM, the ontology community's table of mappings."""

import re
import uuid
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

lazy import yaml

from askalign.alignment import Alignment, Pair
from askalign.errors import InputError
from askalign.questions import NO_PARTNER, PERSON, Side
from askalign.readers.mappings.cells import guard_formula
from askalign.readers.mappings.sssom import BUILT_IN_PREFIXES, DECIDED_BY
from askalign.schema import Relation
from askalign.writers.iris import CurieMap
from askalign.writers.rows import every_pair, number, public_name
from askalign.writers.sssom_curated import CuratedSets
from askalign.writers.tables import write_delimited

_PREDICATES = {
    Relation.EXACT: "skos:exactMatch",
    Relation.BROADER: "skos:broadMatch",
    Relation.NARROWER: "skos:narrowMatch",
    Relation.RELATED: "skos:relatedMatch",
}
_REQUIRED = ("subject_id", "predicate_id", "object_id", "mapping_justification")
# In the specification's order.
_SLOTS = (
    *("subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id"),
    *("object_label", "mapping_justification", "author_id", "author_label", "license"),
    *("subject_source_version", "object_source_version", "mapping_tool", "mapping_tool_version"),
    *("confidence", "comment"),
)
_UNSPECIFIED_LICENSE = "https://w3id.org/sssom/license/unspecified"
_ORCID = re.compile(r"(?:orcid:|https?://orcid\.org/)?((?:\d{4}-){3}\d{3}[\dX])")
_URL = re.compile(r"https?://\S+")


def check_license(license: str | None) -> None:
    if license is not None and not _URL.fullmatch(license):
        raise InputError(
            f"the licence {license!r} must be a URL, such as "
            "https://creativecommons.org/licenses/by/4.0/"
        )


def write_sssom(
    alignment: Alignment, path: Path, *, all: bool, author: str | None, license: str | None
) -> None:
    """Write the rows of any curated sets that the job was given, and then the new ones."""
    curated = CuratedSets(alignment)
    curies = CurieMap(curated.prefixes, (alignment.source, alignment.target))
    provenance = {
        "license": license,
        "subject_source_version": alignment.source.version,
        "object_source_version": alignment.target.version,
        "mapping_tool": "askalign",
        "mapping_tool_version": version("askalign"),
    }
    provenance = {slot: value for slot, value in provenance.items() if value}
    title = f"{alignment.source.name} to {alignment.target.name}"
    fresh: dict[str, Any] = {"mapping_set_title": title, **provenance}
    metadata = curated.metadata if curated else fresh
    # A curated set's metadata describes its own rows, so new rows state where they differ.
    per_row = {slot: _cell(str(v)) for slot, v in provenance.items() if metadata.get(slot) != v}
    per_row |= _author(author, curies)

    pairs = [
        pair
        for pair in _statements(alignment, all=all)
        if pair[:2] not in (curated.settled if pair.decided_by == PERSON else curated.mentioned)
    ]
    new = [row | per_row for row in _rows(alignment, pairs, curies)]
    records = [*curated.rows(per_row if new else ()), *new]
    # The specification asks for no empty columns.
    filled = dict.fromkeys(slot for record in records for slot, cell in record.items() if cell)
    ours = (slot for slot in _SLOTS if slot in filled or slot in _REQUIRED)
    header = list(dict.fromkeys((*curated.header, *ours, *filled)))
    rows = [[record.get(slot, "") for slot in header] for record in records]

    metadata["curie_map"] = curies.used
    metadata.setdefault("license", _UNSPECIFIED_LICENSE)
    # Made from the content, so that the same run gives the same bytes.
    content = repr((curies.used, rows))
    metadata.setdefault("mapping_set_id", uuid.uuid5(uuid.NAMESPACE_URL, content).urn)
    write_delimited(path, header, rows, "\t", _preamble(metadata))


def _statements(alignment: Alignment, *, all: bool) -> Iterator[Pair]:
    """Links, and the noes that somebody said. A pair that merely lacks evidence is no statement."""
    for pair in every_pair(alignment):
        if pair.chosen or (pair.rejected and (all or pair.decided_by == PERSON)):
            yield pair
    sources, targets = map(sorted, alignment.no_partner)
    alone = [(id, NO_PARTNER) for id in sources if id in alignment.source]
    alone += [(NO_PARTNER, id) for id in targets if id in alignment.target]
    yield from (Pair(*ids, probability=1.0, chosen=True, decided_by=PERSON) for ids in alone)


def _rows(alignment: Alignment, pairs: list[Pair], curies: CurieMap) -> Iterator[dict[str, str]]:
    @cache
    def end(side: Side, id: str) -> dict[str, str]:
        slot, schema = (("subject", alignment.source), ("object", alignment.target))[side]
        if id == NO_PARTNER:
            none = BUILT_IN_PREFIXES["sssom"] + "NoTermFound"
            return {f"{slot}_id": curies.of_iri(none, new_prefix="sssom")}
        curie = curies.of_element(schema[id], side.name.lower())
        return {f"{slot}_id": curie, f"{slot}_label": _cell(schema[id].label)}

    for pair in pairs:
        how = "ManualMappingCuration" if pair.decided_by == PERSON else "CompositeMatching"
        decided_by = DECIDED_BY + public_name(pair.decided_by)
        comment = alignment.comments.get((pair.source, pair.target), "")
        if not comment or pair.decided_by != PERSON:
            comment = f"{decided_by}; {comment}" if comment else decided_by
        yield {
            **end(Side.SOURCE, pair.source),
            **end(Side.TARGET, pair.target),
            "predicate_id": _PREDICATES[pair.relation if pair.chosen else Relation.EXACT],
            "predicate_modifier": "" if pair.chosen else "Not",
            "mapping_justification": f"semapv:{how}",
            # The confidence in the row's statement, which may be that the two differ.
            "confidence": number(pair.probability if pair.chosen else 1 - pair.probability),
            "comment": _cell(comment),
        }


def _cell(text: str) -> str:
    return guard_formula(" ".join(text.split()))


def _author(author: str | None, curies: CurieMap) -> dict[str, str]:
    if not author:
        return {}
    if orcid := _ORCID.fullmatch(author):
        return {"author_id": curies.of_iri(f"https://orcid.org/{orcid[1]}", new_prefix="orcid")}
    if _URL.fullmatch(author):
        return {"author_id": curies.of_iri(author, new_prefix="author")}
    return {"author_label": _cell(author)}


def _preamble(metadata: dict[str, Any]) -> str:
    # Metadata is read as text, and this is the one slot that has to be a number.
    if re.fullmatch(r"\d*\.?\d+", confidence := str(metadata.get("mapping_set_confidence"))):
        metadata = metadata | {"mapping_set_confidence": float(confidence)}
    text = yaml.safe_dump(metadata, width=float("inf"), allow_unicode=True)
    return "".join(f"#{line}\n" for line in text.removesuffix("\n").split("\n"))
