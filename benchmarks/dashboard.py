"""How soon the dashboard shows data, how often it redraws, and what watching costs the engine."""

import re
import statistics
import time
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page

import swarmlens
from benchmarks.serving import chromium, server

WATCH = 4  # seconds
_STOPWATCH = """window.seen = {};
(function look() {
  if (document.querySelector("[aria-label^=Particles] + canvas:not([hidden])")) seen.swarm ??= Date.now();
  if ([...document.querySelectorAll(".chart[data-updates]")].some((chart) => chart.textContent.includes("After")))
    seen.runs = Date.now();
  else setTimeout(() => requestAnimationFrame(look), 50);
})();"""


def first_chart(browser: Browser, cache: str) -> tuple[float, float]:
    """Seconds from the command to the swarm on the screen, and to the first runs in the success chart."""
    page, began = browser.new_context().new_page(), time.time()
    page.add_init_script(_STOPWATCH)
    with TemporaryDirectory() as folder, server(folder, NUMBA_CACHE_DIR=cache) as (url, _):
        page.goto(url, wait_until="commit")
        page.wait_for_function("seen.runs", polling=1_000, timeout=120_000)
        seen = page.evaluate("seen")
        page.get_by_text("Holm").wait_for(timeout=120_000)  # so that everything is in the cache
    page.context.close()
    return seen["swarm"] / 1_000 - began, seen["runs"] / 1_000 - began


def _progress(page: Page) -> tuple[float, int, int]:
    chart = page.locator(".chart[data-updates]", has_text="After").first
    text, updates = chart.evaluate("chart => [chart.innerText, +chart.dataset.updates]")
    return time.perf_counter(), int(re.findall(r"After ([\d,]+)", text)[0].replace(",", "")), updates


def watched(browser: Browser, url: str) -> tuple[float, float]:
    """Runs a second and chart updates a second, with the engine at full load."""
    page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
    page.goto(f"{url}/?problem=rosenbrock&stop=budget&runs=20000")
    _progress(page)
    page.wait_for_timeout(2_000)
    before = _progress(page)
    page.wait_for_timeout(1_000 * WATCH)
    seconds, runs, updates = (now - then for now, then in zip(_progress(page), before, strict=True))
    page.get_by_role("button", name="Stop").click()
    page.get_by_role("button", name="Confirm").wait_for()
    page.context.close()
    return 2 * runs / seconds, updates / seconds


def unwatched(runs: int = 160) -> float:
    began = time.perf_counter()
    swarmlens.run("rosenbrock", stop="budget", runs=runs)
    return runs / (time.perf_counter() - began)


def main() -> None:
    with chromium() as browser, TemporaryDirectory() as cache:
        print("first start: swarm after {:.1f} s, runs after {:.1f} s".format(*first_chart(browser, cache)), flush=True)
        starts = [first_chart(browser, cache) for _ in range(5)]
        for index, what in enumerate(("swarm", "runs")):
            seconds = sorted(start[index] for start in starts)
            span = f"{statistics.median(seconds):.1f} s ({seconds[0]:.1f} to {seconds[-1]:.1f})"
            print(f"warm start: {what} after {span}", flush=True)
        unwatched(2)
        with server(cache, NUMBA_CACHE_DIR=cache) as (url, _):
            trials = [(*watched(browser, url), unwatched()) for _ in range(7)]
    print(f"live updates: {statistics.median(updates for _, updates, _ in trials):.1f} a second")
    print(f"engine while watched: {statistics.median(live / bare for live, _, bare in trials):.2f}× its speed alone")


if __name__ == "__main__":
    main()
