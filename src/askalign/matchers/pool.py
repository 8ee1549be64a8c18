"""An old name, until its importers have moved."""

from askalign.matchers.index import ElementIndex


class Pool(ElementIndex):
    number = ElementIndex.ends_of
