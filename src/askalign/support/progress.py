"""How long work reports on itself: bars on a terminal or in a notebook, notes to the logger."""

import logging
from typing import NoReturn

lazy from tqdm import tqdm

logger = logging.getLogger("askalign")


def progress_bar(doing: str, total: int | None, unit: str) -> tqdm[NoReturn]:
    """A bar on stderr that appears only if the work takes over a second."""
    return tqdm(desc=doing, total=total, unit=f" {unit}", delay=1, leave=False, disable=None)
