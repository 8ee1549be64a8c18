"""Align two schemas, asking only the questions that remove the most uncertainty."""

# Lazy, so that `askalign --help` does not wait for NumPy.
lazy from askalign.alignment import Alignment
lazy from askalign.api import match, rerank, verify
lazy from askalign.errors import InputError, ModelError
lazy from askalign.evaluation import evaluate
lazy from askalign.loading.applying import apply
lazy from askalign.loop.aligner import Aligner
lazy from askalign.plans.file import read_plan
lazy from askalign.questions import Question, Side, Verifier
lazy from askalign.readers import InputFile, read_mapping, read_schema

__all__ = [
    "Aligner",
    "Alignment",
    "InputError",
    "InputFile",
    "ModelError",
    "Question",
    "Side",
    "Verifier",
    "apply",
    "evaluate",
    "match",
    "read_mapping",
    "read_plan",
    "read_schema",
    "rerank",
    "verify",
]
