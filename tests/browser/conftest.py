"""One Chromium and one server for the tests of this folder.

Both end with the folder. While Playwright is open, its event loop would break any other test that starts one.
"""

import pytest
from playwright.sync_api import expect

from benchmarks.serving import CHROMIUM, chromium, server


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=90_000)
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    """The address of the shared server, and the browser."""
    with server(tmp_path_factory.mktemp("site")) as (url, _):
        yield url, browser


@pytest.fixture
def visit(site):
    """Opens a link in a new tab. A script's error, or a request to any other server, fails the test.

    Swarms stand still unless the test asks for `moving` ones, because painting them keeps a core busy.
    """
    url, browser = site
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.set_default_timeout(90_000)
    context.on("request", lambda request: request.url.startswith((url, "blob:", "data:")) or faults.append(request.url))
    context.on("weberror", lambda error: faults.append(error.error))

    def open_link(link, moving=False):
        page = context.new_page()
        page.emulate_media(reduced_motion="no-preference" if moving else "reduce")
        page.goto(f"{url}/{link}")
        return page

    yield open_link
    context.close()
    assert not faults
