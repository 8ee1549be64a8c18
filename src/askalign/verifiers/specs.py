"""How users name a verifier: `openai:MODEL`, `replay:FILE` and so on."""

from enum import StrEnum
from typing import NamedTuple

from askalign.errors import InputError
from askalign.questions import Verifier


class VerifierKind(StrEnum):
    NONE = "none"
    LOCAL = "local"
    OPENAI = "openai"
    REPLAY = "replay"
    SIMULATE = "simulate"
    # One made in Python.
    OBJECT = "object"


class VerifierSpec(NamedTuple):
    kind: VerifierKind
    model: str = ""
    file: str = ""
    verifier: Verifier | None = None

    @classmethod
    def parse(cls, spec: str | Verifier | None) -> VerifierSpec:
        """
        >>> VerifierSpec.parse("openai:qwen3:8b").model
        'qwen3:8b'
        """
        if isinstance(spec, Verifier):
            return cls(VerifierKind.OBJECT, verifier=spec)
        match (spec or "none").partition(":"):
            case "none", "", _:
                return cls(VerifierKind.NONE)
            case ("local" as kind, _, model) | ("openai" as kind, ":", model):
                return cls(VerifierKind(kind), model=model)
            case ("replay" | "simulate") as kind, _, file if file:
                return cls(VerifierKind(kind), file=file)
        raise InputError(
            f"unknown verifier {spec!r}: use openai:MODEL, local, local:MODEL, replay:FILE, "
            "simulate:REFERENCE or none"
        )
