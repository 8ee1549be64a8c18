"""An old name, until its importers have moved."""

from askalign.matchers.single_matchers import single_matcher_results

__all__ = ["single_matcher_results"]
