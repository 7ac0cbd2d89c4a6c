"""The Lab: two optimisers race, live."""

from functools import partial

import streamlit as st

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import comparison_notes
from swarmlens.analysis.one_problem.verdict import verdict
from swarmlens.base.errors import InputError
from swarmlens.display.charts import running_estimates
from swarmlens.display.charts.elements import Chart
from swarmlens.recipes.stored import StoredRecipe
from swarmlens.results.frames import to_csv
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
from ui.views.live import feed_address, follow_experiment
from ui.visitor import visitors
from ui.visitor.session import max_runs_per_recipe, session

BELOW = 108  # pixels under the charts, for the verdict and the buttons


def task(lab: LabState) -> None:
    form = lab.form
    form.widget("preset", after_change=lab.load_preset, value=lab.matching_preset, width=205)
    setting_control(form, "problem", width=178)
    setting_control(form, "runs", width=72)
    pace = [f"pace {PACE_LABELS.get(form.values['pace'], form.values['pace'])}"] * bool(form.values["pace"])
    with form.fold(
        "Task", folded_fields(form, SHARED_SETTINGS), pace, help="The budget and the tolerance, which A and B share."
    ):
        folded_controls(form, SHARED_SETTINGS)
        form.widget("pace", labels=PACE_LABELS, width=165)


def side(lab: LabState, index: int, name: str, prefix: str) -> None:
    form, rest = (
        lab.form,
        [setting for setting in SEARCH_SETTINGS if setting not in (*SIDE_CONTROL_WIDTHS, "bits_sha256")],
    )
    with side_row(form, index, SIDE_CONTROL_WIDTHS):
        more = form.fold("More", folded_fields(form, rest, prefix), key=f"more {name}", on_change="rerun")
    if more.open:  # most of the page's controls are here, and a class pays for each on every click
        with more:
            folded_controls(form, rest, prefix)
            file_uploader(f"Load a recipe into {name}", f"recipe {name}", partial(lab.load_recipe, prefix))


def start_and_stop(lab: LabState, experiment: Experiment) -> None:
    label, icon, act = {
        "running": ("Pause", "pause", experiment.pause),
        "paused": ("Resume", "play_arrow", experiment.start),
    }.get(experiment.state, ("Start", "play_arrow", lab.start))
    st.button(label, on_click=act, type="primary", icon=f":material/{icon}:", width=106)
    stoppable = experiment.state in ("running", "paused")
    st.button("Stop", on_click=experiment.stop, icon=":material/stop:", disabled=not stoppable)


def sentence(experiment: Experiment, comparison: Comparison) -> str:
    goal = experiment.job.goals[0]
    if all(map(len, comparison.sides)):
        return show.verdict_html(verdict(comparison), list(SIDE_PREFIXES))
    if experiment.state == "running":
        return show.finding_html(f"The first of {goal:,} runs a side are under way.", "Running.")
    return show.finding_html(f"Press Start to run A and B {goal:,} times each.", "No runs yet.")


def results(lab: LabState, experiment: Experiment) -> None:
    goal, earlier, comparison = experiment.job.goals[0], lab.earlier_successes, experiment.comparison()

    def both(shown: Comparison) -> list[Chart]:
        return [
            running_estimates.success_against_runs(shown, goal, earlier),
            running_estimates.mean_against_success(shown, goal),
        ]

    address = feed_address(experiment, both, partial(sentence, experiment))
    for cell, chart in zip(cells[1:], both(comparison), strict=True):
        with cell:
            show.chart(chart, room_below=BELOW, revision=hash(tuple(lab.recipes)), feed=address)
    finding.html(f'<div data-feed="{address}">{sentence(experiment, comparison)}</div>')
    if (step := lesson.current_step()) and step.conclude and experiment.state != "running" and all(experiment.counts):
        lesson.offer_conclusion(step.conclude(comparison))


def footer(lab: LabState, experiment: Experiment) -> None:
    all_runs, settled = experiment.runs(), experiment.state != "running" and all(experiment.counts)
    room = max_runs_per_recipe(lab.recipes) - experiment.counts[0]
    st.button("New seed", on_click=lab.new_seed, args=(experiment,), icon=":material/casino:")
    st.menu_button(
        "Run more", [more for more in (30, 100, 1_000) if more <= room] or [0], key="more",
        disabled=not settled or room < 30, format_func="{:,} runs".format,
        on_click=lambda: lab.run_more(experiment, st.session_state.more),
    )  # fmt: skip
    if settled and not all_runs[0].planned:
        runs = max(len(all_runs[0]), lab.form["runs"])
        about = f"Test it on {runs:,} new runs a side, which are not pooled with these."
        st.button("Confirm", help=about, type="primary", on_click=lab.confirm, args=(runs,))
        st.caption("Exploratory: this count was  \nchosen after a look.", width="content")
    st.space("stretch")
    if not lesson.current_step():
        about = "Nine steps, each with a prediction."
        st.button("Start the lesson", icon=":material/school:", help=about, on_click=lesson.go_to_step, args=(1,))
    if settled and (found := comparison_notes(experiment.comparison())):
        with st.popover(f"Notes ({len(found)})"):
            for note in found:
                show.caption(note)
    about = "Try the claim that A beats B again, with one thing changed at a time."
    if not lesson.current_step() and st.button("Does it hold?", icon=":material/fact_check:", help=about):
        open_claim_in_examine(lab.form)
    if st.button("Open in Compare", icon=":material/balance:", disabled=not settled):
        session().address.navigate("compare", compare_link(all_runs, "lab"))
    lab.form.copy_link_button()
    with st.popover("Download"):
        for name, runs_of, recipe in zip(SIDE_PREFIXES, all_runs, lab.recipes, strict=True):
            stored = runs_of.stored if settled else StoredRecipe(recipe, experiment.planned)
            show.download_button(f"Runs of {name} (CSV)", f"{name}.csv", partial(to_csv, runs_of), not settled)
            show.download_button(f"Recipe of {name} (JSON)", f"{name}.json", stored.to_json)


def controls(lab: LabState) -> None:
    with top:
        task(lab)
    with sides:
        formula_row(lab.form)
        for index, (name, prefix) in enumerate(SIDE_PREFIXES.items()):
            side(lab, index, name, prefix)


lab = LabState()
with st.container(key="lab"):  # the style sheet lays these out
    with st.container(gap=None, key="heading"):
        st.title("Is A really better than B?")
        show.caption("Two optimisers race. Who wins, beyond luck?")
    top, buttons = row(key="controls-task"), row(key="buttons")
    sides, warnings = st.container(gap="xsmall", key="controls-sides"), st.container(gap="xsmall")
    with st.container(key="charts-lab"):
        cells = [st.container(key=name) for name in ("swarms", "success", "mean")]
    finding, bottom = st.container(key="live"), row(vertical_alignment="center", key="footer")

try:
    experiment = lab.experiment()
except InputError:
    session().pause()
    controls(lab)  # so that the bad value can be put right
    raise

# On a busy server, the buttons and a running experiment's feed must not wait.
if running := experiment.state == "running":
    experiment.refresh()
with buttons:
    start_and_stop(lab, experiment)
results(lab, experiment)
with visitors.drawing_turn():
    controls(lab)
    with warnings:
        show.special_optima_warning(lab.recipes)
        for bits in filter(None, {session().attachments(recipe).bits for recipe in lab.recipes}):
            show.warning(bits.warning)
    with bottom:
        footer(lab, experiment)
    with cells[0]:
        lab.form.widget("view", "buttons", label_visibility="collapsed")
        names = [sample.title for sample in experiment.comparison().samples]
        swarms.show_swarms(lab.form["view"], lab.recipes, names, BELOW, experiment.state not in ("paused", "stopped"))
follow_experiment(experiment, running, lambda: None, 0.5)  # the feed does the drawing; this sees the runs end or fail
