"""What is known about the problem of a comparison, by which the problems of a suite can be sorted into parts."""

import re

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.problems import PROBLEMS
from swarmlens.problems.bbob import FUNCTIONS


def dimension_of(name: str, comparison: Comparison) -> int | None:
    """Return the dimension of the problem that has this name, or None if it is not known.

    Our own runs and the logs of COCO and IOHprofiler state it. For a user's table, the name is all there is to go by.
    """
    if comparison.our_runs:
        return comparison.our_runs[0].recipe.definition.dimension
    for sample in comparison.samples:
        if sample.dimension is not None:
            return sample.dimension
    match = re.search(r"\b(\d+)D\b", name)  # as in "Sphere 10D"
    return int(match[1]) if match else None


def has_fixed_dimension(comparison: Comparison) -> bool:
    """Say whether this is one of our problems that exist in only one dimension, such as the spring."""
    if not comparison.our_runs:
        return False
    problem = PROBLEMS.get(comparison.our_runs[0].recipe.problem)
    return problem is not None and not problem.is_scalable


def group_of(comparison: Comparison) -> str | None:
    """Return the kind of landscape under which the problem's suite lists it, or None if that is not known."""
    if comparison.our_runs:
        return comparison.our_runs[0].recipe.definition.group
    for sample in comparison.samples:
        if sample.is_from_bbob_log and sample.function_number in FUNCTIONS:
            _, group = FUNCTIONS[sample.function_number]
            return group
    return None
