"""SSSOM: a table of mappings under a block of YAML metadata."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from askalign.alignment import Correspondence
from askalign.errors import InputError
from askalign.questions import NO_PARTNER
from askalign.readers.files import WORKBOOKS, Text, ending
from askalign.readers.mappings.cells import (
    NON_RELATIONS,
    RELATIONS,
    VERDICTS,
    id_of_iri,
    quoted,
    read_number,
    relation_word,
    unguard_formula,
    word,
)
from askalign.readers.mappings.contents import Contents
from askalign.readers.mappings.tables import Table
from askalign.schema import Relation
lazy from askalign.readers.yaml_text import load_yaml

# The prefixes that a set may use without declaring them.
BUILT_IN_PREFIXES = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
}
# How askalign's own comments start. A person's remark may follow, after a semicolon.
DECIDED_BY = "decided by "
# `reviewer_agreement` runs from -1 to 1. Nearer to 0 than this, the reviewer was unsure.
MIN_AGREEMENT = 0.5
_BY_A_PERSON = ("ManualMappingCuration", "MappingReview")


class SssomRow(NamedTuple):
    # By the file's own headers, untouched.
    cells: dict[str, str]
    # None if it says nothing that a job can use, such as "not broader".
    meaning: Correspondence | None


class SssomSet(NamedTuple):
    """A whole file, so that it can be written again with nothing lost."""

    metadata: dict[str, Any]
    prefixes: dict[str, str]
    header: list[str]
    rows: list[SssomRow]

    def contents(self) -> Contents:
        """Where curators say several things of a pair that can all be true, the closest link.

        "Not exact" and "broader" make it broader; "exact" and a cross-reference make it exact.
        """
        rows = [row.meaning for row in self.rows if row.meaning]
        links = {(*row[:2], row.relation) for row in rows if row.match and not row.predicted}

        def is_implied(row: Correspondence) -> bool:
            closer: Sequence[Relation] = ()
            if row.match is False:
                closer = (Relation.BROADER, Relation.NARROWER, Relation.RELATED)
            elif row.match and row.relation is Relation.RELATED:
                closer = (Relation.EXACT, Relation.BROADER, Relation.NARROWER)
            return any((*row[:2], relation) in links for relation in closer)

        return Contents([row for row in rows if not is_implied(row)], prefixes=self.prefixes)


def is_sssom(table: Table) -> bool:
    return {"subjectid", "predicateid", "objectid"} <= set(table.keys)


def read_sssom(path: Path, table: Table) -> SssomSet:
    metadata = _metadata(path)
    declared = metadata.get("curie_map")
    prefixes = {
        name: namespace
        for name, namespace in (declared.items() if isinstance(declared, dict) else ())
        if isinstance(name, str) and isinstance(namespace, str)
    }
    known = BUILT_IN_PREFIXES | prefixes
    rows = []
    for (where, record), (_, cells) in zip(table.records(), table.rows, strict=True):
        row = dict(zip(table.header, cells, strict=True))
        _refuse_verdicts(where, row)
        rows.append(SssomRow(row, _meaning(where, record, known)))
    return SssomSet(metadata, prefixes, [name for name in table.header if name], rows)


def _metadata(path: Path) -> dict[str, Any]:
    block = []
    for line in () if ending(path) in WORKBOOKS else Text(path).lines():
        # A spreadsheet pads these lines with separators, and may quote them.
        line = line.rstrip("\t,;\r\n")
        line = line[1:-1].replace('""', '"') if line.startswith('"#') else line
        if line and not line.startswith("#"):
            break
        block.append(line[1:])
    where, text = f"{path} (SSSOM metadata)", "\n".join(block)
    # The metadata may instead be in a file of its own, beside the table.
    beside = path.with_name(path.name.removesuffix(".gz")).with_suffix(".yml")
    if not text.strip() and beside.is_file():
        where, text = str(beside), Text(beside).read()
    return load_yaml(where, text)


def _refuse_verdicts(where: str, row: Mapping[str, str]) -> None:
    """A set may have columns of its own, but a "no" in one of them must not be passed over."""
    for header, cell in row.items():
        # Short cells are as likely to be initials or numbers, and the slots hold labels.
        rejects = len(cell) > 1 and VERDICTS.get(word(cell)) is False
        is_label = header.lower().startswith(("subject", "object", "predicate", "match_"))
        if (rejects and not is_label) or (cell.strip() and not header):
            raise InputError(
                f"{where}: cannot tell what {quoted(cell)} under {quoted(header)} means for the "
                "pair; SSSOM rejects one with `Not` under predicate_modifier"
            )


def _meaning(
    where: str, record: Mapping[str, str], prefixes: Mapping[str, str]
) -> Correspondence | None:
    curies = [unguard_formula(record[end].strip()) for end in ("subjectid", "objectid")]
    # A mapping of a literal has a label in place of an id.
    if not all(curies):
        return None
    source, target = (_expand(where, curie, prefixes) for curie in curies)
    if not (predicate := relation_word(record["predicateid"])):
        raise InputError(f"{where}: has no predicate_id")
    # Any other predicate is a link of another kind, which rules out an equivalence.
    relation = RELATIONS.get(predicate, Relation.RELATED)
    match: bool | None = True
    probability = read_number(where, record.get("confidence", ""))
    if probability == 0:
        match = None

    if negated := _is_negated(where, record):
        if relation is not Relation.EXACT or not (source and target):
            return None
        match, probability = False, None if probability is None else round(1 - probability, 12)
    elif predicate in NON_RELATIONS:
        match, relation, probability = NON_RELATIONS[predicate], Relation.EXACT, None

    by_person = record.get("mappingjustification", "").strip().endswith(_BY_A_PERSON)
    agreement = read_number(where, record.get("revieweragreement", ""), lowest=-1)
    if agreement is not None:
        by_person = True
        if agreement < MIN_AGREEMENT:
            # To dispute a rejection, or that there is no partner, is not yet to accept a pair.
            rejects = agreement <= -MIN_AGREEMENT and not negated and source and target
            match, probability = False if rejects else None, None
    if not (source or target):
        return None
    comment = unguard_formula(record.get("comment", "").strip())
    return Correspondence(
        source,
        target,
        match=match,
        probability=probability,
        predicted=not by_person,
        relation=relation,
        comment=comment.partition(";")[2].strip() if comment.startswith(DECIDED_BY) else comment,
    )


def _is_negated(where: str, record: Mapping[str, str]) -> bool:
    modifier = record.get("predicatemodifier", "").strip()
    if modifier.lower() not in ("", "not"):
        raise InputError(f"{where}: the predicate_modifier {quoted(modifier)} must be Not or blank")
    return bool(modifier)


def _expand(where: str, curie: str, prefixes: Mapping[str, str]) -> str:
    prefix, _, local = curie.partition(":")
    if curie.endswith("NoTermFound"):
        return NO_PARTNER
    if prefix in prefixes:
        return id_of_iri(prefixes[prefix] + local)
    if prefix == "urn" or local.startswith("//"):
        return id_of_iri(curie)
    raise InputError(f"{where}: the prefix of {quoted(curie)} is not in the curie_map")
