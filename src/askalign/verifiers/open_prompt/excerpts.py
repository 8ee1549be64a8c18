"""Which part of a long description a prompt shows, so that cutting it loses the least."""

import re
from collections import defaultdict
from collections.abc import Iterable

from askalign.schema import Element

# The characters shown of a description. Every element pays for these.
MAX_DESCRIPTION = 240
# How many of them go to an opening that several descriptions have in common.
_OPENING = 60
_SENTENCE_END = re.compile(r"(?<=[.;?!]) ")


def excerpts(elements: Iterable[Element]) -> dict[str, str]:
    """By id, what to show of descriptions that would look alike if only their ends were cut."""
    alike: dict[str, dict[str, list[Element]]] = defaultdict(lambda: defaultdict(list))
    for element in elements:
        if len(text := " ".join(element.description.split())) > MAX_DESCRIPTION:
            alike[text[: MAX_DESCRIPTION - _OPENING]][text].append(element)
    shown = {}
    for texts in alike.values():
        for text, rest in zip(texts, _without_common_opening([*texts]), strict=True):
            shared = len(texts[text]) > 1
            for element in texts[text]:
                shown[element.id] = (shared and _sentences_naming(element.label, text)) or rest
    return shown


def _without_common_opening(texts: list[str]) -> list[str]:
    if len(texts) == 1:
        return texts
    first, last = min(texts), max(texts)
    common = next((at for at, letter in enumerate(first) if letter != last[at]), len(first))
    # The words just before the difference say what it is about.
    resume = first.find(" ", common - _OPENING, common) + 1 or common - _OPENING
    opening = first[:_OPENING].rsplit(" ", 1)[0]
    return [f"{opening} ... {text[resume:]}" for text in texts]


def _sentences_naming(name: str, text: str) -> str:
    """Those that begin with the name come first, since they tend to define it."""
    mention = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    naming = filter(mention.search, _SENTENCE_END.split(text))
    return " ".join(sorted(naming, key=lambda sentence: not mention.match(sentence)))
