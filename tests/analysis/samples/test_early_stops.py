"""An optimiser that stops by itself is named in the verdict, and cuts no curve short."""

import contextlib
import shutil

import cocoex
import ioh
import numpy as np
import pytest
import scipy

import swarmlens
from tests.support.coco import running_time

BUDGET = 600
TARGETS = 10 ** (np.arange(10, -41, -1) / 5)
MULTIMODAL = (3, 4, 15, 16, 23, 24)


def bfgs(function, rng):
    scipy.optimize.minimize(function, rng.uniform(-4, 4, 2), method="L-BFGS-B", bounds=[(-5, 5)] * 2)


def random_search(function, rng, points=BUDGET):
    for point in rng.uniform(-5, 5, (points, 2)):
        function(point)


def quitter(function, rng):
    random_search(function, rng, rng.integers(2, 12))


def log_with_coco(folder, optimisers, functions):
    """Return the errors that each run saw, by algorithm and problem."""
    seen = {}
    chosen = f"dimensions:2 function_indices:{','.join(map(str, functions))}"
    with contextlib.chdir(folder):
        for name, optimiser in optimisers.items():
            observer = cocoex.Observer("bbob", f"result_folder: {name} algorithm_name: {name}")
            rng = np.random.default_rng(0)
            for problem in cocoex.Suite("bbob", "instances:1-15", chosen):
                values = values_seen(optimiser, problem.observe_with(observer), rng)
                errors = values - cocoex.BareProblem("bbob", *problem.id_triple).best_value()
                seen.setdefault((name, f"f{problem.id_function} 2D"), []).append(errors)
    return seen


def values_seen(optimiser, problem, rng):
    values = []
    optimiser(lambda x: values.append(problem(x)) or values[-1], rng)
    return np.array(values)


@pytest.mark.parametrize("has_data_files", [True, False])
def test_a_local_search_does_not_lose_until_the_budget_is_stated(tmp_path, has_data_files):
    seen = log_with_coco(tmp_path, {"BFGS": bfgs, "RS": random_search}, [15])
    if not has_data_files:
        for folder in list(tmp_path.glob("exdata/*/data_f15")):
            shutil.rmtree(folder)
    found = swarmlens.compare(tmp_path).to_dict()
    assert found["verdict"].startswith("No winner: RS is ahead, but BFGS spent far fewer evaluations.")
    spent = np.mean([len(run) for run in seen["BFGS", "f15 2D"]])
    assert f"after {spent:.0f} evaluations on average, where RS spent 600" in found["verdict"]
    assert found["winner"] is None and found["pairs"][0]["winner"] is None
    assert found["audit"]["Were the budgets equal?"]["state"] == "caution"

    stated = swarmlens.compare(tmp_path, budget=BUDGET).to_dict()
    assert stated["verdict"].startswith("RS is better than BFGS, but BFGS spent far fewer evaluations.")
    assert stated["winner"] == "RS"


def test_a_win_with_fewer_evaluations_stands_and_stopping_at_the_target_is_not_told(tmp_path):
    log_with_coco(tmp_path, {"BFGS": bfgs, "RS": random_search}, [1, 10])
    on_sphere = swarmlens.compare(tmp_path, ignore="f10 2D").verdict
    assert on_sphere.startswith("BFGS is better than RS.") and "unsolved" not in on_sphere
    on_ellipsoid = swarmlens.compare(tmp_path, ignore="f1 2D").verdict
    assert on_ellipsoid.startswith("BFGS is better than RS, even though BFGS spent far fewer evaluations.")


def test_three_algorithms_and_a_suite_wait_for_the_budget_too(tmp_path):
    log_with_coco(tmp_path, {"Quitter": quitter, "RS": random_search}, MULTIMODAL)
    found = swarmlens.compare(tmp_path).to_dict()
    assert found["verdict"].startswith("No winner is named across the problems; note that Quitter spent far fewer")
    assert found["winner"] is None and found["friedman"]["pairs"][0]["winner"] is None
    assert "Quitter also stopped early on 5 other problems." in found["verdict"]
    stated = swarmlens.compare(tmp_path, budget=BUDGET).verdict
    assert stated.startswith("RS is better than Quitter across these problems, but Quitter spent far fewer")

    log_with_coco(tmp_path, {"BFGS": bfgs}, [15])
    of_three = swarmlens.compare(list(tmp_path.glob("exdata/*/*_f15.info"))).verdict
    assert of_three.startswith("No single winner; note") and "--budget" in of_three and "reversal" not in of_three


def test_curves_go_on_to_the_largest_budget(tmp_path):
    def steady(function, rng):
        """On the first function alone, its runs look as if they had a budget of 5."""
        calls.append(None)
        random_search(function, rng, 5 if len(calls) <= 15 else rng.integers(20, 200))

    calls = []
    seen = log_with_coco(tmp_path, {"BFGS": bfgs, "RS": random_search, "Steady": steady}, [1, 8, 15])
    found = swarmlens.compare(tmp_path)
    assert found.to_dict()["friedman"]["problems"] == 3 and "Not all have runs" not in found.to_dict()["lead"]
    for end in found.tables["ecdf"].groupby("algorithm").tail(1).itertuples():
        runs = [run for (name, _), runs in seen.items() if name == end.algorithm for run in runs]
        assert end.evaluations_per_dimension == BUDGET / 2
        assert end.share == pytest.approx(np.mean([run.min() <= TARGETS for run in runs]))
    for row in found.tables["ert"].itertuples():
        assert row.ert == pytest.approx(running_time(seen[row.algorithm, row.problem], row.target))
    medians = [trace for trace in found.figures["convergence"].data if trace.name in ("BFGS", "Steady")]
    assert {max(trace.x) for trace in medians} == {BUDGET}


def test_logs_of_iohprofiler_tell_an_early_stop(tmp_path):
    for name, optimiser in {"Quitter": quitter, "RS": random_search}.items():
        logger = ioh.logger.Analyzer(root=str(tmp_path), folder_name=name, algorithm_name=name)
        for instance in range(1, 11):
            problem = ioh.get_problem(15, instance, 2)
            problem.attach_logger(logger)
            optimiser(problem, np.random.default_rng(instance))
            problem.reset()
        logger.close()
    found = swarmlens.compare(tmp_path)
    assert found.verdict.startswith("No winner: RS is ahead, but Quitter spent far fewer evaluations.")
    assert {max(trace.x) for trace in found.figures["convergence"].data} == {BUDGET}


def test_runs_of_one_length_do_not_lose_to_a_rival_that_stops_by_itself_much_later(tmp_path):
    optimisers = {
        "Short": lambda function, rng: random_search(function, rng, 5),
        "Long": lambda function, rng: random_search(function, rng, rng.integers(100, 600)),
    }
    log_with_coco(tmp_path, optimisers, [15])
    assert swarmlens.compare(tmp_path).verdict.startswith("No winner: Long is ahead, but Short spent far fewer")


def test_our_own_runs_had_one_budget_so_the_winner_stands():
    optimisers = {"Quitter": quitter, "RS": random_search}
    runs = swarmlens.benchmark(optimisers, functions=[15], dimensions=[2], budget=200)
    verdict = swarmlens.compare(runs).verdict
    assert verdict.startswith("RS is better than Quitter, but Quitter spent far fewer evaluations.")
