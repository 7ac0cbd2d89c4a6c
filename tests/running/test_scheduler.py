"""The scheduler gives the same runs for any number of workers, and shares the workers fairly."""

import threading
import time

import pytest

import swarmlens
from swarmlens import Recipe
from swarmlens.running.batch import Batch
from swarmlens.running.scheduler import ThreadJob
from swarmlens.running.threads import Pool
from tests.support.runs import make_runs
from tests.support.waiting import until


@pytest.mark.parametrize("streams", ["independent", "chained"])
def test_a_run_is_the_same_for_any_workers_count_and_pauses(streams):
    recipe = Recipe("rosenbrock", budget=20_000, runs=12, streams=streams)
    expected = swarmlens.run(recipe=recipe, workers=1, runs=14).best.tolist()[:12]
    batch = Batch(recipe)
    job = ThreadJob([batch], [12], workers=5)
    while not job.done:
        job.start()
        time.sleep(0.002)
        job.pause()
        job.wait()
    assert batch.runs(planned=True).table["best"].tolist() == expected


def test_runs_that_finish_out_of_order_are_given_out_in_order():
    batch = Batch(Recipe("spring", budget=200))
    runs = {number: batch.begin(number) for number in (1, 2, 3)}
    for number, count in ((3, 0), (1, 1), (2, 3)):
        runs[number].advance(10**6)
        batch.finish(number, runs[number].outcome())
        assert len(batch.runs(planned=False)) == count
    assert batch.runs(planned=False).errors.tolist() == make_runs(budget=200, runs=3).errors.tolist()


def test_pause_answers_inside_a_run_that_would_take_minutes():
    batch = Batch(Recipe("flat", budget=10**9))
    first_moves = batch.moves
    job = ThreadJob([batch], [2])
    job.start()
    until(lambda: batch.moves != first_moves)  # A worker adjusts this number once it is inside a run.
    job.pause()
    assert job.wait(30) and job.finished_runs == 0


def test_two_workers_begin_with_the_first_run_of_each_side():
    job = ThreadJob([Batch(Recipe("gear", seed=seed)) for seed in (1, 2)], [5, 5], workers=1)
    job.workers = 0
    job.start()
    claims = [job._claim() for _ in range(3)]
    assert [(index, run.number) for index, run in claims] == [(0, 1), (1, 1), (0, 2)]


def test_urgent_turns_come_first_and_the_others_in_order():
    pool, gate, log = Pool(1), threading.Event(), []
    pool.queue(lambda: (log.append("busy"), gate.wait()), False)
    until(lambda: log)
    for name in ("first", "second", "urgent"):
        pool.queue(lambda name=name: log.append(name), name == "urgent")
    gate.set()
    until(lambda: len(log) == 4)
    assert log == ["busy", "urgent", "first", "second"]


def test_a_job_that_never_shows_anything_starves_no_other():
    endless = ThreadJob([Batch(Recipe("flat", budget=10**9))], [50])
    small = ThreadJob([Batch(Recipe("gear"))], [40])
    endless.start()
    small.start()
    try:
        assert small.wait(60) and small.done and not endless.finished_runs
    finally:
        endless.pause()
