"""BBOB suites, results at any time, and figures and tables as objects."""

import ast
import contextlib
import json
import re
import shutil
import subprocess
from pathlib import Path

import cocoex
import ioh
import numpy as np
import pytest
from plotly import graph_objects

import swarmlens
from benchmarks.serving import CHROMIUM
from pages_helpers import charts, click, open_page, settle, words
from swarmlens import InputError
from swarmlens.analysis.lead import Lead
from swarmlens.api import objects
from test_producers import coco_logs, running_time, search

TARGETS = 10 ** (np.arange(10, -41, -1) / 5)


def climb(problem, rng):
    search(problem, problem.dimension, rng.integers(2**31), 10**9)


@pytest.mark.parametrize("number", range(1, 25))
def test_a_bbob_function_is_cocos_with_its_optimum(number):
    ours, x = swarmlens.problem(f"bbob-f{number}", dimension=3, instance=4), np.array([0.3, -4.1, 2.0])
    theirs = ioh.get_problem(number, 4, 3)
    assert ours(x) == pytest.approx(theirs(x), rel=1e-9) and ours.target == pytest.approx(theirs.optimum.y)
    assert ours.bounds == [(-5, 5)] * 3 and ours(theirs.optimum.x) == pytest.approx(ours.target, abs=1e-7)


@pytest.mark.parametrize("optimiser", ["cmaes", climb])
def test_each_run_takes_its_own_instance(optimiser):
    runs = swarmlens.run("bbob-f1", optimiser=optimiser, dimension=2, instances="3:4,9", runs=4, budget=3_000)
    problems = [cocoex.BareProblem("bbob", 1, 2, instance) for instance in (3, 4, 9, 3)]
    assert runs.best.tolist() == [f(x) for f, x in zip(problems, runs[["x1", "x2"]].to_numpy(), strict=True)]
    assert runs.success.all() and [json.loads(hits)[50] for hits in runs.hits] == runs.first_hit.tolist()


def test_problems_of_ioh_and_cocoex_bring_their_bounds_and_target():
    suite = cocoex.Suite("bbob", "instances:3", "dimensions:2 function_indices:1")
    for problem in (ioh.get_problem(1, 3, 2), cocoex.BareProblem("bbob", 1, 2, 3), suite[0]):
        runs = swarmlens.run(problem, optimiser="cmaes", budget=2_000, runs=2, workers=1)
        assert runs.success.all() and runs.attrs["recipe"]["settings"]["low"] == (-5, -5) and runs.error.max() <= 1e-8
    assert swarmlens.run(problem, low=0, high=1, dimension=2, budget=40, runs=1).success.isna().all()
    with pytest.raises(InputError, match="to be minimised"):
        swarmlens.run(ioh.get_problem(1, 1, 9, ioh.ProblemClass.PBO))


def test_running_times_and_the_ecdf_are_those_of_hits_counted_beside_cocos_observer(tmp_path):
    seen = coco_logs(tmp_path, {"Short": 60, "Long": 240})
    found = swarmlens.compare(tmp_path)
    ert, ecdf = found.tables["ert"], found.tables["ecdf"]
    assert len(ert) == 2 * 4 * 11 and 0 < np.isinf(ert.ert).mean() < 1
    for row in ert.itertuples():
        assert row.ert == pytest.approx(running_time(seen[row.algorithm, row.problem], row.target)), row
    for row in ecdf.itertuples():
        shares = [
            np.mean(
                [
                    run[: int(row.evaluations_per_dimension * int(problem[-2]) + 1e-9)].min(initial=np.inf) <= TARGETS
                    for run in runs
                ]
            )
            for (name, problem), runs in seen.items()
            if name == row.algorithm
        ]
        assert row.low <= row.share + 1e-9 and row.share == pytest.approx(np.mean(shares)), row
    assert ecdf.groupby("algorithm").evaluations_per_dimension.max().to_dict() == {"Short": 20, "Long": 80}
    assert {"ecdf_by_dimension", "ecdf_by_group", "convergence"} <= set(found.figures)


def test_our_own_hits_are_those_that_the_optimiser_saw_and_meet_cocos_logs(tmp_path):
    seen = {}

    def watched(problem, rng):
        errors = seen[problem.dimension, problem.target] = []
        search(lambda x: errors.append((value := problem(x)) - problem.target) or value, problem.dimension, 1, 10**9)

    runs = swarmlens.benchmark({"Mine": watched}, functions=[8], dimensions=[2, 3], instances=range(1, 6), budget=200)
    coco_logs(tmp_path, {"Logged": 200}, functions=[8])
    found = swarmlens.compare([runs, tmp_path])
    assert found.to_dict()["friedman"]["problems"] == 2 and "different instances" not in found.verdict
    for row in found.tables["ert"].query("algorithm == 'Mine'").itertuples():
        mine = [np.array(errors) for (size, _), errors in seen.items() if row.problem.endswith(f"{size}D")]
        assert (row.runs, row.ert) == (5, pytest.approx(running_time(mine, row.target)))


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    study = tmp_path_factory.mktemp("suite") / "s"
    rivals = {"Δ-ES": climb, "CMA": "cmaes", **{f"DE_{n}": {"optimiser": "de", "f": n / 10} for n in range(3, 8)}}
    size = {"dimensions": [3], "instances": range(1, 9), "budget_per_dimension": 150, "study": study}
    first = swarmlens.benchmark(rivals, functions=[1, 2], **size)
    runs = swarmlens.benchmark(rivals, functions=[1, 2, 10, 11, 12, 13], **size)
    assert (
        len(runs) == 7 * 6 * 8
        and runs.best[:16].equals(first.best[:16])
        and runs.instance[:9].tolist() == [*range(1, 9), 1]
    )
    return swarmlens.compare(runs), study


def test_a_suite_gives_figures_tables_and_a_short_display(suite):
    found, study = suite
    assert (
        {"ecdf", "ranks", "lead", "convergence", "heat_map"}
        <= set(found.figures)
        == set(swarmlens.compare(study).figures)
    )
    assert all(isinstance(figure, graph_objects.Figure) and figure.data for figure in found.figures.values())
    assert found.tables["summary"].runs.tolist() == [8] * 42 and found.tables["ranks"].mean_rank.sum() == pytest.approx(
        28
    )
    assert len(repr(found)) < 1_000 and len(found._repr_html_()) < 6_000 and "Δ-ES" in found._repr_html_()
    with pytest.raises(KeyError, match="only ranks, ecdf"):
        found.figures["ecfd"]


def test_a_change_of_the_lead_is_said():
    runs = swarmlens.benchmark(
        {"Climber": climb, "CMA": "cmaes"}, functions=[2, 10, 11], dimensions=[3], budget_per_dimension=500
    )
    assert "CMA leads" in swarmlens.compare(runs).to_dict()["lead"]
    rivals = {"Quick": climb, "Patient": {"optimiser": "de", "swarm_size": 60}}
    runs = swarmlens.benchmark(rivals, functions=[1, 8], dimensions=[4], budget_per_dimension=1_500)
    assert re.search(
        "The lead changes .* Quick leads .*, then Patient leads", " ".join(str(swarmlens.compare(runs)).split())
    )


def timed(rng, problems, runs, paces):
    """Each run stalls at one of two depths, as on a multimodal problem. An algorithm's pace is a function of time."""
    time = np.linspace(0, 1, 70)

    def shares(pace):
        depth = np.where(rng.random((runs, 1)) < 0.5, 0.2, 1)
        return np.floor(51 * np.minimum(pace(time) * rng.lognormal(0, 0.2, (runs, 1)), depth)) / 51

    names = list("ABCDE")[: len(paces)]
    return Lead.of([list(map(shares, paces)) for _ in range(problems)], 10 ** (3 * time), names, "evaluations", False)


@pytest.mark.parametrize(("problems", "runs", "sides"), [(1, 15, 2), (6, 2, 2), (6, 5, 3), (40, 1, 2)])
def test_equal_algorithms_get_no_leader(problems, runs, sides):
    rng = np.random.default_rng(1)
    assert sum(bool(timed(rng, problems, runs, [np.sqrt] * sides).spans) for _ in range(100)) <= 5


def test_two_may_lead_together_and_few_runs_tell_nothing():
    rng, early, late = np.random.default_rng(1), lambda time: np.minimum(time, 0.3), lambda time: time**4
    found = timed(rng, 12, 15, [early, early, late])
    assert [span.leaders for span in found.spans] == [(0, 1), (2,)] and "lead changes" in found.sentence
    assert timed(rng, 1, 3, [early, late]).sentence.startswith("There are too few runs")
    single = swarmlens.compare(swarmlens.benchmark(["de", "random"], functions="1:2", dimensions=2, instances=[1]))
    assert single.tables["ecdf"].low.isna().all() and "without bands" in str(single.figures["ecdf"].layout.meta)


@pytest.mark.parametrize(
    "make",
    [
        lambda f, i: ioh.get_problem(f, i, 2),
        lambda f, i: cocoex.BareProblem("bbob", f, 2, i),
        lambda f, i: {"problem": f"bbob-f{f}", "instance": i, "dimension": 2},
    ],
)
def test_instances_under_names_of_their_own_are_runs(make):
    own = {f"p{f}{i}": make(f, i) for f in (1, 2) for i in (1, 2, 3)}
    runs = swarmlens.benchmark(["de", "random"], own, budget=100, runs=2)
    summary = swarmlens.compare(runs).tables["summary"]
    assert summary.runs.tolist() == [6] * 4 and set(summary.algorithm) == {"de", "random"}
    assert summary["mean"][0] == pytest.approx(runs.error[:6].mean())


def test_a_loop_over_iohs_instances_is_one_problem():
    runs = [
        swarmlens.run(ioh.get_problem(1, instance, 2), optimiser=name, budget=100, runs=1, seed=instance)
        for name, instances in (("de", range(1, 13)), ("random", range(12, 0, -1)))
        for instance in instances
    ]
    found = swarmlens.compare(runs)
    assert found.tables["summary"].runs.tolist() == [12, 12] and "different" not in found.verdict
    with pytest.raises(InputError, match="one instance"):
        swarmlens.run(ioh.get_problem(1, 1, 2), instances="1:5")
    with pytest.raises(InputError, match="no constraints"):
        swarmlens.run(cocoex.Suite("bbob-constrained", "instances:1", "dimensions:2 function_indices:1")[0])


def test_a_resumed_benchmark_returns_what_was_asked_and_counts_by_problem(tmp_path):
    def lazy(problem, rng):
        problem(rng.random(2))

    size = {"dimensions": 2, "instances": "1:3", "budget": 80, "study": tmp_path / "s"}
    swarmlens.benchmark({"Lazy": lazy, "DE": "de", "Old": "gwo"}, functions="1:2", **size)
    runs = swarmlens.benchmark({"Lazy": lazy, "DE": "de"}, functions="2:3", **size)
    assert set(runs.problem) == {"bbob-f2", "bbob-f3"} and set(runs.optimiser) == {"Lazy", "DE"}
    found = swarmlens.compare(runs)
    assert "On each of 2 problems: Lazy returned early and unsolved in 3 runs" in found.verdict
    assert found.figures["heat_map"].data


def test_images_need_kaleido_and_say_so(suite, monkeypatch):
    monkeypatch.setattr(objects, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\[images\]"):
        suite[0].figures["ecdf"].write_image("ecdf.pdf")


def test_the_latex_table_is_fit_for_a_paper(suite, tmp_path):
    suite[0].report(path := tmp_path / "paper.tex")
    text = path.read_text()
    parts = [part for part in re.findall(r"(?s)begin{minipage}.*?end{minipage}", text) if "Mean rank &" in part]
    assert [re.search(r"@{}l(r+)", part)[1] for part in parts] == ["rrrr", "rrr"] and all(
        "Each cell is" in part for part in parts
    )
    assert "".join(parts).count("fontseries{b}") >= 6 and not re.search(r"& \d+\.\d+ \(", "".join(parts))
    assert r"$\Delta$-ES" in text and text.index("tikzpicture") < text.index(r"\appendix") < text.index(
        "The five rules"
    )
    if shutil.which("pdflatex"):
        done = subprocess.run(["pdflatex", "-halt-on-error", path.name], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout[-900:]


def test_other_suites_and_bad_requests(command):
    assert swarmlens.benchmark("de", "clerc", budget=80, runs=2).problem.nunique() == 6
    own = {
        "Bowl": {"problem": lambda x: x @ x, "low": (-1, -1), "high": 1, "target": 0},
        "Teeth": "gear",
        "F": ioh.get_problem(1, 1, 2),
    }
    found = swarmlens.compare(swarmlens.benchmark(["de", "random"], own, budget=200, runs=3))
    assert list(found.tables["ert"].problem.unique()) == ["Bowl in 2D", "Teeth", "F in 2D"]
    for flags, cause in (
        ("--functions 25", "1 to 24"),
        ("--dimensions 1", "from 2 to 40"),
        ("--suite clerc --functions 1", "Only the BBOB"),
    ):
        status, _, err = command(f"benchmark de {flags}")
        assert status == 2 and cause in err


def test_the_sweep_page_runs_a_suite():
    app = open_page("sweep.py", "budget=400&runs=2")
    app = settle(app.get("menu_button")[0].click("bbob").run())
    assert "72 cells × 5 runs" in words(app)
    app = click(
        open_page(
            "sweep.py",
            "axis1=optimiser&values1=de,cmaes&axis2=problem&values2=bbob-f1,bbob-f2&problem=bbob-f1&dimension=2&instances=1:4&runs=4&budget-per-dimension=100",
        ),
        "Start",
    )
    assert [chart["title"] for chart in charts(app)][:2] == [
        "Targets hit against the budget",
        "Who leads at which budget",
    ]
    assert "Over 2 problems" in words(app)


@pytest.mark.skipif(not CHROMIUM, reason="kaleido needs Chromium")
def test_the_example_notebook_leads_to_its_files(tmp_path):
    notebook, scope = (
        json.loads((Path(__file__).parents[1] / "docs/example.ipynb").read_text()),
        {"__name__": "__main__"},
    )
    with contextlib.chdir(tmp_path):
        for code in ("".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"):
            exec(compile(ast.parse(code), "cell", "exec"), scope)
    assert (tmp_path / "ecdf.pdf").read_bytes().startswith(b"%PDF") and "MyDE" in (tmp_path / "paper.tex").read_text()
    assert (tmp_path / "ert.csv").read_text().count("\n") == 1 + 2 * 24 * 11


def test_two_benchmarks_with_other_budgets_are_told_so_and_one_problem_has_its_name():
    def made(optimiser, budget, functions=(1, 2)):
        sizes = {"functions": functions, "dimensions": [2], "instances": range(1, 4)}
        return swarmlens.benchmark(optimiser, budget_per_dimension=budget, **sizes)

    assert (
        "on BBOB f1 2D, de and gwo had different budgets"
        in swarmlens.compare([made("de", 50), made("gwo", 99)]).verdict
    )
    tables = swarmlens.compare(made(["de", "gwo"], 50, [8])).tables
    assert {*tables["ert"].problem, *tables["summary"].problem} == {"BBOB f8 2D"}
