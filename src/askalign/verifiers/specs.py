"""Who is asked, in what order and for how much: from options to verifiers and their budgets."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from askalign.errors import InputError
from askalign.privacy import hidden_ids
from askalign.questions import Budget, Question, Unit, Verifier
from askalign.readers import read_recorded
from askalign.readers.mappings.given import Given
from askalign.schema import Schema
from askalign.verifiers.local import DEFAULT_MODEL, LocalVerifier
from askalign.verifiers.offline import Replay, Simulation
from askalign.verifiers.paper_prompts import AbbreviationPrompt, ConceptPrompt, SemanticPrompt
from askalign.verifiers.prompts import Prompt
lazy from askalign.verifiers.endpoint import EndpointVerifier

Amount = Budget | int | str
# For the one `openai:` verifier, or a list with an item for each. None is the default.
Addresses = str | list[str | None] | None
Prices = tuple[float, float] | list[tuple[float, float] | None] | None


@dataclass(frozen=True)
class Lineup:
    verifier: str | Verifier | Sequence[str | Verifier] = "local"
    budget: Amount | Sequence[Amount] | None = None
    prompt: str | Prompt | None = None
    domain: str = ""
    base_url: Addresses = None
    price: Prices = None
    share_values: bool = False
    hide_values: Collection[str] = ()
    error_rate: float = 0.0
    seed: int = 0

    def verifiers(
        self, source: Schema, target: Schema, default: Budget | None = None
    ) -> list[tuple[Verifier, Budget]]:
        """Without a budget of its own, each gets `default`, or else its own default."""
        specs = [self.verifier] if isinstance(self.verifier, str | Verifier) else self.verifier
        given = [self.budget] if isinstance(self.budget, Amount | float) else self.budget
        budgets = [Budget.parse(budget) for budget in given] if given else [default] * len(specs)
        if len(budgets) != len(specs):
            raise InputError("give each --verifier its own --budget, in the same order")
        if self.hide_values and any(isinstance(spec, Verifier) for spec in specs):
            raise InputError("hide_values cannot reach a verifier object: set it on the object")
        served = self._served([s for s in specs if isinstance(s, str) and s.startswith("openai:")])
        made = [
            (self._verifier(s, source, target, served), b)
            for s, b in zip(specs, budgets, strict=True)
            if s != "none"
        ]
        if len({verifier.name for verifier, _ in made}) < len(made):
            raise InputError("the same verifier is named twice: its answers would be the same")
        # A misspelt column or an unknown price fails now, before anyone is paid.
        hidden_ids(source, target, self.hide_values)
        for verifier, budget in made:
            if budget and budget.unit is Unit.USD:
                verifier.cost(
                    Question(source.elements[0], target.elements[:1], source, target), Unit.USD
                )
        return [(verifier, budget or verifier.default_budget) for verifier, budget in made]

    def _served(self, specs: list[str]) -> Iterator[Verifier]:
        """The `openai:` verifiers. None ever gets the address, key or price meant for another."""
        urls = _each("--base-url", self.base_url, len(specs))
        prices = _each("--price", self.price, len(specs))
        if not specs:
            return iter(())
        made = [
            EndpointVerifier(
                spec.removeprefix("openai:"),
                base_url=url,
                share_values=self.share_values,
                hide_values=self.hide_values,
                domain=self.domain,
                prompt=self._prompt(),
                price=price,
            )
            for spec, url, price in zip(specs, urls, prices, strict=True)
        ]
        hosts = {urlsplit(url.strip()).netloc.lower() for url in urls if url}
        if len(hosts) > 1 and os.environ.get("ASKALIGN_API_KEY", "").strip():
            raise InputError(
                "ASKALIGN_API_KEY would go to several servers: name one, or unset the key"
            )
        return iter(made)

    def _verifier(
        self, spec: str | Verifier, source: Schema, target: Schema, served: Iterator[Verifier]
    ) -> Verifier:
        if isinstance(spec, Verifier):
            return spec
        match spec.partition(":"):
            case "local", _, model:
                return LocalVerifier(
                    model or DEFAULT_MODEL, prompt=self._prompt(), domain=self.domain
                )
            case "openai", ":", _:
                return next(served)
            case "replay", _, file if file:
                recorded = read_recorded(file)
                Given.read(recorded, file).place(source, target)  # Refuses another job's.
                said = {(source.resolve(s), target.resolve(t)): j for (s, t), j in recorded.items()}
                return Replay(said, f"replay:{Path(file).name}")
            case "simulate", _, file if file:
                rows, _ = Given.read(file, "").place(source, target)
                reference = [row[:2] for row in rows if row.match]
                return Simulation(reference, self.error_rate, self.seed)
        raise InputError(
            f"unknown verifier {spec!r}: use local, local:MODEL, openai:MODEL, replay:FILE, "
            "simulate:REFERENCE or none"
        )

    def _prompt(self) -> Prompt | None:
        if not isinstance(self.prompt, str):
            return self.prompt
        prompts: dict[str, Prompt | None] = {
            "default": None,
            "semantic": SemanticPrompt(),
            "abbreviation": AbbreviationPrompt(self.domain),
            "concept": ConceptPrompt(),
        }
        if self.prompt not in prompts:
            raise InputError(f"unknown prompt {self.prompt!r}: use one of {', '.join(prompts)}")
        return prompts[self.prompt]


def _each(option: str, given: Addresses | Prices, count: int) -> list[Any]:
    each = [None] * count if given is None else given if isinstance(given, list) else [given]
    if len(each) != count or any(isinstance(one, int | float) for one in each):
        raise InputError(
            f"{option} goes with an openai: verifier. Give each its own, in the same order, "
            f"with `default` (in Python, None) for one that needs no {option}"
        )
    return each
