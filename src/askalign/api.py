"""`match`, `rerank` and `verify`: three ways to start the one loop."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from askalign.alignment import CANDIDATES_PER_SOURCE, Pair
from askalign.errors import InputError
from askalign.inference.calibration import Calibrator, calibrate, face_value
from askalign.loop.aligner import Aligner
from askalign.loop.options import MATCHERS_OPTIONS, JobOptions
from askalign.loop.proposers import default_proposer
from askalign.loop.result import JobResult
from askalign.loop.verifiers import make_verifiers
from askalign.proposals.proposal import Proposer
from askalign.questions import Budget
from askalign.relations.coherence import Coherence
from askalign.schema import Relation, Schema
lazy from askalign.inference.ranking.subsets import Selector
lazy from askalign.proposals.from_pairs import FaceValue
lazy from askalign.proposals.from_results import Reranking
lazy from askalign.readers import Input, read_candidates, read_schema
lazy from askalign.readers.mappings.mapping_set import MappingSet, Pairs
lazy from askalign.verifiers.paper_prompts import ConceptPrompt

# GPT-4's in Prompt-Matcher. At face value it stands for an answer that states no confidence.
PAPER_ACCURACY = 0.918


def match(source: Input, target: Input, **options: Any) -> JobResult:
    """Find the alignment of two tables, databases, ontologies or lists of terms.

    Args:
        source, target: Paths, folders, database URLs, frames, `InputFile`s or schemas.
        options: The command line's, as keywords; see `JobOptions`.

    >>> alignment = match("examples/crm.csv", "examples/billing.csv", verifier="none")
    >>> alignment.alternatives("zip")[0].target
    'PostalCode'
    """
    return start(source, target, **options).alignment()


def rerank(
    source: Input,
    target: Input,
    results: Sequence[Pairs] = (),
    *,
    prior: Sequence[float] | None = None,
    rounds: int = 4,
    selector: str | None = None,
    face_value: bool = False,
    accuracy: float | None = None,
    **options: Any,
) -> JobResult:
    """Rank whole candidate results, as Prompt-Matcher does. The alignment is the best of them.

    Args:
        results: Mapping files, alignments or lists of pairs. Without any, the matchers make some.
        prior: Each result's probability. By default they are equal.
        rounds: The budget is spent in this many parts.
        selector: How questions are picked: greedy, exact, sampled or random.
        face_value: Take answers as the paper does, without calibration.
        accuracy: At face value, use this in place of the stated confidences.
        options: Those of `match`, except the ones that shape the matchers' belief.

    >>> results = [[("zip", "City")], [("zip", "PostalCode")]]
    >>> truth = "simulate:examples/crm-billing.reference.tsv"
    >>> rerank("examples/crm.csv", "examples/billing.csv", results, verifier=truth).ranking[0][0]
    'result 2'
    """
    if unknown := options.keys() & set(MATCHERS_OPTIONS):
        raise TypeError(f"rerank() takes no {min(unknown)!r}")
    if not 1 <= rounds <= 10_000:
        raise InputError(f"the rounds must be from 1 to 10,000, not {rounds}")
    if selector not in (None, *Selector):
        raise InputError(f"unknown selector {selector!r}: use one of {', '.join(Selector)}")
    results = [results] if isinstance(results, str | os.PathLike) else results
    propose = Reranking(
        [MappingSet.read(result, f"result {number}") for number, result in enumerate(results, 1)],
        prior=prior,
        selector=Selector(selector) if selector else None,
        encoder=options.get("encoder"),
        face_value=face_value,
    )
    calibrator = _calibrator(face_value, accuracy)
    options["verifier"] = options.get("verifier") or "local"
    return start(
        source, target, propose=propose, rounds=rounds, calibrator=calibrator, **options
    ).alignment()


def verify(
    source: Input,
    target: Input,
    pairs: Pairs,
    *,
    face_value: bool = False,
    threshold: float | None = None,
    context: bool = False,
    **options: Any,
) -> JobResult:
    """Judge given pairs. Each is among the alignment's `candidates`, chosen or not.

    Args:
        pairs: A mapping file, a Bio-ML candidates file, an alignment or a list of pairs.
        face_value: Judge each pair by its answer alone, as He et al. do.
        threshold: Accept only pairs at least this probable.
        context: Use He et al.'s prompt with parents and children.
        options: Those of `match`.

    >>> pairs = [("zip", "PostalCode"), ("fax", "BirthDate")]
    >>> audit = verify("examples/crm.csv", "examples/billing.csv", pairs, verifier="none")
    >>> [pair.source for pair in audit]
    ['zip']
    """
    least = 0.5 if face_value else 0  # At face value, a no is never accepted.
    if threshold is not None and not least <= threshold <= 1:
        raise InputError(f"the threshold must be from {least} to 1, not {threshold}")
    if context:
        if options.get("prompt") not in (None, "concept"):
            raise InputError("context belongs to the concept prompt: leave out the other prompt")
        options["prompt"] = ConceptPrompt(context=True)
    source, target = read_schema(source), read_schema(target)
    links = MappingSet.read(pairs, "the pairs", read_candidates)
    given = links
    if not JobOptions(**options).all_relations(source):
        given = links._replace(rows=[row for row in links.rows if row.relation is Relation.EXACT])
    if not given.rows:
        kind = "equivalences; add --relations all" if links.rows else "pairs"
        raise InputError(f"{given.name}: holds no {kind}")
    if face_value:
        options |= {
            "verifier": options.get("verifier") or "local",
            "propose": FaceValue(given, threshold),
            "calibrator": _calibrator(at_face_value=True, accuracy=None),
            "default_budget": Budget(math.inf),
        }
    else:
        job = JobOptions(**options)
        options["propose"] = default_proposer(job, source, target, only=given, threshold=threshold)
    result = start(source, target, **options).alignment()
    notes = _conflicts(links, source, target)
    if others := len(links.rows) - len(given.rows):
        notes.append(f"Left out {others:,} links that are not equivalences; see --relations.")
    return replace(result, notes=(*result.notes, *notes))


def _conflicts(links: MappingSet, source: Schema, target: Schema) -> list[str]:
    """Where a mapping, as its file states it, makes the merged hierarchies incoherent."""
    rows = [row for row in links.resolve(source, target) if row.match]
    # A list of candidates, several for each source, is not meant to hold together.
    if len(rows) >= CANDIDATES_PER_SOURCE * len({row.source for row in rows}):
        return []
    stated = [Pair(*row[:2], 1.0, chosen=True, relation=row.relation) for row in rows]
    return Coherence(source, target).conflicts(stated)


def start(
    source: Input,
    target: Input,
    *,
    propose: Proposer | None = None,
    rounds: int = 1,
    calibrator: Calibrator = calibrate,
    default_budget: Budget | None = None,
    **options: Any,
) -> Aligner:
    """Start a job and consult its verifiers in turn. People can go on from there."""
    source, target = read_schema(source), read_schema(target)
    verifiers = make_verifiers(JobOptions(**options), source, target)
    aligner = Aligner(source, target, propose=propose, **options)
    for verifier, budget in verifiers:
        aligner.consult(verifier, budget or default_budget, rounds=rounds, calibrator=calibrator)
    return aligner


def _calibrator(at_face_value: bool, accuracy: float | None) -> Calibrator:
    if accuracy is not None and not (at_face_value and 0.5 < accuracy <= 1):
        raise InputError("an accuracy goes with face value, and is above 0.5 and at most 1")
    if not at_face_value:
        return calibrate
    return lambda judgements, *_: face_value(
        judgements, accuracy or PAPER_ACCURACY, stated=not accuracy
    )
