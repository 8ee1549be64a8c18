import math
import re

import pytest
from playwright.sync_api import expect

from askalign.alignment import Exchange
from askalign.matchers.features import CONTEXTUAL, DIRECT
from askalign.questions import Judgement, Verdict
from askalign.schema import Element, Kind, Link, LinkType, Name, Schema, Scope
from askalign.writers import to_html, write
from tests.pages.jobs import crm_job, logged
from tests.synthetic import Recorder
from tests.writers.conftest import align, awkward, crm  # noqa: F401


@pytest.fixture
def show(page, tmp_path):
    def show(alignment, **options):
        write(alignment, tmp_path / "r.html", **options)
        page.goto((tmp_path / "r.html").as_uri())

    return show


def sources(page):
    return page.locator("#explorer .list .row > :first-child")


def tab(page, name):
    return page.locator(".tabs button", has_text=name)


def test_a_reader_can_explore_the_whole_result(crm, page, show):  # noqa: F811
    show(crm)
    expect(page.locator("#summary")).to_contain_text("5 of 6 source columns")
    expect(page.locator("#summary")).to_contain_text("1 required target column has no source")
    expect(page.locator("#curve")).to_contain_text("expected errors went from 1.8 to 0.9")
    expect(page.locator(".rate b")).to_have_text(["83%", "71%"])
    expect(sources(page)).to_have_text(["mail", "cust_no", "first + last", "tel"])
    badges = ["Confirmed", "Match", "Doubtful match", "Doubtful match"]
    expect(page.locator(".list .tag")).to_have_text(badges)
    expect(page.locator("#map path")).to_have_count(5)

    page.locator("#map .node", has_text="tel").click()
    steps = ["Starting point−2.012%", "Names+1.436%", "answers.jsonl+1.060%"]  # noqa: RUF001
    expect(page.locator(".step")).to_have_text(["50%weightso far", *steps])
    expect(page.locator(".glossary")).to_contain_text("Weights add up, in log-odds")
    expect(page.locator(".facts")).to_contain_text(["Daytime number", "999-9999"])
    page.locator(".rival", has_text="mobile").click()
    expect(page.locator(".detail .tag")).to_have_text("Rejected")

    # The unmatched are sorted by their best candidate, and open by keyboard.
    tab(page, "Unmatched targets").click()
    expect(page.locator(".detail h3")).to_have_text("vat")
    page.get_by_role("button", name="Probability").click()
    page.get_by_role("listbox", name="Pairs").press("Home")
    expect(page.locator(".detail h3")).to_have_text("mobile")


def test_the_account_of_the_questions_is_the_answer_log(page, show, tmp_path):
    aligner = crm_job(log := tmp_path / "log.jsonl")
    aligner.consult(Recorder(lambda pair: pair in [("tier", "PlanLevel"), ("cell", "MobilePhone")]))
    aligner.choose(aligner.question("owed"), ["CreditLimit"])
    aligner.choose(aligner.question("fax"), [])
    alignment = aligner.alignment()
    show(alignment)

    shown, chances = {}, {}
    for row in page.locator("#answers .list .row").all():
        about, by, answer, shift = row.locator("> *").all_inner_texts()
        source, _, target = about.partition(" → ")
        key = by.replace("A person", "person"), source, target
        shown[key] = "yes" if answer.endswith("partner") else answer
        chances[key] = [int(number) for number in re.findall(r"\d+", shift)]
    assert shown == logged(log)
    assert {"yes", "no"} <= {verdict for key, verdict in shown.items() if key[0] == "recorder"}
    for one in alignment.exchanges:
        assert chances[one[:3]] == pytest.approx([100 * one.before, 100 * one.after], abs=1)
    count = sum(by == "recorder" for by, *_ in shown)
    expect(page.locator("#account")).to_contain_text(f"recorder gave {count} answers")
    expect(page.locator("#account")).to_contain_text("People gave 3 answers")
    expect(page.locator("#account")).to_contain_text("That raised 1 pair above 50%")


def test_a_no_is_never_told_as_a_yes(page, show):
    no = Exchange("local:small", "tier", "level", Judgement(Verdict.NO, 0.55), 0.6, 0.7)
    weights = {"names": [0.41], "values": [0.01], "local:small": [0.43]}
    pair = ("tier", "level", 0.7, True)
    show(align(["tier"], ["level"], pair, contributions=weights, exchanges=[no]))
    detail = page.locator(".detail")
    expect(detail.locator(".said")).to_have_text("small: no (55% sure)60% → 70%")
    expect(detail.locator(".step > :first-child")).to_have_text(["", "Names", "small said no"])
    expect(detail.locator(".step").last.locator(".for")).to_have_count(0)
    expect(detail).to_contain_text("weak enough to count in favour")
    expect(detail).to_contain_text("70% likely, on the evidence")
    expect(page.locator("#account")).to_contain_text("none of those pairs across 50%")


def test_every_reason_of_the_matchers_is_explained(page, show):
    weights = {reason: [0.1] for reason, _ in (*DIRECT, *CONTEXTUAL)}
    show(align(["a"], ["b"], ("a", "b", 0.7, True), contributions=weights))
    expect(page.locator(".glossary .note")).to_have_count(1 + len(weights))
    expect(page.locator(".glossary")).not_to_contain_text("What its answers add")


def test_equal_names_are_a_reason_and_no_rival_is_hidden(page, show):
    targets = ["ZIP", *(f"t{at}" for at in range(13))]
    pairs = [("zip", t, 0.3 if at < 6 else 0.01, at < 6) for at, t in enumerate(targets)]
    weights = {"names": [0] * 14, "meaning": [math.log(3 / 7)] * 14}
    show(align(["zip"], targets, *pairs, contributions=weights))
    expect(page.locator(".step").last).to_contain_text("Same name")
    expect(page.locator(".rival:visible")).to_have_count(5)
    page.get_by_text("8 more").click()
    expect(page.locator(".rival:visible")).to_have_count(13)


def test_search_covers_everything_and_outlasts_back_and_reload(page, show):
    def term(id, parent=None, synonym=None):
        names = (Name(id), *([Name(synonym, Scope.EXACT)] if synonym else []))
        return Element(id, Kind.CLASS, names, links=(Link(LinkType.PARENT, parent),) * bool(parent))

    ours = [term("organ"), term("heart", "organ", "Cœur"), term("lung", "organ", "Poumon")]
    theirs = [term("Organ"), term("Heart", "Organ"), term("Pulmo", "Organ", "poumon gauche")]
    pairs = [("organ", "Organ", 0.99, True), ("heart", "Heart", 0.95, True)]
    show(align(Schema("a", tuple(ours)), Schema("b", tuple(theirs)), *pairs))
    sources(page).last.click()
    expect(page.locator(".node")).to_have_text(["organ", "heart", "Organ", "Heart"])
    expect(page.locator(".bridge path")).to_have_count(2)

    page.get_by_role("searchbox").press_sequentially("POUMON")
    page.get_by_role("button", name="Source", exact=True).click()
    sources(page).last.click()
    for leave in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        leave()
        expect(page.get_by_role("searchbox")).to_have_value("POUMON")
        expect(page.locator(".list .row")).to_have_text(["PulmoUnmatched", "lungUnmatched"])
        expect(page.locator(".detail h3")).to_have_text("lung")


def test_awkward_names_stay_text(awkward, page, show):  # noqa: F811
    names = [pair.source for pair in awkward][:2]
    show(
        align(
            *(list(awkward.source), list(awkward.target)),
            *((name, name, 0.7, True, names[1]) for name in names),
            names=names,
            contributions={names[1]: [1, 1]},
            comments={(names[1], names[1]): names[0]},
            exchanges=[Exchange(names[1], names[1], names[1], Judgement(Verdict.YES), 0.1, 0.7)],
        ),
        share_values=True,
    )
    expect(sources(page)).to_have_text(names)
    sources(page).last.click()
    page.reload()
    expect(page.locator("h1")).to_have_text(f"{names[0]} → {names[1]}")
    expect(page.locator(".comment")).to_have_text(names[0])
    assert (page.locator("script").count(), page.locator("img").count()) == (3, 0)
    assert page.evaluate("window.ran") is None


def test_no_matches_is_said(page, show):
    show(align(["a"], ["b"]))
    expect(page.locator("#summary")).to_have_text("No matches were found.")
    tab(page, "Unmatched sources").click()
    expect(page.locator(".list .row")).to_have_text("aUnmatched")


def test_a_long_list_draws_only_what_is_in_view_and_follows_the_keys(page, show):
    names = [f"c{at}" for at in range(5000)]
    show(align(names, names, *((name, name, 0.95, True) for name in names)))
    pairs, selected = page.get_by_role("listbox"), page.locator("[aria-selected=true]")
    for key, name in (("PageDown", "c"), ("ArrowDown", "c"), ("End", "c4999")):
        pairs.press(key)
        expect(selected).to_contain_text(name)
        expect(selected).to_be_in_viewport(ratio=0.9)
    assert page.locator("*").count() < 3000
    page.get_by_role("searchbox").fill("c3141")
    expect(sources(page)).to_have_text(["c3141"])


def test_a_phone_shows_whole_names_and_the_detail_in_the_dark(page, show):
    names = "customer_billing_address_line", "BillingAddressStreetLine"
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    show(align(names[:1], names[1:], (*names, 0.95, True)))
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    cut = "names => names.map(name => name.scrollWidth > name.clientWidth)"
    assert page.locator(".list .clip").evaluate_all(cut) == [False, False]
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 24)")
    sources(page).click()
    expect(page.locator(".detail h3")).to_be_in_viewport()
    page.get_by_role("button", name="Back to the list").click()
    expect(page.locator(".detail")).to_be_hidden()


def test_a_notebook_is_left_alone(crm, page):  # noqa: F811
    page.set_content(f"<h1>Notebook</h1>{to_html(crm)}")
    expect(sources(page.locator("iframe").content_frame)).to_have_count(4)
    assert page.evaluate("[location.hash, getComputedStyle(document.body).margin]") == ["", "8px"]
