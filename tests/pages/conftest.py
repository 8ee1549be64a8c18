import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from askalign.review.model import Review
from askalign.review.plan import PlanReview, plan_path
from askalign.review.web.application import WebReview
from askalign.review.web.downloads import is_tabular
from askalign.review.web.server import Server

# A busy machine is slow, but a test that passes never waits this long.
expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser(need):
    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        # Playwright itself turns off background networking, updates and syncing.
        yield playwright.chromium.launch_persistent_context(
            "",
            executable_path=program,
            args=["--disable-gpu", "--disable-quic", "--in-process-gpu"],
            permissions=["clipboard-read", "clipboard-write"],
        )


@pytest.fixture
def page(browser):
    """A page that fails its test on any error, or any request beyond a file and loopback."""
    page, trouble = browser.new_page(), []
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    page.on("pageerror", lambda error: trouble.append(error))
    # The browser logs a refusal by the server, which the page then explains.
    page.on("console", lambda line: "Failed to load" in line.text or trouble.append(line.text))
    page.on("request", lambda request: request.url.startswith(local) or trouble.append(request.url))
    yield page
    page.close()
    assert not trouble


@pytest.fixture
def serve():
    """Serve a review of an aligner's job until the test ends."""
    servers = []

    def serve(aligner, inputs=None):
        review = Review(aligner)
        plans = PlanReview(review, plan_path(aligner), inputs)
        server = Server(WebReview(review, plans if is_tabular(review.alignment) else None))
        threading.Thread(target=server.serve, daemon=True).start()
        servers.append(server)
        return server

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log.jsonl"


@pytest.fixture
def orders(tmp_path):
    """A source and a target with an ambiguous date, an odd status and a name that is too long."""
    (source := tmp_path / "orders.csv").write_text(
        "customer,date,status\n"
        "Ada,03/04/2026,Shipped\nGrace,05/04/2026,on hold\nWolfeschlegelstein,07/04/2026,open\n"
    )
    (target := tmp_path / "sales.sql").write_text(
        "CREATE TABLE sale (customer VARCHAR(12), date DATE, "
        "status TEXT CHECK (status IN ('open', 'shipped')), channel TEXT NOT NULL);"
    )
    return source, target
