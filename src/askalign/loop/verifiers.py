"""From a job's options to its verifiers and their budgets."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from askalign.errors import InputError
from askalign.loop.options import JobOptions
from askalign.questions import Budget, Question, Unit, Verifier
from askalign.schema import Schema
from askalign.verifiers.specs import VerifierKind, VerifierSpec
lazy from askalign.privacy import hidden_ids
lazy from askalign.readers.mappings.mapping_set import MappingSet
lazy from askalign.readers.mappings.recordings import read_recording
lazy from askalign.verifiers.endpoint import EndpointVerifier
lazy from askalign.verifiers.local import DEFAULT_MODEL, LocalVerifier
lazy from askalign.verifiers.offline import Replay, Simulation, WholeJobReplay
lazy from askalign.verifiers.paper_prompts import AbbreviationPrompt, ConceptPrompt, SemanticPrompt
lazy from askalign.verifiers.prompts import Prompt


def make_verifiers(
    options: JobOptions, source: Schema, target: Schema
) -> list[tuple[Verifier, Budget | None]]:
    """In the order to ask them. A mistake in any fails now, before the first is paid."""
    specs = options.specs
    given = (
        [options.budget]
        if isinstance(options.budget, Budget | str | int | float)
        else options.budget
    )
    budgets = [Budget.parse(budget) for budget in given] if given else [None] * len(specs)
    if len(budgets) != len(specs):
        raise InputError("give each --verifier its own --budget, in the same order")
    if options.hide_values and any(spec.verifier for spec in specs):
        raise InputError("hide_values cannot reach a verifier object: set it on the object")
    hidden_ids(source, target, options.hide_values)
    yes_or_no = _prompt(options) or any(spec.kind is VerifierKind.LOCAL for spec in specs)
    if yes_or_no and options.all_relations(source):
        raise InputError(
            "a local model or a paper's prompt can only tell whether two terms are the same: "
            "add --relations exact, or use openai:MODEL or `askalign ask`"
        )

    served = _served(options)
    made = [
        (verifier, budget)
        for spec, budget in zip(specs, budgets, strict=True)
        if (
            verifier := next(served)
            if spec.kind is VerifierKind.OPENAI
            else _unserved(spec, options, source, target)
        )
    ]
    if len({verifier.name for verifier, _ in made}) < len(made):
        raise InputError("the same verifier is named twice: its answers would be the same")
    any_question = Question(source.elements[0], target.elements[:1], source, target)
    for verifier, budget in made:
        if budget and budget.unit is Unit.USD:
            verifier.cost(any_question, Unit.USD)
    return made


def _served(options: JobOptions) -> Iterator[Verifier]:
    """The `openai:` verifiers. None ever gets the address, key or price meant for another."""
    models = [spec.model for spec in options.specs if spec.kind is VerifierKind.OPENAI]
    urls = _one_each("--base-url", options.base_url, len(models))
    prices = _one_each("--price", options.price, len(models))
    made = [
        EndpointVerifier(
            model,
            base_url=url,
            share_values=options.share_values,
            hide_values=options.hide_values,
            domain=options.domain,
            prompt=_prompt(options),
            price=price,
        )
        for model, url, price in zip(models, urls, prices, strict=True)
    ]
    hosts = {urlsplit(url.strip()).netloc.lower() for url in urls if url}
    if len(hosts) > 1 and os.environ.get("ASKALIGN_API_KEY", "").strip():
        raise InputError("ASKALIGN_API_KEY would go to several servers: name one, or unset the key")
    return iter(made)


def _unserved(
    spec: VerifierSpec, options: JobOptions, source: Schema, target: Schema
) -> Verifier | None:
    match spec.kind:
        case VerifierKind.LOCAL:
            model = spec.model or DEFAULT_MODEL
            return LocalVerifier(model, prompt=_prompt(options), domain=options.domain)
        case VerifierKind.REPLAY:
            judgements, whole_job = read_recording(spec.file)
            pairs = MappingSet.read(judgements, spec.file)
            pairs.place(source, target)  # Refuses another job's.
            ids = (row[:2] for row in pairs.resolve(source, target))
            said = dict(zip(ids, judgements.values(), strict=True))
            return (WholeJobReplay if whole_job else Replay)(said, f"replay:{Path(spec.file).name}")
        case VerifierKind.SIMULATE:
            rows, _ = MappingSet.read(spec.file).place(source, target)
            reference = {row[:2]: row.relation for row in rows if row.match and all(row[:2])}
            return Simulation(reference, options.error_rate, options.seed)
    return spec.verifier


def _prompt(options: JobOptions) -> Prompt | None:
    if not isinstance(options.prompt, str):
        return options.prompt
    prompts: dict[str, Prompt | None] = {
        "default": None,
        "semantic": SemanticPrompt(),
        "abbreviation": AbbreviationPrompt(options.domain),
        "concept": ConceptPrompt(),
    }
    if options.prompt not in prompts:
        raise InputError(f"unknown prompt {options.prompt!r}: use one of {', '.join(prompts)}")
    return prompts[options.prompt]


def _one_each(option: str, given: object, count: int) -> list[Any]:
    each = [None] * count if given is None else given if isinstance(given, list) else [given]
    if len(each) != count or any(isinstance(one, int | float) for one in each):
        raise InputError(
            f"{option} goes with an openai: verifier. Give each its own, in the same order, "
            f"with `default` (in Python, None) for one that needs no {option}"
        )
    return each
