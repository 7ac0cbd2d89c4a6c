"""Folders, file names and sheets are given the roles that plain sense gives them, and otherwise draw a question."""

import itertools

import numpy as np
import pytest

from swarmlens.readers.questions import Ambiguous
from tests.support.result_files import read, workbook, zipped

RUNS = "0.4\n0.1\n0.9\n"


def shape(files, **hints):
    """The number of runs, by problem and algorithm."""
    found = read({"all.zip": zipped(files)}, **hints)
    found = found if isinstance(next(iter(found.values())), dict) else {"": found}
    return {(problem, name): len(runs) for problem, each in found.items() for name, runs in each.items()}


def grid(problems, algorithms, runs):
    return dict.fromkeys(itertools.product(problems, algorithms), runs)


def answers(files):
    with pytest.raises(Ambiguous) as question:
        shape(files)
    return [shape(files, **answer.hints) for answer in question.value.answers]


def lines(values):
    return "\n".join(map(str, values))


@pytest.mark.parametrize(
    "path",
    [
        "{a}_{p}.csv",
        "{p}_{a}.txt",
        "{a}-{p}.csv",
        "{a}.{p}.txt",
        "{a}/{p}_convergence.csv",
        "out/{p}/{a}/best fit.csv",
        "{p}/{a}_final.csv",
    ],
)
@pytest.mark.parametrize(
    "algorithms", [("CMA-ES", "jDE"), ("L_SHADE", "SHADE", "DE"), ("NSGA-2", "NSGA-3"), ("DE_pop_20", "DE_pop_50")]
)
@pytest.mark.parametrize(
    "problems",
    [("Sphere", "Levy", "Mine"), ("F1", "F2"), ("func_1", "func_2"), ("bent_cigar", "sphere", "pressure_vessel")],
)
def test_a_path_names_the_problem_that_it_plainly_names(path, algorithms, problems):
    files = {path.format(a=a, p=p): RUNS for a in algorithms for p in problems}
    assert shape(files) == grid(problems, algorithms, 3)


@pytest.mark.parametrize(
    "names",
    [
        ("NSGA-2", "NSGA-3"),
        ("GA_50", "GA_100"),
        ("PSO_20", "PSO_50", "PSO_100"),
        ("PSO_P20", "PSO_P50"),
        ("DE_10", "DE_20", "PSO_10", "PSO_20"),
        ("DE_rand", "DE_best", "SHADE_rand", "SHADE_best"),
    ],
)
def test_settings_in_names_stay_algorithms(names):
    for content in (RUNS, lines(np.linspace(9, 1, 12)), "problem,value\nF1,0.5\nF2,0.7\n"):
        assert {name for _, name in shape({f"{name}.csv": content for name in names})} == set(names)


@pytest.mark.parametrize("path", ["{a}/{p}/seed_{n}.csv", "{a}_{p}_{n}.csv", "run{n}/{a}_{p}.csv", "{a}/{p}/{n}.txt"])
@pytest.mark.parametrize("curve", [np.linspace(9, 1, 12), [9, 9, 4, 4, 4, 1, 1], [0.2, 0.5, 0.5, 1], [1]])
def test_a_file_a_run_is_a_curve(path, curve):
    files = {
        path.format(a=a, p=p, n=n): lines(np.add(curve, n + (a == "B")))
        for a in "AB"
        for p in ("F1", "F2")
        for n in (1, 2, 3)
    }
    assert read({"all.zip": zipped(files)}) == {p: {"A": [2, 3, 4], "B": [3, 4, 5]} for p in ("F1", "F2")}


def test_a_run_whose_values_are_no_curve_is_a_question():
    files = {f"{a}/run{n}.csv": lines([0.4, 0.1, n + 0.5]) for a in "AB" for n in (1, 2)}
    assert answers(files)[:2] == [grid([""], "AB", 2), grid([""], "AB", 6)]
    files = {f"{a}_{p}_{n}.csv": lines([0.4, 0.1, n + 0.5]) for a in "AB" for p in ("F1", "F2") for n in (1, 2)}
    with pytest.raises(Ambiguous, match=r"\{algorithm\}_\{problem\}_\{run\}.csv'"):
        shape(files)


def test_runs_may_hold_a_column_an_algorithm_or_one_of_any_name():
    table = "function,DE,PSO\nF1,{0}.5,2.{0}\nF2,{0}.25,3.{0}\n"
    assert shape({f"seed_{n}.csv": table.format(n) for n in range(3)}) == grid(("F1", "F2"), ("DE", "PSO"), 3)
    files = {f"{p}/run{n}.csv": f"DE,PSO\n{n}.5,2.{n}\n" for p in ("hill", "dale") for n in range(3)}
    assert shape(files) == grid(("hill", "dale"), ("DE", "PSO"), 3)
    files = {f"{a}/run{n}.csv": "incumbent\n" + lines(np.linspace(9, n, 12)) for a in "AB" for n in range(3)}
    assert shape(files) == grid([""], "AB", 3)


def test_a_dimension_is_part_of_the_problem():
    files = {f"{a}/dim{d}/{p}.csv": RUNS for a in "AB" for d in (10, 30) for p in ("F1", "F2")}
    assert shape(files) == grid(("F1 dim10", "F1 dim30", "F2 dim10", "F2 dim30"), "AB", 3)


def test_sheets_of_different_measures_are_never_problems():
    rows = [["DE", "PSO"], [0.1, 0.2], [0.3, 0.5]]
    assert answers({"r.xlsx": workbook(Fitness=rows, Time=rows[:2])}) == [grid([""], ("DE", "PSO"), n) for n in (2, 1)]


def test_two_unknown_words_draw_a_question_whose_answers_work():
    cities = ("berlin52", "eil76")
    files = {f"{a}/{p}/run{n}.csv": f"{n}.5" for a in "AB" for p in cities for n in range(3)}
    first, second, *_ = answers(files)
    assert (first, len(second)) == (grid(cities, "AB", 3), 4)
    files = {f"{a}/{p}/run{n}.csv": f"{n}.5" for a in ("Kelp", "Moss") for p in cities for n in range(3)}
    assert {"Kelp", "Moss"} <= {problem for found in answers(files) for problem, _ in found}
    rows = [["error"], [0.1], [0.3]]
    assert answers({f"{a}.xlsx": workbook(hill=rows, dale=rows) for a in "AB"})[0] == grid(("hill", "dale"), "AB", 2)


def test_files_that_look_like_algorithms_are_not_taken_for_problems():
    both = ("DE", "PSO")
    assert answers({f"{a}.csv": "hill,dale\n0.1,2.5\n0.4,1.5\n0.2,3\n" for a in both})[0] == grid(
        ("hill", "dale"), both, 3
    )
    bare = answers({f"{a}.csv": "0.1,2.5,0.7\n0.4,1.5,0.9\n" for a in both})
    assert grid(("row 1", "row 2"), both, 3) in bare
    numbered = {f"{a}.csv": "Function,1,2,3\nF1,0.1,2.5,0.7\nF2,0.4,1.5,0.9\n" for a in "AB"}
    assert shape(numbered) == grid(("F1", "F2"), "AB", 3)


def test_numbered_tables_of_several_algorithms_are_not_taken_for_runs():
    rows = [["Function", "A", "B"], ["F1", 0.5, 1.5], ["F2", 0.6, 2.5]]
    with pytest.raises(Ambiguous, match=r"(?s)--parts runs.*--parts problems"):
        read({"paper.xlsx": workbook(**{"Table 1": rows, "Table 2": rows})})
    in_order = "A,B\n" + "".join(f"{n}.5,{n}.7\n" for n in range(12))
    assert shape({f"results_{n}.csv": in_order for n in (1, 2)}) == grid(("results_1", "results_2"), "AB", 12)


@pytest.mark.parametrize("path", ["2024031{n}/{a}.csv", "0{n}/{a}.csv", "{a}_2024-03-1{n}.csv", "{a}_seed{n}.csv"])
def test_a_number_that_goes_with_the_algorithm_is_no_problem(path):
    found = shape({path.format(a=a, n=n): RUNS for n, a in enumerate(("DE", "GA", "PSO"))})
    assert [(problem, runs) for (problem, _), runs in found.items()] == [("", 3)] * 3


def test_only_one_part_counts_the_runs():
    curve, counted = lines(np.linspace(9, 1, 12)), "run,best\n" + "".join(f"{n},{n}.5\n" for n in range(12))
    for path in ("{}/{}/run_{}.csv", "{}/{}/{}.csv"):
        assert shape({path.format(a, p, n): curve for a in "AB" for p in "123" for n in "12"}) == grid("123", "AB", 2)
    assert shape({f"{a}/{p}.csv": counted for a in "AB" for p in "123"}) == grid("123", "AB", 12)
