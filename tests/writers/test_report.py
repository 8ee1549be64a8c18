import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from askalign.writers import to_html, write


@pytest.fixture(scope="module")
def browser(need):
    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        # Playwright itself turns off background networking, updates and syncing.
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def page(browser):
    """A page that fails its test on any error or any request beyond a file."""
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda r: r.url.startswith("file:") or trouble.append(r.url))
    yield page
    page.close()
    assert not trouble


@pytest.fixture
def show(page, tmp_path):
    def show(alignment, **options):
        write(alignment, tmp_path / "r.html", **options)
        page.goto((tmp_path / "r.html").as_uri())

    return show


def sources(page):
    return page.locator("#pairs .row > :first-child")


def test_a_reader_can_explore_the_whole_result(crm, page, show):
    show(crm)
    expect(page.locator("#summary")).to_contain_text("5 of 6 source columns")
    expect(page.locator("#summary")).to_contain_text("1 required target column has no source")
    expect(page.locator("#unmatched-1 .row").first).to_contain_text("vatrequired")
    expect(page.locator("#curve")).to_contain_text("expected errors went from 1.8 to 0.9")
    expect(page.locator(".rate b")).to_have_text(["83%", "71%"])

    expect(sources(page)).to_have_text(["mail", "cust_no", "first + last", "tel"])
    expect(page.locator(".step").last).to_have_text("personfinal100%")
    page.locator("#pairs").press("ArrowDown")
    expect(page.locator("#detail h3")).to_have_text("cust_no → customer_id")
    page.get_by_role("button", name="Source").click()
    expect(sources(page)).to_have_text(["cust_no", "first + last", "mail", "tel"])

    page.locator("#search").fill("PHONE te")
    expect(sources(page)).to_have_text(["tel"])
    steps = ["base rate−2.012%", "names+1.436%", "answers.jsonl+1.060%"]  # noqa: RUF001
    expect(page.locator(".step")).to_have_text(["50%weightso far", *steps])
    expect(page.locator("#detail dl")).to_contain_text(["Daytime number", "999-9999"])
    page.locator(".rival", has_text="mobile").click()
    expect(page.locator("#detail .tag")).to_have_text("Not chosen")
    page.locator("#search").fill("")
    page.get_by_role("button", name="Rejected").click()
    expect(sources(page)).to_have_text(["fax"])


def test_awkward_names_stay_text(awkward, align, page, show):
    names = [pair.source for pair in awkward]
    pairs = [(name, name, 0.7, True, names[1]) for name in names[:2]]
    sides = [list(awkward.source), list(awkward.target)]
    show(
        align(*sides, *pairs, names=names[:2], contributions={names[1]: [1, 1]}), share_values=True
    )
    expect(sources(page)).to_have_text(names[:2])
    sources(page).last.click()
    expect(page.locator("h1")).to_have_text(f"{names[0]} → {names[1]}")
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    assert page.evaluate("window.ran") is None


def test_no_matches_is_said(align, page, show):
    show(align(["a"], ["b"]))
    expect(page.locator("#summary")).to_have_text("No matches were found.")
    expect(page.locator("#unmatched-0 .row")).to_have_text("anone")


def test_only_the_rows_in_view_are_drawn(align, page, show):
    names = [f"c{at}" for at in range(50_000)]
    show(align(names, names, *((name, name, 0.95, True) for name in names)))
    page.locator("#pairs").evaluate("list => list.scrollTop = list.scrollHeight")
    expect(sources(page).last).to_have_text("c49999")
    assert page.locator("*").count() < 1000
    page.locator("#search").fill("c31415")
    expect(sources(page)).to_have_text(["c31415"])


def test_a_notebook_is_left_alone(crm, page):
    page.set_content(f"<h1>Notebook</h1>{to_html(crm)}{to_html(crm)}")
    for frame in page.locator("iframe").all():
        expect(sources(frame.content_frame)).to_have_count(4)
    assert page.evaluate("[typeof pairs, getComputedStyle(document.body).margin]") == [
        "undefined",
        "8px",
    ]
