"""The check that a run follows from its seed, and from nothing else."""

import numpy as np

from swarmlens.analysis.examining.checks.check import (
    FAILED_IN_PROBE,
    Check,
    CheckPlan,
    CheckResult,
    Evidence,
    Kind,
    Status,
)
from swarmlens.analysis.examining.conditions import Condition, Probe, as_set_except
from swarmlens.analysis.examining.effect import are_all_alike
from swarmlens.analysis.examining.probes.repetition import (
    CAUSES,
    REPEATED_RUNS,
    ROUNDING,
    Cause,
    Repetition,
    measure_repetition,
    measure_repetition_on_flat,
)
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import wilson_interval


class RepeatsCheck(Check):
    """Makes the same runs twice. The same seed must give the same run, and different seeds must give different runs."""

    key = "repeats"
    kind = Kind.FAULT
    question = "Can a run be repeated, and is each new run really new?"
    finding = "does not follow the seed that it is given"
    advice = (
        "Take every random number from the rng that it is given. Look for np.random, random, default_rng() or a "
        "seed of its own, and for a global variable that outlasts a run."
    )
    method = (
        "A seed is the number that decides a run's random numbers. All runs are made twice from the same seeds, and "
        f"their progress is compared. For {REPEATED_RUNS} of them every point is compared, also on a flat problem, "
        "where all values tie. Runs with different seeds must differ."
    )
    rule = "Clerc's Rule 5"

    def plan(self, base: Recipe) -> CheckPlan:
        # All runs share one instance of the problem, so that only their seeds can make them differ.
        first = as_set_except(base, "one seed", instances=None)
        again = Condition("that seed again", first.settings, shares_seed_with=first)
        probes = [Probe(measure_repetition, first, goes_first=True), Probe(measure_repetition_on_flat, first)]
        return CheckPlan([first, again], probes=probes)

    def judge(self, evidence: Evidence) -> CheckResult:
        first, again = evidence.runs.values()
        on_problem, on_flat = evidence.observations  # an optimiser need not cope with Flat, so that may be None
        if on_problem is None:
            return FAILED_IN_PROBE
        flag = _flag_for_same_seeds(first, again, on_problem, on_flat)
        return flag or _judge_different_seeds(first, on_problem)


def _flag_for_same_seeds(
    first: Runs, again: Runs, on_problem: Repetition, on_flat: Repetition | None
) -> CheckResult | None:
    """Return the flag for runs that went another way when their seed was used again, or None if none did."""
    is_same = np.isclose(first.table["curve"], again.table["curve"], rtol=ROUNDING, atol=0).all(axis=1)
    where = ""
    cause = on_problem.cause
    if "noisy" not in first.remarks and not is_same.all():
        differing = int((~is_same).sum())
        compared = len(first)
    elif on_problem.differing:
        differing = on_problem.differing
        compared = REPEATED_RUNS
    elif on_flat and on_flat.differing:
        differing = on_flat.differing
        compared = REPEATED_RUNS
        cause = on_flat.cause
        where = " on a flat problem, where all values tie"
    else:
        return None

    sentence = f"No. Given the same seed again, {differing} of {compared} runs went another way{where}. "
    sentence += CAUSES[cause or Cause.UNKNOWN]
    figures = {"differing": differing, "runs": compared}
    return CheckResult(Status.FLAGGED, sentence, wilson_interval(differing, compared), figures)


def _judge_different_seeds(runs: Runs, on_problem: Repetition) -> CheckResult:
    """Say whether runs that repeat from their seeds also differ from each other."""
    count = len(runs)
    copies = int(runs.is_repeat.sum())
    if are_all_alike(runs):  # on a plateau, runs with different points can still end alike
        if not on_problem.seeds_differ and runs.table["first_hit"][0] == 1:
            return CheckResult(Status.NOT_CHECKED, "Unknown. Its first point solves this problem, so no seed can show.")
        copies = 0 if on_problem.seeds_differ else count - 1
    figures = {"differing": 0, "copies": copies, "runs": count}
    if copies:
        sentence = f"No. With different seeds, {copies} of {count} runs were only copies of another run."
        return CheckResult(Status.FLAGGED, sentence, wilson_interval(copies, count), figures)
    sentence = "Yes. The same seed always gave the same run, and different seeds gave different runs."
    return CheckResult(Status.PASSED, sentence, wilson_interval(0, count), figures)
