"""The walls, the stopping rules and the legacy edition of CMA-ES. test_kernels.py tests its update."""

import numpy as np
import pytest

import swarmlens
from swarmlens.optimisers.cmaes import bounds, stopping
from swarmlens.optimisers.cmaes.history import MAX_HISTORY, median_of, range_of, record
from swarmlens.optimisers.cmaes.strategy import new_strategy
from swarmlens.optimisers.cmaes.update import reset_distribution, set_weights_and_rates
from swarmlens.problems.problem import HIGH, LOW

N = 4
LAMBDA = 8
UNIT_CUBE = np.zeros((5, N))
UNIT_CUBE[HIGH] = 1


def strategy(best=(1.0,), median=None):
    """Return a strategy in the middle of the unit cube, whose generations had these best and median values."""
    es = new_strategy({"sigma": 0.1, "edition": "published"}, N)
    set_weights_and_rates(es, LAMBDA)
    reset_distribution(es)
    es.m[:] = 0.5
    es.now.generation = len(best)
    es.best_values[: len(best)] = best
    es.median_values[: len(best)] = best if median is None else median
    return es


def stops(es):
    return stopping.needs_fresh_start(es, UNIT_CUBE, LAMBDA)


@pytest.mark.parametrize(("dimension", "pycma_needs"), [(5, 863), (20, 3_769)])
def test_an_optimum_in_a_corner_is_found_twice_as_fast_as_by_pycmas_default(dimension, pycma_needs):
    """The figures are from benchmarks/cmaes_against_pycma.py."""
    settings = {"dimension": dimension, "instances": "1:5", "runs": 20, "budget": 10_000}
    runs = swarmlens.run("bbob-f5", optimiser="cmaes", **settings)
    assert runs.success.all()
    assert runs.first_hit.mean() < pycma_needs / 2


def test_the_walls_do_not_trap_it_when_the_optimum_is_inside():
    """Without a penalty, many runs converge outside the box and need a second start."""
    runs = swarmlens.run("bbob-f1", optimiser="cmaes", dimension=5, instances="1:5", runs=50)
    assert runs.success.all()
    assert runs.first_hit.max() < 1_500


@pytest.mark.parametrize(
    ("problem", "settings", "draws", "errors"),
    [
        ("bbob-f5", {"dimension": 5, "budget": 1_000}, [10_339, 17_747], [0.0, 0.11285620172640165]),
        (
            "ellipsoid",
            {"dimension": 6, "rotate": "yes", "budget": 1_500},
            [31_884, 31_900],
            [0.0013782860185690311, 0.00792338957979841],
        ),
        (
            "sphere",
            {"dimension": 4, "confinement": "none", "budget": 500},
            [7_466, 7_660],
            [5.032046999531303e-06, 1.1307213640066038e-05],
        ),
        ("gear", {"budget": 3_000}, [42_612, 42_574], [1.1661157678109714e-10, 1.2633782040403278e-09]),
        ("flat", {}, [14_238, 14_188], [1.0, 1.0]),
    ],
)
def test_the_legacy_edition_repeats_the_runs_of_release_5ad9d72(problem, settings, draws, errors):
    with pytest.warns(UserWarning, match="legacy edition"):
        runs = swarmlens.run(problem, optimiser="cmaes", edition="legacy", runs=2, **settings)
    assert runs.draws.tolist() == draws
    np.testing.assert_allclose(runs.error, errors, rtol=1e-6)


def penalties(es):
    """Return the penalties of a generation with the values 0 to 7, whose offspring all lie at the mean."""
    es.f[:LAMBDA] = es.order[:LAMBDA] = np.arange(LAMBDA)
    es.outside[:LAMBDA] = bounds.squared_distance_outside(es.m, UNIT_CUBE)
    bounds.penalise(es, UNIT_CUBE, LAMBDA)
    return es.f[:LAMBDA] - np.arange(LAMBDA)


def test_the_penalty_begins_at_twice_the_spread_once_the_mean_is_outside():
    es = strategy()
    assert not penalties(es).any() and not es.gamma.any()
    es.m[0] = 1.2
    gamma = 2 * (6 - 2) / 0.1**2
    np.testing.assert_allclose(penalties(es), gamma * 0.2**2 / N)


def test_the_penalty_grows_only_where_the_mean_is_far_outside_and_falls_when_it_is_too_heavy():
    es = strategy(best=[3, 2, 1])
    es.m[:2] = -0.6, 1.2  # 6 and 2 standard deviations outside
    penalties(es)
    rate = es.now.mu_eff / (10 * N)
    np.testing.assert_allclose(es.gamma, [800 * np.exp(rate * np.tanh(1) / 2), 800, 800, 800])
    es.gamma[2:] = 1_999, 2_001
    penalties(es)
    np.testing.assert_allclose(es.gamma[2:], [1_999, 2_001 * np.exp(-rate / 3)])


def test_level_values_stop_it_after_25_generations():
    assert stops(strategy(np.linspace(9e-13, 0, 25)))
    assert not stops(strategy(np.linspace(2e-12, 0, 25)))
    assert not stops(strategy(np.zeros(24)))


def test_stagnation_stops_it_after_135_generations_unless_the_best_or_the_median_improves():
    rising = np.arange(135.0)
    assert stops(strategy(rising))
    assert not stops(strategy(rising[:-1]))
    assert not stops(strategy(rising, median=-rising))
    assert not stops(strategy(-rising, median=rising))


def test_a_start_lasts_at_most_967_generations():
    assert stops(strategy(-np.arange(967.0)))
    assert not stops(strategy(-np.arange(966.0)))


@pytest.mark.parametrize(
    ("sigma", "field", "index", "value", "expected"),
    [
        (2e-13, "p_c", 0, 0, False),  # TolX
        (5e-14, "p_c", 0, 0, True),
        (5e-14, "p_c", 0, 4, False),
        (0.1, "D", 0, 9e3, False),  # TolXUp
        (0.1, "D", 0, 2e4, True),
        (0.1, "D", 0, 2e-7, False),  # ConditionCov
        (0.1, "D", 0, 5e-8, True),
        (0.1, "D", 0, np.nan, True),
        (1e-10, "D", 0, 1e-6, False),  # NoEffectAxis, at the turn of axis 1
        (1e-10, "D", 1, 1e-6, True),
        (0.1, "C", (2, 2), 1e-20, False),  # NoEffectCoord
        (0.1, "C", (2, 2), 1e-32, True),
    ],
)
def test_the_size_and_shape_of_the_distribution_stop_it_at_the_published_limits(sigma, field, index, value, expected):
    es = strategy()
    es.now.sigma = sigma
    getattr(es, field)[index] = value
    assert stops(es) == expected


def test_a_coordinate_with_only_one_value_does_not_stop_it():
    space = UNIT_CUBE.copy()
    space[[LOW, HIGH], 1] = 0.5
    assert not stopping.needs_fresh_start(strategy(), space, LAMBDA)


@pytest.mark.parametrize("count", [1, 2, 7, 40, 41])
def test_a_history_gives_the_median_and_the_range_across_its_end(count):
    history, unsorted = np.zeros((2, MAX_HISTORY))
    start = MAX_HISTORY - 3
    for values in np.random.default_rng(count).integers(0, 12, (20, count)):
        for entry, value in enumerate(values, start):
            record(history, entry, value)
        assert median_of(history, start, start + count, unsorted) == np.median(values)
        assert range_of(history, start, start + count) == np.ptp(values)
