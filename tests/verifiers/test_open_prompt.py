import random
from dataclasses import replace

import pytest

from askalign.questions import OpenQuestion, Partner
from askalign.schema import (
    DataType,
    Element,
    Kind,
    Link,
    LinkType,
    Name,
    Relation,
    Schema,
    Scope,
    Values,
)
from askalign.verifiers.open_prompt import OpenPrompt, read_reply, tag, tags, write_reply


def column(name, table="", **facts):
    links = (*facts.pop("links", ()), *([Link(LinkType.PARENT, table)] if table else []))
    id = f"{table}.{name}" if table else name
    return Element(id, Kind.COLUMN, (Name(name),), links=links, **facts)


def table(name, description=""):
    return Element(name, Kind.TABLE, (Name(name),), description)


def term(id, label, *parents, names=()):
    links = tuple(Link(LinkType.PARENT, parent) for parent in parents)
    return Element(id, Kind.CLASS, (Name(label), *names), links=links)


def asking(sources, targets, relations=False):
    asked = [tuple(e for e in side if e.matchable) for side in (sources, targets)]
    return OpenQuestion(*asked, Schema("s", tuple(sources)), Schema("t", tuple(targets)), relations)


SHOP = asking(
    [
        column("Full Name", type=DataType.TEXT, values=Values(("Ann Marker", "Bo Marker"))),
        column("zip", values=Values(("47110",))),
        column("row_no"),
    ],
    [
        table("people", "Customers."),
        table("places"),
        column("id", "people", type=DataType.INTEGER, key=True),
        column("first", "people", description="Given name."),
        column("last", "people"),
        column("id", "places", links=[Link(LinkType.FOREIGN_KEY, "people.id")]),
        column("kind", "places", values=Values(("home", "work"), permitted=True)),
        column("address 2", "places"),
    ],
)
NAME = {"Full Name": (Partner("people.first", 0.9), Partner("people.last", 0.85))}


def read(*lines, question=SHOP, **options):
    return read_reply(question, "\n".join([f"askalign {tag(question)}", *lines]), **options)


def test_columns_stand_under_their_tables_and_the_targets_come_first():
    assert OpenPrompt()(SHOP).split("\n\n")[1:3] == [
        '# Targets\nTable people: "Customers."\nid integer key\nfirst "Given name."\nlast\n'
        'Table places:\nid references people\nkind one of "home|work"\n"address 2"',
        '# Sources\n"Full Name" text shape "a a"\nzip shape "99999"\nrow_no',
    ]


def test_questions_about_the_same_targets_begin_alike():
    first, second = (OpenPrompt()(replace(SHOP, elements=(one,))) for one in SHOP.elements[:2])
    assert first.partition("# Sources")[0] == second.partition("# Sources")[0]


def test_values_are_shown_only_when_shared_and_not_hidden():
    def shown(**options):
        prompt = OpenPrompt(**options)(SHOP)
        return [value for value in ("marker", "47110", "home") if value in prompt.lower()]

    assert shown() == ["home"]
    assert shown(share_values=True) == ["marker", "47110", "home"]
    assert shown(share_values=True, hide_values=["full name", "places"]) == ["47110"]


def test_terms_have_synonyms_and_parents_and_namesakes_are_told_apart():
    names = (Name("cor", Scope.EXACT), Name("organ", Scope.BROAD))
    targets = [term("1", "Heart"), term("2", "heart", "1", names=names)]
    question = asking([term("a", "cardiac organ")], targets)
    assert "\nHeart#1\nheart#2 aka cor under Heart\n" in OpenPrompt()(question)
    assert read("cardiac organ -> heart#2 80%", question=question) == {"a": (Partner("2", 0.8),)}
    assert read("cardiac organ -> heart 80%", question=question) == {}


def test_the_word_for_a_relation_names_the_broader_side_in_either_order():
    saw, tool = term("saw", "saw"), term("tool", "tool")
    up, down = asking([saw], [tool], relations=True), asking([tool], [saw], relations=True)
    assert read("saw -> tool 90% target-broader", question=up) == {
        "saw": (Partner("tool", 0.9, Relation.BROADER),)
    }
    assert read("tool -> saw 90% source-broader", question=down) == {
        "tool": (Partner("saw", 0.9, Relation.NARROWER),)
    }
    for unclear in ("saw -> tool 90% broader", "saw -> tool 90%"):
        assert read(unclear, question=up) == {}


def test_a_broader_term_is_no_partner_where_the_same_meaning_was_asked_for():
    question = asking([term("saw", "saw")], [term("tool", "tool")])
    assert read("saw -> tool 90% target-broader", question=question) == {}


@pytest.mark.parametrize(
    "line",
    [
        '"Full Name" -> people.first 90%; people.last 85%',
        "Full Name -> first 90%, last 85%.",
        "- **Full Name** \u2192 `people.first` (90%); `people.last` (85 %)",
        "1. \u201cfull name\u201d -&gt; People.First 0.9; People.Last 0.85 (split it)\r",
        '"Full Name" -> people.first 90%\n"Full Name" -> people.last 85%',
        '"Full Name" -> people.first 90%; people.ghost 60%; people.last 85%;',
    ],
)
def test_a_line_is_read_as_models_and_chat_windows_write_it(line):
    assert read(line) == NAME


@pytest.mark.parametrize(
    "line",
    [
        "zip -> places.postcode 95%",
        "zip -> places.postcode 95%; places.kind 10%",
        "zip -> id 95%",
        "zip -> people.kind 95%",
        "postcode -> places.kind 95%",
        "zip -> places.address 2",
        "zip -> places.kind 150%",
        "zip -> places.kind 60%; people.fi",
        "zip -> none of these is obviously wrong",
        "zip -> none\nzip -> places.kind 90%",
        "zip ->",
        "It is not the case that zip -> places.kind 90%",
    ],
)
def test_what_is_invented_ambiguous_or_broken_answers_nothing(line):
    assert read(line) == {}


def test_none_is_an_answer_and_silence_is_not():
    assert read(r"row\_no -> None (a counter)") == {"row_no": ()}


def test_chatter_and_a_pasted_prompt_are_passed_over():
    reply = f"Sure! Here it is:\n\n```text\n{write_reply(SHOP, NAME)}```\nSo zip -> anything else?"
    assert read_reply(SHOP, OpenPrompt()(SHOP) + "\n" + reply) == NAME
    assert read_reply(SHOP, OpenPrompt()(SHOP)) == {}


def test_only_lines_under_the_questions_own_tag_are_read():
    other = replace(SHOP, candidates=SHOP.candidates[:3])
    both = write_reply(other, {"zip": ()}) + write_reply(SHOP, NAME)
    assert tags(both) == [tag(other), tag(SHOP)]
    assert read_reply(SHOP, both, untagged=True) == NAME
    assert read_reply(SHOP, "zip -> none") == {}
    assert read_reply(SHOP, "zip -> none", untagged=True) == {"zip": ()}


PIECES = [
    *"aAb2 _.,;:\"'`*\\#%()<>|-\n\t\u2028\u201c\u201d\u00df\u540d",
    *("none", " -> ", "-&gt;", " 90%", "1. ", "- ", "#1", "askalign abc123", "x" * 110, "exact"),
]


def random_job(rng):
    def text():
        return "".join(rng.choices(PIECES, k=rng.randint(1, 4)))

    def side():
        if rng.random() < 0.3:
            return [term(str(number), text()) for number in range(6)]
        tables = list(dict.fromkeys(text() for _ in range(rng.randrange(3))))
        columns = [column(text(), rng.choice([*tables, ""]), description=text()) for _ in range(6)]
        return list({e.id: e for e in [*columns, *map(table, tables)]}.values())

    question = asking(side(), side(), relations=rng.random() < 0.3)
    relations = list(Relation) if question.relations else [Relation.EXACT]
    partners = {
        source.id: tuple(
            Partner(target.id, rng.randrange(101) / 100, rng.choice(relations))
            for target in question.candidates
            if rng.random() < 0.25
        )
        for source in question.elements
    }
    return question, partners


def test_any_names_come_back_whole_and_add_no_lines_to_the_prompt():
    rng = random.Random(0)
    for _ in range(400):
        question, partners = random_job(rng)
        assert read_reply(question, write_reply(question, partners)) == partners
        prompt = OpenPrompt()(question)
        assert (tags(prompt), read_reply(question, prompt)) == ([tag(question)], {})
        assert len(prompt.splitlines()) == prompt.count("\n") + 1
        assert prompt.count("\n\n") == 3


def test_a_reply_cut_anywhere_keeps_exactly_its_whole_lines():
    rng = random.Random(1)
    for _ in range(200):
        question, partners = random_job(rng)
        reply = write_reply(question, partners)
        kept = reply[: rng.randrange(len(reply))]
        whole = list(partners.items())[: max(kept.count("\n") - 1, 0)]
        assert read_reply(question, kept, cut=True) == dict(whole)


def test_a_mangled_reply_names_only_what_was_shown():
    rng = random.Random(2)
    for _ in range(400):
        question, partners = random_job(rng)
        reply = list(write_reply(question, partners))
        for _ in range(4):
            reply[rng.randrange(len(reply))] = rng.choice(["", *PIECES])
        found = read_reply(question, "".join(reply), untagged=True)
        assert found.keys() <= partners.keys()
        for partner in (partner for named in found.values() for partner in named):
            assert question.target[partner.target] in question.candidates
            assert 0 <= partner.probability <= 1


def test_shapes_are_explained_only_where_they_are_shown():
    assert "In shapes, a is a word" in OpenPrompt()(SHOP)
    assert "shape" not in OpenPrompt(share_values=True)(SHOP)


def test_long_descriptions_keep_what_tells_their_columns_apart():
    filler = "This is kept for each stay in the hospital. " * 8
    shared = f"{filler}It follows the ward. ward is where the bed is. payer is who is billed."
    sources = [
        column("t1", description=f"{filler}It is the time of arrival."),
        column("t2", description=f"{filler}It is the time of leaving."),
        *(column(name, description=shared) for name in ("ward", "payer")),
    ]
    prompt = OpenPrompt()(asking(sources, [column("x", description=filler)]))
    t1, t2, ward, payer = prompt.split("# Sources\n")[1].splitlines()[:4]
    assert t1.startswith('t1 "This is kept')
    assert (t1[-9:], t2[-9:]) == ('arrival."', 'leaving."')
    assert ward == 'ward "ward is where the bed is. It follows the ward."'
    assert payer == 'payer "payer is who is billed."'
