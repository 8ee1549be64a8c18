"""The errors that users are meant to see. Each message says the cause and what to do."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from askalign.alignment import Alignment


class AskalignError(Exception):
    """Base of every error that askalign raises on purpose."""


class InputError(AskalignError, ValueError):
    """A file or option cannot be used. The message names the file, the place and the cause."""


class ModelError(AskalignError):
    """A model cannot be had, or has stopped answering."""

    # Set by the loop when it had got far enough to have a result worth keeping.
    alignment: Alignment | None = None
