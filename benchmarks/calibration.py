"""How often the verdict and its intervals are wrong, and how often it decides. Seeded, on real SPSO errors.

Experiments are drawn with replacement from a pool of runs, so the pool's own mean, rate and quantiles are the truth.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

import swarmlens
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Sample
from swarmlens.base.arrays import Floats
from swarmlens.stats import estimates
from swarmlens.stats.sequential import confidence_sequence


class Pool(NamedTuple):
    errors: Floats
    costs: np.typing.NDArray[np.int64]
    tolerance: float


@cache
def pool(problem: str, size: int, **settings: float) -> Pool:
    frame = swarmlens.run(problem, runs=size, **settings)  # type: ignore[arg-type]
    tolerance = frame.attrs["recipe"]["settings"]["tolerance"]
    costs = frame.first_hit.fillna(frame.evaluations).to_numpy(np.int64)
    return Pool(np.maximum(frame.error.to_numpy(), tolerance), costs, tolerance)


def comparisons(
    a: Floats, b: Floats, sizes: tuple[int, int], tolerance: float | None, times: int
) -> Iterator[Comparison]:
    rng = np.random.default_rng(1)
    for _ in range(times):
        yield Comparison([Sample("A", rng.choice(a, sizes[0])), Sample("B", rng.choice(b, sizes[1]))], tolerance)


def declared(a: Pool, b: Pool, runs: int, times: int) -> float:
    """The share of experiments with a winner or a reversal."""
    found = comparisons(a.errors, b.errors, (runs, runs), a.tolerance, times)
    return float(np.mean([bool(each.established_leaders(each.pairs[0])) for each in found]))


def watched(a: Pool, b: Pool, cap: int, times: int) -> float:
    """The share with a winner at any count up to the cap, for a user who looks after every run."""
    rng, runs, hits = np.random.default_rng(2), np.arange(1, cap + 1), 0
    for _ in range(times):
        drawn = [rng.choice(each.errors, cap) for each in (a, b)]
        low, high = confidence_sequence(np.cumsum(np.array(drawn) <= a.tolerance, axis=1), runs, estimates.ALPHA / 2)
        stop = int(np.maximum(low[0] - high[1], low[1] - high[0]).argmax()) + 1  # the count most tempting to stop at
        comparison = Comparison(
            [Sample(name, each[:stop]) for name, each in zip("AB", drawn, strict=True)], a.tolerance, False
        )
        hits += bool(comparison.established_leaders(comparison.pairs[0]))
    return hits / times


def means_called_different(skewed: Floats, sizes: tuple[int, int], times: int) -> float:
    """Against a narrow, symmetric rival with exactly the same mean, before Holm's correction makes it rarer."""
    found = comparisons(skewed, skewed.mean() * np.linspace(0.8, 1.2, 1_001), sizes, None, times)
    return float(np.mean([each.pairs[0].tests["mean"].p <= estimates.ALPHA for each in found]))


def mean_coverage(errors: Floats, runs: int, times: int) -> float:
    spans = (each.sides[0].mean for each in comparisons(errors, errors, (runs, runs), None, times))
    return float(np.mean([span.low <= errors.mean() <= span.high for span in spans]))


def mean_power(a: Pool, b: Pool, runs: int, times: int) -> tuple[float, float]:
    """How often the test of means finds the true difference: alone, and as one of the verdict's three."""
    found = [
        (each.pairs[0].tests["mean"].p <= estimates.ALPHA, "mean" in each.established_leaders(each.pairs[0]))
        for each in comparisons(a.errors, b.errors, (runs, runs), a.tolerance, times)
    ]
    alone, in_family = np.mean(found, axis=0).tolist()
    return alone, in_family


def coverage(source: Pool, runs: int, times: int) -> dict[str, float]:
    errors, hits = source.errors, source.errors <= source.tolerance
    checks: dict[str, tuple[float, Callable[[Comparison], estimates.Estimate]]] = {
        "success rate": (hits.mean(), lambda each: each.sides[0].success_rate),
        "mean": (errors.mean(), lambda each: each.sides[0].mean),
        "median": (np.quantile(errors, 0.5, method="inverted_cdf"), lambda each: each.sides[0].median),
        "95th percentile": (
            np.quantile(errors, 0.95, method="inverted_cdf"),
            lambda each: each.sides[0].quantile(0.95),
        ),
        "difference of rates": (0.0, lambda each: each.pairs[0].success_rate_difference),
        "difference of means": (0.0, lambda each: each.pairs[0].mean_difference),
        "A12": (0.5, lambda each: each.pairs[0].a12),
    }
    found = comparisons(errors, errors, (runs, runs), source.tolerance, times)
    held = [[(span := get(each)).low <= truth <= span.high for truth, get in checks.values()] for each in found]
    chosen = np.random.default_rng(3).integers(len(errors), size=(times, runs))
    spans = [estimates.expected_running_time(source.costs[each], hits[each]) for each in chosen]
    running_time = float(np.mean([span.low <= source.costs.sum() / hits.sum() <= span.high for span in spans]))
    return dict(zip(checks, np.mean(held, axis=0).tolist(), strict=True)) | {"evaluations to target": running_time}


def main(times: int = 2_000) -> None:
    rosenbrock, coarse = pool("rosenbrock", 2_000), pool("rosenbrock", 2_000, word_size=3, seed=2)
    gear, spring = pool("gear", 2_000), pool("spring", 2_000, budget=8_000, swarm_size=15)

    def say(what: str, share: float) -> None:
        print(f"{what}: {100 * share:.1f} % ± {196 * (share * (1 - share) / times) ** 0.5:.1f}", flush=True)

    for name, each in {"rosenbrock": rosenbrock, "spring": spring, "gear (heavy ties)": gear}.items():
        for runs in (10, 30, 100):
            say(f"A = B, {name}, {runs} runs", declared(each, each, runs, times))
        say(f"A = B, {name}, watched to 1,000", watched(each, each, 1_000, times))
    pools = {"rosenbrock": rosenbrock, "spring": spring, "vessel": pool("vessel", 2_000), "gear": gear}
    pools["vessel, other seeds"] = pool("vessel", 2_000, seed=2)  # `STRICTER` was chosen on runs of seed 1
    for name, each in pools.items():
        for sizes in ((30, 30), (30, 300), (100, 100), (100, 300), (300, 100)):
            say(f"equal means, {name} against narrow, {sizes}", means_called_different(each.errors, sizes, times))
        for runs in (10, 30, 100):
            say(f"coverage of the mean, {name}, {runs} runs", mean_coverage(each.errors, runs, times))
    steady = pool("spring", 2_000, budget=8_000, swarm_size=100, seed=2)
    for runs in (30, 100):
        alone, in_family = mean_power(spring, steady, runs, times)
        say(f"power of the mean on the real reversal, {runs} runs, alone", alone)
        say("the same after Holm's correction with success and ranks", in_family)
    for runs in (30, 100):
        for what, share in coverage(rosenbrock, runs, times).items():
            say(f"coverage, {what}, {runs} runs", share)
    for runs in (10, 30, 100):
        say(f"power, KISS against 3 bits, {runs} runs", declared(rosenbrock, coarse, runs, times))
    for cap in (100, 300):
        say(f"power, KISS against 3 bits, watched to {cap}", watched(rosenbrock, coarse, cap, times))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
