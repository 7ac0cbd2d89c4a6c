"""A Python optimiser's confinement can be chosen on a page."""

import pytest

from swarmlens.optimisers.python_optimiser import PythonOptimiser
from swarmlens.server import offered
from tests.support.pages import open_page


def guess(problem, rng):
    while True:
        problem(rng.uniform(-2, 2, problem.dimension))


@pytest.mark.parametrize("confinement", ["clamp", "none", "free"])
def test_the_menu_stays_open_to_a_python_optimiser(confinement, monkeypatch):
    monkeypatch.setitem(offered.OFFERED, "guess", PythonOptimiser.from_function(guess))
    monkeypatch.setitem(offered.MENU, "guess", "guess")
    app = open_page("lab.py", f"a.optimiser=guess&a.confinement={confinement}&budget=80&runs=2")
    menu = next(box for box in app.selectbox if box.label == "Confinement")
    assert not app.exception and not menu.disabled and menu.options == ["clamp", "none (clamps here)", "free"]
