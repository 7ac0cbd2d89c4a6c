import hashlib
import sys

import numpy as np
import pytest
from hypothesis import settings
from playwright.sync_api import expect

from benchmarks.serving import CHROMIUM, chromium, server
from swarmlens.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def bits_file(tmp_path_factory):
    """The bits that the reference runs of Q read."""
    digests = b"".join(hashlib.sha256(f"a{i}".encode()).digest() for i in range(782))
    path = tmp_path_factory.mktemp("bits") / "bits.txt"
    path.write_bytes((np.unpackbits(np.frombuffer(digests, np.uint8))[:200_003] + ord("0")).tobytes())
    return path


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `swarmlens` in an empty folder, and returns its status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        status = main([*line.split(), *map(str, more)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(autouse=True)
def own_shelf(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SWARMLENS_STUDIES", str(tmp_path_factory.getbasetemp() / "studies"))


@pytest.fixture(autouse=True)
def own_main(monkeypatch):
    """AppTest leaves a page as `__main__`, which any process spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=90_000)
    with server(tmp_path_factory.mktemp("site")) as (url, _), chromium() as browser:
        yield url, browser


@pytest.fixture
def visit(site):
    url, browser = site
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.set_default_timeout(90_000)
    context.on("request", lambda request: request.url.startswith((url, "blob:", "data:")) or faults.append(request.url))
    context.on("weberror", lambda error: faults.append(error.error))

    def open_link(link):
        page = context.new_page()
        page.goto(f"{url}/{link}")
        return page

    yield open_link
    context.close()
    assert not faults
