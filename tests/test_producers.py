"""Each producer's reader, against that producer's real output; and a paper's table."""

import contextlib
from pathlib import Path

import cocoex
import ioh
import numpy as np
import optuna
import pytest
from scipy import io, stats

import swarmlens


def search(problem, dimension, seed, budget=300, until=-np.inf):
    """The values that it sees."""
    rng, seen = np.random.default_rng(seed), []
    x, best, step = rng.uniform(-4, 4, dimension), np.inf, 1.0
    while len(seen) < budget and best > until:
        seen.append(problem(trial := x + step * rng.standard_normal(dimension)))
        x, best, step = (trial, seen[-1], 1.5 * step) if seen[-1] < best else (x, best, 0.9 * step)
    return np.array(seen)


def coco_logs(folder, budgets, functions=(1, 8)):
    """By algorithm and problem, the errors that each run saw."""
    seen = {}
    with contextlib.chdir(folder):
        for seed, (name, budget) in enumerate(budgets.items()):
            observer = cocoex.Observer("bbob", f"result_folder: {name} algorithm_name: {name}")
            for problem in cocoex.Suite(
                "bbob", "instances:1-5", f"dimensions:2,3 function_indices:{','.join(map(str, functions))}"
            ):
                f, d, i = problem.id_triple
                errors = (
                    search(problem.observe_with(observer), d, [seed, f, i], budget)
                    - cocoex.BareProblem("bbob", f, d, i).best_value()
                )
                seen.setdefault((name, f"f{f} {d}D"), []).append(errors)
    return seen


def running_time(runs, target):
    hits = [(run <= target).argmax() + 1 for run in runs if run.min() <= target]
    return (sum(hits) + sum(len(run) for run in runs if run.min() > target)) / len(hits) if hits else np.inf


def test_coco(tmp_path):
    seen = coco_logs(tmp_path, {"A": 200, "B": 200})
    found = swarmlens.compare(tmp_path, tolerance=0.01).to_dict()["problems"]
    for (name, problem), runs in seen.items():
        got = found[problem]["algorithms"][name]
        assert got["mean"] == pytest.approx(np.mean([max(run.min(), 1e-8) for run in runs]), rel=1e-6)
        assert float(got["running_time"]) == pytest.approx(running_time(runs, 0.01))
    alone = tmp_path / "alone.info"
    alone.write_bytes((tmp_path / "exdata/A/bbobexp_f8.info").read_bytes())
    assert "two digits" in swarmlens.compare(alone).verdict
    assert "two digits" not in swarmlens.compare(tmp_path / "exdata/A/bbobexp_f8.info").verdict


def test_iohprofiler_with_two_variants_of_which_one_stops_at_the_optimum(tmp_path):
    seen = {}
    for info, budget in (("quick", 2_000), ("slow", 800)):
        logger = ioh.logger.Analyzer(
            [ioh.logger.trigger.ON_IMPROVEMENT],
            root=str(tmp_path),
            folder_name=info,
            algorithm_name="ES",
            algorithm_info=info,
        )
        for function, instance in [(f, i) for f in (1, 2) for i in (1, 2, 3)]:
            (problem := ioh.get_problem(function, instance, 2)).attach_logger(logger)
            until = problem.optimum.y + 1e-8 if function == 1 and info == "quick" else -np.inf
            seen.setdefault((info, function), []).append(
                search(problem, 2, [budget, instance], 800, until) - problem.optimum.y
            )
            problem.reset()
        logger.close()
    found = swarmlens.compare(tmp_path, tolerance=1e-3).to_dict()
    assert found["friedman"]["problems"] == 2
    for info in ("quick", "slow"):
        assert found["problems"]["f1 Sphere 2D"]["algorithms"][f"ES ({info})"]["running_time"] == pytest.approx(
            running_time(seen[info, 1], 1e-3)
        )


def test_the_older_format_of_iohprofiler_knows_that_pbo_is_maximised(tmp_path):
    (tmp_path / "data_f1").mkdir()
    (tmp_path / "a.info").write_text(
        "suite = 'PBO', funcId = 1, DIM = 9, algId = 'EA'\n%\ndata_f1/a.dat, 1:50|9.0e+00, 1:50|7.0e+00"
    )
    head = '"function evaluation" "current f(x)" "best-so-far f(x)"\n'
    (tmp_path / "data_f1/a.dat").write_text(f"{head}1 +4 +4\n20 +9 +9\n50 +8 +9\n{head}1 +7 +7\n50 +3 +7")
    found = swarmlens.compare(tmp_path, tolerance=9).to_dict()
    assert "higher is better" in found["understood"][0] and found["algorithms"]["EA"]["running_time"] == 70


@pytest.mark.parametrize("name", ["{}_F3_Min_EV.mat", "{}_D30_S3.txt", "{}_3_30.mat"])
def test_cec_files_by_any_of_their_names(tmp_path, name):
    curves = np.geomspace(1e3, 1 + np.arange(25) / 9, 1_000)
    for algorithm, factor in (("Heron", 1), ("L-Ibis", 9)):
        path = tmp_path / name.format(algorithm)
        io.savemat(path, {"Min_EV": factor * curves, "note": "text"}) if "mat" in name else np.savetxt(
            path, factor * curves
        )
    found = swarmlens.compare(tmp_path)
    assert (
        found.to_dict()["winner"] == "Heron"
        and "(F3" in found.to_dict()["understood"][0]
        and "convergence" in found.figures
    )
    assert found.to_dict()["algorithms"]["L-Ibis"]["mean"] == pytest.approx(9 * curves[-1].mean())


@pytest.mark.parametrize("direction", ["minimize", "maximize"])
def test_each_optuna_search_is_one_run(tmp_path, direction):
    def objective(trial):
        if (x := trial.suggest_float("x", 0, 1)) < 0.2 or x > 0.8:
            trial.report(99 * (x - 0.5), 0)
            raise optuna.TrialPruned
        return x

    bests = {"tpe": [], "blind": []}
    for seed, name in enumerate(list(bests) * 3):
        study = optuna.create_study(direction=direction, sampler=optuna.samplers.RandomSampler(seed))
        study.optimize(objective, 15)
        study.trials_dataframe().to_csv(tmp_path / f"{name}_{seed // 2}.csv")
        bests[name].append(study.best_value)
    found = swarmlens.compare(tmp_path, maximise=direction == "maximize").to_dict()["algorithms"]
    assert {name: (each["runs"], each["mean"]) for name, each in found.items()} == {
        name: (3, pytest.approx(np.mean(each))) for name, each in bests.items()
    }


TABLES = {
    "plus-minus.csv": "Problem,A,B\nF1,1.20 ± 0.50,1.50 ± 0.60\n",
    "brackets.txt": "Problem\tA\tB\nF1\t1.20e+00 (5.0e-01) +\t1.50e+00 (6.0e-01)\n+/-/=\t1/0/0\t\n",
    "columns.csv": "algorithm,mean,std,n\nA,1.20,0.50,30\nB,1.50,0.60,30\n",
    "two-rows.csv": "Function,A,,B,\n,Mean,Std,Mean,Std\nF1,1.20,0.50,1.50,0.60\n",
    "rows.md": "| F | | A | B |\n|:-|:-:|--:|---|\n| F1 | Best | 0.1 | 0.05 |\n"
    "| | Mean | **1.20** | 1.50 |\n| | Std | 0.50 | 0.60 |\n",
    "paper.tex": "\\begin{tabular}{@{}l*{2}{c}@{}}\\toprule\nFunction & A & B \\\\ \\midrule % runs\n"
    "$f_{1}$ & $\\mathbf{1.20 \\pm 0.50}^{+}$ & "
    "\\cellcolor{gray}$1.50\\times10^{0}$ ($0.60$) \\\\\n\\bottomrule\\end{tabular}",
}


@pytest.mark.parametrize("name", TABLES)
def test_a_printed_mean_and_sd_get_welchs_test(tmp_path, name):
    (path := tmp_path / name).write_text(TABLES[name], encoding="utf-8")
    found = swarmlens.compare(path, **{} if name == "columns.csv" else {"runs": 30}).to_dict()
    (pair,) = found["pairs"]
    assert (
        pair["welch_p"] == pytest.approx(0.0399, abs=5e-5)
        and found["winner"] == "A"
        and "approximate" in found["verdict"]
    )
    assert pair["holm_p"]["mean"] == pytest.approx(
        stats.ttest_ind_from_stats(1.205, 0.505, 30, 1.495, 0.605, 30, False).pvalue
    )
    assert name == "columns.csv" or "--runs N" in swarmlens.compare(path).verdict


@pytest.mark.parametrize(("better", "worse"), ["+-", "-+"])
def test_marks_that_the_figures_do_not_support_are_listed(command, better, worse):
    Path("t.tsv").write_text(
        f"Problem\tA\tB\tOurs\nF1\t9.00 (1.00) {worse}\t1.00 (0.10) {better}\t5.00 (1.00)\n"
        f"F2\t5.10 (2.00) {worse}\t9.00 (1.00) =\t5.00 (2.00)\n"
        f"F3\t9.00 (1.00) {worse}\t1e+00 (9e-03) {better}\t2e+00 (9.00)\n"
    )
    found = swarmlens.compare("t.tsv", runs=30)
    assert [tuple(each.values()) for each in found.to_dict()["unsupported_marks"]] == [
        ("F2", "A"),
        ("F2", "B"),
        ("F3", "B"),
    ]
    assert "Not supported by the printed figures: A on F2" in found.verdict and "skewed" in found.verdict
    assert "not supported" in command("compare t.tsv --runs 30 --report r.tex")[1]
