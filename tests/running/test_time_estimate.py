"""What the user is told about the time that a job will take."""

import pytest

from swarmlens.recipes.attachments import Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.running import time_estimate
from swarmlens.running.batch import Batch
from swarmlens.running.placement import ON_THREADS
from swarmlens.running.time_estimate import Pace, describe_estimate, estimate_seconds, evaluations_left


def test_a_short_estimate_allows_for_compiling_and_a_long_one_need_not():
    assert (
        describe_estimate(1) == "should take up to about 1 second (the first time, compiling can add a minute or more)"
    )
    assert describe_estimate(3 * 3600) == "should take up to about 3 hours"


class SlowToCompile:
    """A clock, and runs that take a microsecond for each evaluation. The very first move takes a minute more."""

    def __init__(self):
        self.now = 0.0

    def perf_counter(self):
        return self.now

    def start_run(self, setup, number):
        self.evaluations = 0
        return self

    def advance(self, moves, wanted):
        if self.now == 0:
            self.now += 60
        self.now += moves * 1e-6
        self.evaluations += moves
        return True


def test_the_time_for_compiling_is_not_taken_for_the_time_of_an_evaluation(monkeypatch):
    fake = SlowToCompile()
    monkeypatch.setattr(time_estimate, "time", fake)
    monkeypatch.setattr(time_estimate, "start_run", fake.start_run)
    recipe = Recipe.from_settings({"problem": "gear", "budget": 100_000})
    job = ON_THREADS.job([Batch(recipe, Attachments())], [400])
    assert evaluations_left(job) == 40_000_000
    assert estimate_seconds(job) == pytest.approx(40 / job.workers)


def pace_after(laps):
    """Each lap is its seconds and the evaluations that were finished in it. There are 10,000 to begin with."""
    now = 0
    left = 10_000
    pace = Pace(left, now)
    for seconds, evaluations in laps:
        now += seconds
        left -= evaluations
        pace.record(left, now)
    return pace


def test_a_pace_is_unknown_until_some_runs_have_finished():
    assert pace_after([(1, 0)] * 50 + [(1, 100)]).seconds_left is None


@pytest.mark.parametrize("laps", [[(60, 1), (1, 100), (1, 100)], [(1, 100), (60, 1), (1, 100)]])
def test_one_long_wait_does_not_count_in_the_pace(laps):
    assert pace_after(laps).seconds_left == pytest.approx(97.99)


def test_the_pace_follows_a_machine_that_has_become_less_busy():
    assert pace_after([(1, 10)] * 100 + [(1, 100)] * 50).seconds_left == pytest.approx(40)
