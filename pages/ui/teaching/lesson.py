"""The lesson's frame: a prediction first, then the page, with what it showed and the way on."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from swarmlens.base.settings import Setting
from swarmlens.display.charts.elements import series_colour
from swarmlens.teaching.conclusions import Conclusion
from swarmlens.teaching.lesson import STEPS, Step
from ui import show
from ui.controls.form import Form, row
from ui.visitor.session import session

NUMBER = Setting("Lesson step", "", "integer", 1, len(STEPS))
_HARMLESS = ("seed", "pace", "upto", "view")  # with these changed, the step's question is still the same


def go_to_step(number: int, replace: bool = False) -> None:
    step = STEPS[number - 1]
    session().address.navigate(step.page, {"lesson": number, **step.link}, replace)


def current_step() -> Step | None:
    address = session().address
    return STEPS[NUMBER.validate(address.lesson) - 1] if address.lesson else None


def offer_conclusion(found: Conclusion) -> bool:
    """Whether this is the conclusion that the step's banner waits for."""
    step, held = current_step(), session()
    if taken := bool(step and held.form and held.form.values.get("tab") == step.link.get("tab")):
        held.conclusion = found
    return taken


def run_page(run: Callable[[], object]) -> None:
    """Outside the lesson, this only runs the page."""
    held = session()
    if not (step := current_step()):
        run()
        return
    address, number = held.address, STEPS.index(step) + 1
    if address.page != step.page:
        return go_to_step(number, replace=True)
    if address.arrived == {}:
        address.arrived = {name: [value] for name, value in step.link.items()}
    revealed, guess = st.session_state.get("revealed", (None, None))
    if revealed != address.arrivals:
        held.pause()
        with row(vertical_alignment="center"):
            st.caption(f"Step {number} of {len(STEPS)}", width="stretch")
            _ways_on(number)
        return _predict(step, address.arrivals)
    with row(vertical_alignment="center", key="lesson"):
        banner, fold = st.container(width="stretch"), st.container(width="content", gap=None, key="fold")
        _ways_on(number)
    with fold:
        st.toggle("Settings", key=f"settings {address.arrivals}")
    with show.errors_as_messages():
        run()
    changed = _changed(step, held.form) if held.form else {}
    with fold:
        show.folded([said for name, said in changed.items() if name not in ("upto", "view")])
    with banner:
        _conclude(step, guess if all(name.endswith(_HARMLESS) for name in changed) else None)


def _changed(step: Step, form: Form) -> dict[str, str]:
    """The settings that are not the step's own, in words."""
    own = form.read({name: [value] for name, value in step.link.items()})
    sides = {"a.": "A's ", "b.": "B's "}
    return {name: sides.get(name[:2], "") + said for name in own for said in form.differing([name], own)}


def _ways_on(number: int) -> None:
    first, last, address = number == 1, number == len(STEPS), session().address
    st.button(
        "Back",
        f"before {number}",
        on_click=go_to_step,
        args=(number - 1,),
        disabled=first,
        icon=":material/arrow_back:",
    )
    onward: dict[str, Any] = {"icon": ":material/arrow_forward:", "icon_position": "right"}
    st.button("Next", f"after {number}", on_click=go_to_step, args=(number + 1,), disabled=last, **onward)
    st.button(
        "Leave", on_click=lambda: address.navigate(address.page, address.link()), help="Stay here, without the lesson."
    )


def _predict(step: Step, arrival: int) -> None:
    def reveal() -> None:
        st.session_state.revealed = arrival, st.session_state.get(f"guess {arrival}")

    with st.container(key="predict", horizontal_alignment="center", gap="medium"):
        st.space("medium")
        show.finding(step.setting, hue=series_colour(2))
        st.title(step.question, text_alignment="center")
        st.segmented_control("What does the class predict?", step.guesses, key=f"guess {arrival}")
        st.button("Reveal", type="primary", width=220, on_click=reveal)


def _conclude(step: Step, guess: str | None) -> None:
    found, experiment = session().conclusion, session().active_experiment
    state = experiment.state if experiment else "finished"
    if state in ("running", "paused"):
        return show.finding("The lesson follows when the runs have ended.", step.question, series_colour(2))
    if found is None:
        waiting = "Start the runs to find out." if state in ("ready", "stopped") else "This view does not answer it."
        return show.finding(waiting, step.question, series_colour(2))
    said = f"{found.lesson} {found.figures}"
    if experiment and state == "stopped":
        said = f"Stopped after {min(experiment.counts):,} of {max(experiment.job.goals):,} runs. {said}"
    elif guess is not None and found.guess is not None:
        said = f"{'As' if guess == step.guesses[found.guess] else 'Not as'} predicted. {said}"
    show.finding(said, f"{step.rule}.", series_colour(2))
