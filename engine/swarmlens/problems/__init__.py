"""The problems and the suites of problems, and the registries that list them.

To add a single problem, give it an entry in `catalogue.py`. To add a suite, make a `Suite` and list it in SUITES.
"""

from swarmlens.problems.bbob import BBOB
from swarmlens.problems.catalogue import CATALOGUE, CLERC
from swarmlens.problems.problem import Problem

__all__ = ["PROBLEMS", "SUITES", "Problem"]

SUITES = {suite.name: suite for suite in (BBOB, CLERC)}

# Each problem of a suite can also be chosen on its own.
PROBLEMS = CATALOGUE | {name: problem for suite in SUITES.values() for name, problem in suite.problems.items()}
