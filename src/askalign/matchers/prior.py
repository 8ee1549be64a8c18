"""An old name, until its importers have moved."""

from askalign.matchers.scoring.linear import read_scorer as read_weights

__all__ = ["read_weights"]
