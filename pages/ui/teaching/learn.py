"""The frame of a Learn page. Each of its tabs reruns one claim of a paper, and comes to a conclusion.

A Learn page has a field `tab`, whose choices are the tabs, and ends with a call to `show_tabs`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import streamlit as st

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
    """One tab of a Learn page."""

    view: Callable[[], Experiment | None]  # draws it, and returns an experiment if its runs can be opened in Compare
    paper: str  # the footnote that names the paper's figure and the claim that the tab reruns


def show_tabs(form: Form, views: Mapping[str, Tab]) -> None:
    """Draw the tabs, and fill only the open one. `views` has a tab for each choice of the form's field `tab`."""
    labels = form.setting("tab").choices
    open_tab = form["tab"]
    tabs_by_label = {label: tab for tab, label in labels.items()}  # Streamlit tells only the open tab's label

    def store_tab(label: str) -> None:
        """Store the tab that the visitor has opened in the form."""
        form.set(tab=tabs_by_label[label])
        session().pause()  # nobody can see the runs of the previous tab

    open_label = labels[open_tab]
    containers = st.tabs(list(labels.values()), default=open_label, **form.bind("tab", open_label, store_tab))
    with containers[list(labels).index(open_tab)]:
        _fill_tab(form, views[open_tab])


def _fill_tab(form: Form, tab: Tab) -> None:
    """Draw a tab's content and its footer. The footer is drawn even if the content fails."""
    experiment = None
    with show.errors_as_messages():
        experiment = tab.view()
    with row(vertical_alignment="center", key="footer"):
        with st.container(width="stretch"):
            show.caption(tab.paper)
        if experiment:
            open_in_compare_button(experiment)
        form.copy_link_button()


def controls_row(**options: Any) -> Any:
    """Return the row for a tab's controls. The style sheet finds it by its key, and hides it during the lesson."""
    options = {"key": "controls", "gap": "small", **options}
    return row(**options)


def run_tested(
    form: Form,
    place: str,
    recipes: Sequence[Recipe],
    draw: Callable[[list[Runs]], object],
    min_runs: int = 2,
    warn_of_special_optima: bool = True,
) -> Experiment:
    """Run some recipes and call `draw` with their runs as they come, for a page that applies statistical tests to them.

    Tests hold only if the number of runs was fixed before anyone looked. So if the visitor changes that number after
    seeing the same runs, they count as exploratory, and a Confirm button offers new ones.

    The form needs two fields. `count` carries the exploratory state in the link, and Confirm changes `seed`.
    The other parameters and the result are those of `run_live`.
    """
    planned_runs = session().planned_runs(place)
    if form.was_set_by_link and form["count"] == "explored":
        planned_runs.record_picked(recipes)  # whoever made the link has seen these runs
    is_planned = planned_runs.are_planned(recipes)
    session().experiment(place, recipes).planned = is_planned
    form.set(count="planned" if is_planned else "explored")

    if not is_planned:
        with row(vertical_alignment="center"):
            st.button(
                "Confirm",
                on_click=lambda: form.set(seed=fresh_seeds(1)[0]),
                type="primary",
                size="small",
                disabled=form.refusal is not None,
            )
            st.caption(
                "You changed the number of runs after seeing results, so these runs are exploratory and get no test. "
                "Press Confirm to make new runs and test those."
            )
    return run_live(place, recipes, draw, min_runs, warn_of_special_optima=warn_of_special_optima)


def figure_menu(label: str, numbers: Iterable[str], load: Callable[[str], object]) -> None:
    """Draw a menu of the paper's figures. `load` is called with the number of the one that the visitor chooses."""

    def on_click() -> None:
        """Load the figure that the visitor has chosen from the menu."""
        load(st.session_state["figure"])

    st.menu_button(label, list(numbers), key="figure", format_func="Figure {}".format, on_click=on_click)


def show_conclusion(conclusion: Conclusion) -> None:
    """Show a tab's conclusion as the page's finding. During the lesson, the step's banner shows it instead."""
    if lesson.offer_conclusion(conclusion):
        return
    experiment = session().active_experiment
    lead = conclusion.lesson
    if experiment is not None and experiment.state != "finished":
        lead = f"From the runs so far: {lead}"
    show.finding(conclusion.figures, lead, lesson.CONCLUSION_COLOUR)
