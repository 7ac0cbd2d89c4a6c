"""Before a study's runs are reused, its Python code must give them again. A name and a hash can miss a difference."""

import time
from collections import defaultdict
from functools import partial

import numpy as np

from swarmlens.base.errors import InputError, warn_user
from swarmlens.optimisers.optimiser import Outcome
from swarmlens.optimisers.state import FAILED, SOLVED
from swarmlens.problems.identity import name_of_identity
from swarmlens.recipes.attachments import Attachments
from swarmlens.results.origin import changed_since, origin_of
from swarmlens.results.runs import Runs, probes_differ
from swarmlens.running.setup import Setup
from swarmlens.running.single_run import start_run, whole_run
from swarmlens.running.threads import interruptibly
from swarmlens.studies.study import Study

CELLS, POINTS, EVALUATIONS, SECONDS = 6, 4, 60, 0.5  # cells to try; in each, best points, and how far to repeat a run


def replay(study: Study, attachments: Attachments) -> None:
    """Refuses other code, and only warns of code that does not even repeat itself."""
    counts, noisy = study.counts(), list[str]()
    for named, what, same in (
        ("function", "function", _same_function),
        ("optimiser_code", "optimiser", _same_optimiser),
    ):
        by_code = defaultdict(list)
        for index, cell in sorted(enumerate(study.cells), key=lambda each: -each[1].recipe.budget):
            if counts[index] and (code := getattr(cell.recipe, named)):
                by_code[code].append(index)
        for code, cells in by_code.items():
            most = max(CELLS // len(by_code), 1) if what == "function" else 1
            for index in cells[:: -(-len(cells) // most)]:
                setup, runs = Setup(study.cells[index].recipe, attachments), study.runs(index)
                found = None if setup.recipe.function in noisy else interruptibly(partial(same, setup, runs))
                if found is None:
                    noisy.append(code)
                elif not found:
                    raise InputError(
                        f"The {what} {name_of_identity(code)} has the name and source of the study's, but does not give its "
                        "stored runs again: it may have other attributes, defaults or data, or have been compiled "
                        "wrongly then. The study is untouched; use a new file."
                    )
    if noisy:
        warn_user(
            f"{name_of_identity(noisy[0])} gives other results each time, so it cannot be checked against the study's stored "
            "runs. They are reused on your word that it is the same."
        )


def _same_function(setup: Setup, runs: Runs) -> bool | None:
    """None if it is noisy."""
    assert setup.trial
    if not setup.probe:
        return False if runs.probe else None
    if probes_differ(runs.probe, setup.probe):
        return False
    rows = [row for row in runs.table[:POINTS] if row["evaluations"]]
    if all(setup.confirms(row["best"], row["position"]) for row in rows) and _same_first_run(setup, runs):
        return True
    return None if any(setup.is_noisy_at(row["position"]) for row in rows) else False


def _same_first_run(setup: Setup, runs: Runs) -> bool:
    """Two functions may differ anywhere but at their best points. Other libraries may round, and so stray, later on."""
    if setup.optimiser.is_black_box or not runs.table[0]["evaluations"]:
        return True
    run, elsewhere = start_run(setup, 1), changed_since(origin_of(runs.version, runs.platform))
    deadline = time.monotonic() + (0 if elsewhere else SECONDS)
    while run.advance(EVALUATIONS) and time.monotonic() < deadline:
        pass
    return _same_course(run.outcome(), runs.table[0], setup)


def _same_optimiser(setup: Setup, runs: Runs) -> bool | None:
    """By its longest run. None if it draws random numbers of its own."""
    index = int(runs.table["evaluations"].argmax())
    if runs.table[index]["status"] == FAILED:  # it would hang or die again, and this time in the caller's process
        return True
    stored, again = runs.table[index], whole_run(setup, index + 1)
    passed = again.status == SOLVED and runs.errors[index] < 0  # stored when passing a target did not end a run
    if _same_course(again, stored, setup) and (passed or again.evaluations == stored["evaluations"]):
        return True
    return False if np.array_equal(whole_run(setup, index + 1).curve, again.curve) else None


def _same_course(again: Outcome, stored: np.void, setup: Setup) -> bool:
    reached = setup.checkpoints <= again.evaluations
    ends = again.evaluations != stored["evaluations"] or np.isclose(again.best, stored["best"], 1e-9, 0)
    return bool(ends and np.allclose(again.curve[reached], stored["curve"][reached], 1e-9, 0))
