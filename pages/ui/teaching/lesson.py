"""The frame that the lesson puts around a page.

The lesson is a series of *steps*. Each is an ordinary page with a link of its own, and `lesson=N` in the address says
that the visitor is at step N. A step first asks the class for a prediction. After Reveal, it shows the page under a
*banner*, which gives the page's conclusion and says whether the prediction came true.
"""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from swarmlens.base.settings import Setting
from swarmlens.display.charts.elements import series_colour
from swarmlens.teaching.conclusions import Conclusion
from swarmlens.teaching.lesson import STEPS, Step
from ui import show
from ui.controls.form import row
from ui.controls.recipes import SIDE_PREFIXES
from ui.page_values import PageValues, query_of
from ui.visitor.session import session

CONCLUSION_COLOUR = series_colour(2)  # neither A's nor B's

_STEP_NUMBER = Setting("Lesson step", "", "integer", 1, len(STEPS))
_HARMLESS_FIELDS = ("seed", "a.seed", "b.seed", "pace", "upto", "view")  # changing these leaves the question as it is
_VISIBLE_FIELDS = ("upto", "view")  # the page itself shows a change of these, even while its controls are hidden


class _Reveal(NamedTuple):
    """A press of the Reveal button."""

    arrival: int  # the visitor's count of arrivals at that time; after any new arrival, the step asks again
    guess: str | None  # the prediction that was chosen, if any


def go_to_step(number: int, replace: bool = False) -> None:
    """Send the browser to a step, counted from 1. With `replace`, that adds no entry to the browser's history."""
    step = STEPS[number - 1]
    session().address.navigate(step.page, {"lesson": number, **step.link}, replace)


def current_step() -> Step | None:
    """Return the step that the visitor is at, or None outside the lesson. A bad number raises an `InputError`."""
    typed_number = session().address.lesson_step
    if not typed_number:
        return None
    return STEPS[_STEP_NUMBER.validate(typed_number) - 1]


def offer_conclusion(conclusion: Conclusion) -> bool:
    """Hand a page's conclusion to the banner. Return False if the banner does not want it, and the page must show it.

    The banner wants only the conclusion of the step's own tab, since another tab answers another question.
    """
    step = current_step()
    visitor = session()
    if step is None or visitor.page_values is None:
        return False
    if visitor.page_values.values.get("tab") != step.link.get("tab"):
        return False
    visitor.conclusion = conclusion
    return True


def run_page(draw_page: Callable[[], object]) -> None:
    """Draw the page, inside the lesson's frame if the visitor is at a step. Until Reveal, draw only the question."""
    step = current_step()
    if step is None:
        draw_page()
        return

    address = session().address
    number = STEPS.index(step) + 1
    if address.page != step.page:  # a short link, such as /?lesson=4, need not name the step's page
        go_to_step(number, replace=True)
        return
    if address.unread_query == {}:  # the visitor has just arrived, by a link without the step's settings
        address.unread_query = query_of(step.link)

    reveal: _Reveal | None = st.session_state.get("revealed")
    if reveal is not None and reveal.arrival == address.arrival_count:
        _draw_revealed_step(step, number, draw_page, reveal.guess)
    else:
        session().pause()
        _ask_for_prediction(step, number)


def _ask_for_prediction(step: Step, number: int) -> None:
    """Draw a step's question with the possible answers, and the Reveal button."""
    arrival = session().address.arrival_count
    guess_key = f"guess {arrival}"  # a new key for each arrival, so that no earlier guess is still chosen

    def reveal() -> None:
        """Note that Reveal was pressed, and with which prediction, so that the next rerun shows the page."""
        st.session_state["revealed"] = _Reveal(arrival, st.session_state.get(guess_key))

    with row(vertical_alignment="center"):
        st.caption(f"Step {number} of {len(STEPS)}", width="stretch")
        _navigation_buttons(number)
    with st.container(key="predict", horizontal_alignment="center", gap="medium"):
        st.space("medium")
        show.finding(step.setting, hue=CONCLUSION_COLOUR)
        st.title(step.question, text_alignment="center")
        st.segmented_control("What does the class predict?", step.guesses, key=guess_key)
        st.button("Reveal", type="primary", width=220, on_click=reveal)


def _draw_revealed_step(step: Step, number: int, draw_page: Callable[[], object], guess: str | None) -> None:
    """Draw the page under its banner. The banner is filled last, because it needs the page's conclusion."""
    visitor = session()
    with row(vertical_alignment="center", key="lesson"):
        # The style sheet hides the Lab's film when it finds this key, unless the Settings toggle is on.
        banner = st.container(width="stretch", key="without-film" if step.hides_film else None)
        fold = st.container(width="content", gap=None, key="fold")
        _navigation_buttons(number)
    with fold:
        # No code reads this toggle. The style sheet hides the page's controls while it is off.
        st.toggle("Settings", key=f"settings {visitor.address.arrival_count}")

    with show.errors_as_messages():
        draw_page()

    changes = _describe_changes(step, visitor.page_values) if visitor.page_values else {}
    with fold:
        show.folded([phrase for field, phrase in changes.items() if field not in _VISIBLE_FIELDS])
    is_same_question = all(field in _HARMLESS_FIELDS for field in changes)
    with banner:
        _show_banner(step, guess if is_same_question else None)


def _describe_changes(step: Step, page: PageValues) -> dict[str, str]:
    """Return a phrase, such as "A's seed 7", for each field that does not have the value that the step gives it."""
    step_values = page.parse_query(query_of(step.link))
    changes = {}
    for field, step_value in step_values.items():
        if page.values[field] != step_value:
            changes[field] = _owner_of(field) + page.describe(field)
    return changes


def _owner_of(field: str) -> str:
    """Return "A's " or "B's " for a field of one side, and an empty text for any other field."""
    for side, prefix in SIDE_PREFIXES.items():
        if field.startswith(prefix):
            return f"{side}'s "
    return ""


def _navigation_buttons(number: int) -> None:
    """Draw Back, Next and Leave for the step of this number.

    Back and Next have new keys at each step, so that a late click on one step's button is not taken for the next's.
    """
    address = session().address
    st.button(
        "Back",
        key=f"before {number}",
        on_click=go_to_step,
        args=(number - 1,),
        disabled=number == 1,
        icon=":material/arrow_back:",
    )
    st.button(
        "Next",
        key=f"after {number}",
        on_click=go_to_step,
        args=(number + 1,),
        disabled=number == len(STEPS),
        icon=":material/arrow_forward:",
        icon_position="right",
    )
    st.button(
        "Leave", on_click=lambda: address.navigate(address.page, address.link()), help="Stay here, without the lesson."
    )


def _show_banner(step: Step, guess: str | None) -> None:
    """Show the step's rule with the page's conclusion. While there is none, show the question and what it waits for.

    `guess` is the prediction that is to be judged, or None if there is none to judge.
    """
    conclusion = session().conclusion
    experiment = session().active_experiment
    state = experiment.state if experiment else "finished"  # a page without an experiment has nothing to wait for
    if state in ("running", "paused"):
        show.finding("The answer appears when the runs have ended.", step.question, CONCLUSION_COLOUR)
        return
    if conclusion is None:
        advice = "Start the runs to find out." if state in ("ready", "stopped") else "This view does not answer it."
        show.finding(advice, step.question, CONCLUSION_COLOUR)
        return

    text = f"{conclusion.lesson} {conclusion.figures}"
    if experiment and state == "stopped":
        text = f"Stopped after {min(experiment.counts):,} of {max(experiment.job.goals):,} runs. {text}"
    elif guess is not None and conclusion.guess is not None:
        right_guess = step.guesses[conclusion.guess]
        outcome = "As predicted." if guess == right_guess else "Not as predicted."
        text = f"{outcome} {text}"
    show.finding(text, f"{step.rule}.", CONCLUSION_COLOUR)
