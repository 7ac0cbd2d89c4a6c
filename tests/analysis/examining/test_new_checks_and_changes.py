"""A new check on the card, or a new change for a claim, is one object in a registry and needs no other edit."""

import pytest

import swarmlens
from swarmlens.analysis.examining.card import design_card
from swarmlens.analysis.examining.changes import CHANGES, Change, Variant
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.checks.check import Check, CheckPlan, CheckResult, Kind, Status, StripChart
from swarmlens.analysis.examining.checks.effect_check import Direction, EffectCheck
from swarmlens.analysis.examining.conditions import ConditionPair, as_set, on_problem

SMALL = {"dimension": 2, "budget": 400, "runs": 8}


class WallCheck(EffectCheck):
    """A check that compares two conditions, and so brings only its texts and its plan."""

    key = "wall"
    question = "Can it reach a wall?"
    kind = Kind.BIAS
    finding = "misses an optimum on a wall"
    change = "Moving the optimum to a wall"
    method = "The optimum is put on a wall."
    rule = "A rule of this test"
    advice = "Let it touch the walls."
    direction = Direction.WORSE
    min_error_factor = 10

    def plan(self, base):
        at_centre = on_problem(base, "optimum in the middle", "sphere", optimum="centre")
        on_wall = on_problem(base, "optimum on a wall", "sphere", optimum="boundary")
        return CheckPlan.comparing(ConditionPair(at_centre, on_wall))


class ClampingCheck(Check):
    """A check that judges its runs in a way of its own, and has a chart of its own."""

    key = "clamping"
    question = "Does it run into the walls?"
    kind = Kind.FAULT
    finding = "runs into the walls"
    method = "Clamped points are counted."
    rule = "Another rule of this test"
    advice = "Take shorter steps."

    def plan(self, base):
        return CheckPlan([as_set(base)])

    def judge(self, evidence):
        (runs,) = evidence.runs.values()
        if runs.table["clamped"].any():
            return CheckResult(Status.FLAGGED, "Yes, some of its points were clamped.")
        return CheckResult(Status.PASSED, "No, none of its points was clamped.")

    def chart(self, evidence):
        (runs,) = evidence.runs.values()
        return StripChart({"its runs": runs.table["clamped"] + 1.0}, "points clamped")


@pytest.fixture
def new_checks(monkeypatch):
    for check in (WallCheck(), ClampingCheck()):
        monkeypatch.setitem(CHECKS, check.key, check)


def test_a_new_check_is_on_the_card_in_the_json_and_in_the_report(new_checks, tmp_path):
    card = swarmlens.examine("gwo", **SMALL)
    card.report(tmp_path / "card.html")
    report = (tmp_path / "card.html").read_text(encoding="utf-8")
    checks = card.to_dict()["checks"]

    assert "misses an optimum on a wall" in card.headline
    assert "runs into the walls" in card.headline
    assert list(checks)[-2:] == ["wall", "clamping"]
    assert checks["wall"]["finding"] == "flagged"
    assert checks["wall"]["effects"][0]["to"] == "optimum on a wall"
    assert checks["clamping"]["sentence"] == "Yes, some of its points were clamped."
    for check in (WallCheck, ClampingCheck):
        assert check.question in str(card)
        assert check.question in report
        assert check.advice in report
    assert "optimum in the middle" in report
    assert "points clamped" in report


def test_a_new_check_can_be_chosen_and_joins_the_cards_holm_family(new_checks):
    alone = swarmlens.examine("gwo", only="wall", **SMALL).to_dict()["checks"]
    one_of_two = swarmlens.examine("gwo", only="wall,origin", **SMALL).to_dict()["checks"]

    assert alone["origin"]["sentence"] == "It was not asked for."
    assert one_of_two["wall"]["effects"][0]["holm_p"] == pytest.approx(2 * alone["wall"]["effects"][0]["holm_p"])


def test_a_new_check_is_in_the_table_of_several_optimisers(new_checks):
    table = str(swarmlens.examine(["gwo", "random"], only="clamping", **SMALL))

    assert "Of 2 optimisers, 1 has a fault and 1 shows no fault or bias." in table
    assert ClampingCheck.advice in table


def test_checks_that_share_a_condition_must_agree_on_its_settings(monkeypatch):
    class Clashing(ClampingCheck):
        def plan(self, base):
            return CheckPlan([on_problem(base, "box moved", "rastrigin", box="moved")])

    monkeypatch.setitem(CHECKS, Clashing.key, Clashing())

    with pytest.raises(ValueError, match="'box moved'"):
        design_card(swarmlens.Recipe(problem="sphere", **SMALL), CHECKS)


def test_a_new_change_is_a_condition_of_the_claim(monkeypatch):
    def on_a_wall(a, b):
        return [Variant("optimum on a wall", {"optimum": "boundary"}), Variant("the same budget", {"budget": a.budget})]

    monkeypatch.setitem(CHANGES, "wall", Change("wall", on_a_wall))

    claim = swarmlens.examine("de", "random", only="wall", **SMALL)

    assert [row["name"] for row in claim.to_dict()["conditions"]] == ["as given", "optimum on a wall"]
    assert claim.to_dict()["left_out"] == {"the same budget": "That is the comparison as given."}
    assert "optimum on a wall" in str(claim)
    assert "could not be applied" not in claim.headline
