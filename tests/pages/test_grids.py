"""The grid into which a visitor types numbers."""

from tests.support.pages import change, open_page


def key_of_grid(app):
    return app.session_state["grid compare:table"].key


def test_a_grid_that_comes_back_has_a_new_key_so_that_late_edits_cannot_reach_it():
    app = open_page("compare.py", "source=table-1")
    first_key = key_of_grid(app)
    assert key_of_grid(app.run()) == first_key

    change(change(app, "compare:source", "My results"), "compare:source", "The paper's Table 1")
    assert key_of_grid(app) != first_key
