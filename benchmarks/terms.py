"""Lists of terms: the link model's fit and accuracy, coherence, and a job at full size."""

import json
import random
import time
import uuid
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
lazy import pyoxigraph

from askalign.evaluation import _calibration_error, evaluate
from askalign.models.encoder import ENGLISH, load_encoder
from askalign.proposals.from_terms import Linking
from askalign.readers import read_mapping
from askalign.readers.files import read_xml
from askalign.relations.coherence import Coherence
from askalign.relations.model import SHIPPED, LinkModel
from askalign.schema import Relation
from askalign.verifiers.offline import Simulation
from askalign.writers import write_table
from benchmarks import fit_terms, term_lists
from benchmarks.generated import _vocabulary
from benchmarks.suites import Bench, print_table, run, suite_f1
from benchmarks.timing import ASKALIGN, measure

BUDGET_PER_ROW = 3

_PREFIXES = """PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>"""
_MEMBER = "rdf:rest*/rdf:first"
_SUBCLASSES = f"""{{ ?a rdfs:subClassOf ?b }}
UNION {{ ?a (rdfs:subClassOf|owl:equivalentClass)?/owl:intersectionOf/{_MEMBER} ?b }}
UNION {{ ?b owl:equivalentClass?/owl:unionOf/{_MEMBER} ?a }}"""
_DISJOINT = f"""{{ ?a owl:disjointWith ?b }}
UNION {{ ?all a owl:AllDisjointClasses ; owl:members/{_MEMBER} ?a, ?b }}"""


class Embeddings:
    """The default encoder. Its vectors are kept in a folder, so that none is computed twice."""

    def __init__(self, bench: Bench) -> None:
        self._folder = bench.work / "embeddings" / ENGLISH.replace("/", "-")
        self._folder.mkdir(parents=True, exist_ok=True)
        self._known = {}
        for file in self._folder.glob("*.npz"):
            with np.load(file) as kept:
                self._known.update(
                    zip(json.loads(kept["texts"].item()), kept["vectors"], strict=True)
                )

    def __call__(self, texts):
        texts = ["", *texts]
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            vectors = load_encoder(ENGLISH).embed(new).astype(np.float16)
            self._known.update(zip(new, vectors, strict=True))
            np.savez(
                self._folder / uuid.uuid4().hex, texts=json.dumps(new).encode(), vectors=vectors
            )
        return np.array([self._known[text] for text in texts], np.float32)[1:]


@dataclass(frozen=True, kw_only=True)
class _Remembering(Linking):
    embeddings: Embeddings

    def encoder_for(self, index):
        return self.embeddings


def _model_without(bench: Bench, case: str) -> Path:
    return bench.work / "weights" / f"terms-without-{case}.npz"


def examples(bench: Bench) -> dict[str, fit_terms.Example]:
    embeddings = Embeddings(bench)
    invented, ontologies = list(term_lists.invented()), list(term_lists.held_out(bench.data))
    found = {}
    for job in (*term_lists.curated(bench.data), *invented, *ontologies):
        # Everyday terms are strays in a medical vocabulary, and anatomy is in any other.
        everyday = next(other for other in invented if other.name == "products").source
        job = term_lists.with_strays(
            job, ontologies[0].source if job.target.term_list else everyday
        )
        found[job.name] = fit_terms.example(job, lambda _: embeddings)
    return found


def fit(bench: Bench) -> None:
    """Fit the link model for lists of terms, and again without each curated case."""
    found = examples(bench)
    fit_terms.fit(list(found.values())).save(SHIPPED)
    for case in (folder.name for folder in bench.data.glob("terms/*/")):
        file = _model_without(bench, case)
        file.parent.mkdir(exist_ok=True)
        fit_terms.fit([example for name, example in found.items() if name != case]).save(file)


def accuracy(bench: Bench) -> None:
    """Best links in lists of terms, each case with the weights fitted without it."""
    embeddings, rows, relations, outcomes = Embeddings(bench), [], [], []
    for job in term_lists.curated(bench.data):
        if bench.suites and job.name not in bench.suites:
            continue
        model = LinkModel.load(_model_without(bench, job.name))
        proposal = _Remembering(model=model, embeddings=embeddings)(job.source, job.target, ())
        covered = {source for source, _ in job.links}
        listed = {pair[0] for pair in proposal.pairs if pair in job.links}
        alone = run(proposal)
        scores = evaluate(alone, job.reference)
        curated = [(pair, job.links[pair[:2]]) for pair in alone if pair[:2] in job.links]
        relations += [
            p.relation is wanted for p, wanted in curated if wanted is not Relation.RELATED
        ]
        outcomes += [(p.probability, p[:2] in job.links) for p in alone if p.source in covered]
        asked = run(proposal, Simulation(job.links), BUDGET_PER_ROW * len(job.source))
        helped = evaluate(asked, job.reference)
        rows.append(
            [
                job.name,
                *(scores.best_link_accuracy, scores.relation_accuracy),
                *(scores.best_link_calibration_error, len(listed) / len(covered)),
                *(
                    helped.best_link_accuracy,
                    helped.relation_accuracy,
                    asked.spending[0].cost.pairs,
                ),
            ]
        )
    header = ["Case", "Best link", "Relation", "Calibration error", "Among the candidates"]
    print_table([*header, "Best link, simulated", "Relation, simulated", "Asked"], rows)
    together = (
        f"relation {np.mean(relations):.3f}, calibration error {_calibration_error(outcomes):.3f}"
    )
    print(f"All cases together: {together}")


def coherence(bench: Bench) -> None:
    """What repair does to equivalences, by a check that shares no code with it."""

    def row(suite: str) -> list[object]:
        scored, faults, seconds = ([], []), [0, 0], [0.0, 0.0]
        for case in bench.cases(suite):
            start = time.process_time()
            proposal = bench.proposal(case)
            repaired = run(proposal)
            seconds[0] += time.process_time() - start
            chosen = {proposal.pairs[at] for at in np.flatnonzero(proposal.belief.decide())}
            pairs = [pair._replace(chosen=pair[:2] in chosen) for pair in repaired.candidates]
            start = time.process_time()
            Coherence(*proposal.schemas).repair(pairs)
            seconds[1] += time.process_time() - start
            axioms = [_axioms(case.file(role), role) for role in ("source", "target")]
            for at, alignment in enumerate((replace(repaired, candidates=pairs), repaired)):
                scored[at].append((case, case.score(alignment)))
                faults[at] += len(_faults(axioms, alignment) - _faults(axioms, []))
        return [suite, *faults, *(f"{suite_f1(s):.4f}" for s in scored), seconds[1] / seconds[0]]

    header = ["Suite", "Faults before", "Faults after", "F1 before", "F1 after", "Share of time"]
    print_table(header, map(row, bench.suites or ("anatomy", "conference", "bio-ml")))


def _axioms(file: Path, side: str) -> list[list[tuple]]:
    """A file's pairs of named classes that are subclass and class, and that are disjoint."""
    store, formats = pyoxigraph.Store(), pyoxigraph.RdfFormat
    is_turtle = file.suffix == ".ttl"
    data, format = (
        (file.read_bytes(), formats.TURTLE) if is_turtle else (read_xml(file), formats.RDF_XML)
    )
    store.load(data, format, base_iri="file:///", lenient=True)
    named = "FILTER(isIRI(?a) && isIRI(?b) && ?a != ?b && ?b != owl:Thing)"
    return [
        [
            ((side, row["a"].value), (side, row["b"].value))
            for row in store.query(f"{_PREFIXES} SELECT ?a ?b {{ {pattern} {named} }}")
        ]
        for pattern in (_SUBCLASSES, _DISJOINT)
    ]


def _faults(axioms, pairs) -> set:
    """The classes that are equivalent to a parent, or that are under two disjoint classes."""
    subclasses, disjoint = ([edge for side in axioms for edge in side[kind]] for kind in (0, 1))
    links = [(("source", pair.source), ("target", pair.target)) for pair in pairs]
    up = defaultdict(list)
    for narrower, broader in (*subclasses, *links, *(link[::-1] for link in links)):
        up[narrower].append(broader)
    above = {}
    for start in list(up):
        reached = above[start] = {start}
        while new := {broader for term in reached for broader in up[term]} - reached:
            reached |= new
    collapsed = {term for term, parent in subclasses if term in above.get(parent, ())}
    return collapsed | {t for t, all in above.items() for a, b in disjoint if a in all and b in all}


def scale(bench: Bench) -> None:
    """A generated list against a generated vocabulary. Two numbers may give their sizes."""
    sources, targets = map(int, bench.suites or (20_000, 300_000))
    folder = bench.work / "generated-terms"
    _generate(folder, sources, targets)
    files = [folder / f"{name}.csv" for name in ("source", "target")]
    log, output = folder / "answers.jsonl", folder / "result.tsv"
    log.unlink(missing_ok=True)
    seconds, megabytes = measure(
        *(*ASKALIGN, "match", *files, "--source-format", "terms", "--target-format", "terms"),
        *("--answers", log, "-o", output),
    )
    right = evaluate(
        read_mapping(output), read_mapping(folder / "reference.tsv")
    ).best_link_accuracy
    rows = [[f"{sources:,} by {targets:,}", f"{seconds:.0f}", f"{megabytes:,.0f}", right]]
    print_table(["Terms", "Seconds", "MB", "Best link"], rows)


def _generate(folder: Path, sources: int, targets: int) -> None:
    """A child's name extends its parent's. A source rewords a term, or narrows it by a word."""
    rng = random.Random(0)
    draw = _vocabulary(rng, int(60 * targets**0.55))
    names, rows = [draw()], []
    for number in range(1, targets + 1):
        parent = rng.randrange(number // 8, number // 4 + 1)
        names.append(words := draw(rng.randint(1, 2)) + names[parent][-rng.randint(1, 3) :])
        synonym = " ".join(draw() + words[1:]) * (rng.random() < 0.6)
        rows.append([f"T{number}", " ".join(words), synonym, f"T{parent}" * bool(parent)])
    folder.mkdir(parents=True, exist_ok=True)
    write_table(folder / "target.csv", ["code", "label", "synonyms", "parent"], rows)
    rows, links = [], []
    for number in rng.sample(range(1, targets + 1), sources):
        words, narrowed = names[number], rng.random() < 0.5
        label = draw() + words if narrowed else [*words[1:], "of", words[0]]
        rows.append([f"S{number}", " ".join(label)])
        links.append([f"S{number}", f"T{number}", "broader" if narrowed else "exact"])
    write_table(folder / "source.csv", ["code", "label"], rows)
    write_table(folder / "reference.tsv", ["source", "target", "relation"], links)
