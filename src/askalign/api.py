"""`match`, `rerank` and `verify`: three ways to start the one loop."""

import math
import os
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, TypedDict, Unpack

from askalign.errors import InputError
from askalign.inference.calibration import Weigher, calibrate, face_value
from askalign.inference.ranking.subsets import Selector
from askalign.loop.aligner import Aligner
from askalign.loop.result import JobResult
from askalign.proposals.from_matchers import Matching
from askalign.proposals.from_pairs import FaceValue
from askalign.proposals.from_results import Reranking
from askalign.proposals.proposal import Proposer
from askalign.questions import Budget, Verifier
from askalign.readers import Input, read_candidates, read_schema
from askalign.readers.mappings.given import File, Given, Pairs
from askalign.verifiers.paper_prompts import ConceptPrompt
from askalign.verifiers.prompts import Prompt
from askalign.verifiers.specs import Addresses, Amount, Lineup, Prices

# GPT-4's in Prompt-Matcher. At face value it stands for an answer that states no confidence.
PAPER_ACCURACY = 0.918


class Options(TypedDict, total=False):
    """What every job takes. Each is the command line's option of the same name."""

    # Several verifiers are asked in turn, each with its own budget.
    verifier: str | Verifier | Sequence[str | Verifier]
    budget: Amount | Sequence[Amount] | None
    # The answer log; False keeps none.
    answers: File | Literal[False] | None
    known: File | Iterable[File]
    seed: int
    prompt: str | Prompt | None
    domain: str
    base_url: Addresses
    price: Prices
    share_values: bool
    hide_values: Collection[str]
    error_rate: float
    # Ask nothing, and put what would be asked in the alignment's `previews`.
    dry_run: bool


def match(
    source: Input,
    target: Input,
    *,
    cardinality: str = "auto",
    background: Input | None = None,
    encoder: str | None = None,
    tune: bool = False,
    **options: Unpack[Options],
) -> JobResult:
    """Find the alignment of two tables, databases or ontologies."""
    propose = Matching(cardinality, background, encoder, tune)
    return run(source, target, propose, options).alignment()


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
    encoder: str | None = None,
    **options: Unpack[Options],
) -> JobResult:
    """Rank whole candidate results, as Prompt-Matcher does. The alignment is the best of them."""
    if not 1 <= rounds <= 10_000:
        raise InputError(f"the rounds must be from 1 to 10,000, not {rounds}")
    if selector not in (None, *Selector):
        raise InputError(f"unknown selector {selector!r}: use one of {', '.join(Selector)}")
    results = [results] if isinstance(results, str | os.PathLike) else results
    given = [Given.read(result, f"result {number}") for number, result in enumerate(results, 1)]
    propose = Reranking(given, prior, Selector(selector) if selector else None, encoder, face_value)
    weigh = _weigher(face_value, accuracy)
    return run(source, target, propose, options, rounds=rounds, weigh=weigh).alignment()


def verify(
    source: Input,
    target: Input,
    pairs: Pairs,
    *,
    face_value: bool = False,
    threshold: float | None = None,
    context: bool = False,
    cardinality: str = "auto",
    background: Input | None = None,
    encoder: str | None = None,
    tune: bool = False,
    **options: Unpack[Options],
) -> JobResult:
    """Judge given pairs. Each is among the alignment's `candidates`, chosen or not."""
    least = 0.5 if face_value else 0  # At face value, a no is never accepted.
    if threshold is not None and not least <= threshold <= 1:
        raise InputError(f"the threshold must be from {least} to 1, not {threshold}")
    if context:
        if options.get("prompt") not in (None, "concept"):
            raise InputError("context belongs to the concept prompt: leave out the other prompt")
        options["prompt"] = ConceptPrompt(context=True)
    given = Given.read(pairs, "the pairs", read_candidates)
    if not given.rows:
        raise InputError(f"{given.name}: holds no pairs")
    if not face_value:
        propose = Matching(cardinality, background, encoder, tune, given, threshold)
        return run(source, target, propose, options).alignment()
    weigh, everything = _weigher(True, None), Budget(math.inf)
    return run(
        source, target, FaceValue(given, threshold), options, 1, weigh, everything
    ).alignment()


def run(
    source: Input,
    target: Input,
    propose: Proposer,
    options: Options,
    rounds: int = 1,
    weigh: Weigher = calibrate,
    default_budget: Budget | None = None,
) -> Aligner:
    """Start a job and consult its verifiers in turn."""
    options = options.copy()
    answers, known = options.pop("answers", None), options.pop("known", ())
    dry_run = options.pop("dry_run", False)
    lineup = Lineup(**options)  # type: ignore[misc]
    source, target = read_schema(source), read_schema(target)
    verifiers = lineup.verifiers(source, target, default_budget)
    aligner = Aligner(
        source,
        target,
        answers=answers,
        known=known,
        seed=lineup.seed,
        dry_run=dry_run,
        propose=propose,
    )
    for verifier, budget in verifiers:
        aligner.consult(verifier, budget, rounds=rounds, weigh=weigh)
    return aligner


def _weigher(at_face_value: bool, accuracy: float | None) -> Weigher:
    if accuracy is not None and not (at_face_value and 0.5 < accuracy <= 1):
        raise InputError("an accuracy goes with face value, and is above 0.5 and at most 1")
    if not at_face_value:
        return calibrate
    return lambda opinions, *_: face_value(
        opinions, accuracy or PAPER_ACCURACY, stated=not accuracy
    )
