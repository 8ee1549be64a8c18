"""What a reply says of each candidate. Whatever is not plainly an answer is unsure, never no."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from askalign.questions import Judgement, Verdict
from askalign.verifiers.endpoint.prices import Usage

# Below this share of the probability, the model was about to say something else.
_LEAST_MASS = 0.25
_MALFORMED = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError)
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
_SHRUG = re.compile(r"\b(?:i can(?:no|\u2019)?t|sorry|unable|not enough|not sure|unsure)\b")


class Reply(NamedTuple):
    judgements: tuple[Judgement, ...]
    usage: Usage | None = None
    # The output cap ran out while the model was still thinking.
    starved: bool = False
    # Why it is pointless to ask more, if it is.
    error: str = ""


def every(verdict: Verdict, width: int) -> tuple[Judgement, ...]:
    return (Judgement(verdict),) * width


def read(body: Any, width: int) -> Reply | None:
    """Read a decision or a chat completion. None if the body is neither."""
    try:
        return _decision(body, width) if "answers" in body else _completion(body, width)
    except _MALFORMED:
        return None


def _decision(body: Any, width: int) -> Reply:
    answers = [body["answers"][i] for i in range(width)]
    chances = [None if one["type"] == "refusal" else float(one["probability"]) for one in answers]
    chances = [p if p is not None and 0 <= p <= 1 else None for p in chances]
    picks = [i for i, p in enumerate(chances) if p is not None and p >= 0.5]
    judgements = tuple(
        Judgement(Verdict.UNSURE) if p is None else judgement
        for p, judgement in zip(chances, _judge(picks, chances), strict=True)
    )
    return Reply(judgements, _usage(body, "input_tokens", "output_tokens"))


def _completion(body: Any, width: int) -> Reply:
    usage = _usage(body, "prompt_tokens", "completion_tokens")
    unsure = Reply(every(Verdict.UNSURE, width), usage)
    choice = (body["choices"] or [{}])[0]
    message, finish = choice.get("message") or {}, choice.get("finish_reason")
    if message.get("refusal") or finish == "content_filter":
        return unsure
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    thoughts, _, text = content.rpartition("</think>")
    details = (body.get("usage") or {}).get("completion_tokens_details") or {}
    thought = any(
        part and str(part).replace("<think>", "").strip()
        for part in (thoughts, message.get("reasoning"), message.get("reasoning_content"))
    ) or bool(details.get("reasoning_tokens"))
    # Once a model has reasoned its way to an answer, its probabilities only repeat that answer.
    tokens = [] if thought else (choice.get("logprobs") or {}).get("content") or []
    # An answer that runs up to the cap may lack its end.
    said = text.translate(_MARKUP).lower() + (" \u2026" if finish == "length" else "")
    if not _SHRUG.search(said) and (
        judgements := _yes_or_no(said, tokens) if width == 1 else _which(said, tokens, width)
    ):
        return Reply(judgements, usage)
    thinking = thought or "<think>" in text or not text.strip()
    return unsure._replace(starved=finish == "length" and thinking)


def _usage(body: Any, input: str, output: str) -> Usage | None:
    """None if the counts are missing or impossible, which does not spoil the answer."""
    try:
        usage = body["usage"]
        # Some servers count reasoning in the total only.
        written = max(usage[output], (usage.get("total_tokens") or 0) - usage[input])
        cached = (usage.get(f"{input}_details") or {}).get("cache_write_tokens") or 0
        found = Usage(int(usage[input]), int(written), int(cached))
    except _MALFORMED:
        return None
    return found if found.input and all(0 <= count < 10**9 for count in found) else None


def _yes_or_no(said: str, tokens: list[Any]) -> tuple[Judgement, ...] | None:
    if not (found := _VERDICT.match(said)):
        return None
    if chances := _chances(tokens, ("yes", "no"), 1):
        mass = chances["yes"] + chances["no"]
        p = chances["yes"] / (mass or 1)
        return _judge([0] if p >= 0.5 else [], [p]) if mass >= _LEAST_MASS else None
    stated = float(found[2] or "nan") / (100 if found[3] else 1)
    verdict = Verdict(found[1])
    return (Judgement(verdict, _short_of_certain(stated) if 0 <= stated <= 1 else None),)


def _which(said: str, tokens: list[Any], width: int) -> tuple[Judgement, ...] | None:
    numbers = [str(number) for number in range(1, width + 1)]
    if not (found := _PICKS.match(said)):
        return None
    named = re.findall(r"\d+", found[1] or "")
    if not set(named) <= set(numbers):
        return None
    picks, words = [numbers.index(number) for number in named], [*numbers, "none"]
    if not (first := _chances(tokens, words, 1)):
        return _judge(picks, [None] * width)
    if (mass := sum(first.values())) < _LEAST_MASS:
        return None
    chances = _chances(tokens, words, max(1, len(named)))
    return _judge(picks, [chances[number] / mass for number in numbers])


def _chances(tokens: list[Any], words: Collection[str], length: int) -> dict[str, float]:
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
