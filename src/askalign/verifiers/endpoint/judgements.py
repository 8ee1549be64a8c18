"""What a reply to a closed question says of each candidate. Only a plain answer is a no."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from askalign.questions import Judgement, Verdict
from askalign.verifiers.endpoint.replies import MALFORMED, Reply, Status
from askalign.verifiers.prompts import RELATION_WORDS

# Below this share of the probability, the model was about to say something else.
MIN_MASS = 0.25
_MARKUP = str.maketrans("", "", "*_`\"'[]")
_LEAD = r"\s*(?:(?:the )?answer(?: is|:)+\s*)?"
# The word must stand alone: "no idea" and "yes or no" are not verdicts.
_VERDICT = re.compile(
    _LEAD + r"(yes|no)(?= *(?:$|[\n.,;:!(\u2013\u2014-]|[01]\.\d))(?!-\w)"
    r"(?:[^\w.]*(?:\.\s+)?(?:confidence[^\d.\n]{0,12})?(\d*\.?\d+) *(%?)(?! *\w))?"
)
_NUMBER = r"(?:candidates? )?\d{1,3}"
# The list must end its line: "1. Name: no" starts a discussion of every candidate.
_PICKS = re.compile(
    _LEAD + rf"(?:none(?: of the(?:m|se| above| candidates)(?: match(?:es)?)?)?(?= *(?:$|[\n.]))"
    rf"|({_NUMBER}(?:(?:[,\s]|and)+{_NUMBER})*)(?=\.? *(?:$|\n)))"
)
_LINK = re.compile(
    _LEAD + rf"(?:candidate )?(\d{{1,3}})[ ,:.(]+({'|'.join(RELATION_WORDS)})\)?(?=\.? *(?:$|\n))"
)
_DECLINED = re.compile(r"\b(?:i can(?:no|\u2019)?t|sorry|unable|not enough|not sure|unsure)\b")


def every(verdict: Verdict, width: int) -> tuple[Judgement, ...]:
    return (Judgement(verdict),) * width


def judge(reply: Reply, width: int, *, relations: bool = False) -> tuple[Judgement, ...] | None:
    """A judgement for each of so many candidates, or None if the reply is no answer."""
    if reply.probabilities:
        return _decided(reply.probabilities)
    # An answer that runs up to the cap may lack its end.
    said = reply.text.translate(_MARKUP).lower() + (" \u2026" if reply.status is Status.CUT else "")
    if _DECLINED.search(said):
        return None
    if relations:
        return _linked(said, width)
    try:
        return _yes_or_no(said, reply.tokens) if width == 1 else _which(said, reply.tokens, width)
    except MALFORMED:  # Log-probabilities of an unknown form leave a bare verdict.
        return judge(reply._replace(tokens=()), width) if reply.tokens else None


def _decided(chances: Sequence[float | None]) -> tuple[Judgement, ...]:
    picks = [i for i, p in enumerate(chances) if p is not None and p >= 0.5]
    return tuple(
        Judgement(Verdict.UNSURE) if p is None else judgement
        for p, judgement in zip(chances, _judge(picks, chances), strict=True)
    )


def _linked(said: str, width: int) -> tuple[Judgement, ...] | None:
    if (found := _PICKS.match(said)) and not found[1]:
        return every(Verdict.NO, width)
    if not ((found := _LINK.match(said)) and 1 <= int(found[1]) <= width):
        return None
    judgements = list(every(Verdict.PASSED, width))
    judgements[int(found[1]) - 1] = Judgement(Verdict.YES, relation=RELATION_WORDS[found[2]])
    return tuple(judgements)


def _yes_or_no(said: str, tokens: Sequence[Any]) -> tuple[Judgement, ...] | None:
    if not (found := _VERDICT.match(said)):
        return None
    if chances := _chances(tokens, ("yes", "no"), 1):
        mass = chances["yes"] + chances["no"]
        p = chances["yes"] / (mass or 1)
        return _judge([0] if p >= 0.5 else [], [p]) if mass >= MIN_MASS else None
    stated = float(found[2] or "nan") / (100 if found[3] else 1)
    verdict = Verdict(found[1])
    return (Judgement(verdict, _short_of_certain(stated) if 0 <= stated <= 1 else None),)


def _which(said: str, tokens: Sequence[Any], width: int) -> tuple[Judgement, ...] | None:
    numbers = [str(number) for number in range(1, width + 1)]
    if not (found := _PICKS.match(said)):
        return None
    named = re.findall(r"\d+", found[1] or "")
    if not set(named) <= set(numbers):
        return None
    picks, words = [numbers.index(number) for number in named], [*numbers, "none"]
    if not (first := _chances(tokens, words, 1)):
        return _judge(picks, [None] * width)
    if (mass := sum(first.values())) < MIN_MASS:
        return None
    chances = _chances(tokens, words, max(1, len(named)))
    return _judge(picks, [chances[number] / mass for number in numbers])


def _chances(tokens: Sequence[Any], words: Collection[str], length: int) -> dict[str, float]:
    """How likely each word was to be among the answer's first `length` words.

    Only the reply's own path can be seen, so a later word counts as far as that path was likely.
    """
    chances: dict[str, float] = defaultdict(float)
    reach = 1.0
    for token in tokens:
        if _word(token) in words:
            options = token.get("top_logprobs") or []
            if token["token"] not in [option["token"] for option in options]:
                options = [*options, token]
            if len(options) == 1:
                # With no rival in sight, the odds between the answers are unknown.
                return {}
            for option in options:
                if _word(option) in words:
                    chances[_word(option)] += reach * _chance(option)
            if not (length := length - 1):
                break
        if chances:
            reach *= _chance(token)
    return {} if math.isnan(sum(chances.values())) else chances


def _chance(token: Any) -> float:
    """NaN for anything but a number, which leaves the reply a bare verdict."""
    logprob = token.get("logprob")
    return math.exp(min(logprob, 0)) if isinstance(logprob, int | float) else math.nan


def _word(token: Any) -> str:
    return str(token["token"]).translate(_MARKUP).strip(" \n.,\u2581\u0120").lower()


def _judge(picks: Collection[int], chances: Sequence[float | None]) -> tuple[Judgement, ...]:
    other = Verdict.PASSED if picks else Verdict.NO
    return tuple(
        Judgement(
            Verdict.YES if i in picks else other,
            None if p is None else _short_of_certain(p if i in picks else 1 - p),
        )
        for i, p in enumerate(chances)
    )


def _short_of_certain(p: float) -> float:
    """A probability of 0 or 1 comes from rounding or a short list, and has no log-odds."""
    return min(max(p, 1e-6), 1 - 1e-6)
