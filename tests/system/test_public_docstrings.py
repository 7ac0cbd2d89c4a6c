"""`help()` on a public name must be enough to use it."""

import doctest
import inspect
import re

import pytest

import swarmlens
from swarmlens.api.examine import Examination
from swarmlens.api.findings import Findings
from swarmlens.optimisers.counted_problem import CountedProblem

FUNCTIONS = ("benchmark", "compare", "examine", "problem", "run", "sweep")
WITH_EXAMPLES = {
    **{name: getattr(swarmlens, name) for name in (*FUNCTIONS, "Recipe", "RunOver")},
    "Findings": Findings,
    "Examination": Examination,
    "CountedProblem": CountedProblem,
}


@pytest.mark.quick
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_explains_each_parameter_and_its_result(name):
    function = getattr(swarmlens, name)
    text = inspect.getdoc(function)
    parameters_section = text.partition("Parameters\n----------\n")[2].partition("Returns\n-------\n")[0]
    headings = [line.partition(" : ")[0] for line in parameters_section.splitlines() if not line.startswith(" ")]
    explained = set(re.findall(r"\w+", " ".join(headings)))

    assert explained == set(inspect.signature(function).parameters)
    assert "Returns\n-------\n" in text


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_in_a_public_docstring_give_what_they_show(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner()
    for examples in doctest.DocTestFinder().find(WITH_EXAMPLES[name], globs={"__name__": "__main__"}):
        runner.run(examples)

    assert runner.tries > 0
    assert runner.failures == 0
