"""The jobs that the link model is fitted and scored on.

Beside the curated cases there are invented classifications, and pairs of ontologies from which
terms are held out. In an invented file, a target's parent is its code without the last character.
A source is a department, or under it `group: leaf; leaf`, each followed by its links.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from askalign.alignment import Correspondence
from askalign.readers import read_mapping, read_schema
from askalign.schema import Element, Kind, Link, LinkType, Name, Relation, Schema

SIGNS = dict(zip("=<>~", Relation, strict=True))
HELD_OUT_SHARE, HELD_OUT_SOURCES = 0.55, 1200
# Each job that is fitted on gets this share of rows on another subject, which have no link.
STRAY_SHARE = 0.08


@dataclass(frozen=True)
class Job:
    name: str
    source: Schema
    target: Schema
    # Every acceptable link of each covered source. The target "" says that it has none.
    links: dict[tuple[str, str], Relation]
    weight: float = 1.0

    @property
    def reference(self) -> list[Correspondence]:
        return [Correspondence(*pair, relation=relation) for pair, relation in self.links.items()]


def curated(data: Path) -> Iterator[Job]:
    for folder in sorted(data.glob("terms/*/")):
        files = (next(folder.glob(f"{role}.*")) for role in ("source", "target"))
        source, target = (read_schema(f, "terms" if f.suffix == ".csv" else None) for f in files)
        links = {row[:2]: row.relation for row in read_mapping(folder / "reference.tsv")}
        for (id, linked), relation in list(links.items()) if target.term_list else ():
            # In a classification, a parent with one child is that child.
            while (above := target.parents(target[linked])) and len(target.children(above[0])) == 1:
                links.setdefault((id, linked := above[0].id), relation)
        yield Job(folder.name, source, target, links)


def invented() -> Iterator[Job]:
    """Each classification with its hierarchy, and again as a flat list."""
    for file in sorted(Path(__file__).parent.glob("*.txt")):
        job = _outline(file)
        yield job
        leaves = [replace(term, links=()) for term in job.source if not job.source.children(term)]
        yield replace(_with_sources(job, leaves), name=f"{job.name}, flat", weight=0.1)


def held_out(data: Path) -> Iterator[Job]:
    """Equivalences, of which about half lose their target: its parents are then the links."""
    for case in ("anatomy/mouse-human", "bio-ml/ncit-doid"):
        folder = data / "ontologies" / case
        source, target = (read_schema(next(folder.glob(f"{r}.*"))) for r in ("source", "target"))
        rows = read_mapping(next(folder.glob("reference.*")))
        pairs = sorted(r[:2] for r in rows if r.match and r.source in source and r.target in target)
        job = _holding_out(folder.name, source, target, pairs)
        if not any(term.links for term in source):
            kept = (source[id] for id in sorted({id for id, _ in job.links}))
            job = _with_sources(job, [replace(term, names=term.names[:1]) for term in kept])
        yield job


def with_strays(job: Job, others: Schema) -> Job:
    rng, covered = random.Random(job.name), {id for id, _ in job.links}
    picked = rng.sample(others.elements, min(int(STRAY_SHARE * len(covered)), len(others)))
    strays = [_term(f"stray {number}", term.label, "") for number, term in enumerate(picked)]
    unlinked = {(term.id, ""): Relation.EXACT for term in strays}
    return replace(job, source=job.source.extended(strays), links=job.links | unlinked)


def _holding_out(name: str, source: Schema, target: Schema, pairs: list[tuple[str, str]]) -> Job:
    rng = random.Random(0)
    rng.shuffle(pairs)
    pairs = pairs[:HELD_OUT_SOURCES]
    gone = {id for _, id in pairs if rng.random() < HELD_OUT_SHARE and target.parents(target[id])}

    def above(id: str) -> list[str]:
        parents = target[id].linked(LinkType.PARENT)
        return sorted({left for p in parents for left in (above(p) if p in gone else [p])})

    links = {pair: Relation.EXACT for pair in pairs if pair[1] not in gone}
    links |= {(s, parent): Relation.BROADER for s, t in pairs if t in gone for parent in above(t)}
    left = tuple(
        replace(term, links=tuple(Link(LinkType.PARENT, parent) for parent in above(term.id)))
        for term in target
        if term.id not in gone
    )
    return Job(name, source, replace(target, elements=left), links, weight=0.1)


def _with_sources(job: Job, terms: list[Element]) -> Job:
    source = replace(job.source, elements=tuple(terms))
    links = {pair: relation for pair, relation in job.links.items() if pair[0] in source}
    return replace(job, source=source, links=links)


def _term(id: str, label: str, parent: str) -> Element:
    links = (Link(LinkType.PARENT, parent),) if parent else ()
    return Element(id, Kind.CONCEPT, (Name(label),), links=links)


def _outline(file: Path) -> Job:
    _, classes, outline = re.split(r"\[(?:target|source)\]\n", file.read_text(encoding="utf-8"))
    entries = (entry.split(" ", 1) for entry in re.split(r"\n| \| ", classes.strip()))
    targets = tuple(_term(code, label, code[:-1]) for code, label in entries)
    sources, links = [], {}

    def add(entry: str, parent: str) -> str:
        label, *marks = re.split(r" (?=[=<>~]\w)", entry.strip())
        sources.append(_term(id := f"s{len(sources)}", label, parent))
        links.update({(id, mark[1:]): SIGNS[mark[0]] for mark in marks})
        return id

    department = ""
    for line in outline.splitlines():
        if not line.startswith(" "):
            department = add(line, "")
            continue
        heading, leaves = line.split(": ")
        group = add(heading, department)
        for leaf in leaves.split("; "):
            add(leaf, group)
    schemas = (Schema(file.stem, tuple(terms), term_list=True) for terms in (sources, targets))
    return Job(file.stem, *schemas, links, weight=0.3)
