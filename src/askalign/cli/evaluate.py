"""`askalign evaluate`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from askalign.cli.terminal import say
lazy from askalign import evaluation
lazy from askalign.readers.mappings.files import read_mapping


def evaluate(
    result: Annotated[Path, Argument(metavar="RESULT", help="A mapping file.")],
    reference: Annotated[Path, Argument(metavar="REFERENCE", help="The right mapping.")],
) -> None:
    """Score a result: precision, recall, F1 and, if written with --all, ranking and calibration."""
    rows = read_mapping(result)
    scores = evaluation.evaluate(rows, read_mapping(reference))
    ranking = {**{f"Hits@{k}": hits for k, hits in scores.hits.items()}, "MRR": scores.mrr}
    figures = {
        "precision": scores.precision,
        "recall": scores.recall,
        "F1": scores.f1,
        # With one target for each source, these would only repeat the recall.
        **(ranking if len({row.source for row in rows}) < len(rows) else {}),
        "rejection rate": scores.rejection_rate,
        "calibration error": scores.calibration_error,
        "right best links": scores.best_link_accuracy,
        "right relations": scores.relation_accuracy,
        "link calibration": scores.best_link_calibration_error,
    }
    for name, figure in figures.items():
        if figure is not None:
            say(f"{name:18} {figure:.3f}")
    say(f"{scores.correct:,} of {scores.found:,} pairs are among the {scores.expected:,} expected.")
    for note in scores.notes:
        say(f"note: {note}", err=True)
