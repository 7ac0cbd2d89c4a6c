"""Pages keep their controls, links, uploads and runs consistent."""

import json
import shutil

import pytest

import swarmlens
from swarmlens import InputError, Recipe
from swarmlens.api.findings import findings_document
from swarmlens.recipes.stored import StoredRecipe, format_recipes
from swarmlens.studies.study import Study
from tests.support.pages import (
    change,
    charts,
    click,
    control,
    link_of,
    open_page,
    refusal,
    reload,
    settle,
    upload,
    visit,
    words,
)
from tests.support.paths import STORED, STUDY_OF_FORMAT_1
from ui.controls import grids

LAB = "problem=gear&budget=500&runs=20&b.word-size=3"
SWEEP = "problem=gear&budget=400&runs=6&values1=10,20&values2=3,full"
TWO = "A,B\n" + "".join(f"{n}.5,{n + 20}\n" for n in range(9))


def said(app):
    return [chart["sentence"] for chart in charts(app)]


def test_picking_q_starts_from_the_full_word_size_and_shows_both():
    app = change(open_page(link=LAB), "lab:b.rng", "q")
    assert [control(app, f"lab:b.{name}").value for name in ("q_bits", "word_size")] == ["32", "full"]
    assert "b.word-size" not in link_of(app) and app.session_state.session.recipes_at("lab")[1].word_size is None


def test_what_is_folded_and_differs_is_named_beside_the_fold():
    app = open_page(link=f"{LAB}&b.swarm-size=12&b.seed=1234&pace=0")
    assert "budget 500" in words(app) and "swarm size 12, seed 1234" in words(app)


def test_a_control_gets_a_new_key_when_the_page_changes_its_value_and_only_then():
    app = open_page(link=LAB)
    first = control(app, "lab:runs").key
    assert control(change(app, "lab:runs", "30"), "lab:runs").key == first
    runs = control(change(app, "lab:preset", "figure-2.3"), "lab:runs")
    assert (runs.key, runs.value) == (first, "30") and control(app, "lab:problem").key != "lab:problem"


def test_a_stale_address_changes_nothing():
    app = click(open_page(link=LAB), "New seed")  # AppTest goes on sending the address that it was opened with
    seeds = link_of(app)["a.seed"]
    assert link_of(app.run())["a.seed"] == seeds and "After 20 runs" in words(app)


def test_a_bad_links_warning_stays_until_something_is_changed():
    app = open_page(link="colour=red").run().run()
    assert "colour" in app.error[0].value and not change(app, "lab:runs", "5").error


def test_start_keeps_the_runs_of_run_more():
    app = open_page(link=LAB)
    app.menu_button(key="more").click("30 runs").run()
    click(settle(app), "Start")
    assert "After 50 runs" in words(app) and "Exploratory" in words(app) and control(app, "lab:runs").value == "50"


def test_a_new_formula_does_not_keep_the_examples_target():
    app = change(open_page(link=LAB), "lab:problem", "formula")
    assert link_of(app)["target"] == "0.0"
    click(change(change(app, "lab:formula", "x1^2 + x2^2 - 10"), "lab:runs", "3"), "Start")
    recipe = app.session_state.session.recipes_at("lab")[0]
    assert (recipe.target, recipe.definition.dimension) == (None, 2) and "success is left out" in words(app)
    assert link_of(change(change(app, "lab:target", "-10"), "lab:formula", "sum(x^2) - 10"))["target"] == "-10.0"


@pytest.mark.parametrize(
    "address",
    ["/compare?source=lab", "/how_many_runs?source=b&replays=3&length=10", "/best_of_n?source=lab&runs=100&tab=cheat"],
)
def test_a_link_carries_the_labs_recipes_and_the_page_names_the_problem(address):
    app = visit(open_page(link=LAB), address)
    assert "Gear train" in words(app) and said(app) and said(reload(app)) == said(app)


def test_the_menu_brings_the_labs_latest_and_a_link_its_own():
    app = visit(open_page(link=LAB), "/compare?source=lab")
    kept = link_of(app)["recipes"]
    click(change(visit(app, "/"), "lab:runs", "7"), "Start")
    assert link_of(visit(app, "/compare"))["recipes"] == kept.replace("20", "7")


def test_an_edited_table_is_in_the_link():
    app = open_page("compare.py", "a=1e-5;0,05;;3;&b=7;8;9;")
    assert "A spans 1e-5 to 3, median 0.05" in words(app) and "A has 1 run without a value" in words(app)
    assert said(reload(app)) == said(app)
    assert "Run 2 of A has 'five'" in refusal(open_page("compare.py", "a=1;five;"))


def test_a_grid_asks_about_a_comma_that_could_mean_two_things():
    assert [grids.parse_number(cell, "It") for cell in ("1e-5", "0,05", "1.234", "1,5e3")] == [1e-5, 0.05, 1.234, 1500]
    with pytest.raises(InputError, match=r"may be 1\.234 or 1234"):
        grids.parse_number("1,234", "It")


def test_chosen_cells_stay_chosen_and_their_link_works_without_the_study():
    app = click(open_page("sweep.py", SWEEP), "Start")
    control(app, "sweep:cells").set_value([1, 4]).run()
    visit(visit(app, "/bias?tab=step"), "/sweep")
    assert control(app, "sweep:cells").value == [1, 4]
    click(app, "Open in Compare")
    assert "swarm size 20, word size full" in words(app) and said(reload(app)) == said(app)
    means = [json.loads(charts(app)[0]["figure"])["data"][at]["x"] for at in (2, 5)]
    app.session_state.session.study_store.delete(link_of(app)["study"])
    again = reload(app)
    assert means[0] == json.loads(charts(again)[0]["figure"])["data"][2]["x"] and "98.8 % confidence" in words(again)


def test_one_cell_can_be_confirmed_or_meet_my_results():
    app = click(open_page("sweep.py", f"{SWEEP}&cells=2"), "Start")
    control(app, "sweep:cells").set_value([2]).run()
    assert "<td>100</td>" in words(click(app, "Confirm")) and not app.error
    click(click(visit(app, "/sweep"), "Open in Compare"), "Add my results")
    assert "2 algorithms" in words(upload(app, "de.csv", "DE\n1\n2\n3\n")) and not app.error


def test_a_count_chosen_after_a_look_stays_with_its_runs_and_not_with_later_uploads():
    app = click(click(open_page(link=f"{LAB}&upto=13"), "Open in Compare"), "Add my results")
    assert "p = " not in words(upload(app, "r.csv", TWO))
    assert "A is better than B" in words(click(app, "Our own runs"))


def test_a_recipe_remembers_that_its_count_was_chosen_after_a_look(tmp_path):
    path = STORED / "recipe-1-explored.json"
    frame = swarmlens.run(recipe=path)
    assert not frame.planned.any() and frame.attrs["recipe"]["planned"] is False
    assert not swarmlens.run(recipe=frame.attrs["recipe"], runs=3).planned.any()
    assert swarmlens.run(recipe=path, seed=99).planned.all()
    app = open_page(link=LAB)
    app.session_state["more A"] = True
    stored = StoredRecipe(Recipe("gear", budget=300, runs=9), planned=False).to_json().encode()
    app.run().file_uploader(key="lab:recipe A").set_value(("a.json", stored, "application/json"))
    app.session_state["more A"] = True
    assert "Exploratory" in words(click(app.run(), "Start"))


def test_uploads_are_replaced_by_name_and_removed_singly_and_a_bad_one_blocks_nothing():
    app = upload(open_page("compare.py", "source=files"), "r.csv", "A,B\n1,2\n3,4\n")
    upload(upload(app, "bad.csv", "no numbers here"), "r.csv", TWO)
    assert "A is better than B" in words(app) and "9 runs each" in words(app) and "replaced" in words(app)
    assert "bad.csv" in app.error[0].value and "--" not in words(app).replace("--hue", "")
    assert "A is better than B" in words(click(app, "bad.csv")) and not app.error


def test_a_report_has_the_chosen_percentile():
    app = upload(open_page("compare.py", "source=files&percentile=80"), "r.csv", TWO)
    suite, told = app.session_state.session._memos["as filed"].result
    assert "80th percentile" in str(findings_document(suite, told).blocks)


def test_visiting_sweep_shows_an_example_and_stores_nothing():
    app = open_page("sweep.py")
    assert "on 100 runs a cell" in words(app) and not app.session_state.session.study_store.studies()


def test_delete_asks_first_and_titles_tell_studies_apart():
    app = click(open_page("sweep.py", SWEEP), "Start")
    click(change(app, "sweep:budget", "500"), "Start")
    titles, shelf = [each.value for each in app.text], app.session_state.session.study_store
    assert "swarm size 10,20 × word size 3,full; Gear train, budget 500; 24 runs" in titles[0]
    assert "budget 400" in titles[1]
    assert len(shelf.studies()) == len(click(app, "Delete").session_state.session.study_store.studies()) == 2
    click(app, "Yes, delete")
    assert len(shelf.studies()) == 1 and "budget 400" in app.text[0].value


def test_another_visitor_extends_a_copy_and_an_interruption_is_told(tmp_path):
    owner = click(open_page("sweep.py", SWEEP), "Start")
    (path,) = owner.session_state.session.study_store.studies().values()
    before, guest = path.read_bytes(), change(reload(owner), "sweep:runs", "8")
    assert "you get a copy" in words(guest) and "on 8 runs a cell" in words(click(guest, "Resume"))
    assert path.read_bytes() == before and link_of(guest)["study"] != path.stem

    study = Study(shutil.copy(STUDY_OF_FORMAT_1, tmp_path))
    longer = study.extend(study.plan.from_settings({**study.plan.base, "runs": 5}, study.plan.axes), None)
    owner.file_uploader(key="sweep:study file").set_value(("s.db", longer.snapshot(), "application/octet-stream")).run()
    assert "interrupted at 16 of 20 runs" in words(owner)


def test_an_emptied_box_goes_back_to_its_default():
    app = change(open_page(link=LAB), "lab:budget", "")
    assert not app.error and "budget" not in link_of(app)
    assert link_of(change(app, "lab:budget", "1,000"))["budget"] == "1000"


@pytest.mark.parametrize(("name", "value"), [("stop", "budget"), ("budget", "501"), ("tolerance", "0.001")])
def test_a_look_outlasts_a_change_of_where_the_same_runs_end(name, value):
    app = click(change(open_page(link=LAB), "lab:runs", "40"), "Start")
    assert link_of(click(change(app, f"lab:{name}", value), "Start"))["upto"] == "40"


@pytest.mark.parametrize(
    ("page", "link", "key"),
    [
        ("best_of_n.py", "tab=restart&restarts=2&repeats=10", "best-of-n:repeats"),
        ("randomness.py", "problem=gear&budget=300&runs=10", "randomness:runs"),
    ],
)
def test_a_learn_page_notices_a_look_keeps_it_in_its_link_and_confirms_on_new_runs(page, link, key):
    app = open_page(page, link)
    assert "runs are exploratory" not in words(app)
    app = reload(change(app, key, "14"))
    assert "runs are exploratory" in words(app) and not app.session_state.session.active_experiment.planned
    seen = said(app)
    assert (
        "runs are exploratory" not in words(click(app, "Confirm")) and "count" not in link_of(app) and said(app) != seen
    )


def test_each_source_is_found_as_it_was_left():
    chosen = format_recipes([Recipe("gear", runs=4, budget=99)] * 2)
    for link in ({"source": "table-1", "a": "1;2;3;"}, {"source": "chosen", "recipes": chosen}):
        app = change(open_page("compare.py", "&".join(map("=".join, link.items()))), "compare:source", "files")
        assert link_of(app) == {"source": "files"}
        assert link_of(change(app, "compare:source", link["source"])) == link


def test_one_problems_tolerance_is_its_own_and_outlasts_other_files():
    suite = "problem,algorithm,value\n" + "".join(f"F{p},{a},{n}.5\n" for p in "12" for a in "AB" for n in range(4))
    app = upload(upload(open_page("compare.py", "source=files"), "suite.csv", suite), "junk.csv", "?")
    kept = app.session_state["compare"]
    kept.typed_cells = {("F2", "tolerance"): "0.2", ("gone", "tolerance"): "1"}
    kept.figures = {("F2", "tolerance"): 0.2, ("gone", "tolerance"): 1.0}
    app = settle(app.run().button("remove junk.csv").click().run())
    assert "tolerance 0.2 on F2" in words(app) and not app.error
    assert control(app, "compare:tolerance").placeholder == "none"


def test_an_edit_in_the_grid_sets_one_problems_tolerance(monkeypatch):
    suite = "problem,algorithm,value\n" + "".join(f"F{p},{a},{n}.5\n" for p in "123" for a in "AB" for n in range(4))
    app = upload(open_page("compare.py", "source=files"), "suite.csv", suite)
    monkeypatch.setattr(grids.st, "data_editor", lambda frame, **options: frame.assign(tolerance=[None, " 0,2", None]))
    assert "tolerance 0.2 on F2" in words(settle(app.run()))
    problems = app.session_state.session._memos["judged"].result.suite.problems
    assert [comparison.tolerance for comparison in problems.values()] == [None, 0.2, None]
