"""Who is asked, in what order and for how much: from options to verifiers and their budgets."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from askalign.errors import InputError
from askalign.given import Given
from askalign.hiding import hidden_ids
from askalign.questions import Budget, Question, Unit, Verifier
from askalign.readers import read_recorded
from askalign.schema import Schema
from askalign.verifiers.local import DEFAULT_MODEL, LocalVerifier
from askalign.verifiers.offline import Replay, Simulation
from askalign.verifiers.paper_prompts import AbbreviationPrompt, ConceptPrompt, SemanticPrompt
from askalign.verifiers.prompts import Prompt

Amount = Budget | int | str


@dataclass(frozen=True)
class Lineup:
    verifier: str | Verifier | Sequence[str | Verifier] = "local"
    budget: Amount | Sequence[Amount] | None = None
    prompt: str | Prompt | None = None
    domain: str = ""
    base_url: str | None = None
    price: tuple[float, float] | None = None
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
        made = [
            (self._verifier(s, source, target), b)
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

    def _verifier(self, spec: str | Verifier, source: Schema, target: Schema) -> Verifier:
        if isinstance(spec, Verifier):
            return spec
        match spec.partition(":"):
            case "local", _, model:
                return LocalVerifier(
                    model or DEFAULT_MODEL, prompt=self._prompt(), domain=self.domain
                )
            case "openai", _, model:
                from askalign.verifiers.endpoint import EndpointVerifier

                return EndpointVerifier(
                    model,
                    base_url=self.base_url,
                    share_values=self.share_values,
                    hide_values=self.hide_values,
                    domain=self.domain,
                    prompt=self._prompt(),
                    price=self.price,
                )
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
