"""What the answer log holds, and how each record is written. See `docs/answer-log.md`."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import lru_cache
from typing import Any, NamedTuple

from askalign.loop.input_versions import InputVersion
from askalign.loop.log_file import Entry
from askalign.questions import Cost, Ids, Judgement, Partner, Verdict
from askalign.schema import Relation


class AnswerRecord(NamedTuple):
    """A judgement on each of one source's candidates. For a person, an id may be NO_PARTNER."""

    by: str
    source: str
    targets: tuple[str, ...]
    judgements: tuple[Judgement, ...]
    cost: Cost = Cost()
    # The digest of a model's prompt.
    prompt: str = ""
    # The name of the file that a person's decision came from, and the digest of its path.
    file: str = ""
    path: str = ""
    # See `Inputs.place`.
    place: str = ""

    def entry(self) -> Entry:
        relations = [judgement.relation for judgement in self.judgements]
        optional = {
            "relations": relations if set(relations) != {Relation.EXACT} else None,
            "cost": _cost_entry(self.cost),
            "prompt": self.prompt,
            "file": self.file,
            "path": self.path,
            "place": self.place,
        }
        return {
            "by": self.by,
            "source": self.source,
            "targets": self.targets,
            "verdicts": [judgement.verdict for judgement in self.judgements],
            "confidences": [judgement.confidence for judgement in self.judgements],
            **{key: value for key, value in optional.items() if value},
        }

    @classmethod
    def parse(cls, entry: Entry) -> AnswerRecord:
        targets = _ids(entry["targets"])
        confidences = entry.get("confidences") or [None] * len(targets)
        relations = entry.get("relations") or ["exact"] * len(targets)
        if not len(targets) == len(entry["verdicts"]) == len(confidences) == len(relations):
            raise ValueError("each target needs one verdict and one confidence")
        return cls(
            by=str(entry["by"]),
            source=str(entry["source"]),
            targets=targets,
            judgements=tuple(
                map(_judgement, entry["verdicts"], confidences, relations, strict=True)
            ),
            cost=_cost(**entry.get("cost", {})),
            prompt=str(entry.get("prompt", "")),
            file=str(entry.get("file", "")),
            path=str(entry.get("path", "")),
            place=str(entry.get("place", "")),
        )


class Comment(NamedTuple):
    """A person's remark on a pair. An empty one removes the last."""

    by: str
    pair: Ids
    comment: str

    def entry(self) -> Entry:
        return self._asdict()

    @classmethod
    def parse(cls, entry: Entry) -> Comment:
        source, target = _ids(entry["pair"])
        return cls(str(entry["by"]), (source, target), str(entry["comment"]))


class OpenRecord(NamedTuple):
    """An open question and its answer. One that was only handed out has no partners yet."""

    by: str
    sources: tuple[str, ...]
    shown: tuple[str, ...]
    all_relations: bool
    partners: Mapping[str, tuple[Partner, ...]]
    cost: Cost = Cost()
    prompt: str = ""

    def entry(self) -> Entry:
        return self._asdict() | {"partners": dict(self.partners), "cost": _cost_entry(self.cost)}

    @classmethod
    def parse(cls, entry: Entry) -> OpenRecord:
        return cls(
            by=str(entry["by"]),
            sources=_ids(entry["sources"]),
            shown=_ids(entry["shown"]),
            all_relations=bool(entry["all_relations"]),
            partners={
                source: tuple(Partner(str(id), _possible(p), Relation(r)) for id, p, r in named)
                for source, named in entry["partners"].items()
            },
            cost=_cost(**entry["cost"]),
            prompt=str(entry["prompt"]),
        )


class Reservation(NamedTuple):
    """The most that the questions about to be sent can cost. An empty one settles the last."""

    by: str
    cost: Cost

    def entry(self) -> Entry:
        return {"by": self.by, "reserved": _cost_entry(self.cost)}

    @classmethod
    def parse(cls, entry: Entry) -> Reservation:
        return cls(str(entry["by"]), _cost(**entry["reserved"]))


type Record = AnswerRecord | Comment | OpenRecord | Reservation


class Logged[R: Record](NamedTuple):
    """A record, and the inputs that it was made for."""

    record: R
    version: InputVersion
    # Exactly today's, values included.
    same_inputs: bool


def parse_record(entry: Entry) -> Record:
    for field, kind in (("reserved", Reservation), ("shown", OpenRecord), ("comment", Comment)):
        if field in entry:
            return kind.parse(entry)
    return AnswerRecord.parse(entry)


def _ids(ids: Any) -> tuple[str, ...]:
    return tuple(map(str, ids))


def _cost_entry(cost: Cost) -> dict[str, float]:
    return {unit: amount for unit, amount in asdict(cost).items() if amount}


def _possible(probability: float | None) -> float | None:
    """An impossible probability does not cost the verdict that it came with."""
    return probability if probability is not None and 0 <= probability <= 1 else None


@lru_cache
def _judgement(verdict: str, confidence: float | None, relation: str) -> Judgement:
    return Judgement(Verdict(verdict), _possible(confidence), Relation(relation))


@lru_cache(4096)
def _cost(pairs: int = 0, tokens: int = 0, usd: float = 0.0) -> Cost:
    if not all(0 <= amount < 1e18 for amount in (pairs, tokens, usd)):
        raise ValueError("its cost is out of range")
    return Cost(int(pairs), int(tokens), float(usd))
