"""A dashboard on a free port of this computer, and Chromium to look at it."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress

from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


@contextmanager
def server(folder, command=(sys.executable, "-m", "swarmlens"), **environment):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    line = [*command, "--headless", "--port", str(port)]
    environment = os.environ | {"SWARMLENS_STUDIES": str(folder)} | environment
    with subprocess.Popen(line, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            process.url = f"http://127.0.0.1:{port}"
            while not _answers(process.url):
                assert process.poll() is None, "the server ended"
                time.sleep(0.03)
            yield process
        finally:
            process.kill()


def _answers(url):
    with suppress(OSError):
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/_stcore/health").status == 200


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET.split(), "--disable-sync"])
