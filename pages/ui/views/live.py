"""Drawing results while the engine is still making them."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache

import streamlit as st

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.display.charts.elements import Chart
from swarmlens.display.glossary import with_glossary
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.server.experiment import Experiment
from swarmlens.server.routes import Feed
from ui import show
from ui.controls.form import row
from ui.visitor import visitors
from ui.visitor.session import redraw, session

COMPILING_MESSAGE = "Starting the engine. The first time, it is compiled for this computer, which takes some seconds."


def follow_experiment(experiment: Experiment, running: bool, draw: Callable[[], object], seconds: float) -> None:
    """`running` is what the page's buttons show. The experiment may have ended since they were drawn."""

    def still() -> bool:
        experiment.refresh()
        return experiment.state == "running"

    def draw_unless_failed() -> None:
        if experiment.state == "failed" and experiment.job.error:
            raise experiment.job.error
        draw()

    redraw_while(running, still, draw_unless_failed, seconds)


def redraw_while(running: bool, still: Callable[[], bool], draw: Callable[[], object], seconds: float) -> None:
    """Call `draw` now, and again and again for as long as work is `still` going on. Then redraw the whole page."""

    def update() -> None:
        session()
        if running and not still():
            redraw()
        with show.errors_as_messages():
            draw()

    # Only a fragment has a timer, but a control inside one would redraw no more than the fragment.
    with st.container():
        (st.fragment(update, run_every=max(1.5 * visitors.update_interval(), seconds)) if running else update)()


def run_live(
    place: str,
    recipes: Sequence[Recipe],
    draw: Callable[[list[Runs]], object],
    min_runs: int = 2,
    band_width: float | None = None,
    warn_of_special_optima: bool = True,
) -> Experiment:
    """Run the recipes with progress and Stop, and draw their runs as soon as each has `least`.

    With a `width`, one recipe runs only until the band of its success rate is that narrow.
    """
    experiment = session().experiment(place, recipes)
    if experiment.width != band_width:
        experiment = session().experiment(place, recipes, fresh=True)
        experiment.width = band_width
    session().pause(but=experiment)
    if experiment.state in ("ready", "paused"):
        experiment.start()
        experiment.job.wait(0.15)
        experiment.refresh()
    show.special_optima_warning(recipes if warn_of_special_optima else [])
    running = experiment.state == "running"
    bar = row(vertical_alignment="center") if running or experiment.state == "stopped" else st.empty()
    if running:
        bar.button("Stop", on_click=experiment.stop, icon=":material/stop:", size="small")
    elif experiment.state == "stopped":
        bar.button("Finish the runs", on_click=experiment.start, icon=":material/play_arrow:", size="small")
        bar.caption(f"Stopped after {sum(experiment.counts):,} of {sum(experiment.job.goals):,} runs.")

    def update() -> None:
        with bar if running else st.empty():
            if running:
                done, goal = experiment.job.finished_runs, sum(experiment.job.goals)
                st.progress(done / goal, f"{done:,} of {goal:,} runs" if done else COMPILING_MESSAGE)
        if all(
            count >= min(min_runs, goal) for count, goal in zip(experiment.counts, experiment.job.goals, strict=True)
        ):
            with visitors.drawing_turn():
                draw(experiment.runs())

    follow_experiment(experiment, running, update, 0.5)
    return experiment


def feed_address(
    experiment: Experiment, charts: Callable[[Comparison], Sequence[Chart]], finding: Callable[[Comparison], str]
) -> str:
    """The address from which charts and the page's finding follow a running experiment, while the page stands still."""

    def content() -> str:
        experiment.refresh()
        pause = visitors.update_interval() if all(experiment.counts) else min(visitors.update_interval(), 0.3)
        return json.dumps(drawn(experiment.comparison()) | {"pause": pause})

    @lru_cache(1)
    def drawn(shown: Comparison) -> dict[str, object]:
        found = {each.title: {"figure": each.json, "sentence": with_glossary(each.sentence)} for each in charts(shown)}
        return {"charts": found, "finding": finding(shown)}

    return session().memo("feed", charts, lambda: Feed(content)).path if experiment.state == "running" else ""
