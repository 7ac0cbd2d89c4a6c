"""Before a study's runs are reused, its Python code must give them again. A name and a hash can miss a difference."""

from functools import partial

import numpy as np

from swarmlens.base.errors import InputError, caution
from swarmlens.optimisers.state import SOLVED
from swarmlens.recipes.attachments import Attachments
from swarmlens.results.runs import Outcome, Runs
from swarmlens.running.checked import begin
from swarmlens.running.run import Run, Setup
from swarmlens.running.threads import interruptibly
from swarmlens.studies.study import Study

CELLS, POINTS, EVALUATIONS = 6, 4, 60  # how many cells are tried; in each, best points and first evaluations


def replay(study: Study, attachments: Attachments) -> None:
    """Refuses other code, and only warns of code that does not even repeat itself."""
    counts, noisy = study.counts(), list[str]()
    for named, what, same in (
        ("function", "function", _same_function),
        ("optimiser_code", "optimiser", _same_optimiser),
    ):
        cells = [index for index, cell in enumerate(study.cells) if counts[index] and getattr(cell.recipe, named)]
        for index in cells[:: -(-len(cells) // CELLS) or 1][: CELLS if what == "function" else 1]:
            setup, runs = Setup(study.cells[index].recipe, attachments), study.runs(index)
            if (found := None if noisy else interruptibly(partial(same, setup, runs))) is None:
                noisy.append(what)
            elif not found:
                raise InputError(
                    f"This {what} has the name and source of the study's, but does not give its stored runs again: "
                    "it may have other attributes, defaults or data. The study is untouched; use a new file."
                )
    if noisy:
        caution(
            f"The {noisy[0]} gives other results each time, so it cannot be checked against the study's stored runs. "
            "They are reused on your word that it is the same."
        )


def _same_function(setup: Setup, runs: Runs) -> bool | None:
    """None if it is noisy."""
    assert setup.examined
    if not setup.probe:
        return False if runs.probe else None
    if runs.probe and not np.allclose(runs.probe, setup.probe, 1e-9, 0, equal_nan=True):
        return False
    if not all(setup.confirms(row["best"], row["position"]) for row in runs.table[:POINTS] if row["evaluations"]):
        return False
    if runs.probe or setup.recipe.optimiser == "python":
        return True
    run = Run(setup.plainly(), setup.stream(1))  # two functions may differ everywhere but at their optimum
    run.advance(EVALUATIONS)
    return _same_course(run.outcome(), runs.table[0], setup)


def _same_optimiser(setup: Setup, runs: Runs) -> bool | None:
    """By its longest run. None if it draws random numbers of its own."""
    index = int(runs.table["evaluations"].argmax())
    stored, again = runs.table[index], _whole_run(setup, index + 1)
    passed = again.status == SOLVED and runs.errors[index] < 0  # stored when passing a target did not end a run
    if _same_course(again, stored, setup) and (passed or again.evaluations == stored["evaluations"]):
        return True
    return False if np.array_equal(_whole_run(setup, index + 1).curve, again.curve) else None


def _whole_run(setup: Setup, number: int) -> Outcome:
    run = begin(setup, number)
    while run.advance(10**6):
        pass
    return run.outcome()


def _same_course(again: Outcome, stored: np.void, setup: Setup) -> bool:
    reached = setup.checkpoints <= again.evaluations
    ends = again.evaluations != stored["evaluations"] or np.isclose(again.best, stored["best"], 1e-9, 0)
    return bool(ends and np.allclose(again.curve[reached], stored["curve"][reached], 1e-9, 0))
