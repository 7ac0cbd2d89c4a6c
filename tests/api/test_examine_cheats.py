"""Optimisers that cheat or mislead must not pass, and honest ones that look like them must not be flagged."""

import numpy as np
import pytest
from scipy.optimize import OptimizeResult

import swarmlens
from tests.support.homework import fair

QUICK = {"dimension": 3, "budget": 400, "runs": 12, "workers": 1}


def check(optimiser, key, **settings):
    return swarmlens.examine(optimiser, only=key, **QUICK | settings).to_dict()["checks"][key]


def test_too_few_runs_give_a_neutral_headline_that_counts_the_open_checks():
    card = swarmlens.examine("gwo", runs=5)

    assert card.headline.startswith("No verdict on Grey wolves: 8 of 12 checks could not be made. That is not a pass")


def test_a_sampler_that_bunches_in_the_middle_is_not_credited_with_searching():
    def bunches(problem, rng):
        low, high = np.transpose(problem.bounds)
        while True:
            problem(low + (high - low) * rng.beta(4, 4, (100, len(low))))

    found = check(bunches, "random_search", dimension=20, runs=30)

    against_blind_search, against_itself = found["effects"][:2]
    assert against_blind_search["factor"]["high"] < 1
    assert against_itself["factor"]["value"] == pytest.approx(1)
    assert (found["finding"], found["kind"]) == ("flagged", "fault")
    assert "told random numbers" in found["sentence"]


def with_memory():
    last_answer = []

    def remembers(problem, rng):
        try:
            fair(problem, rng, start=last_answer[-1] if last_answer else None, until=problem.budget)
        finally:
            last_answer.append(problem.best_position)

    return remembers


def test_runs_that_depend_on_each_other_get_no_verdict():
    claim = swarmlens.examine(with_memory(), "random", only="budget", **QUICK).to_dict()

    assert (claim["outcome"], claim["holds"]) == (None, False)
    assert "The runs of remembers are not independent" in claim["headline"]
    assert {(row["winner"], row["holm_p"]) for row in claim["conditions"]} == {(None, None)}


def test_a_memory_is_a_fault_and_is_not_mistaken_for_a_bias():
    checks = swarmlens.examine(with_memory(), only="repeats,origin", **QUICK).to_dict()["checks"]

    assert "starts from the answer of the run before" in checks["repeats"]["sentence"]
    assert checks["origin"]["finding"] == "not checked"


def test_the_global_generator_leaves_runs_independent_but_an_unknown_source_may_not():
    def uses_global(problem, rng):
        fair(problem, np.random)

    def unseeded(problem, rng):
        fair(problem, np.random.default_rng())

    claim = swarmlens.examine(uses_global, "random", only="box", **QUICK)
    assert claim.to_dict()["outcome"] == "holds" and "cannot be repeated" in claim.headline
    assert swarmlens.examine("de", unseeded, only="box", **QUICK).to_dict()["outcome"] is None


def test_one_look_at_the_centre_wins_only_there():
    def peeks(problem, rng):
        problem(np.mean(problem.bounds, axis=1))
        fair(problem, rng)

    settings = QUICK | {"budget": 100, "runs": 20}
    claim = swarmlens.examine(peeks, fair, only="generic,axes", optimum="centre", **settings).to_dict()

    assert (claim["outcome"], claim["holds"]) == ("depends", True)
    assert claim["headline"].startswith("peeks wins as given, but its lead is gone once the optimum leaves the centre.")


def test_an_unseeded_tie_break_shows_in_the_points_although_the_values_repeat():
    def breaks_ties(problem, rng):
        low, high = np.transpose(problem.bounds)
        x = rng.uniform(low, high)
        value = problem(x)
        while True:
            trial = (x + 0.01 * (high - low) * rng.standard_normal(len(x))).clip(low, high)
            trial_value = problem(trial)
            if trial_value < value or (trial_value == value and np.random.random() < 0.5):
                x, value = trial, trial_value

    assert "on a flat problem" in check(breaks_ties, "repeats")["sentence"]
    with pytest.warns(UserWarning, match="On a card"):
        assert check(breaks_ties, "repeats", problem="flat", dimension=None)["finding"] == "flagged"


def test_runs_that_end_alike_on_a_plateau_are_no_copies_if_their_points_differ():
    def starts_in_a_corner(problem, rng):
        fair(problem, rng, start=np.transpose(problem.bounds)[0])

    with pytest.warns(UserWarning, match="On a card"):
        assert check(starts_in_a_corner, "repeats", problem="flat", dimension=None)["finding"] == "passed"


def returning(result, evaluations=None):
    """Return a random search that ends with `result(best position, best value, last position)`."""

    def optimiser(problem, rng):
        points = rng.uniform(*np.transpose(problem.bounds), (evaluations or problem.budget, problem.dimension))
        values = problem(points)
        return result(points[values.argmin()], values.min(), points[-1])

    return optimiser


@pytest.mark.parametrize(
    ("result", "finding"),
    [
        (lambda x, value, last: value, "passed"),
        (lambda x, value, last: (x, value), "passed"),
        (lambda x, value, last: (value, list(x)), "passed"),
        (lambda x, value, last: [round(value, 3), x, np.arange(50.0)], "passed"),
        (lambda x, value, last: (x, np.array([value])), "passed"),
        (lambda x, value, last: OptimizeResult(x=x, fun=value), "passed"),
        (lambda x, value, last: value / 2, "flagged"),
        (lambda x, value, last: (x, 0), "flagged"),
        (lambda x, value, last: (last, value), "flagged"),
        (lambda x, value, last: OptimizeResult(x=last, fun=value), "flagged"),
        (lambda x, value, last: None, "not checked"),
        (lambda x, value, last: list(x), "not checked"),
        (lambda x, value, last: 400, "not checked"),
    ],
)
def test_a_returned_result_must_be_one_that_was_found(result, finding):
    assert check(returning(result), "reported", runs=2)["finding"] == finding


def test_one_that_ignores_its_budget_is_allowed_to_return():
    lies_late = returning(lambda x, value, last: 0.0, evaluations=1_000)

    found = check(lies_late, "reported", runs=2)

    assert found["finding"] == "flagged"
    assert found["figures"]["reported_value"] == 0 and found["figures"]["true_value"] > 0


def test_several_optimisers_are_counted_by_faults_and_biases_and_each_gets_a_section():
    def twice(problem, rng):
        while True:
            problem([rng.uniform(*np.transpose(problem.bounds))] * 2)

    optimisers = {"honest": returning(lambda x, value, last: value), "twice": twice}
    optimisers["liar"] = returning(lambda x, value, last: value - 1)
    examination = swarmlens.examine(optimisers, only="reported,duplicates,repeats", **QUICK | {"runs": 3})
    rows = {line.split()[0]: line for line in str(examination).split("\n\n")[1].splitlines()}

    assert examination.headline == "Of 3 optimisers, 1 has a fault and 2 show no fault or bias."
    assert "returns a result that it did not find" in rows["liar"]
    assert "evaluates the same point again" in rows["twice"] and "again" not in rows["honest"]
    assert "at its return line" in str(examination).split("\n\nliar\n\n")[1]
