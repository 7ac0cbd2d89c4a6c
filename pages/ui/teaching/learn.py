"""The frame of a Learn page: its tabs, each with its lesson, its place in a paper, and its link."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import streamlit as st

from swarmlens.display.charts.elements import series_colour
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.seeds import fresh_seeds
from swarmlens.results.runs import Runs
from swarmlens.server.experiment import Experiment
from swarmlens.teaching.conclusions import Conclusion
from ui import show
from ui.controls.form import Form, row
from ui.teaching import lesson
from ui.views.comparison import open_in_compare_button
from ui.views.live import run_live
from ui.visitor.session import session


class Tab(NamedTuple):
    view: Callable[[], Experiment | None]  # returns runs that can be opened in Compare, if it has any
    paper: str  # the figure and the claim that it reruns


def show_tabs(form: Form, views: Mapping[str, Tab]) -> None:
    """The choices of the field `tab`. Only the open one is worked out."""
    choices, tab = form.fields["tab"][0].choices, form["tab"]
    key = form.key("tab", tab)

    def changed() -> None:
        form.set(tab=next(value for value, label in choices.items() if label == st.session_state[key]))
        form.entered("tab", form["tab"])
        session().pause()

    with st.tabs(list(choices.values()), default=choices[tab], key=key, on_change=changed)[list(choices).index(tab)]:
        experiment = None
        with show.errors_as_messages():
            experiment = views[tab].view()
        with row(vertical_alignment="center", key="footer"):
            with st.container(width="stretch"):
                show.caption(views[tab].paper)
            if experiment:
                open_in_compare_button(experiment)
            form.copy_link_button()


def controls_row(**options: Any) -> Any:
    """The row of a tab's controls, which the lesson folds away."""
    return row(**{"key": "controls", "gap": "small"} | options)


def run_tested(
    form: Form,
    place: str,
    recipes: Sequence[Recipe],
    draw: Callable[[list[Runs]], object],
    min_runs: int = 2,
    warn_of_special_optima: bool = True,
) -> Experiment:
    """`live`, for runs that are tested. The form's `count` carries a look into its link, and its `seed` ends it."""
    looks = session().looks(place)
    looks.record_picked(recipes if form.linked and form["count"] == "explored" else [])
    planned = session().experiment(place, recipes).planned = looks.are_planned(recipes)
    form.set(count="planned" if planned else "explored")
    if not planned:
        with row(vertical_alignment="center"):
            st.button("Confirm", on_click=lambda: form.set(seed=fresh_seeds(1)[0]), type="primary", size="small")
            st.caption("Exploratory: this count was chosen after a look at the same runs. Confirm tests on new ones.")
    return run_live(place, recipes, draw, min_runs, warn_of_special_optima=warn_of_special_optima)


def figure_menu(label: str, numbers: Iterable[str], load: Callable[[str], object]) -> None:
    """A menu of the paper's figures."""

    def chosen() -> None:
        load(st.session_state.figure)

    st.menu_button(label, list(numbers), key="figure", format_func="Figure {}".format, on_click=chosen)


def show_conclusion(found: Conclusion) -> None:
    """In the lesson, the step's banner says it."""
    if not lesson.offer_conclusion(found):
        experiment = session().active_experiment
        unfinished = experiment is not None and experiment.state != "finished"
        show.finding(found.figures, "So far: " * unfinished + found.lesson, series_colour(2))
