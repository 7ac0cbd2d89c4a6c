"""How long a job will take, from short trials."""

import time
from itertools import takewhile

from swarmlens.running.job import Job
from swarmlens.running.setup import Setup
from swarmlens.running.single_run import start_run

_TRIALS, _SECONDS = 8, 0.015  # for the built-in optimisers together; each Python optimiser has one of its own


def estimate_seconds(job: Job) -> float:
    """Seconds for the runs that are left. Runs that succeed early take less."""
    work: dict[str | None, dict[int, int]] = {}  # by Python optimiser, the evaluations of each batch
    for index, (batch, goal) in enumerate(zip(job.batches, job.goals, strict=True)):
        if batch.count < goal:
            optimiser = batch.setup.optimiser
            group = (optimiser.identity or optimiser.name) if optimiser.holds_gil else None
            work.setdefault(group, {})[index] = (goal - batch.count) * batch.setup.budget
    seconds = 0.0
    for code, left in work.items():
        tried = list(left)[:: -(-len(left) // (max(_TRIALS // len(work) // 2, 1) if code else _TRIALS))]
        speeds = list(takewhile(bool, (job.try_out(_seconds_an_evaluation, index, 5) or 0.0 for index in tried)))
        seconds += sum(speeds) / max(len(speeds), 1) * sum(left.values())
    return seconds / job.workers


def _seconds_an_evaluation(setup: Setup) -> float:
    """A Python optimiser's clock starts at its first evaluation, since it may import a library before that."""
    run, moves, python = start_run(setup, 1), 1, setup.optimiser.holds_gil
    began = time.perf_counter()

    def wanted() -> bool:
        nonlocal began
        began = time.perf_counter() if python and not run.evaluations else began
        return time.perf_counter() < began + _SECONDS * (5 if python else 1)

    while (going := run.advance(moves, wanted)) and wanted():
        moves *= 2
    return (time.perf_counter() - began) / (max(run.evaluations, 1) if going else setup.budget)
