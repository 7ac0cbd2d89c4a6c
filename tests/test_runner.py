import time

import numpy as np
import pytest

import swarmlens
from helpers import make
from swarmlens import InputError, Recipe
from swarmlens.problems import PROBLEMS, functions
from swarmlens.randomness.bits import parse_bits
from swarmlens.running.scheduler import Batch, Job
from swarmlens.server.experiment import Experiment


@pytest.mark.parametrize("streams", ["independent", "chained"])
def test_a_run_is_the_same_for_any_workers_count_and_pauses(streams):
    recipe = Recipe("rosenbrock", budget=20_000, runs=12, streams=streams)
    expected = swarmlens.run(recipe=recipe, workers=1, runs=14).best.tolist()[:12]
    batch = Batch(recipe)
    job = Job([batch], [12], workers=5)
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
    assert batch.runs(planned=False).errors.tolist() == make(budget=200, runs=3).errors.tolist()


def test_pause_answers_inside_a_run_that_would_take_minutes():
    job = Job([Batch(Recipe("flat", budget=10**9))], [2])
    job.start()
    time.sleep(0.2)
    job.pause()
    assert job.wait(30) and job.finished_runs == 0


def test_a_run_to_the_budget_notes_its_first_hit_and_goes_on():
    stopped, whole = make("gear", runs=20), make("gear", runs=20, stop="budget")
    assert stopped.successes.any()
    assert stopped.table["first_hit"].tolist() == whole.table["first_hit"].tolist()
    assert set(whole.table["evaluations"]) == {20_000}
    assert (np.diff(whole.table["curve"]) <= 0).all() and (whole.table["curve"][:, -1] == whole.table["best"]).all()


@pytest.mark.parametrize("name", sorted(PROBLEMS.keys() - {"flat", "lennard-jones"}))
def test_known_optima_reach_their_targets(name):
    problem = Recipe(name).definition
    assert swarmlens.problem(name)(problem.optimum) == pytest.approx(problem.target, rel=1e-6, abs=1e-11)


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_best_position_has_the_best_value(name):
    run = make(name, budget=500, runs=1).table[0]
    assert swarmlens.problem(name)(run["position"]) == pytest.approx(run["best"], rel=1e-9)


def test_edges_of_the_problems():
    assert functions.vessel(np.array([2.0, 2, 0, 0]), None) == 2 * functions.VESSEL_OPTIMUM
    assert 1e50 < functions.lennard_jones(np.zeros(15), None) < np.inf


@pytest.mark.parametrize("w", [0.95, 1.5])
def test_a_swarm_that_leaves_for_good_ends_as_diverged(w):
    frame = swarmlens.run("sphere", confinement="none", w=w, runs=2)
    assert set(frame.status) == {"diverged"} and np.isfinite(frame.best).all()


def test_a_degenerate_source_is_named():
    bits = parse_bits(b"0" * 63 + b"1")
    with pytest.raises(InputError, match=r"2-bit Q \(file .* stuck"):
        make(rng="q", q_bits=2, bits=bits, bits_sha256=bits.sha256)


def test_the_start_box_holds_the_start():
    frame = swarmlens.run("flat", start_low=0.5, start_high=0.6, budget=40, runs=30)
    assert frame[["x1", "x2"]].stack().between(0, 0.2).all()


def finish(experiment):
    assert experiment.job.wait(60)
    experiment.refresh()
    return experiment.runs()


def test_only_the_count_set_before_the_start_is_planned():
    experiment = Experiment([Batch(Recipe("gear", budget=200, seed=seed)) for seed in (1, 2)], [10, 10])
    experiment.start()
    first = finish(experiment)
    longer = Experiment(experiment.job.batches, [40, 40], planned=False)
    longer.start()
    more = finish(longer)
    assert (first[0].planned, more[0].planned, len(more[1])) == (True, False, 40)
    assert more[0].errors[:10].tolist() == first[0].errors.tolist()


def test_stop_keeps_only_what_the_pace_has_shown():
    experiment = Experiment([Batch(Recipe("gear", budget=200))], [50])
    experiment.pace = 600
    experiment.start()
    finish(experiment)
    experiment.stop()
    (runs,) = finish(experiment)
    assert len(runs) < 50 and not runs.planned and experiment.state == "stopped"


def test_two_workers_begin_with_the_first_run_of_each_side():
    job = Job([Batch(Recipe("gear", seed=seed)) for seed in (1, 2)], [5, 5], workers=1)
    job.workers = 0
    job.start()
    assert [job._claim()[:2] for _ in range(3)] == [(0, 1), (1, 1), (0, 2)]
