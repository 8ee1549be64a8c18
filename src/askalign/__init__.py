"""Align two schemas, asking only the questions that remove the most uncertainty."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from askalign.aligner import Aligner as Aligner
    from askalign.alignment import Alignment as Alignment
    from askalign.applying import apply as apply
    from askalign.errors import InputError as InputError
    from askalign.errors import ModelError as ModelError
    from askalign.evaluation import evaluate as evaluate
    from askalign.jobs import match as match
    from askalign.jobs import rerank as rerank
    from askalign.jobs import verify as verify
    from askalign.questions import Question as Question
    from askalign.questions import Verifier as Verifier
    from askalign.readers import read_mapping as read_mapping
    from askalign.readers import read_schema as read_schema

# Each name is imported on first use, so that `askalign --help` does not wait for NumPy.
_HOMES = {
    "Aligner": "aligner",
    "Alignment": "alignment",
    "InputError": "errors",
    "ModelError": "errors",
    "Question": "questions",
    "Verifier": "questions",
    "apply": "applying",
    "evaluate": "evaluation",
    "match": "jobs",
    "read_mapping": "readers",
    "read_schema": "readers",
    "rerank": "jobs",
    "verify": "jobs",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'askalign' has no attribute {name!r}")
    return getattr(import_module(f"askalign.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
