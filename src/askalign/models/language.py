"""Reading yes or no from a language model's first token, whatever runs the model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from askalign.support.arrays import Floats

MAX_TOKENS = 512


def answer_tokens(tokenizer: Any) -> tuple[list[int], list[int]]:
    """The tokens that spell yes, and those that spell no, in a `tokenizers.Tokenizer`."""

    def spellings(word: str) -> list[int]:
        texts = [space + case for case in (word, word.title()) for space in ("", " ")]
        encoded = [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
        return sorted({ids[0] for ids in encoded if len(ids) == 1})

    return spellings("yes"), spellings("no")


class LanguageModel(ABC):
    yes: list[int]
    no: list[int]
    # How many prompts keep the hardware busy.
    batch: int

    @abstractmethod
    def tokens(self, prompt: str) -> list[int]:
        """The model's input for a prompt, at most MAX_TOKENS long."""

    @abstractmethod
    def logits(self, inputs: Sequence[list[int]]) -> Floats:
        """For each input, the first output step's logits for the yes tokens, then the no tokens."""

    def log_odds(self, inputs: Sequence[list[int]]) -> Floats:
        yes, no = np.split(self.logits(inputs).astype(float), [len(self.yes)], axis=1)
        log_odds: Floats = np.logaddexp.reduce(yes, axis=1) - np.logaddexp.reduce(no, axis=1)
        return log_odds


def clipped(tokens: list[int]) -> list[int]:
    """Cut from the middle: a prompt's two ends say what the task is."""
    half = MAX_TOKENS // 2
    return tokens if len(tokens) <= MAX_TOKENS else tokens[:half] + tokens[-half:]
