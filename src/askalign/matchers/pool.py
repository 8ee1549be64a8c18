"""An old name, until its importers have moved."""

from askalign.matchers.index import ElementIndex as Pool

__all__ = ["Pool"]
