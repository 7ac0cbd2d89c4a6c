"""Two ways to make the dashboard answer late, as it does when a whole class uses it."""

import re
import threading
import time
from contextlib import contextmanager

import psutil

RUNNING_SECONDS = 0.1  # how long a slowed server runs between two pauses
QUIET_SECONDS = 0.5  # a server that has sent nothing for this long has finished its answer


@contextmanager
def slowed(process_id, factor):
    """Pause a process again and again, so that it takes `factor` times as long over everything."""
    process = psutil.Process(process_id)
    has_ended = threading.Event()

    def pause_repeatedly():
        while not has_ended.wait(RUNNING_SECONDS):
            process.suspend()
            time.sleep(RUNNING_SECONDS * (factor - 1))
            process.resume()

    thread = threading.Thread(target=pause_repeatedly)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()


class LateAnswers:
    """Stands between a page and its server, and can hold the server's answers back. Make it before the page loads."""

    def __init__(self, page):
        self._page = page
        self._held = None  # a list of messages while they are being held back
        page.route_web_socket(re.compile("_stcore/stream"), self._connect)

    def _connect(self, to_browser):
        self._to_browser = to_browser
        to_browser.connect_to_server().on_message(self._pass_on)

    def _pass_on(self, message):
        if self._held is None:
            self._to_browser.send(message)
        else:
            self._held.append(message)

    def hold(self):
        """From now on, the browser hears nothing from the server."""
        self._held = []

    def wait_for_answer(self):
        """Wait until the server has answered what it was last sent. The browser still does not hear of it."""
        deadline = time.monotonic() + 60
        at_start = len(self._held)
        count = at_start
        while count == at_start or count != len(self._held):
            assert time.monotonic() < deadline
            count = len(self._held)
            self._page.wait_for_timeout(QUIET_SECONDS * 1000)

    def release(self):
        """Deliver all that was held back."""
        while self._held:
            self._to_browser.send(self._held.pop(0))
        self._held = None
