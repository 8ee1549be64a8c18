"""Mapping files, review sheets and recorded answers."""

import json
import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote
lazy from xml.etree import ElementTree

from askalign.alignment import Correspondence
from askalign.errors import InputError
from askalign.questions import PERSON, TYPED_VERDICTS, Judgement, Verdict
from askalign.readers.files import WORKBOOKS, Text, ending, read_xml, reading
from askalign.readers.ontologies.graph import OWL, RDF, RDFS, SKOS
from askalign.readers.tables.dictionary import plain_header
from askalign.readers.tables.grids import (
    HEAD_ROWS,
    Grid,
    Numbered,
    cell_text,
    encodable,
    find_header,
    sheets,
    with_header,
)
from askalign.support.progress import logger
lazy from askalign.readers.yaml_text import load_yaml

# A row's cells by their plain headers, and where it is.
Record = tuple[str, Mapping[str, str]]

_SIDES = [
    (source + noun, target + noun)
    for source, target in map(str.split, ("source target", "src tgt", "from to", "old new"))
    for noun in ("", "entity", "column", "field", "id", "iri", "name")
] + [("subjectid", "objectid"), ("srcentity", "tgtcandidates"), ("entity1", "entity2")]
_VERDICT_HEADER = re.compile(r"^(.*verdict.*|decision)$")
_SCORES = ("probability", "score", "confidence", "similarity")
_EQUIVALENCES = re.compile(r"(^|[:#/])(exactMatch|equivalentClass|equivalentProperty|sameAs)$")
_RELATIONS = {"=": True, "Equivalence": True, "?": None, "%": False}
_MINTED = re.compile(r"urn:askalign:(?:source|target):(.*)")
_BUILT_IN = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "skos": SKOS}


def _probability(where: str, text: str) -> float | None:
    if not (text := text.strip()):
        return None
    try:
        value = float(text.rstrip("% ").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise InputError(f"{where}: {text[:80]!r} is not a number from 0 to 1")
    return value


def _verdict(where: str, text: str) -> bool | None:
    if (word := text.strip().lower().rstrip(".!")) not in TYPED_VERDICTS:
        raise InputError(f"{where}: cannot read {text[:80]!r}; write yes, no or unsure")
    return TYPED_VERDICTS[word]


def _plain_id(iri: str) -> str:
    return unquote(found[1]) if (found := _MINTED.fullmatch(iri)) else iri


def _predicted(decided_by: str) -> bool:
    return decided_by.strip().lower() != PERSON


def _headed(
    where: str, rows: Iterator[Numbered], head: list[Numbered]
) -> tuple[Grid, Sequence[str]] | None:
    """The table under a header that names two sides, and those two names."""
    likely = find_header([row for _, row in head[:HEAD_ROWS]]) if head else 0
    for at, (_, row) in enumerate(head):
        names = {*(header := [*map(plain_header, row)])}
        sides = next(filter(names.issuperset, _SIDES), None)
        # Further down a bare list, `from,to` is a pair like any other.
        if sides and (at <= likely or sum(map(bool, header)) > 3):
            grid = with_header(where, rows, head, at)
            # Without its verdicts, every row of a review sheet would count as accepted.
            grid.header = [_VERDICT_HEADER.sub("verdict", name) for name in header]
            if grid.header.count("verdict") != 1 and {"suggestion", "verdict"} & {*grid.header}:
                raise InputError(f"{where}: a review sheet needs exactly one column `verdict`")
            return grid, sides
    return None


def _records(path: Path) -> Iterator[Record]:
    """The rows of a table of pairs, with their two sides under `source` and `target`."""
    headed, bare = [], []
    for sheet, rows, _ in sheets(path):
        # SSSOM's metadata can be long.
        head = list(islice(rows, 5000))
        if found := _headed(f"{path}, sheet {sheet}" if sheet else str(path), rows, head):
            headed.append(found)
        else:
            bare.append(chain(head, rows))
    # Beside a review sheet, other lists of pairs are for information.
    for grid, sides in [found for found in headed if "verdict" in found[0].header] or headed:
        for number, row in grid.rows:
            record = dict(zip(grid.header[::-1], row[::-1], strict=True))
            record["source"], record["target"] = (record[side] for side in sides)
            yield f"{grid.where}, row {number}", record
    for at, (number, row) in enumerate(() if headed else chain(*bare)):
        if len(row) < 2 or any(row[3:]):
            raise InputError(
                f"{path}, row {number}: expected a source, a target and perhaps a score, "
                "or a header with `source` and `target`"
            )
        if at or plain_header(row[-1]) not in _SCORES or len(row) == 2:
            cells = zip(("source", "target", "score"), row, strict=False)
            yield f"{path}, row {number}", dict(cells)


def _ids(record: Mapping[str, str]) -> tuple[str, str]:
    """Without the apostrophe that guards against formulas. In our own files, spaces count."""
    ours = "decidedby" in record or "verdict" in record
    source, target = (
        re.sub(r"^'(?='*[=+\-@])", "", record[side] if ours else record[side].strip())
        for side in ("source", "target")
    )
    return source, target


def _row(where: str, record: Mapping[str, str], source: str, target: str) -> Correspondence:
    score = next((record[n] for n in _SCORES if n in record), "")
    probability = _probability(where, score)
    if "verdict" in record:
        return Correspondence(source, target, _verdict(where, record["verdict"]), probability)
    said = next((record[name] for name in ("chosen", "match", "answer") if name in record), "yes")
    predicted = _predicted(record.get("decidedby", PERSON))
    return Correspondence(source, target, _verdict(where, said), probability, predicted)


def _table(path: Path, candidates: bool, left_out: Counter[str]) -> Iterator[Correspondence]:
    prefixes = None
    for where, record in _records(path):
        source, target = _ids(record)
        if not source.strip():
            continue
        if "tgtcandidates" in record and (candidates or "tgtentity" not in record):
            listed = re.findall(r"""'([^']+)'|"([^"]+)\"""", record["tgtcandidates"])
            # Sorted, because the right answer often has a fixed place in the list.
            for id in sorted({"".join(quoted) for quoted in listed} - {"UnMatched"}):
                yield Correspondence(source, id, None)
        elif "subjectid" in record and "predicateid" in record:
            prefixes = prefixes or _BUILT_IN | _curie_map(path)
            yield from _sssom(where, record, prefixes, left_out)
        elif target.strip() and not (target == "UnMatched" and "srcentity" in record):
            yield _row(where, record, source, target)


def _curie_map(path: Path) -> dict[str, str]:
    block = []
    for line in () if ending(path) in WORKBOOKS else Text(path).lines():
        # A spreadsheet pads these lines with separators, and may quote them.
        line = line.rstrip("\t,;\r\n")
        line = line[1:-1].replace('""', '"') if line.startswith('"#') else line
        if line and not line.startswith("#"):
            break
        block.append(line[1:])
    where, metadata = f"{path} (SSSOM metadata)", "\n".join(block)
    # The metadata may instead be in a file of its own, beside the table.
    beside = path.with_name(path.name.removesuffix(".gz")).with_suffix(".yml")
    if not metadata.strip() and beside.is_file():
        where, metadata = str(beside), Text(beside).read()
    found = load_yaml(where, metadata).get("curie_map")
    return {k: v for k, v in found.items() if isinstance(v, str)} if isinstance(found, dict) else {}


def _sssom(
    where: str, record: Mapping[str, str], prefixes: Mapping[str, str], left_out: Counter[str]
) -> Iterator[Correspondence]:
    def expand(curie: str) -> str:
        prefix, _, local = curie.partition(":")
        if prefix in prefixes:
            return _plain_id(prefixes[prefix] + local)
        if prefix == "urn" or local.startswith("//"):
            return _plain_id(curie)
        raise InputError(f"{where}: the prefix of {curie[:80]!r} is not in the curie_map")

    ids = _ids(record)
    if any(id.endswith("NoTermFound") or not id for id in ids):
        return
    if not _EQUIVALENCES.search(predicate := record["predicateid"].strip()):
        left_out[predicate] += 1
        return
    probability = _probability(where, record.get("confidence", ""))
    if (rejected := record.get("predicatemodifier", "").strip()).lower() not in ("", "not"):
        raise InputError(f"{where}: the predicate_modifier {rejected[:80]!r} must be Not or blank")
    if rejected and probability is not None:
        probability = round(1 - probability, 12)
    manual = record.get("mappingjustification", "").strip().endswith("ManualMappingCuration")
    yield Correspondence(expand(ids[0]), expand(ids[1]), not rejected, probability, not manual)


def _alignment_rdf(path: Path, left_out: Counter[str]) -> Iterator[Correspondence]:
    def local(name: str) -> str:
        return name.rpartition("}")[2]

    with reading(path, ElementTree.ParseError):
        nodes = list(ElementTree.fromstring(read_xml(path)).iter())
    if not any(local(node.tag) == "Alignment" for node in nodes):
        raise InputError(f"{path}: this XML has no Alignment element, so it is not a mapping")
    for number, cell in enumerate((node for node in nodes if local(node.tag) == "Cell"), 1):
        where = f"{path}, cell {number}"
        part = {}
        for child in cell:
            named = (
                v
                for n in (child, *child)
                for k, v in n.items()
                if local(k) in ("resource", "about")
            )
            part[local(child.tag)] = next(named, (child.text or "").strip())
        if not (part.get("entity1") and part.get("entity2")):
            raise InputError(f"{where}: entity1 and entity2 must each name one element")
        if (relation := part.get("relation", "=")) not in _RELATIONS:
            left_out[relation] += 1
            continue
        yield Correspondence(
            _plain_id(part["entity1"]),
            _plain_id(part["entity2"]),
            _RELATIONS[relation],
            _probability(where, part.get("measure", "")),
            _predicted(part.get("decidedBy", PERSON)),
        )


def _json(text: Text) -> Iterator[Correspondence]:
    with reading(text.path, ValueError):
        whole = json.loads(text.read())
    pairs = whole.get("pairs") if isinstance(whole, dict) else whole
    if not isinstance(pairs, list):
        raise InputError(f'{text.path}: expected a list under "pairs"')
    for number, pair in enumerate(pairs, 1):
        where = f"{text.path}, pair {number}"
        if not (isinstance(pair, dict) and pair.get("source") and pair.get("target")):
            raise InputError(f'{where}: expected an object with "source" and "target"')
        record = {plain_header(key): encodable(cell_text(value)) for key, value in pair.items()}
        yield _row(where, record, record["source"], record["target"])


def _read(path: Path, candidates: bool) -> list[Correspondence]:
    left_out: Counter[str] = Counter()
    text = None if ending(path) in WORKBOOKS else Text(path)
    if text and re.match(r"\s*<([?!]|[\w:]+[\s>])", text.head):
        rows = list(_alignment_rdf(path, left_out))
    elif text and ending(path) == ".json":
        rows = list(_json(text))
    else:
        rows = list(_table(path, candidates, left_out))
    if left_out:
        kinds = ", ".join(f"{count:,} of {kind[:80]!r}" for kind, count in left_out.most_common(5))
        logger.warning("note: %s: left out pairs that are not equivalences: %s", path.name, kinds)
    return rows


def read_mapping(path: str | os.PathLike[str]) -> list[Correspondence]:
    """The pairs that a mapping file or a review sheet accepts, rejects or leaves open."""
    return _read(Path(path), candidates=False)


def read_candidates(path: str | os.PathLike[str]) -> list[Correspondence]:
    """The pairs of a mapping file, or all those that a Bio-ML candidates file offers."""
    return _read(Path(path), candidates=True)


def read_recorded(path: str | os.PathLike[str]) -> dict[tuple[str, str], Judgement]:
    """A model's answers: `source`, `target`, `answer` and perhaps `confidence`."""
    answers = {}
    for where, record in _records(Path(path)):
        if "answer" not in record:
            raise InputError(f"{path}: recorded answers need the header source, target, answer")
        if (word := record["answer"].strip().lower()) in (Verdict.PASSED, Verdict.FAILED):
            verdict = Verdict(word)
        else:
            verdict = {True: Verdict.YES, False: Verdict.NO, None: Verdict.UNSURE}[
                _verdict(where, word)
            ]
        answers[_ids(record)] = Judgement(
            verdict, _probability(where, record.get("confidence", ""))
        )
    return answers
