"""Many visitors on one server."""

import asyncio
import threading
import time
from unittest.mock import Mock

from pages_helpers import click, open_page, words
from swarmlens import Recipe
from swarmlens.experiment import FIRST_RUNS, Experiment
from swarmlens.runner import Batch, Job, _Pool
from ui import crowd


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_who_leaves_is_paused_at_once_and_closed_later_unless_they_come_back(monkeypatch):
    server, pause = Mock(is_active_session=lambda session: session == "back"), Mock()
    monkeypatch.setattr(crowd.runtime, "get_instance", lambda: server)
    monkeypatch.setattr(crowd, "GRACE", 0)
    back, gone = Mock(), Mock()
    monkeypatch.setattr(crowd, "_records", {"back": back, "gone": gone})

    async def leave():
        for session in ("back", "gone", "gone"):
            crowd._leave((session, pause))
        assert pause.call_count == 3 and not server.close_session.called
        await asyncio.sleep(0.01)

    asyncio.run(leave())
    server.close_session.assert_called_once_with("gone")
    assert gone.session is None and back.session and crowd._records == {"back": back}


def test_pages_are_drawn_one_at_a_time(monkeypatch):
    monkeypatch.setattr(crowd, "PATIENCE", 60)
    log = []

    def draw():
        with crowd.turn():
            log.append("begin")
            time.sleep(0.01)
            log.append("end")

    for _ in range(5):
        threading.Thread(target=draw).start()
    until(lambda: len(log) == 10)
    assert log == ["begin", "end"] * 5


def test_a_slow_page_is_passed():
    passed = []
    with crowd.turn(), crowd.turn():
        passed.append(True)
    assert passed


def test_urgent_turns_come_first_and_the_others_in_order():
    pool, gate, log = _Pool(1), threading.Event(), []
    pool.queue(lambda: (log.append("busy"), gate.wait()), False)
    until(lambda: log)
    for name in ("first", "second", "urgent"):
        pool.queue(lambda name=name: log.append(name), name == "urgent")
    gate.set()
    until(lambda: len(log) == 4)
    assert log == ["busy", "urgent", "first", "second"]


def test_a_job_that_never_shows_anything_starves_no_other():
    endless, small = Job([Batch(Recipe("flat", budget=10**9))], [50]), Job([Batch(Recipe("gear"))], [40])
    endless.start()
    small.start()
    try:
        assert small.wait(60) and small.done and not endless.finished_runs
    finally:
        endless.pause()


def test_the_engine_waits_for_a_new_visitors_charts_but_not_for_ever():
    for patience, go_on in ((600, Experiment.watched), (1e-9, Experiment.refresh)):
        experiment = Experiment([Batch(Recipe("gear", budget=200))], [20])
        experiment.start(patience)
        assert experiment.job.wait(60) and experiment.job.finished_runs == FIRST_RUNS
        go_on(experiment)
        assert experiment.job.wait(60) and experiment.job.done


def test_run_more_stays_within_a_visitors_memory():
    app = open_page(link="problem=sphere&dimension=1000&budget=40&runs=9500", wait=False)
    experiment = app.session_state.desk.held("lab")
    experiment.stop()
    experiment.share = 1  # as if they had all been shown
    assert list(app.run().get("menu_button")[0].proto.options) == ["30 runs", "100 runs"]


def test_nobody_sees_anothers_runs_uploads_or_studies():
    own = open_page("sweep.py", "problem=gear&budget=200&runs=3")
    own = click(own, "Start")
    own.session_state.desk.files = {"secret.csv": b"Alpha,Beta\n1,2\n3,4\n"}
    own.switch_page("compare.py").query_params = {"source": "files"}
    assert "Alpha" in words(own.run()) and own.session_state.desk.shelf.studies()

    other = open_page("compare.py", "source=files")
    assert "Alpha" not in words(other)
    assert not other.session_state.desk.shelf.studies() and other.session_state.desk.held("lab") is None
