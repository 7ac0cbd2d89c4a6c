"""Many visitors on one server."""

import asyncio
import gc
import threading
import time
import weakref
from unittest.mock import Mock

from tests.support.pages import click, open_page, words
from tests.support.waiting import until
from ui.visitor import visitors


def test_who_leaves_is_paused_at_once_and_emptied_later_unless_they_come_back(monkeypatch):
    server, back, gone = Mock(is_active_session=lambda name: name == "back"), Mock(), Mock()
    monkeypatch.setattr(visitors.runtime, "get_instance", lambda: server)
    monkeypatch.setattr(visitors, "GRACE_SECONDS", 0)

    async def leave():
        for visitor in (("back", back), ("gone", gone), ("gone", gone)):
            visitors._on_leaving(visitors._Visitor(*visitor))
        assert back.pause.called and gone.pause.called and not gone.empty.called
        await asyncio.to_thread(until, lambda: gone.empty.called)

    asyncio.run(leave())
    server.close_session.assert_called_once_with("gone")
    assert gone.empty.call_count == 1 and not back.empty.called


def test_an_emptied_session_holds_no_runs_though_its_page_is_still_there():
    app = open_page(link="problem=gear&budget=200&runs=5")
    batch = weakref.ref(app.session_state.session.experiment_at("lab").job.batches[0])
    app.session_state.session.empty()
    until(lambda: gc.collect() >= 0 and batch() is None)


def test_pages_are_drawn_one_at_a_time(monkeypatch):
    monkeypatch.setattr(visitors, "PATIENCE_SECONDS", 60)
    log = []

    def draw():
        with visitors.drawing_turn():
            log.append("begin")
            time.sleep(0.01)
            log.append("end")

    for _ in range(5):
        threading.Thread(target=draw).start()
    until(lambda: len(log) == 10)
    assert log == ["begin", "end"] * 5


def test_a_slow_page_is_passed():
    passed = threading.Event()

    def draw():
        with visitors.drawing_turn():
            passed.set()

    with visitors.drawing_turn():
        threading.Thread(target=draw, daemon=True).start()
        assert passed.wait(30)


def test_run_more_stays_within_a_visitors_memory():
    app = open_page(link="problem=sphere&dimension=1000&budget=40&runs=9500", wait=False)
    experiment = app.session_state.session.experiment_at("lab")
    experiment.stop()
    experiment.share = 1  # as if they had all been shown
    assert list(app.run().get("menu_button")[0].proto.options) == ["30 runs", "100 runs"]


def test_nobody_sees_anothers_runs_uploads_or_studies():
    own = open_page("sweep.py", "problem=gear&budget=200&runs=3")
    own = click(own, "Start")
    own.session_state.session.files = {"secret.csv": b"Alpha,Beta\n1,2\n3,4\n"}
    own.switch_page("compare.py").query_params = {"source": "files"}
    assert "Alpha" in words(own.run()) and own.session_state.session.study_store.studies()

    other = open_page("compare.py", "source=files")
    assert "Alpha" not in words(other)
    assert (
        not other.session_state.session.study_store.studies()
        and other.session_state.session.experiment_at("lab") is None
    )
