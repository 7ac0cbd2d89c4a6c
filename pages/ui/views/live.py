"""Drawing results while the engine is still making them.

There are two ways. Most pages put their results into a *fragment*, a part of the page that Streamlit reruns on a
timer. The Lab updates more often than that allows, so its browser fetches the new curves from a *feed* instead, which
is an address on the server that answers with JSON.
"""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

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

_HEAD_START_SECONDS = 0.15  # runs that end within this time are drawn at once, without a flash of the progress bar
_REDRAW_SECONDS = 0.5  # between the drawings of `run_live`, unless the server is busy
_FRAGMENT_SLOWDOWN = 1.5  # a fragment costs more than a feed, so on a busy server it waits so many times as long
_FIRST_RUNS_POLL_SECONDS = 0.3  # the longest that a browser waits to ask a feed again, while it has nothing to show


def run_live(
    place: str,
    recipes: Sequence[Recipe],
    draw: Callable[[list[Runs]], object],
    min_runs: int = 2,
    band_width: float | None = None,
    warn_of_special_optima: bool = True,
) -> Experiment:
    """Run some recipes with a progress bar and a Stop button, and draw their runs as they come. Return the experiment.

    The visitor's other experiments are paused meanwhile.

    Args:
        place: The name under which the session keeps the experiment between reruns.
        recipes: What to run.
        draw: Called again and again until the runs have ended, with each recipe's runs so far, in the same order.
        min_runs: Nothing is drawn until every recipe has so many runs, or all that it asks for.
        band_width: If set, a single recipe runs only until the confidence band of its success rate is this narrow.
        warn_of_special_optima: Whether to warn of a problem whose optimum lies where some optimisers like to look.
    """
    experiment = session().experiment(place, recipes)
    if experiment.width != band_width:  # its `width` is the band's width at which it stops, so it must start anew
        experiment = session().experiment(place, recipes, fresh=True)
        experiment.width = band_width
    session().pause(but=experiment)
    if experiment.state in ("ready", "paused"):
        experiment.start()
        experiment.job.wait(_HEAD_START_SECONDS)
        experiment.refresh()
    if warn_of_special_optima:
        show.special_optima_warning(recipes)

    running = experiment.state == "running"
    status_row = _status_row(experiment, running)

    def draw_so_far() -> None:
        """Draw the progress bar, and then the results if there are enough runs."""
        if running:
            with status_row:
                _progress_bar(experiment)
        else:
            st.empty()  # takes the place that the fragment has while the runs go on
        if _has_enough_runs(experiment, min_runs):
            with visitors.drawing_turn():
                draw(experiment.runs())

    follow_experiment(experiment, running, draw_so_far, _REDRAW_SECONDS)
    return experiment


def _status_row(experiment: Experiment, running: bool) -> Any:
    """Draw and return the row with the button that stops or finishes the runs. It is empty if neither is needed.

    The buttons must stand outside the fragment, or else pressing one would rerun no more than the fragment.
    """
    if running:
        status_row = row(vertical_alignment="center")
        status_row.button("Stop", on_click=experiment.stop, icon=":material/stop:", size="small")
    elif experiment.state == "stopped":
        status_row = row(vertical_alignment="center")
        status_row.button("Finish the runs", on_click=experiment.start, icon=":material/play_arrow:", size="small")
        status_row.caption(f"Stopped after {sum(experiment.counts):,} of {sum(experiment.job.goals):,} runs.")
    else:
        status_row = st.empty()  # Streamlit knows elements by their position, so those below must not move up
    return status_row


def _progress_bar(experiment: Experiment) -> None:
    """Draw how many of an experiment's runs have ended. Before the first has, explain the wait."""
    finished = experiment.job.finished_runs
    total = sum(experiment.job.goals)
    text = f"{finished:,} of {total:,} runs" if finished else COMPILING_MESSAGE
    st.progress(finished / total, text)


def _has_enough_runs(experiment: Experiment, min_runs: int) -> bool:
    """Say whether every recipe has `min_runs` runs to show, or else all that it asks for."""
    counts_and_goals = zip(experiment.counts, experiment.job.goals, strict=True)
    return all(on_show >= min(min_runs, asked_for) for on_show, asked_for in counts_and_goals)


def follow_experiment(experiment: Experiment, running: bool, draw: Callable[[], object], seconds: float) -> None:
    """Call `draw` now, and every so many seconds while the experiment runs. If it has failed, show the error instead.

    `running` is the state for which the page has drawn its buttons. The experiment may have ended since then, and the
    whole page is then drawn again.
    """

    def draw_unless_failed() -> None:
        """Call `draw`, or put the error that ended the runs where their finding would stand."""
        if experiment.state == "failed":
            st.html(show.failure_html(experiment.job.error, "No result: a run failed."))
        else:
            draw()

    redraw_while(running, partial(is_still_running, experiment), draw_unless_failed, seconds)


def is_still_running(experiment: Experiment) -> bool:
    """Bring an experiment up to date with the runs that have ended, and say whether more are coming."""
    experiment.refresh()
    return experiment.state == "running"


def redraw_while(running: bool, goes_on: Callable[[], bool], draw: Callable[[], object], seconds: float) -> None:
    """Call `draw` now. If some work is `running`, call it again every so many seconds, or less often on a busy server.

    As soon as `goes_on()` is false, the whole page is drawn again.
    """

    def update() -> None:
        """Call `draw` once, or rerun the whole page if the work has just ended."""
        session()  # a fragment's rerun skips the rest of the page, but must also count the visitor as present
        if running and not goes_on():
            redraw()
        with show.errors_as_messages():
            draw()

    # Only a fragment has a timer. But a control inside a fragment reruns no more than that fragment, so the finished
    # results, which may have controls, are drawn without one.
    with st.container():
        if running:
            interval = max(_FRAGMENT_SLOWDOWN * visitors.update_interval(), seconds)
            st.fragment(update, run_every=interval)()
        else:
            update()


def feed_address(
    experiment: Experiment, charts: Callable[[Comparison], Sequence[Chart]], finding: Callable[[Comparison], str]
) -> str:
    """Return the address of a feed that follows a running experiment, or an empty text if it is not running.

    With that address, the browser keeps the charts and the page's finding up to date while the page stands still.
    `charts` makes the charts for the runs so far, and `finding` makes the HTML of the finding. The server calls them
    outside any rerun, so they must not use Streamlit.
    """
    if experiment.state != "running":
        return ""

    @lru_cache(maxsize=1)  # the experiment gives the same comparison for as long as it has no new runs to show
    def content_for(comparison: Comparison) -> dict[str, object]:
        """Return what the browser is to show: each chart by its title, and the finding."""
        charts_by_title = {
            chart.title: {"figure": chart.json, "sentence": with_glossary(chart.sentence)}
            for chart in charts(comparison)
        }
        return {"charts": charts_by_title, "finding": finding(comparison)}

    def answer() -> str:
        """Return the JSON with which the feed answers one request from the browser."""
        experiment.refresh()
        pause = visitors.update_interval()  # the seconds that the browser is to wait before it asks again
        if not all(experiment.counts):
            pause = min(pause, _FIRST_RUNS_POLL_SECONDS)
        return json.dumps(content_for(experiment.comparison()) | {"pause": pause})

    # The server forgets a feed that nobody holds, so the session holds the latest.
    feed = session().memo("feed", charts, lambda: Feed(answer))
    return feed.path
