"""A language model on this machine, read as yes/no log-odds from one batched step."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from scipy.special import expit

from askalign.models.flan_t5 import FlanT5
from askalign.models.language import LanguageModel
from askalign.models.pytorch import TorchModel
from askalign.questions import (
    Answer,
    Budget,
    Cost,
    Judgement,
    Question,
    Trust,
    Unit,
    Verifier,
)
from askalign.schema import Element
from askalign.verifiers.prompts import EXAMPLES, Prompt, ShortPrompt, about_columns

DEFAULT_MODEL = "google/flan-t5-base"
# These run without PyTorch. Their trust, for columns and for terms, is set near what they prove
# worth on doubtful pairs (`python -m benchmarks prompts`). It is held tightly, because their
# mistakes resemble the matchers', and a run would take that agreement for skill.
EMBEDDED = {
    "google/flan-t5-small": (Trust(0.4, 0.1, -1.7), Trust(0.1, 0.05, -1.2)),
    "google/flan-t5-base": (Trust(0.65, 0.1, -2.4), Trust(0.1, 0.05, -0.5)),
    "google/flan-t5-large": (Trust(0.75, 0.1, -1.0, 0.4), Trust(0.25, 0.05, 0.4)),
}
_UNMEASURED_PROMPT = Trust(0.3, 0.15)
# Flan-T5's vocabulary has no letters beyond these.
_NOT_LATIN = re.compile(r"[^\W\d\x00-\u024f]")


@lru_cache(maxsize=1)
def load_model(model: str) -> LanguageModel:
    return FlanT5(model) if model in EMBEDDED else TorchModel(model)


class LocalVerifier(Verifier):
    """`model` is a hub name or a folder. It is fetched and loaded at the first question."""

    default_budget = Budget(400)
    batch = 16
    billed = False

    def __init__(
        self, model: str = DEFAULT_MODEL, *, prompt: Prompt | None = None, domain: str = ""
    ) -> None:
        self.name = f"local:{model}"
        self._model, self._prompt = model, prompt or ShortPrompt(domain)

    def prompt(self, question: Question) -> str:
        return self._prompt(question, share_values=True)

    def trust(self, question: Question) -> Trust:
        if self._model not in EMBEDDED:
            return Trust()
        if not isinstance(self._prompt, ShortPrompt):
            return _UNMEASURED_PROMPT
        return EMBEDDED[self._model][not about_columns(question)]

    def can_judge(self, source: Element, target: Element) -> bool:
        return self._model not in EMBEDDED or not _NOT_LATIN.search(source.label + target.label)

    def adds_to_evidence(self, source: Element, target: Element) -> bool:
        if self._model not in EMBEDDED:
            return True
        left, right = (element.values.examples(EXAMPLES) for element in (source, target))
        # It says yes to equal examples, a likeness that the matchers have counted already.
        return set(left).isdisjoint(right) and not _NOT_LATIN.search("".join(left + right))

    def cost(self, question: Question, unit: Unit) -> float:
        if unit is Unit.TOKENS:
            return len(load_model(self._model).tokens(self.prompt(question)))
        return super().cost(question, unit)

    def answer(self, questions: Sequence[Question]) -> Iterator[Answer]:
        model = load_model(self._model)
        # Prompts of like length waste little on padding.
        inputs = [(model.tokens(self.prompt(question)), question) for question in questions]
        inputs.sort(key=lambda input: len(input[0]))
        for start in range(0, len(inputs), model.batch):
            batch = inputs[start : start + model.batch]
            probabilities = expit(model.log_odds([tokens for tokens, _ in batch])).tolist()
            for (tokens, question), probability in zip(batch, probabilities, strict=True):
                judgement = Judgement.from_probability(probability)
                yield Answer(question, (judgement,), self.name, Cost(1, len(tokens)))
