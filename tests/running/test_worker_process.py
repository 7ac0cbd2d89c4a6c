"""Ctrl-C may come at any moment, and must leave the worker's pool able to shut down."""

import signal
import sys
import threading
import time

import pytest

from swarmlens.running.worker_process import WorkerProcess


def press_ctrl_c_once_a_lock_is_taken(frame, event, function):
    """A profiler that picks the worst moment: `concurrent.futures` has taken a lock, and no `with` guards it yet."""
    if event == "c_return" and function.__name__ == "acquire" and "futures" in frame.f_code.co_filename:
        sys.setprofile(None)
        signal.raise_signal(signal.SIGINT)


@pytest.fixture
def usual_ctrl_c():
    """Tests that were started in the background ignore Ctrl-C."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def test_a_worker_can_be_killed_after_ctrl_c_at_the_worst_moment(tmp_path, usual_ctrl_c):
    worker = WorkerProcess(tmp_path / "progress")
    worker.submit(time.sleep, 999)
    with pytest.raises(KeyboardInterrupt):
        sys.setprofile(press_ctrl_c_once_a_lock_is_taken)
        worker.wait(timeout=999)

    killing = threading.Thread(target=worker.kill, daemon=True)
    killing.start()
    killing.join(timeout=20)
    assert not killing.is_alive()
