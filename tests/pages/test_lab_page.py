"""The Lab page."""

import json

import pytest

from swarmlens import Recipe
from tests.support.pages import change, charts, click, link_of, open_page, words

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
        app.run().file_uploader(key="recipe B").set_value(("b.json", content, "application/json"))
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
