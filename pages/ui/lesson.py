"""The lesson's frame: a prediction first, then the page, with what it showed and the way on."""

from collections.abc import Callable

import streamlit as st

from swarmlens.base.settings import Setting
from swarmlens.display.charts.figure import colour
from swarmlens.teaching.lesson import STEPS, Step
from ui import show
from ui.form import row
from ui.session import session

NUMBER = Setting("Lesson step", "", "integer", 1, len(STEPS))


def go_to(number: int) -> None:
    st.session_state.pop("revealed", None)
    step = STEPS[number - 1]
    st.switch_page(f"{step.page}.py", query_params={"lesson": str(number), **step.link})


def around(page: str, run: Callable[[], object]) -> None:
    """Outside the lesson, this only runs the page."""
    if "lesson" not in st.query_params:
        run()
        return
    number = NUMBER.check(st.query_params["lesson"])
    step = STEPS[number - 1]
    revealed = st.session_state.get("revealed") == number
    if page != step.page or (len(st.query_params) == 1 and not revealed):
        go_to(number)
    with row(vertical_alignment="center", key="revealed-step" if revealed else None):
        banner = st.container(width="stretch")
        _ways_on(number)
    if not revealed:
        session().pause()
        with banner:
            st.caption(f"Step {number} of {len(STEPS)}")
        _predict(number, step)
        return
    with show.failures():
        run()
    with banner:
        _conclude(number, step)


def _ways_on(number: int) -> None:
    if st.button("Back", icon=":material/arrow_back:", disabled=number == 1):
        go_to(number - 1)
    if st.button(
        "Next", "next step", icon=":material/arrow_forward:", icon_position="right", disabled=number == len(STEPS)
    ):
        go_to(number + 1)
    st.button("Leave", on_click=_leave, help="Stay on this page, without the lesson.")


def _leave() -> None:
    st.query_params.pop("lesson", None)


def _reveal(number: int, guess: str | None) -> None:
    st.session_state.revealed, st.session_state.guess = number, guess


def _predict(number: int, step: Step) -> None:
    with st.container(key="predict", horizontal_alignment="center", gap="medium"):
        st.space("medium")
        show.finding(step.setting, hue=colour(2))
        st.title(step.question, text_alignment="center")
        guess = st.segmented_control("What does the class predict?", step.guesses, key=f"guess {number}")
        st.button("Reveal", type="primary", width=220, on_click=_reveal, args=(number, guess))


def _conclude(number: int, step: Step) -> None:
    experiment = session().held(step.place) if step.place else None
    if step.place and not (experiment and experiment.state == "finished"):
        show.finding("The lesson follows when the runs have ended.", step.question, colour(2))
        return
    right, shown = step.conclude(experiment.runs() if experiment else [])
    guess = st.session_state.get("guess")
    if guess is not None and right is not None:
        shown = f"{'As' if guess == step.guesses[right] else 'Not as'} predicted. {shown}"
    show.finding(shown, f"{step.rule}.", colour(2))
