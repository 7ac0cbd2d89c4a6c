"""Verdicts, audits and tables for results that users bring."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import swarmlens
from helpers import make
from pages_helpers import change, charts, click, link_of, open_page, settle, words
from swarmlens.analysis.comparison import Comparison
from swarmlens.analysis.verdict import verdict
from swarmlens.display.reports.suite import paper_table
from swarmlens.results import frames
from swarmlens.teaching.presets import TABLE_1


def test_json_for_table_1(command):
    pd.DataFrame(TABLE_1).to_csv("table.csv")
    status, out, _ = command("compare table.csv --tolerance 0.01 --json")
    found = json.loads(out)
    assert status == 0 and found["algorithms"]["A"] == pytest.approx(
        {
            "runs": 10,
            "missing": 0,
            "mean": 0.01127,
            "median": 0.01385,
            "sd": np.std(TABLE_1["A"], ddof=1),
            "successes": 4,
        }
    )
    (pair,) = found["pairs"]
    assert (pair["mann_whitney_p"], pair["fisher_p"]) == pytest.approx((0.9285, 0.6563), abs=5e-5)
    assert (pair["criteria_disagree"], pair["winner"]) == (True, None)
    assert swarmlens.compare(pd.DataFrame(TABLE_1), tolerance=0.01).to_dict()["pairs"] == found["pairs"]


@pytest.mark.parametrize(
    "flags",
    ["missing.csv", "t.csv --control C", "t.csv --tolerance x", "t.csv --tolerance F9=1", "t.csv --report t.csv"],
)
def test_bad_requests_exit_with_2(command, flags):
    pd.DataFrame(TABLE_1).to_csv("t.csv")
    assert command(f"compare --json {flags}")[:2] == (2, "")


def test_direction_target_and_infinity():
    data = {"A": [0.31, 0.32, 0.2], "B": [0.29, np.inf, np.nan]}

    def successes(**options):
        return [each["successes"] for each in swarmlens.compare(data, **options).to_dict()["algorithms"].values()]

    assert (
        successes() == [None, None]
        and successes(tolerance=0.3) == [1, 1]
        and successes(tolerance=0.3, maximise=True) == [2, 1]
    )
    assert successes(target=0.3, tolerance=0.01) == [2, 1] and successes(
        target=0.32, tolerance=0.01, maximise=True
    ) == [2, 1]
    assert swarmlens.compare(data).to_dict()["algorithms"]["B"]["mean"] == "Infinity"


@pytest.mark.parametrize("planned", [True, False])
def test_our_own_runs_give_the_same_verdict_after_saving(tmp_path, planned):
    sides = [make(budget=8_000, swarm_size=size, seed=size, runs=60, planned=planned) for size in (15, 100)]
    for name, runs in zip("AB", sides, strict=True):
        frame = frames.to_frame(runs)
        frame.to_csv(tmp_path / f"{name}.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig")
    assert swarmlens.compare([tmp_path / "A.csv", tmp_path / "B.csv"]).verdict == str(verdict(Comparison.of(sides)))


def test_a_study_its_export_and_its_frame_agree(command):
    frame = swarmlens.sweep(vary={"problem": "gear,spring", "swarm_size": [10, 30]}, budget=300, runs=8, study="s.db")
    command("export s.db --out s.csv")
    found = [swarmlens.compare(data).to_dict()["problems"] for data in ("s.db", "s.csv", frame)]
    assert found[0] == found[1] == found[2] and list(found[0]["Gear train"]["algorithms"]) == [
        "10 particles",
        "30 particles",
    ]


def suite_frame(shifts=(0, 2, 2), problems=12, runs=12):
    rng = np.random.default_rng(0)
    rows = [
        (name, f"F{p}", value)
        for p in range(problems)
        for name, shift in zip("ABC", shifts, strict=True)
        for value in rng.normal(shift, 0.3, runs)
    ]
    return pd.DataFrame(rows, columns=["algorithm", "problem", "error"])


@pytest.mark.parametrize("post_hoc", ["sign", "wilcoxon", "nemenyi"])
def test_several_problems(post_hoc):
    findings = swarmlens.compare(suite_frame(), post_hoc=post_hoc, tolerance={"F0": 1})
    found, suite = findings.to_dict(), findings._suite
    assert found["winner"] == "A" and found["friedman"]["mean_ranks"]["A"] == 1
    assert [pair["winner"] for pair in found["friedman"]["pairs"]] == ["A", "A", None] and sorted(*suite.bars) == [1, 2]
    assert [found["problems"][name]["algorithms"]["A"]["successes"] for name in ("F0", "F1")] == [12, None]
    assert paper_table(suite).rows[-2] == ["+/≈/−", "", "0/0/12", "0/0/12"]


def test_runs_are_never_blocks_and_incomplete_problems_are_not_ranked():
    frame = suite_frame(problems=3, runs=50).query("not (problem == 'F2' and algorithm == 'C')")
    found = swarmlens.compare(frame).to_dict()
    assert (found["friedman"]["problems"], found["winner"]) == (2, None)


def test_the_papers_table_in_latex(tmp_path):
    swarmlens.compare(suite_frame(), control="b", summary="median").report(tmp_path / "table.tex")
    text = (tmp_path / "table.tex").read_text(encoding="utf-8")
    assert re.search(r"Problem & .*{A} & .*{B} & .*{C} \\", text)
    assert "12/0/0" in text and "Mean rank & 1.000" in text and "IQR" in text


def audit(data, **options):
    return swarmlens.compare(data, **options).to_dict()["audit"]


def test_the_audit_of_table_1():
    found = audit(TABLE_1, tolerance=0.01)
    states = [each["state"] for each in found.values()]
    assert states == [
        "unknown",
        "unknown",
        "caution",
        "caution",
        "caution",
        "caution",
        "fine",
        "unknown",
        "unknown",
        "unknown",
    ]
    assert all(each["advice"] for each in found.values() if each["state"] != "fine")
    assert "fresh study of about" in found["Is the difference significant?"]["advice"]
    told = audit(TABLE_1, budget=1_000, optimum="generic", generator="MT19937", word_size=64)
    assert [each["state"] for each in told.values()].count("unknown") == 2


def test_the_audit_finds_budgets_floors_and_seeds():
    frame = pd.DataFrame(
        {
            "algorithm": list("AAAABBBB"),
            "seed": [1, 1, 2, 3, 4, 5, 6, 7],
            "budget": [100] * 4 + [900] * 4,
            "error": [0, 0, 0, 1, 5, 6, 7, 8],
        }
    )
    found = audit(frame)
    for question in ("Were the budgets equal?", "Do values sit on a rounding floor?", "Were seeds reused?"):
        assert found[question]["state"] == "caution"
    assert "different budgets" in swarmlens.compare(frame).verdict


def upload(app, name, text):
    app.file_uploader[0].set_value([(name, text.encode(), "text/csv")])
    return settle(app.run())


def test_the_page_asks_then_remembers_the_files():
    app = upload(
        open_page("compare.py", "source=files"),
        "r.csv",
        "algorithm,metric,value\n" + "A,HV,1\nB,HV,2\nA,EP,3\nB,EP,4\n" * 6,
    )
    assert "never pooled" in words(app)
    assert "B is better than A" in words(click(app, "Metric: HV")) and "Higher is taken as better" in words(app)
    app.query_params.clear()
    app.switch_page("best_of_n.py").run()
    app.query_params.clear()
    assert "B is better than A" in words(app.switch_page("compare.py").run())


def test_a_question_about_a_column_is_answered_in_words_and_its_role_can_be_changed():
    rows = [f"{name},{noise},{noise + run / 50}" for name in "AB" for noise in (1, 9) for run in range(8)]
    app = upload(open_page("compare.py", "source=files"), "r.csv", "\n".join(["algorithm,k=3,loss", *rows]))
    assert "Key:" not in words(app)
    assert "on 2 problems" in words(click(app, "“k=3”: the problem")) and link_of(app)["roles"] == "k=3=problem"
    assert '<th class="problem"' in words(app) and "Key:" in words(app)
    assert "on 1 problem, 16 runs each" in words(change(app, "compare:role k=3", "ignore"))


def test_the_page_ranks_several_problems():
    app = upload(open_page("compare.py", "source=files"), "r.csv", suite_frame().to_csv())
    assert "3 algorithms (A, B and C) on 12 problems" in words(app) and "0/0/12" in words(app)
    assert charts(app)[0]["title"] == "Ranks across the problems"


def test_our_runs_meet_a_spreadsheet_at_their_full_budget():
    app = click(
        open_page(
            "compare.py",
            'source=chosen&recipes=[{"problem":"gear","runs":9},{"problem":"gear","runs":9,"k":1,"seed":2}]',
        ),
        "Add my results",
    )
    app = upload(app, "de.csv", "DE\n" + "\n".join(map(str, range(1, 10))))
    assert "3 algorithms (SPSO 2011, K = 3; SPSO 2011, K = 1; DE) on 1 problem" in words(app)
    assert "established in 2 of 3 pairs" in words(app)


def test_our_runs_meet_outside_runs_only_on_the_same_problem_and_scale():
    ours = swarmlens.run("rosenbrock", budget=200, stop="budget", runs=6)
    outside = pd.DataFrame({"algorithm": "DE", "problem": "Sphere 30D", "error": np.arange(6.0)})
    assert swarmlens.compare([ours, outside]).to_dict()["winner"] is None
    assert swarmlens.compare([ours, outside.assign(problem="rosenbrock")]).to_dict()["winner"] == "DE"
    raw = swarmlens.run(formula="x1^2 + 100", low=-1, high=1, budget=200, runs=6)
    assert swarmlens.compare([raw, {"Other": 100.6 + np.arange(6) / 99}], target=100).to_dict()["winner"] == "frame 1"


def test_evaluations_that_were_spent_reveal_unequal_budgets():
    spent = [100_000, 100_020, 100_040, 1_000, 1_020, 1_040]
    frame = pd.DataFrame({"algorithm": list("AAABBB"), "error": np.arange(6) + 0.5, "evaluations": spent})
    assert "different budgets" in swarmlens.compare(frame).verdict


def test_what_was_said_about_files_outlasts_a_look_at_another_source():
    app = upload(open_page("compare.py", "source=files&count=explored&better=higher"), "r.csv", "A,B\n1,2\n3,4")
    for source in ("table-1", "files"):
        app.button_group(key="compare:source").set_value(source).run()
    assert "higher is better" in words(app) and "No winner yet" in words(app)
