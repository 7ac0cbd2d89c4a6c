"""Our own runs meet on a problem even if their budgets differ, so that the verdict can say so."""

import pandas as pd
import pytest

import swarmlens
from tests.support.coco import climb


def benchmark(names, budget, functions=(1, 2)):
    return swarmlens.benchmark(
        dict.fromkeys(names, climb), functions=functions, dimensions=[2], instances="1:3", budget=budget
    )


@pytest.mark.parametrize(("first", "functions"), [("A", (1, 2)), ("AC", (1, 2)), ("AC", (1,))])
def test_joined_benchmarks_with_different_budgets_are_told_so(first, functions):
    found = swarmlens.compare(pd.concat([benchmark(first, 20, functions), benchmark("B", 40, functions)]))
    assert "A and B had different budgets" in found.verdict and "no result" not in found.verdict
    assert found.to_dict()["audit"]["Were the budgets equal?"]["found"].startswith("The budgets differ")


def test_algorithms_that_share_both_budgets_are_compared_at_each():
    found = swarmlens.compare(pd.concat([benchmark("AB", 20), benchmark("AB", 40)]))
    assert found.to_dict()["friedman"]["problems"] == 4
