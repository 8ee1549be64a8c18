"""How long someone waits in the browser review, from a key to the next question on the screen."""

import shutil
import threading
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from askalign.loop.aligner import Aligner
from askalign.review.model import Review
from askalign.review.web.application import WebReview
from askalign.review.web.server import Server
from benchmarks.suites import Bench

ANSWERS = 40
# Presses a key, and resolves to the milliseconds until the frame that shows its effect is drawn.
_ANSWER = """(key) => new Promise((resolve) => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  }).observe(document.getElementById("asked"), { childList: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
})"""


def review(bench: Bench) -> None:
    """From an answer's key to the next question drawn in Chromium, on NCIT-DOID."""
    (case,), log = bench.cases("bio-ml"), bench.work / "review.jsonl"
    log.unlink(missing_ok=True)
    application = WebReview(Review(Aligner(*case.schemas, answers=log)))
    with Server(application) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.goto(server.url)
        page.wait_for_selector(".candidate")
        # Yes and "no match" in turn; what is answered does not change the work.
        times = [page.evaluate(_ANSWER, "y0"[number % 2]) for number in range(ANSWERS)]
        server.shutdown()
    if len(application.review.steps) != ANSWERS:
        raise SystemExit("not every key was taken as an answer")
    print(
        f"{ANSWERS} answers: median {median(times):.0f} ms, "
        f"90th percentile {quantiles(times, n=10)[-1]:.0f} ms, slowest {max(times):.0f} ms"
    )
