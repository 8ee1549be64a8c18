"""Suites written and labelled by a language model, for kinds of job that few public ones have.

Each text file's first lines explain it. `write_suites` turns them into ordinary inputs.
"""

import json
import random
from collections import defaultdict
from itertools import combinations, zip_longest
from pathlib import Path

from askalign.writers import write_table

SUITES = (
    "everyday",
    "warehouses",
    "standards",
    "templates",
    "small-ontologies",
    "thesauri",
    "translated",
)
_XSD = ("string", "int", "date", "boolean", "float")
_TURTLE = """\
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


def write_suites(data: Path) -> None:
    _everyday(data / "tables" / "everyday")
    _warehouses(data / "tables" / "warehouses")
    _standards(data / "tables" / "standards")
    _templates(data / "tables" / "templates")
    _ontologies(data / "ontologies")
    _translated(data / "ontologies" / "translated")


def _sections(name: str) -> dict[str, list[str]]:
    sections = {}
    for line in Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections


def _fields(line: str) -> list[str]:
    return [field.strip() for field in line.split("|")]


def _write_columns(file: Path, columns) -> None:
    names, values = zip(*columns, strict=True)
    write_table(file, names, zip_longest(*values))


def _write_reference(folder: Path, pairs) -> None:
    write_table(folder / "reference.tsv", ["source", "target"], pairs)


def _everyday(suite: Path) -> None:
    """Each subject as two tables of data, and twice as one table against a dictionary."""
    rng = random.Random(0)
    for subject, lines in _sections("everyday").items():
        rows = list(map(_fields, lines))
        for form in ("data", "data-again", "dictionary", "dictionary-again"):
            folder = suite / f"{subject}-{form}"
            # Each side lacks some columns, and some names happen to be the same.
            left, right = ([row for row in rows if rng.random() < 0.8] for _ in "st")
            flip = form.endswith("again")
            own = {row[0]: row[flip] for row in rows}
            other = {row[0]: row[flip ^ (rng.random() < 0.8)] for row in rows}
            columns = [(own[row[0]], row[3].split(";")[: 3 + flip]) for row in left]
            _write_columns(folder / "source.csv", columns)
            if form.startswith("data"):
                prefix = ""
                columns = [(other[row[0]], row[-1].split(";")[3 - flip : 6]) for row in right]
                _write_columns(folder / "target.csv", columns)
            else:
                prefix = f"{subject}."
                entries = [(subject, other[row[0]], row[2]) for row in right]
                write_table(folder / "target.csv", ["table", "column", "description"], entries)
            pairs = [(own[row[0]], prefix + other[row[0]]) for row in left if row in right]
            _write_reference(folder, pairs)


def _warehouses(suite: Path) -> None:
    """Each pair of databases whole, and its two most closely related tables alone."""
    databases = {}
    for title, lines in _sections("databases").items():
        rows = databases[title] = []
        table = about = ""
        for line in lines:
            if line.startswith(" "):
                name, type, description, targets = [*_fields(line), ""][:4]
                rows.append((table, name, type, description, about, targets.split()))
            else:
                table, about = _fields(line)

    def write(folder, *sides):
        header = ["table", "column", "type", "description", "table_description"]
        for role, rows in zip(("source", "target"), sides, strict=True):
            write_table(folder / f"{role}.csv", header, [row[:5] for row in rows])
        ids = {f"{row[0]}.{row[1]}" for row in sides[1]}
        pairs = [(f"{row[0]}.{row[1]}", id) for row in sides[0] for id in row[5] if id in ids]
        _write_reference(folder, pairs)

    for subject in dict.fromkeys(title[:-2] for title in databases):
        source, target = databases[f"{subject} a"], databases[f"{subject} b"]
        write(suite / subject, source, target)
        feeds = [(row[0], id.partition(".")[0]) for row in source for id in row[5]]
        left, right = max(feeds, key=feeds.count)
        write(
            suite / f"{subject}-{left}",
            [row for row in source if row[0] == left],
            [row for row in target if row[0] == right],
        )


def _standards(suite: Path) -> None:
    sections = {title: list(map(_fields, lines)) for title, lines in _sections("standards").items()}
    for title, rows in sections.items():
        subject, _, number = title.rpartition(" ")
        if number != "standard":
            folder = suite / f"{subject}-{number}"
            for role, columns in ("source", rows), ("target", sections[f"{subject} standard"]):
                _write_columns(folder / f"{role}.csv", [(c[0], c[1].split(";")) for c in columns])
            _write_reference(folder, [(r[0], id) for r in rows for id in "".join(r[2:]).split()])


def _templates(suite: Path) -> None:
    tables = {}
    for title, lines in _sections("templates").items():
        rows = tables[title] = []
        for column in "; ".join(lines).split("; "):
            head, _, values = column.partition("=")
            name, _, fills = head.partition(">")
            rows.append(
                (name, values.split("|") if values else [], fills.split("+") if fills else [])
            )
    for title, rows in tables.items():
        subject, _, number = title.rpartition(" ")
        if number != "template":
            folder = suite / f"{subject}-{number}"
            for role, columns in ("source", rows), ("target", tables[f"{subject} template"]):
                _write_columns(folder / f"{role}.csv", [column[:2] for column in columns])
            _write_reference(folder, [(name, id) for name, _, fills in rows for id in fills])


def _ontologies(root: Path) -> None:
    subjects = defaultdict(list)
    for title, lines in _sections("ontologies").items():
        thesaurus = title.endswith(" thesaurus")
        subject, _, team = title.removesuffix(" thesaurus").rpartition(" ")
        suite = "thesauri" if thesaurus else "small-ontologies"
        subjects[root / suite, subject].append((team, *_turtle(team, lines, thesaurus)))
    for (suite, subject), versions in subjects.items():
        for (a, source, left), (b, target, right) in combinations(versions, 2):
            folder = suite / f"{subject}-{a}{b}"
            _write_reference(folder, [(left[tag], right[tag]) for tag in left if tag in right])
            (folder / "source.ttl").write_text(source, encoding="utf-8")
            (folder / "target.ttl").write_text(target, encoding="utf-8")


def _translated(suite: Path) -> None:
    """A small ontology, with its labels in another language, against its subject's other two."""
    ontologies = _sections("ontologies")
    for title, lines in _sections("translations").items():
        subject, team, language = title.split()
        labels = dict(entry.split("=") for line in lines for entry in line.split("; "))
        source, left = _turtle(team, ontologies[f"{subject} {team}"], False)
        for name, label in labels.items():
            source += f'<http://example.org/{team}#{name}> rdfs:label "{label}"@{language} .\n'
        for other in sorted(set("abc") - {team}):
            target, right = _turtle(other, ontologies[f"{subject} {other}"], False)
            folder = suite / f"{subject}-{team}{other}-{language}"
            _write_reference(folder, [(left[tag], right[tag]) for tag in left if tag in right])
            (folder / "source.ttl").write_text(source, encoding="utf-8")
            (folder / "target.ttl").write_text(target, encoding="utf-8")


def _turtle(team: str, lines: list[str], thesaurus: bool) -> tuple[str, dict[str, str]]:
    """An ontology's text, and the IRI that bears each tag."""
    base = f"http://example.org/{team}#"
    statements, tagged, above = [], {}, []
    for number, line in enumerate(lines):
        text, _, tag = line.strip().partition(" = ")
        if text.startswith("."):
            name, *ends = text[1:].split()
            facts = ["a owl:ObjectProperty"] + [
                f"rdfs:{role} " + (f"xsd:{end}" if end in _XSD else f"<{base}{end}>")
                for role, end in zip(("domain", "range"), ends, strict=True)
                if end != "-"
            ]
        else:
            name = f"c{number}" if thesaurus else text
            above[(len(line) - len(line.lstrip())) // 2 :] = [name]
            link = "skos:broader" if thesaurus else "rdfs:subClassOf"
            facts = [f"{link} <{base}{parent}>" for parent in above[-2:-1]]
            label, *others = map(json.dumps, _fields(text))
            facts += (
                [f"a skos:Concept; skos:prefLabel {label}", *(f"skos:altLabel {o}" for o in others)]
                if thesaurus
                else ["a owl:Class"]
            )
        statements.append(f"<{base}{name}> {'; '.join(facts)} .\n")
        if tag:
            tagged[tag] = base + name
    return _TURTLE + "".join(statements), tagged
