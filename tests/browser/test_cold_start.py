"""The first request that a server ever gets."""

import pytest
from playwright.sync_api import expect

from benchmarks.serving import server
from swarmlens.server.routes import PLOTLY


@pytest.fixture
def site(browser, tmp_path):
    """A server that no other test has visited, in place of the shared one."""
    with server(tmp_path) as (url, _):
        yield url, browser


def test_a_deep_link_to_a_cold_server_opens_its_page(visit):
    page = visit("compare?tolerance=0.02")
    expect(page.locator(".verdict")).to_contain_text("100 % against 70 %")
    expect(page.get_by_role("link", name="Lab")).to_be_visible()


def test_plotly_is_fetched_once_and_before_any_chart_asks_for_it(visit):
    page = visit("?runs=2")
    expect(page.locator(".chart[data-updates]")).to_have_count(3)
    fetches = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.toJSON())")
    assert [fetch["initiatorType"] for fetch in fetches if fetch["name"].endswith(PLOTLY)] == ["link"]
