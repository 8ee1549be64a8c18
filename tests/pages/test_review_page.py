import re
import zipfile

from playwright.sync_api import expect

from askalign.plans.file import read_plan
from askalign.schema import Element, Kind, Link, LinkType, Name, Relation, Schema, group_id
from tests.pages.jobs import crm_job, job, logged, orders_job
from tests.writers.conftest import AWKWARD, column


def people(log):
    return {key[1:]: verdict for key, verdict in logged(log).items() if key[0] == "person"}


def idle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def press(page, *keys):
    for key in keys:
        idle(page)
        page.keyboard.press(key)
    idle(page)


def go_to(page, name):
    page.locator("#find").clear()
    page.locator("#find").press_sequentially(name)
    press(page, "Enter")
    expect(page.locator("#asked b")).to_have_text(name)


def errors(page):
    return sum(float(page.locator(f"#{kind}").inner_text()) for kind in ("wrong", "missed"))


def test_a_review_by_keyboard(page, serve, log):
    page.goto(serve(crm_job(log)).url)
    expect(page.locator("#asked")).to_have_text("Where does tier go?")
    expect(page.locator("#compared")).to_contain_text("gold")
    expect(page.locator("#picture .node.current")).to_have_text(["tier", "PlanLevel"])
    before = errors(page)
    press(page, "ArrowDown", "n")
    assert people(log) == {("tier", "Currency"): "no"}
    press(page, "c")
    page.keyboard.type("gold is Premium")
    press(page, "Enter")
    expect(page.locator("#notice")).to_contain_text("comment on tier → PlanLevel")
    press(page, "Enter")
    expect(page.locator("#asked")).not_to_contain_text("tier")
    assert people(log)["tier", "PlanLevel"] == "yes"
    assert "gold is Premium" in log.read_text()
    assert errors(page) < before
    expect(page.locator("#picture path[data-status=confirmed]")).to_have_count(1)

    # From the target's side, to a partner that was never suggested.
    go_to(page, "AccountId")
    expect(page.locator("#asked")).to_have_text("What fills AccountId?")
    press(page, "/")
    page.keyboard.type("cust no")
    expect(page.locator(".candidate")).to_have_text([re.compile("cust_no.*not suggested")])
    press(page, "Enter")
    assert people(log)["cust_no", "AccountId"] == "yes"

    go_to(page, "fax")
    press(page, "0")
    assert people(log)["fax", ""] == "yes"
    page.reload()
    press(page, "u", "u")
    expect(page.locator("#asked")).to_have_text("What fills AccountId?")
    assert people(log).keys() == {("tier", "Currency"), ("tier", "PlanLevel"), ("tier", "")}

    # An answer can be changed.
    go_to(page, "tier")
    expect(page.locator("#standing")).to_contain_text("Answered")
    press(page, "2")
    assert (people(log)["tier", "Currency"], people(log)["tier", "PlanLevel"]) == ("yes", "no")


def test_a_column_is_shown_with_the_group_that_it_is_in(page, serve, log, tables):
    name = group_id(["first_name", "last_name"])
    chances = {(name, "FullName"): 0.8, ("first_name", "City"): 0.1}
    page.goto(serve(job(*tables[:2], chances, answers=log)).url)
    go_to(page, "first_name")
    expect(page.locator("#queue button").first).to_contain_text("to FullName")
    expect(page.locator("#highlighted")).to_contain_text("as first_name + last_name")
    press(page, "Enter")
    assert people(log) == {(name, "FullName"): "yes", ("", "FullName"): "yes"}


def test_the_screen_waits_for_the_log(page, serve, log):
    page.goto((server := serve(crm_job(log))).url)
    idle(page)
    with server.lock:
        for _ in range(3):
            page.keyboard.press("Enter")
        expect(page.locator("#asked b")).to_have_text("tier")
    idle(page)
    assert people(log) == {("tier", "PlanLevel"): "yes", ("tier", ""): "yes"}

    asked = page.locator("#asked").inner_text()
    log.unlink()
    log.mkdir()
    press(page, "Enter")
    expect(page.locator("#notice")).to_contain_text("cannot write the answer log")
    expect(page.locator("#asked")).to_have_text(asked)


def test_a_second_tab_keeps_up_and_a_filtered_set_is_one_step(browser, page, serve, log):
    page.goto(url := serve(crm_job(log)).url)
    with browser.new_page() as second:
        second.goto(f"{url}#tab=pairs")
        second.get_by_label("At least").press_sequentially("90")
        second.get_by_role("button", name="Accept 3 matches").click()
        expect(page.locator("#picture path[data-status=confirmed]")).to_have_count(3)
    assert {source for source, _ in people(log)} == {"e_mail", "town", "zip"}
    press(page, "u")
    assert not people(log)

    # Deciding a row goes on to the next.
    press(page, "a")
    page.get_by_role("button", name="To check").click()
    expect(page.locator("#pairs .detail h3")).to_have_text("cell → MobilePhone")
    press(page, "y", "n")
    assert people(log) == {("cell", "MobilePhone"): "yes", ("owed", "BalanceDue"): "no"}


def test_terms_show_both_hierarchies_and_take_a_relation(page, serve, log):
    def chain(*ids):
        links = [(), *((Link(LinkType.PARENT, id),) for id in ids)]
        terms = (Element(id, Kind.CLASS, (Name(id),), links=links[n]) for n, id in enumerate(ids))
        return Schema(ids[0], tuple(terms))

    chances = {("strings", "Chordophone"): 0.99, ("cello", "Viol"): 0.5}
    sides = chain("strings", "cello", "baroque cello"), chain("Chordophone", "Viol")
    aligner = job(*sides, chances, answers=log)
    page.goto(serve(aligner).url)
    expect(page.locator(".node")).to_have_text([element.id for side in sides for element in side])
    expect(page.locator("#picture path")).to_have_count(2)
    press(page, "r", "Enter")
    assert aligner.alignment().alternatives("cello")[0].relation is Relation.BROADER
    go_to(page, "cello")
    expect(page.locator(".candidate .tag")).to_have_text(["Confirmed", "broader"])


def test_tables_open_into_their_columns(page, serve, log, tmp_path):
    (old := tmp_path / "old.sql").write_text(
        "CREATE TABLE client (name TEXT, town TEXT); CREATE TABLE memo (body TEXT);"
    )
    (new := tmp_path / "new.sql").write_text(
        "CREATE TABLE person (name TEXT); CREATE TABLE address (city TEXT, street TEXT);"
    )
    chances = {("client.name", "person.name"): 0.99, ("client.town", "address.city"): 0.7}
    page.goto(serve(job(old, new, chances, answers=log)).url)
    nodes = page.locator("#picture .node")
    expect(nodes).to_have_text(["client2/2", "memo0/1", "person1/1", "address1/2"])
    nodes.last.click()
    expect(nodes).to_have_text(["name", "town", "city", "street"])
    nodes.last.click()
    expect(page.locator("#asked")).to_have_text("What fills address.street?")


def test_a_chat_model_gets_no_values_and_its_reply_is_a_models(page, serve, log):
    page.goto(serve(crm_job(log)).url)
    page.get_by_role("button", name="Ask a chat model").click()
    expect(page.locator("#prompt")).to_have_value(re.compile("PlanLevel"))
    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#receipt")).to_contain_text("Copied")
    prompt = page.evaluate("navigator.clipboard.readText()")
    assert "Okafor" not in prompt
    heading = re.findall(r"^askalign \w{6}$", prompt, re.MULTILINE)[-1]
    for reply, receipt in (("Hello", "lacks"), (f"{heading}\ntier -> PlanLevel 99%", "1 of")):
        page.locator("#reply").fill(reply)
        page.get_by_role("button", name="Take the reply").click()
        expect(page.locator("#receipt")).to_contain_text(receipt)
    assert "PlanLevel" in log.read_text().splitlines()[-1]
    assert not people(log)


def test_a_plan_is_settled_and_its_rows_are_saved(orders, page, serve, log):
    page.goto(serve(orders_job(orders, log), orders).url + "#tab=plan")
    state, conversion = page.locator("#plan-state"), page.locator("#conversion")
    expect(state).to_have_text("3 open items to settle")
    expect(page.locator("#refusals")).to_contain_text(
        "over 12 characters. row 3 “Wolfeschlegelstein”"
    )

    day_first = conversion.locator(".choice", has_text="2026-04-03")
    day_first.get_by_role("button").click()
    expect(state).to_have_text("2 open items to settle")
    page.locator("#plan .list .row", has_text="status").click()
    conversion.get_by_label("What on hold becomes").select_option(label="open")
    expect(state).to_have_text("1 open item to settle")
    page.locator("#plan .list .row", has_text="channel").click()
    page.locator("#expression").press_sequentially("upper(nothing)")
    conversion.get_by_role("button", name="Save").click()
    expect(conversion.locator(".error")).to_contain_text("nothing")
    page.locator("#expression").fill("upper(left(customer, 2))")
    expect(conversion.locator(".examples")).to_contain_text("AdaAD")
    conversion.get_by_role("button", name="Save").click()
    expect(state).to_have_text("Nothing is open")
    assert not read_plan(log.with_name("log.plan.yaml")).open_items

    page.get_by_role("button", name="Save or finish").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="rows.zip").click()
    with zipfile.ZipFile(download.value.path()) as files:
        assert files.read("sale.csv").decode().splitlines()[1:] == [
            "Ada,2026-04-03,shipped,AD",
            "Grace,2026-04-05,open,GR",
        ]
        assert b"Wolfeschlegelstein" in files.read("rejected rows.csv")
    page.get_by_role("button", name="Finish", exact=True).click()
    expect(page.locator("#ended")).to_be_visible()


def test_values_are_mapped_without_leaving_the_keyboard(orders, page, serve, log):
    page.goto(serve(orders_job(orders, log), orders).url + "#tab=plan")
    page.locator("#plan .list .row", has_text="customer").click()
    page.get_by_role("button", name="Map its values").click()
    page.get_by_label("What Ada becomes").focus()
    for partner in ("A", "G", "W"):
        page.keyboard.type(f"{partner}.\n")
    expect(page.locator("#plan-state")).to_have_text("3 open items to settle")
    expect(page.locator("#refusals")).not_to_contain_text("customer")
    mapped = read_plan(log.with_name("log.plan.yaml")).steps["sale"].columns["customer"].values
    assert mapped == {"Ada": "A.", "Grace": "G.", "Wolfeschlegelstein": "W."}


def test_awkward_names_stay_text(page, serve, log):
    names = AWKWARD[:2]
    sides = [Schema(n, tuple(column(c, c, description=c) for c in names)) for n in names]
    page.goto(serve(job(*sides, {(name, name): 0.6 for name in names}, answers=log)).url)
    expect(page.locator("#asked b")).to_have_text(names[0])
    expect(page.locator("#picture .node")).to_have_text(names * 2)
    press(page, "Enter")
    expect(page.locator("#notice")).to_have_text(f"Saved: {names[0]} = {names[0]}")
    press(page, "a")
    expect(page.locator("#pairs .list .row")).to_contain_text(names)
    press(page, "p")
    expect(page.locator("#plan .list .row")).to_contain_text(names)
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    assert page.evaluate("window.ran") is None


def test_a_phone_can_answer(page, serve, log):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(serve(crm_job(log)).url)
    expect(page.locator("#match")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("#match").click()
    idle(page)
    assert people(log)["tier", "PlanLevel"] == "yes"
