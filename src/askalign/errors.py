"""The errors that users are meant to see. Each message says the cause and what to do."""

from typing import Any


class AskalignError(Exception):
    """Base of every error that askalign raises on purpose."""


class InputError(AskalignError, ValueError):
    """A file or option cannot be used. The message names the file, the place and the cause."""


class ModelError(AskalignError):
    """A model cannot be had, or has stopped answering."""

    # The best alignment so far, if the loop had got far enough to have one.
    alignment: Any = None
