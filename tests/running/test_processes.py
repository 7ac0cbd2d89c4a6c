"""Runs on processes are the runs on threads, and a worker that hangs or dies costs only its own."""

import os
import sys
import threading
import time
import types

import numpy as np
import pytest

import swarmlens
from swarmlens import InputError

SMALL = {"dimension": 2, "budget": 50, "runs": 12, "stop": "budget"}


def walker(trouble=lambda number: None):
    """A closure, as a notebook's functions are sent: by value."""

    def walk(problem, rng, scale=1.0):
        trouble(rng.bit_generator.seed_seq.spawn_key[:1])
        while True:
            problem(scale * rng.standard_normal(problem.dimension))

    return walk


def test_processes_give_the_same_runs():
    vary = {"optimiser": {"Mine": walker(), "DE": "de"}, "word_size": [3, None], "scale": [2.0]}
    here, there = (
        swarmlens.sweep(lambda x: x @ x, vary=vary, low=-9, high=9, **SMALL, **how) for how in ({}, {"processes": 2})
    )
    assert here.equals(there)
    pids = swarmlens.run(lambda x: float(os.getpid()), low=0, high=1, processes=1, **SMALL).best
    assert os.getpid() not in set(pids)


@pytest.mark.slow
def test_a_worker_that_hangs_or_dies_loses_only_its_run(tmp_path):
    def trouble(key):
        if key == (4,):
            os._exit(3)
        if key == (9,):
            time.sleep(999)

    options = {"vary": {"optimiser": {"Mine": walker(trouble)}}, "study": tmp_path / "s", "processes": 2, "timeout": 3}
    with pytest.warns(UserWarning) as told:
        runs = swarmlens.sweep("sphere", **options, **SMALL)
    said = " ".join(str(each.message) for each in told)
    assert "Run 4 of Mine is lost: its process died" in said and "Run 9 of Mine is lost: it made no evaluation" in said
    assert said.count("raise the timeout") == 1  # only of the run that hung
    whole, kept = swarmlens.sweep("sphere", vary={"optimiser": {"Mine": walker()}}, **SMALL), runs.status != "failed"
    assert (
        runs.run[~kept].tolist() == [4, 9]
        and runs.best[~kept].isna().all()
        and runs.best[kept].equals(whole.best[kept])
    )
    for source in (runs, tmp_path / "s"):
        assert [each["missing"] for each in swarmlens.compare(source).to_dict()["algorithms"].values()] == [2]


@pytest.mark.slow
def test_one_that_always_dies_or_raises_is_an_error():
    with pytest.warns(UserWarning), pytest.raises(InputError, match=r"No run of walk has ended.*its process died"):
        swarmlens.run("sphere", optimiser=walker(lambda key: os._exit(1)), processes=1, **SMALL)
    with pytest.raises(InputError, match="walk failed in run 5: ZeroDivisionError"):
        swarmlens.run("sphere", optimiser=walker(lambda key: 1 / (key[0] - 5)), processes=1, **SMALL)


@pytest.mark.parametrize("why", ["cannot pickle", "No module named 'only_here'"])
def test_code_that_cannot_be_sent_runs_here_with_a_note(why, monkeypatch):
    monkeypatch.setitem(sys.modules, "only_here", types.ModuleType("only_here"))
    held = threading.Lock() if why == "cannot pickle" else sys.modules["only_here"]
    with pytest.warns(UserWarning, match=f"cannot be sent to other processes.*{why}"):
        runs = swarmlens.run("sphere", optimiser=walker(lambda key: held), processes=2, **SMALL)
    assert runs.best.equals(swarmlens.run("sphere", optimiser=walker(), **SMALL).best)


def test_python_optimisers_take_turns_on_threads_while_kernels_go_on():
    busy, most = set(), []

    def optimiser(problem, rng):
        busy.add(threading.get_ident())
        time.sleep(0.01)
        most.append(len(busy))
        busy.remove(threading.get_ident())
        problem(np.zeros(2))

    runs = swarmlens.sweep(
        "sphere", vary={"optimiser": {"A": optimiser, "B": optimiser, "C": "de"}}, workers=4, **SMALL
    )
    assert len(runs) == 36 and set(most) == {1}
