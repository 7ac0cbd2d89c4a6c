"""Layouts that people of this field publish, each with its right reading. The names and numbers are made up."""

import json

import pytest

from tests.support.paths import CASES

EXPECTED = json.loads((CASES / "expected.json").read_text())
ANSWERS = {"setting-pooled.csv": "noise_level=problem"}  # to the question that it draws


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_gives_its_listed_answer(name, command):
    expected = EXPECTED[name]
    status, out, err = command("compare --json", CASES / name, *expected["flags"])
    if expected.get("refuse"):
        assert status == 2 and "formulas with no stored value, in D2, D3" in err
        return
    if name in ANSWERS:
        assert status == 2 and f"--roles {ANSWERS[name]}" in err
        status, out, err = command("compare --json", CASES / name, "--roles", ANSWERS[name])
    assert status == 0, err
    found = json.loads(out)
    problems = found.get("problems") or {"one": found}
    assert ("higher is better" in found["understood"][0]) == expected["higher_is_better"]
    assert len(problems) == len(expected["problems"])
    if len(problems) > 1 and "labels may differ" not in expected.get("note", ""):
        assert {label.split()[0] for label in problems} == set(expected["problems"])
    first = next((each for label, each in problems.items() if label.startswith(expected["problems"][0])), None)
    algorithms = {
        key.removesuffix("_best_fit"): each
        for key, each in (first or next(iter(problems.values())))["algorithms"].items()
    }
    assert {key: each["mean"] for key, each in algorithms.items()} == pytest.approx(
        expected["means_on_first_problem"], rel=1e-4
    )
    assert {each["runs"] for each in algorithms.values()} == {expected["runs_per_algorithm_per_problem"]}
    if "mean_ranks" in expected:
        assert list(found["friedman"]["mean_ranks"].values()) == list(expected["mean_ranks"].values())
        assert found["friedman"]["problems"] == expected["ranked_problems"]
    if (expected["runs_per_algorithm_per_problem"] == 1 and len(problems) == 1) or name == "cec-floor.zip":
        assert found["winner"] is None
    if name == "cec-floor.zip":
        assert algorithms["Ibis"]["running_time"] / algorithms["Heron"]["running_time"] == pytest.approx(17, rel=0.15)
