"""A dashboard on a free port of this computer, and Chromium to look at it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


@contextmanager
def server(folder: str | Path, *flags: str, **environment: str) -> Iterator[tuple[str, int]]:
    """Start the dashboard with its studies in `folder`. Yield its address and process number, once it answers."""
    arguments = ["swarmlens", *flags, "--headless", "--port"]
    with _serving(arguments, folder, {"SWARMLENS_STUDIES": str(folder), **environment}) as started:
        yield started


@contextmanager
def streamlit_server(script: Path) -> Iterator[tuple[str, int]]:
    """Start any other Streamlit app, with its file watcher and usage statistics off like the dashboard's."""
    options = ["--server.address=127.0.0.1", "--server.fileWatcherType=none", "--browser.gatherUsageStats=false"]
    arguments = ["streamlit", "run", str(script), *options, "--server.headless=true", "--server.port"]
    with _serving(arguments, script.parent, {}) as started:
        yield started


@contextmanager
def _serving(arguments: list[str], folder: str | Path, environment: dict[str, str]) -> Iterator[tuple[str, int]]:
    """Run `python -m` with these arguments and then a free port, until the block ends."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    line = [sys.executable, "-m", *arguments, str(port)]
    with subprocess.Popen(line, cwd=folder, env={**os.environ, **environment}, stdout=subprocess.DEVNULL) as process:
        try:
            while not _answers(port):
                assert process.poll() is None, "the server ended"
                time.sleep(0.03)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.kill()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET.split(), "--disable-sync"])
