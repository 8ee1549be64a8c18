"""Reading a reply to an open question. What is not plainly an answer is no evidence."""

import re
from collections.abc import Iterator, Mapping, Sequence

from askalign.questions import OpenQuestion, Partner
from askalign.schema import Relation
from askalign.verifiers.open_prompt.handles import NONE, Handles
from askalign.verifiers.open_prompt.prompt import tag
from askalign.verifiers.prompts import RELATION_WORDS

# Characters. A longer line is a model repeating itself.
MAX_LINE = 10_000

_TAG = re.compile(r"askalign[\W_]{1,6}([0-9a-f]{6})(?![0-9a-z])", re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"|\u201c[^\u201c\u201d]*\u201d')
_ARROW = re.compile(r"[-=](?:\\?>|&gt;)|\u2192")
_BULLET = re.compile(r"\s*(?:(?:[-+*>\u2022]|\d+[.)])\s+)*")
# Emphasis and a remark in brackets may follow an answer.
_TAIL = r"[*` ]*+(?:\([^()]*\)[*` ]*+)?"
_NONE = re.compile(rf"[*` ]*{NONE}(?:[*` ]+\d+ ?%)?{_TAIL}\.?", re.IGNORECASE)
# A bare whole number is no grade, since it may be the end of a name such as `address 2`.
_GRADE = re.compile(
    r"[ (][*`]*+(?:(?P<percent>\d{1,3}(?:\.\d+)?) ?%|(?P<fraction>[01]\.\d+))\)?[*` ]*+"
    rf"(?:[(<]?(?P<relation>{'|'.join(RELATION_WORDS)})[)>]?)?{_TAIL}(?:[;,]|\.?$)",
    re.IGNORECASE,
)

type Partners = dict[str, tuple[Partner, ...]]


def tags(reply: str) -> list[str]:
    """The tags of the questions that a reply says it answers."""
    return list(dict.fromkeys(heading for heading, _ in _sections(reply) if heading))


def read_reply(
    question: OpenQuestion, reply: str, *, cut: bool = False, untagged: bool = False
) -> Partners:
    """The partners of each source that the reply answers, by id; `()` where it says none.

    Args:
        question: Only lines under this question's tag are read.
        reply: The model's text. Chatter, code fences and Markdown are passed over.
        cut: The reply is known to have been cut short, so its last line may lack a partner.
        untagged: Read lines under no tag too, since the reply can only be to this question.
    """
    sources = Handles(question.elements, question.source)
    targets = Handles(question.candidates, question.target)
    wanted = {tag(question), ""} if untagged else {tag(question)}
    partners: Partners = {}
    for heading, lines in _sections(reply.rpartition("\n")[0] if cut else reply):
        if heading in wanted:
            # A model that starts again under the tag is correcting itself.
            partners |= _read_section(lines, sources, targets, question.relations)
    return partners


def write_reply(question: OpenQuestion, partners: Mapping[str, Sequence[Partner]]) -> str:
    """The reply that gives these partners, as a model that follows the format would write it."""
    sources = Handles(question.elements, question.source).full
    targets = Handles(question.candidates, question.target).full
    words = {relation: f" {word}" for word, relation in RELATION_WORDS.items()}
    lines = [f"askalign {tag(question)}"]
    for source, named in partners.items():
        graded = (
            f"{targets[one.target]} {1 if one.probability is None else one.probability:.0%}"
            + (words[one.relation] if question.relations else "")
            for one in named
        )
        lines.append(f"{sources[source]} -> {'; '.join(graded) or NONE}")
    return "\n".join(lines) + "\n"


def _sections(reply: str) -> Iterator[tuple[str, list[str]]]:
    """Each tag with the lines under it, starting with those under none."""
    heading, lines = "", list[str]()
    for line in reply.splitlines():
        if len(line) > MAX_LINE:
            continue
        line = line.replace("\t", " ").replace("\xa0", " ").rstrip()
        masked = _masked(line)
        if _ARROW.search(masked):
            lines.append(line)
        elif found := _TAG.search(masked):
            yield heading, lines
            heading, lines = found[1].lower(), []
    yield heading, lines


def _masked(line: str) -> str:
    """The line with quoted text blanked out, so that nothing in a name is taken for syntax."""
    return _QUOTED.sub(lambda quoted: '"' * len(quoted[0]), line)


def _read_section(
    lines: list[str], sources: Handles, targets: Handles, relations: bool
) -> Partners:
    said: dict[str, list[list[Partner] | None]] = {}
    for line in lines:
        arrow = _ARROW.search(_masked(line))
        assert arrow
        left, right = line[: arrow.start()], line[arrow.end() :]
        if source := sources.find(_BULLET.sub("", left, count=1)):
            said.setdefault(source, []).append(_read_partners(right, targets, relations))
    partners: Partners = {}
    # Some models give each partner a line of its own.
    for source, each in said.items():
        # A line that cannot be read may hold the true partner, and "none" contradicts any other.
        if None not in each and (all(each) or not any(each)):
            named = {one.target: one for line in each for one in line or ()}
            partners[source] = tuple(named.values())
    return partners


def _read_partners(text: str, targets: Handles, relations: bool) -> list[Partner] | None:
    """What follows an arrow: no partners for "none", and None if it is no answer."""
    masked = _masked(text)
    if _NONE.fullmatch(masked):
        return []
    partners, start, invented = [], 0, 0.0
    for grade in _GRADE.finditer(masked):
        name, start = text[start : grade.start()], grade.end()
        probability = float(grade["fraction"] or float(grade["percent"]) / 100)
        if probability > 1:
            return None
        if _NONE.fullmatch(name):
            continue
        if relations and not grade["relation"]:
            return None
        if target := targets.find(name):
            relation = RELATION_WORDS[(grade["relation"] or "exact").casefold()]
            if relations or relation is Relation.EXACT:
                partners.append(Partner(target, probability, relation))
        else:
            invented = max(invented, probability)
    if masked[start:].strip() or not partners:
        return None
    # Without its first choice, the rest of the line would pass for "probably none".
    best = max(partner.probability or 0 for partner in partners)
    return partners if best >= min(invented, 0.5) else None
