"""Warnings about finished runs, for callers in Python, who get a frame and no report."""

from collections.abc import Sequence

from swarmlens.analysis.checks import unused_generator
from swarmlens.base.errors import caution
from swarmlens.results.runs import REMARKS, Runs


def warn_of_odd_runs(all_runs: Sequence[Runs]) -> None:
    """Warn of a function that could not be compiled, and of an optimiser that ignored the problem or its generator."""
    remark_keys = {key for runs in all_runs for key in runs.remarks}
    for key in sorted(remark_keys):
        remark = REMARKS[key]
        caution(remark[0].upper() + remark[1:])

    for runs in all_runs:
        optimiser = runs.recipe.chosen_optimiser
        if optimiser.is_black_box and len(runs) and not runs.table["evaluations"].any():
            caution(f"The optimiser {optimiser.label} never called the problem.")
            break

    messages = [unused_generator(runs) for runs in all_runs]
    for message in dict.fromkeys(messages):  # each one once
        if message:
            caution(message)
