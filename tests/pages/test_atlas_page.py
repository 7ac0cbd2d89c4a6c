"""The Atlas page, and libraries' optimisers on the other pages."""

from swarmlens.analysis.atlas.atlas import shipped_atlas
from swarmlens.optimisers.libraries import LIBRARIES
from tests.support.pages import change, charts, click, link_of, open_page, reload, words

DE = "scipy:differential_evolution"


def test_the_page_opens_without_a_library_and_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(vars(LIBRARIES["mealpy"]), "version", None)
    app = open_page("atlas.py")
    atlas = shipped_atlas()
    flagged = sum("origin" in atlas.flags(row) for row in atlas.rows.values())
    assert f"{flagged} of {len(atlas.rows)} optimisers depend on where zero is" in words(app)
    assert "pip install --no-deps mealpy" in words(app) and not app.error
    assert "Examine it now" not in [button.label for button in app.button]


def test_the_filters_choose_the_card_and_may_leave_nothing():
    app = change(open_page("atlas.py"), "atlas:search", "DIRECT rectangles")
    assert link_of(app)["optimiser"] == "scipy:direct" and "0 of these 1 optimiser" in words(app)
    assert "No optimiser matches" in words(change(app, "atlas:library", "niapy")) and not app.error


def test_a_card_leads_to_a_race_in_the_lab():
    app = click(open_page("atlas.py", f"optimiser={DE.upper()}"), "Race it in the Lab")
    assert link_of(app)["a.optimiser"] == DE and not app.error


def test_a_link_cannot_name_a_program_or_what_no_adapter_lists():
    assert "must be one of" in words(open_page("lab.py", "a.optimiser=program:echo"))
    assert "no optimiser called 'minimize'" in words(open_page("lab.py", "a.optimiser=scipy:minimize"))


def test_a_sweep_on_the_page_takes_a_librarys_optimiser():
    link = f"problem=sphere&dimension=2&budget=200&runs=3&axis1=optimiser&values1=de,{DE}&axis2=nothing"
    app = click(open_page("sweep.py", link), "Start")
    assert "6 runs, all done" in words(app) and DE in charts(app)[0]["figure"] and not app.error
    assert link_of(reload(app))["values1"] == f"de,{DE}"
