"""The Sweep page."""

from tests.support.pages import charts, click, link_of, open_page, settle, words
from tests.support.paths import STUDY_OF_FORMAT_1

QUICK = "problem=gear&budget=2000&runs=20"


def test_a_sweep_fills_a_map_and_its_leaders_can_be_confirmed():
    app = open_page("sweep.py", QUICK)
    assert "16 cells × 20 runs = 320 runs, which should take" in words(app) and not charts(app)
    click(app, "Start")
    assert "on 20 runs a cell" in words(app) and "still in the race" in words(app)
    assert "after Holm" in words(click(app, "Confirm")) and "<td>100</td>" in words(app)


def test_cells_open_in_compare_as_exploratory():
    app = click(click(open_page("sweep.py", f"{QUICK}&axis2=nothing"), "Start"), "Open in Compare")
    assert "swarm size" in words(app) and "98.8 % confidence sequence" in words(app) and "Fisher" not in words(app)


def test_three_axes_give_a_map_for_each_value_of_the_third():
    app = click(open_page("sweep.py", f"{QUICK}&runs=3&axis3=confinement&values3=clamp,none&criterion=mean"), "Start")
    assert [chart["title"] for chart in charts(app)] == [
        "Mean error: confinement clamp",
        "Mean error: confinement none",
    ]


def test_a_study_is_its_visitors_own_unless_its_link_is_shared():
    first = click(open_page("sweep.py", f"{QUICK}&runs=2"), "Start")
    other = open_page("sweep.py", QUICK)
    assert (
        len(first.session_state.session.study_store.studies()) == 1
        and not other.session_state.session.study_store.studies()
    )
    assert "on 2 runs a cell" in words(open_page("sweep.py", f"study={link_of(first)['study']}"))
    assert "no such study" in open_page("sweep.py", "study=*").error[0].value


def test_a_study_file_opens_with_its_settings():
    app = open_page("sweep.py", QUICK)
    app.file_uploader(key="sweep:study file").set_value(
        ("s.sqlite", STUDY_OF_FORMAT_1.read_bytes(), "application/octet-stream")
    ).run()
    assert "4 cells × 4 runs = 16 runs, all done" in words(app) and link_of(app)["values1"] == "kiss,q"


def test_a_mistake_in_a_formula_is_pointed_at_and_too_many_runs_are_refused():
    app = open_page("sweep.py", "problem=formula&formula=x1*y&low=0&high=1")
    assert "y is not known" in app.error[0].value and app.code[-1].value == "x1*y\n   ^"
    assert "past the limit" in open_page("sweep.py", "runs=100000").error[0].value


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
