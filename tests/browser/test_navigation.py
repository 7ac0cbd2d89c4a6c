"""Off the expected path: a slow browser, Back, a reload, a double click."""

import re
import socket
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.browser import go, press, settled, type_in
from tests.support.random_walk import Walk

LAB = "?problem=gear&budget=2000&runs=20&b.word-size=3"
SWEEP = "sweep?problem=gear&budget=400&runs=4&values1=10,20&values2=3,full"


@pytest.mark.parametrize("slowdown", [1, 4])
def test_a_short_random_walk(site, slowdown):
    url, browser = site
    Walk(browser, url, seed=slowdown, browser_slowdown=slowdown).run(6 if slowdown == 1 else 4)


def test_back_to_an_entry_with_another_pages_settings_shows_no_error(visit):
    settled(page := visit(LAB))
    page.evaluate("history.pushState({}, '', '/?source=table-1')")  # as Streamlit does when a click is overtaken
    go(page, "/compare?source=table-1")
    expect(page.get_by_role("heading", name="Which is better")).to_be_visible()
    settled(page)
    page.evaluate("history.back()")
    expect(page).to_have_url(re.compile("problem=gear"))
    assert not settled(page)["errors"]


def test_new_seed_in_a_slow_browser_never_brings_old_seeds_back(visit):
    page, seen = visit("?problem=rosenbrock&runs=40&pace=5", moving=True), set()
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    for _ in range(5):  # each while the last one's timer is still going
        before = page.url
        page.get_by_role("button", name="New seed").click()
        expect(page).not_to_have_url(before)
        page.wait_for_timeout(1_200)  # An old seed would come back in this time.
        seen.add(seeds := re.search(r"a.seed=\d+", page.url)[0])
    assert len(seen) == 5 and "After 40 runs" in str(settled(page)["said"]) and seeds in page.url


def test_back_returns_to_the_page_as_it_was_and_forward_again(visit):
    page = visit(LAB)
    settled(page)
    lab = type_in(page, "Runs", "25") and press(page, "Start")
    compare = press(page, "Open in Compare")
    page.get_by_role("link", name="Sweep").click()
    expect(page.get_by_role("heading", name="Which settings")).to_be_visible()
    settled(page)  # a Back that overtakes the answer leaves extra entries, which have a test of their own
    for move, shown in ((page.go_back, compare), (page.go_back, lab), (page.go_forward, compare)):
        move()
        expect(page).to_have_url(shown["url"])
        expect(page.locator("figcaption").first).to_have_text(shown["said"][shown is compare])
        assert settled(page) == shown


def test_back_leaves_a_lesson_step(visit):
    page = visit("?lesson=3")
    expect(page.get_by_text("Step 3 of")).to_be_visible()
    for step in (4, 5):
        press(page, "Next")
        expect(page.get_by_text(f"Step {step} of")).to_be_visible()
    for step in (4, 3):
        page.go_back()
        expect(page.get_by_text(f"Step {step} of")).to_be_visible()
    page.go_back()
    expect(page).to_have_url("about:blank")


def test_a_hidden_budget_stays_gone_and_a_double_click_deletes_nothing(visit):
    page = visit(SWEEP)
    settled(page)
    press(page, "Start")
    press(page, "More")
    type_in(page, "Budget", "700")
    page.keyboard.press("Escape")
    press(page, "Start")
    press(page, "Studies")
    press(page, "Open")  # the older
    page.keyboard.press("Escape")
    type_in(page, "Runs a cell", "6")
    assert "budget=400" in press(page, "Resume")["url"]
    press(page, "Studies")
    for delay in (0, 400):
        box = page.get_by_role("button", name="Delete", exact=True).first.bounding_box()
        for _ in range(2):
            page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            page.wait_for_timeout(delay)
        settled(page)
        expect(page.get_by_test_id("stPopoverBody").get_by_text("Gear train")).to_have_count(2)


def test_cleared_cells_stay_cleared(visit):
    page = visit("compare?source=files")
    settled(page)
    press(page, "Paste")
    page.get_by_role("textbox", name="Cells copied").fill("Old\tOlder\n1\t2\n3\t4")
    assert "Old" in str(press(page, "Use these cells")["said"])
    page.keyboard.press("Escape")
    press(page, "Clear")
    file = {"name": "r.csv", "mimeType": "text/csv", "buffer": b"New,Newer\n1,2\n3,4"}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("2 algorithms (New and Newer)")).to_be_visible()
    assert "Old" not in str(press(page, "Paste")) and not page.get_by_role("textbox", name="Cells copied").input_value()


def test_the_grid_takes_what_is_typed_and_the_link_keeps_it(visit):
    page = visit("compare")
    settled(page)
    box = page.get_by_test_id("stDataFrame").bounding_box()
    for row, text in enumerate(("1e-5", "0,05")):
        page.mouse.dblclick(box["x"] + 70, box["y"] + 48 + 27 * row, delay=60)
        page.locator(".gdg-input").fill(text)
        page.keyboard.press("Enter")
        shown = settled(page)
    assert "A spans 1e-5 to 0.05" in str(shown["said"])
    page.reload()
    assert settled(page) == shown


@pytest.mark.parametrize(("host", "status"), [("localhost", b"101"), ("rebound.test", b"403")])
def test_on_loopback_only_this_computers_names_are_served(site, host, status):
    port = urlsplit(site[0]).port
    request = (
        f"GET /_stcore/stream HTTP/1.1\r\nHost: {host}:{port}\r\nOrigin: http://{host}:{port}\r\nUpgrade: websocket\r\n"
        "Connection: Upgrade\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", port), 30) as connection:
        connection.sendall(request.encode())
        assert connection.recv(100).split()[1] == status
