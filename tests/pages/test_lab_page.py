"""The Lab page."""

import json

import pytest

from swarmlens import Recipe
from tests.support.pages import change, charts, click, control, link_of, open_page, refusal, words

QUICK = "problem=spring&budget=2000&runs=40&b.swarm-size=10"


def test_figure_2_3_shows_the_papers_rate():
    app = open_page(link="preset=figure-2.3")
    assert "After 30 runs: 23.3 % for A" in words(app) and len(charts(app)) == 3
    assert link_of(app)["a.streams"] == "chained"


def test_a_link_reproduces_the_page():
    app = open_page(link=QUICK)
    change(app, "lab:a.rng", "q")
    assert "No runs yet" in words(app), "old runs must not stay under new settings"
    change(app, "lab:a.q_bits", "3")
    click(app, "Start")
    again = open_page(link="&".join(f"{name}={value}" for name, value in link_of(app).items()))
    assert "simulated" in charts(app)[1]["figure"] and charts(again)[1]["figure"] == charts(app)[1]["figure"]


@pytest.mark.parametrize(
    ("link", "cause"),
    [("a.word-size=1", "word size"), ("problem=sprin", "problem"), ("colour=red", "colour"), ("budget=5", "budget")],
)
def test_a_mangled_link_gets_a_message_and_no_runs(link, cause):
    app = open_page(link=link)
    assert cause in app.error[0].value and "After" not in words(app)


def test_a_count_chosen_after_a_look_is_exploratory_until_confirmed():
    app = open_page(link=QUICK)
    assert "Exploratory" not in words(app)
    change(app, "lab:runs", "60")
    click(app, "Start")
    assert "Exploratory" in words(app) and "p =" not in words(app) and link_of(app)["upto"] == "60"
    click(app, "Confirm")
    assert "Exploratory" not in words(app) and link_of(app)["a.seed"] != "1"


def test_new_seed_keeps_the_last_curves_faint():
    app = click(open_page(link=QUICK), "New seed")
    names = [trace["name"] for trace in json.loads(charts(app)[1]["figure"])["data"]]
    assert names[:2] == ["A, earlier seed 1", "B, earlier seed 1"]


def test_a_recipe_loads_into_a_side_and_a_bad_one_changes_nothing():
    app = open_page(link=QUICK)
    before = link_of(app)

    def load(content):
        app.session_state["more B"] = True
        app.run().file_uploader[-1].set_value(("b.json", content, "application/json"))
        app.session_state["more B"] = True
        return link_of(app.run())

    assert load(b"{") == before and "not valid JSON" in app.error[0].value
    assert load(Recipe("gear", w=0.5).to_json().encode()) == {"problem": "gear", "b.w": "0.5", "b.seed": "1"}


def test_leaving_the_page_pauses_its_work():
    app = open_page(link="problem=flat&budget=1000000000", wait=False)
    job = app.session_state.session.experiment_at("lab").job
    assert job.running
    app.switch_page("compare.py").run()
    assert job.wait(30) and not job.running


def test_start_does_not_turn_runs_that_were_picked_into_a_planned_test():
    assert "Exploratory" in words(click(open_page(link=f"{QUICK}&upto=40"), "Start"))


def test_a_link_overrides_its_preset_even_with_a_default():
    link = link_of(open_page(link="preset=reversal&runs=5&a.swarm-size=40"))
    assert "a.swarm-size" not in link and link["b.swarm-size"] == "100"


@pytest.mark.parametrize(("text", "cause"), [("0", "from 1 to"), ("many", "'many'"), ("1,5", "'1,5'")])
def test_a_refused_value_stays_in_its_box_and_the_results_stay_too(text, cause):
    app = open_page(link=QUICK)
    before = [chart["sentence"] for chart in charts(app)]
    change(app, "lab:runs", text)
    assert cause in refusal(app) and control(app, "lab:runs").value == text and not app.error
    assert [chart["sentence"] for chart in charts(app)] == before and link_of(app)["runs"] == "40"
    assert next(button for button in app.button if button.label == "Start").disabled
    change(app, "lab:runs", "40")
    assert not refusal(app)


def test_a_number_may_have_a_decimal_comma_unless_that_could_separate_thousands():
    app = open_page(link=QUICK)
    assert link_of(change(app, "lab:tolerance", "0,05"))["tolerance"] == "0.05"
    assert "'1,500'" in refusal(change(app, "lab:tolerance", "1,500"))


def test_a_missing_bit_file_is_asked_for_by_its_name():
    app = open_page(link=f"{QUICK}&a.rng=q&a.bits-sha256={'ab' * 32}&a.bits-name=noise.bin")
    assert "“noise.bin”" in refusal(app) and "Bit file" in refusal(app) and "abab" not in refusal(app)
    assert "No runs yet" in words(app) and "Press Start" not in words(app)  # it cannot be pressed


def test_the_menu_names_a_preset_only_while_all_its_settings_hold():
    app = open_page(link="preset=figure-2.3")
    assert control(app, "lab:preset").value == "figure-2.3"
    click(app, "New seed")
    assert control(app, "lab:preset").value == "your own"
    assert "After 30 runs: 23.3 % for A" in words(change(app, "lab:preset", "figure-2.3"))


def test_a_preset_replaces_a_typed_formula_only_after_asking():
    app = open_page(link="problem=formula&formula=x1^2&low=-1&high=1&budget=200&runs=3")
    change(app, "lab:preset", "figure-2.3")
    assert link_of(click(app, "Keep my formula"))["formula"] == "x1^2"
    change(app, "lab:preset", "figure-2.3")
    assert "formula" not in link_of(click(app, "Load the preset"))
