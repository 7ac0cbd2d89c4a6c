"""The Lab: two optimisers, A and B, race while the visitor watches.

Streamlit runs this script from the top after every click. `LabState` owns the settings, and an `Experiment` makes the
runs in the background. While they are made, the charts fetch their own updates from a feed, without rerunning the page.
"""

from functools import partial
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import comparison_notes
from swarmlens.analysis.one_problem.verdict import verdict
from swarmlens.base.errors import InputError
from swarmlens.display.charts import running_estimates
from swarmlens.display.charts.elements import Chart
from swarmlens.recipes.stored import StoredRecipe
from swarmlens.results.frames import to_csv
from swarmlens.results.runs import Runs
from swarmlens.server.experiment import Experiment
from ui import show
from ui.controls.form import row
from ui.controls.recipes import (
    SEARCH_SETTINGS,
    SHARED_SETTINGS,
    SIDE_CONTROL_WIDTHS,
    SIDE_PREFIXES,
    file_uploader,
    folded_controls,
    folded_fields,
    formula_row,
    setting_control,
    side_row,
)
from ui.state.examine import open_claim_in_examine
from ui.state.lab import PACE_LABELS, LabState
from ui.teaching import lesson
from ui.views import swarms
from ui.views.comparison import compare_link
from ui.views.live import feed_address, is_still_running, redraw_while
from ui.visitor import visitors
from ui.visitor.session import max_runs_per_recipe, redraw, session

ROOM_BELOW_CHARTS = 108  # pixels, for the verdict and the buttons
MORE_RUNS = (30, 100, 1_000)  # what the menu Run more offers
POLL_SECONDS = 0.5  # how often the page looks whether the runs have ended


class Areas(NamedTuple):
    """The parts of the page. They are all laid out first, so that they can be filled in the order of urgency."""

    task: DeltaGenerator
    buttons: DeltaGenerator
    sides: DeltaGenerator
    warnings: DeltaGenerator
    swarms: DeltaGenerator
    success_chart: DeltaGenerator
    mean_chart: DeltaGenerator
    verdict: DeltaGenerator
    footer: DeltaGenerator


def lay_out() -> Areas:
    """Draw the heading, and make an empty container for each part. The style sheet arranges them by their keys."""
    with st.container(key="lab"):
        with st.container(gap=None, key="heading"):
            st.title("Is A really better than B?")
            show.caption("Two optimisers race. Who wins, beyond luck?")
        task = row(key="controls-task")
        buttons = row(key="buttons")
        sides = st.container(gap="xsmall", key="controls-sides")
        warnings = st.container(gap="xsmall")
        with st.container(key="charts-lab"):
            swarm_films = st.container(key="swarms")
            success_chart = st.container(key="success")
            mean_chart = st.container(key="mean")
        live_verdict = st.container(key="live")
        footer = row(vertical_alignment="center", key="footer")
    return Areas(task, buttons, sides, warnings, swarm_films, success_chart, mean_chart, live_verdict, footer)


# The controls


def show_controls(lab: LabState, areas: Areas) -> None:
    """Draw the controls of the task that A and B share, and a row of controls for each side."""
    with areas.task:
        task_controls(lab)
    with areas.sides:
        formula_row(lab.form)
        for index, (name, prefix) in enumerate(SIDE_PREFIXES.items()):
            side_controls(lab, index, name, prefix)


def task_controls(lab: LabState) -> None:
    """Draw the preset, the problem and the number of runs. The other shared settings are folded away under Task."""
    form = lab.form
    form.widget("preset", after_change=lab.choose_preset, value=lab.matching_preset, width=205)
    setting_control(form, "problem", width=178)
    setting_control(form, "runs", width=72)

    pace = form.values["pace"]
    other_changes = [f"pace {PACE_LABELS.get(pace, pace)}"] if pace else []
    about = "The budget and the tolerance, which A and B share."
    with form.fold("Task", folded_fields(form, SHARED_SETTINGS), other_changes, help=about):
        folded_controls(form, SHARED_SETTINGS)
        form.widget("pace", labels=PACE_LABELS, width=165)


def side_controls(lab: LabState, index: int, name: str, prefix: str) -> None:
    """Draw the row of the side `name`, whose fields begin with `prefix`. Most settings are folded away under More."""
    form = lab.form
    in_view = (*SIDE_CONTROL_WIDTHS, "bits_sha256")
    folded = [setting for setting in SEARCH_SETTINGS if setting not in in_view]
    with side_row(form, index, SIDE_CONTROL_WIDTHS):
        more = form.fold("More", folded_fields(form, folded, prefix), key=f"more {name}", on_change="rerun")
        form.show_refusal_of(f"recipe {name}")  # a recipe that was loaded in the fold may ask for too many runs

    # These are most of the page's controls. Drawing them on every click would slow down a whole class.
    if more.open:
        with more:
            folded_controls(form, folded, prefix)
            file_uploader(form, f"Load a recipe into {name}", f"recipe {name}", partial(lab.load_recipe, prefix))


def ask_before_replacing_formula(lab: LabState, preset: str) -> None:
    """Open a dialog in which the visitor decides between their own formula and a preset."""

    @st.dialog("Replace your formula?", on_dismiss=lab.keep_formula)
    def ask() -> None:
        """Draw the dialog's content. A click in it reruns only this function, so the page is then drawn again."""
        st.write("This preset has a problem of its own. If you want your formula later, copy it now.")
        st.code(lab.form.values["formula"], language=None, wrap_lines=True)
        with row():
            st.button("Keep my formula", on_click=lab.keep_formula, type="primary")
            st.button("Load the preset", on_click=lab.load_preset, args=(preset,))
        if lab.preset_to_confirm is None:
            redraw()

    ask()


def start_and_stop_buttons(lab: LabState, experiment: Experiment) -> None:
    """Draw a button that starts, pauses or resumes the runs, and one that stops them."""
    state = experiment.state
    main_button = partial(st.button, type="primary", width=106)
    if state == "running":
        main_button("Pause", on_click=experiment.pause, icon=":material/pause:")
    elif state == "paused":
        main_button("Resume", on_click=experiment.start, icon=":material/play_arrow:")
    else:
        main_button("Start", on_click=lab.start, icon=":material/play_arrow:", disabled=bool(lab.form.refusal))
    st.button("Stop", on_click=experiment.stop, icon=":material/stop:", disabled=state not in ("running", "paused"))


# The results


def is_settled(experiment: Experiment) -> bool:
    """Say whether both sides have runs on show, and no more are coming at the moment. A failure is no end."""
    return experiment.state not in ("running", "failed") and all(experiment.counts)


def failed_side(experiment: Experiment) -> str:
    """Return the letter of the side whose error has ended the runs."""
    errors = [batch.error for batch in experiment.job.batches]
    return list(SIDE_PREFIXES)[errors.index(experiment.job.error)]


def verdict_html(experiment: Experiment, comparison: Comparison, can_start: bool) -> str:
    """Return the verdict on the runs so far as HTML, or a word on what is happening if a side has none yet."""
    if experiment.state == "failed":
        return show.failure_html(experiment.job.error, f"No verdict: a run of {failed_side(experiment)} failed.")
    if all(len(side) for side in comparison.sides):
        return show.verdict_html(verdict(comparison), list(SIDE_PREFIXES))
    total_runs = experiment.job.goals[0]  # of each side
    if experiment.state == "running":
        return show.finding_html(
            f"A and B will each run {total_runs:,} times. The first results are on their way.", "Running."
        )
    if not can_start:
        return show.finding_html("First put right the setting that has a red frame.", "No runs yet.")
    return show.finding_html(f"Press Start to run A and B {total_runs:,} times each.", "No runs yet.")


def show_results(lab: LabState, experiment: Experiment, areas: Areas) -> None:
    """Draw the two charts and the verdict, and connect them to a feed that keeps them up to date."""
    total_runs = experiment.job.goals[0]  # of each side
    earlier_successes = lab.earlier_successes
    comparison = experiment.comparison()

    def make_charts(latest: Comparison) -> list[Chart]:
        """Return the two charts for the runs so far. The feed also calls this, whenever there are more runs."""
        return [
            running_estimates.success_against_runs(latest, total_runs, earlier_successes),
            running_estimates.mean_against_success(latest, total_runs),
        ]

    make_verdict = partial(verdict_html, experiment, can_start=not lab.form.refusal)
    feed = feed_address(experiment, make_charts, make_verdict)
    for area, chart in zip((areas.success_chart, areas.mean_chart), make_charts(comparison), strict=True):
        with area:
            show.chart(chart, room_below=ROOM_BELOW_CHARTS, revision=hash(tuple(lab.recipes)), feed=feed)
    areas.verdict.html(f'<div data-feed="{feed}">{make_verdict(comparison)}</div>')

    step = lesson.current_step()
    if step and step.conclude and is_settled(experiment):
        lesson.offer_conclusion(step.conclude(comparison))


def show_warnings(lab: LabState) -> None:
    """Warn of an optimum at a special place, and of a bit file that does not look random."""
    show.special_optima_warning(lab.recipes)
    bit_files = {session().attachments(recipe).bits for recipe in lab.recipes}
    for bits in bit_files:
        if bits:
            show.warning(bits.warning)


def show_swarms(lab: LabState, experiment: Experiment) -> None:
    """Draw the film of both swarms, with the switch between Flat and the problem. It stands still while paused."""
    lab.form.widget("view", "buttons", label_visibility="collapsed")
    names = [sample.title for sample in experiment.comparison().samples]
    is_moving = experiment.state not in ("paused", "stopped")
    swarms.show_swarms(lab.form["view"], lab.recipes, names, ROOM_BELOW_CHARTS, is_moving)


# The footer


def show_footer(lab: LabState, experiment: Experiment) -> None:
    """Draw the buttons below the verdict: on the left those that make more runs, and on the right the ways onward."""
    all_runs = experiment.runs()
    settled = is_settled(experiment) and not lab.form.refusal
    more_runs_buttons(lab, experiment, all_runs[0], settled)
    st.space("stretch")

    is_in_lesson = lesson.current_step() is not None
    if not is_in_lesson:
        about = "A guided tour in nine steps. In each, you first guess the result and then see it."
        st.button("Start the lesson", icon=":material/school:", help=about, on_click=lesson.go_to_step, args=(1,))
    if settled:
        notes_popover(experiment.comparison())
    if not is_in_lesson:
        about = "See whether A still beats B when the problem or a setting is changed a little."
        if st.button("Does it hold?", icon=":material/fact_check:", help=about, disabled=bool(lab.form.refusal)):
            open_claim_in_examine(lab.form)
    if st.button("Open in Compare", icon=":material/balance:", disabled=not settled):
        session().address.navigate("compare", compare_link(all_runs, "lab"))
    lab.form.copy_link_button()
    download_popover(lab, experiment, all_runs, settled)


def more_runs_buttons(lab: LabState, experiment: Experiment, runs_of_a: Runs, settled: bool) -> None:
    """Draw New seed and Run more. If the runs on show are exploratory, also offer to confirm them with new ones."""
    is_refused = bool(lab.form.refusal)
    st.button("New seed", on_click=lab.new_seed, args=(experiment,), icon=":material/casino:", disabled=is_refused)

    runs_still_allowed = max_runs_per_recipe(lab.recipes) - experiment.counts[0]
    choices = [count for count in MORE_RUNS if count <= runs_still_allowed]
    st.menu_button(
        "Run more",
        choices or [0],  # a menu cannot be empty, even while it is disabled
        key="more",
        disabled=not settled or not choices,
        format_func="{:,} runs".format,
        on_click=lambda: lab.run_more(experiment, st.session_state.more),
    )

    if settled and not runs_of_a.planned:
        count = max(len(runs_of_a), lab.form["runs"])
        about = (
            "A test is only fair if the number of runs was fixed before anyone saw them. "
            f"This makes {count:,} new runs of each side, and tests only those."
        )
        st.button("Confirm", help=about, type="primary", on_click=lab.confirm, args=(count,))
        st.caption("Exploratory: you saw some  \nruns before fixing their number.", width="content")


def notes_popover(comparison: Comparison) -> None:
    """Draw a popover with what a reader should know about these runs, if there is anything."""
    notes = comparison_notes(comparison)
    if notes:
        with st.popover(f"Notes ({len(notes)})"):
            for note in notes:
                show.caption(note)


def download_popover(lab: LabState, experiment: Experiment, all_runs: list[Runs], settled: bool) -> None:
    """Offer each side's runs and recipe. Once the runs have settled, the recipe repeats exactly those on show."""
    with st.popover("Download"):
        for name, runs, recipe in zip(SIDE_PREFIXES, all_runs, lab.recipes, strict=True):
            stored = runs.stored if settled else StoredRecipe(recipe, experiment.planned)
            show.download_button(f"Runs of {name} (CSV)", f"{name}.csv", partial(to_csv, runs), disabled=not settled)
            show.download_button(f"Recipe of {name} (JSON)", f"{name}.json", stored.to_json)


def show_page() -> None:
    """Draw the whole Lab."""
    lab = LabState()
    areas = lay_out()
    try:
        experiment = lab.experiment()
    except InputError as failure:
        session().pause()
        show_controls(lab, areas)  # so that the visitor can choose something else
        areas.verdict.html(show.failure_html(failure, "These settings cannot be run."))
        return

    # On a busy server, the buttons and the feed of a running experiment must not wait. So they come first.
    is_running = experiment.state == "running"
    if is_running:
        experiment.refresh()
    with areas.buttons:
        start_and_stop_buttons(lab, experiment)
    show_results(lab, experiment, areas)

    with visitors.drawing_turn():
        show_controls(lab, areas)
        with areas.warnings:
            show_warnings(lab)
        with areas.footer:
            show_footer(lab, experiment)
        with areas.swarms:
            show_swarms(lab, experiment)

    if lab.preset_to_confirm:
        ask_before_replacing_formula(lab, lab.preset_to_confirm)

    # The feed does the drawing, so there is nothing to redraw here. This only notices when the runs end or fail.
    redraw_while(is_running, partial(is_still_running, experiment), draw=lambda: None, seconds=POLL_SECONDS)


show_page()
