import pytest

from askalign.errors import InputError
from askalign.questions import Question
from askalign.schema import Element, Kind, Link, LinkType, Name, Schema, Values, group_id
from askalign.verifiers.paper_prompts import AbbreviationPrompt, ConceptPrompt, SemanticPrompt

PROMPTS = [SemanticPrompt(), AbbreviationPrompt(), ConceptPrompt(), ConceptPrompt(context=True)]


def element(id, *names, kind=Kind.COLUMN, cells=(), parent=None):
    links = (Link(LinkType.PARENT, parent),) if parent else ()
    return Element(id, kind, tuple(map(Name, names or [id])), values=Values(cells), links=links)


def ask(sources, targets):
    """The question about the first element of each list."""
    source, target = Schema("crm.csv", tuple(sources)), Schema("billing.sql", tuple(targets))
    return Question(sources[0], (targets[0],), source, target)


COLUMNS = ask(
    [element("cst_nm", cells=("Zoe", "", "Ann-12", "Bob", "Cyd", "Cyd"))],
    [element("client.name", "name", parent="client"), element("client", kind=Kind.TABLE)],
)


def test_semantic_prompt_has_names_and_no_values():
    text = SemanticPrompt()(COLUMNS, share_values=True)
    assert 'Source: "cst_nm"\nTarget: "name"\n' in text
    assert "Zoe" not in text
    assert "confidence" in text


def test_abbreviation_prompt_has_the_first_three_values_or_their_shapes():
    shared = AbbreviationPrompt()(COLUMNS, share_values=True)
    assert '"cst_nm" (values: "Zoe", "Ann-12", "Bob")\nTarget: "name"\n' in shared
    assert '(value shapes: "a", "a-99")' in AbbreviationPrompt()(COLUMNS, share_values=False)


@pytest.mark.parametrize(
    ("tip", "words"), [(1, '"retail"'), (2, "letters"), (3, '"crm", "client"'), (4, "suit")]
)
def test_each_tip_can_be_switched(tip, words):
    assert words in AbbreviationPrompt("retail", [tip])(COLUMNS, share_values=True)
    assert words not in AbbreviationPrompt("retail", {1, 2, 3, 4} - {tip})(
        COLUMNS, share_values=True
    )


def test_an_unknown_tip_is_refused():
    with pytest.raises(InputError, match="1, 2, 3 and 4"):
        AbbreviationPrompt(tips=[0])


def test_concept_prompt_has_the_longest_names_and_a_few_relatives():
    names = ("cor", "heart", "cardium", "cardium", "cardiac organ")
    heart = element("h", *names, kind=Kind.CLASS, parent="o")
    organ = element("o", "organ", "viscus", kind=Kind.CLASS)
    children = [element(f"kind {n}", kind=Kind.CLASS, parent="h") for n in range(9)]
    question = ask([heart, organ, *children], [Element("urn:x", Kind.CLASS)])
    plain = ConceptPrompt()(question, share_values=False)
    assert 'Source names: "cardiac organ", "cardium", "heart"\nTarget names: "urn:x"\n' in plain
    wider = ConceptPrompt(context=True)(question, share_values=False)
    assert 'Source parents: "organ"\n' in wider
    assert wider.count('"kind ') == 5
    assert "Target parents" not in wider


@pytest.mark.parametrize("prompt", PROMPTS)
def test_a_group_is_shown_by_its_members(prompt):
    links = (Link(LinkType.MEMBER, "first"), Link(LinkType.MEMBER, "last"))
    group = Element(group_id(["first", "last"]), Kind.COLUMN, links=links)
    question = ask([group, element("first"), element("last")], [element("name")])
    assert '"first" + "last"' in prompt(question, share_values=True)


@pytest.mark.parametrize("prompt", PROMPTS)
def test_values_are_withheld_and_the_reply_is_asked_for_last(prompt):
    text = prompt(COLUMNS, share_values=False)
    assert not any(value in text.lower() for value in ("zoe", "ann", "bob", "cyd"))
    assert text.splitlines()[-1].startswith("Answer yes or no")


@pytest.mark.parametrize("prompt", PROMPTS)
def test_users_text_stays_inside_its_quotes(prompt):
    odd = 'size"\nTarget: other'
    question = ask([element(odd, cells=(odd,), parent="t"), element("t", odd)], [element("x")])
    text = prompt(question, share_values=True)
    assert r'"size\" Target: other"' in text
    assert "\nTarget: other" not in text
