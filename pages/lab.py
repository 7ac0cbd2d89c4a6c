"""The Lab: two optimisers race, live."""

from functools import partial

import streamlit as st

from swarmlens.analysis.comparison import Comparison
from swarmlens.analysis.notes import notes
from swarmlens.analysis.verdict import verdict
from swarmlens.base.errors import InputError
from swarmlens.display.charts import watching
from swarmlens.display.charts.figure import Chart
from swarmlens.display.charts.swarms import swarms
from swarmlens.results.frames import to_csv
from swarmlens.running import tracing
from swarmlens.server.experiment import Experiment
from swarmlens.teaching.presets import LAB_PRESETS
from ui import lesson, show, visitors
from ui.form import row
from ui.lab_state import FIELDS, PACES, Lab
from ui.live import COMPILING, feed, repeat
from ui.recipes import SEARCH, SIDES, TASK, control, formula_row, grid, side_row, upload
from ui.session import most_runs, session

IN_VIEW = {
    "optimiser": 140,
    "rng": 165,
    "word_size": 115,
    "q_bits": 115,
    "confinement": 125,
    "swarm_size": 105,
    "seed": 115,
}
HEIGHT = 216 if "lesson" in st.query_params else 272  # so that all fits into 720 pixels


def settings(lab: Lab) -> None:
    form = lab.form
    with row():
        with st.container(gap="small", width="stretch", key="heading"):
            st.title("Is A really better than B?")
            show.caption("Two PSO swarms hunt for a function's lowest point. Who wins, beyond luck?")
        st.session_state.preset = lab.preset
        st.selectbox(
            "Preset", list(LAB_PRESETS), None, lambda name: LAB_PRESETS[name].label, "preset", FIELDS["preset"][0].help,
            lambda: lab.load_preset(st.session_state.preset), placeholder="your own", width=215,
        )  # fmt: skip
        control(form, "problem", width=190)
        control(form, "runs", width=95)
        form.widget("pace", labels=PACES, width=130)
        with st.popover("Task", icon=":material/flag:", help="The budget and the tolerance, which A and B share."):
            grid(form, TASK)
    formula_row(form)


def side(lab: Lab, index: int, name: str, prefix: str) -> None:
    form = lab.form
    folded = "word_size" if form.values[prefix + "rng"] == "q" else "q_bits"  # with Q, its bit count takes that place
    in_view = {setting: width for setting, width in IN_VIEW.items() if setting != folded}
    more = side_row(form, index, in_view).popover("More", key=f"more {name}", on_change="rerun")
    if more.open:  # most of the page's controls are here, and a class pays for each on every click
        with more:
            grid(form, [setting for setting in SEARCH if setting not in in_view], prefix)
            upload(f"Load a recipe into {name}", f"recipe {name}", partial(lab.load_recipe, prefix))


def actions(lab: Lab, experiment: Experiment) -> None:
    state, room = experiment.state, most_runs(lab.recipes) - experiment.counts[0]
    with row(horizontal_alignment="right", gap="xsmall"):
        label, icon, act = {
            "running": ("Pause", "pause", experiment.pause),
            "paused": ("Resume", "play_arrow", experiment.start),
        }.get(state, ("Start", "play_arrow", lab.start))
        st.button(label, "go", on_click=act, type="primary", icon=f":material/{icon}:", width=125)
        st.button(
            "Stop",
            on_click=experiment.stop,
            icon=":material/stop:",
            disabled=state not in ("running", "paused"),
            width=125,
        )
    with row(horizontal_alignment="right", gap="xsmall"):
        st.menu_button(
            "Run more", [more for more in (30, 100, 1_000) if more <= room] or [0], key="more",
            format_func="{:,} runs".format, on_click=lambda: experiment.run_more(st.session_state.more), width=125,
            disabled=state in ("ready", "running", "failed") or room < 30,
        )  # fmt: skip
        st.button("New seed", on_click=lab.new_seed, args=(experiment,), icon=":material/casino:", width=125)


def curves(lab: Lab, experiment: Experiment) -> None:
    goal, earlier = experiment.job.goals[0], lab.earlier

    def both(comparison: Comparison) -> list[Chart]:
        return [
            watching.success_against_runs(comparison, goal, earlier),
            watching.mean_against_success(comparison, goal),
        ]

    address = feed(experiment, both, partial(sentence, experiment))
    show.charts(both(experiment.comparison()), HEIGHT, hash(tuple(lab.recipes)), address)


def particles(lab: Lab, experiment: Experiment) -> None:
    names = [sample.title for sample in experiment.comparison().samples]
    recipes = [tracing.on_flat(each) for each in lab.recipes]

    def draw() -> Chart:
        with st.spinner(COMPILING, show_time=True):
            films = [tracing.film(each, session().attachments(each)) for each in recipes]
        return swarms(films, names, "Particles on Flat, whichever problem is picked")

    chart = session().memo("flat", (*recipes, *names), draw)
    show.chart(chart, HEIGHT - 22, moving=experiment.state not in ("paused", "stopped"))


def sentence(experiment: Experiment, comparison: Comparison) -> str:
    goal = experiment.job.goals[0]
    if all(map(len, comparison.sides)):
        return show.verdict_html(verdict(comparison), list(SIDES))
    if experiment.state == "running":
        return show.finding_html(f"The first of {goal:,} runs a side are under way.", "Running.")
    return show.finding_html(f"Press Start to run A and B {goal:,} times each.", "No runs yet.")


def footer(lab: Lab, experiment: Experiment) -> None:
    all_runs, settled = experiment.runs(), experiment.state != "running" and all(experiment.counts)
    with row(vertical_alignment="center", gap="xsmall"):
        if settled and not all_runs[0].planned:
            runs = max(len(all_runs[0]), lab.form["runs"])
            about = f"Test it on {runs:,} new runs a side, which are not pooled with these."
            st.button("Confirm", help=about, type="primary", on_click=lab.confirm, args=(runs,))
            st.caption("Exploratory: this count was chosen after a look.", width="content")
        if "lesson" not in st.query_params and st.button(
            "Start the lesson", icon=":material/school:", help="Eight steps, each with a prediction."
        ):
            lesson.go_to(1)
        st.space("stretch")
        if settled and (found := notes(experiment.comparison())):
            with st.popover(f"Notes ({len(found)})", icon=":material/info:"):
                for note in found:
                    show.caption(note)
        if st.button("Open in Compare", icon=":material/balance:", disabled=not settled):
            st.switch_page("compare.py", query_params={"source": "lab"})
        lab.form.copy_link()
        with st.popover("Download", icon=":material/download:"):
            for name, runs_of, recipe in zip(SIDES, all_runs, lab.recipes, strict=True):
                show.download(f"Runs of {name} (CSV)", f"{name}.csv", partial(to_csv, runs_of), not settled)
                show.download(
                    f"Recipe of {name} (JSON)", f"{name}.json", (runs_of.recipe if settled else recipe).to_json
                )


lab = Lab()
with st.container(gap="xsmall"):
    top = st.container(gap="xsmall")
    with row(key="sides", horizontal_alignment="distribute"):
        sides, buttons = st.container(gap="xsmall", width=955), st.container(gap="xsmall", width=260)
    warnings = st.container(gap="xsmall")
    left, right = st.columns([1.15, 2.05], gap="medium")
    finding, bottom = st.container(key="live"), st.container()


def controls() -> None:
    with top:
        settings(lab)
    with sides:
        for index, (name, prefix) in enumerate(SIDES.items()):
            side(lab, index, name, prefix)


def results() -> None:
    experiment.refresh()
    with right:
        curves(lab, experiment)
    finding.html(sentence(experiment, experiment.comparison()))


try:
    experiment = lab.experiment()
except InputError:
    session().pause()
    controls()  # so that the bad value can be put right
    raise

# On a busy server, the buttons and a running experiment's feed must not wait.
running = experiment.state == "running"
with buttons:
    actions(lab, experiment)
if running:
    results()
with visitors.turn():
    controls()
    with warnings:
        show.special_optima(lab.recipes)
        for bits in filter(None, {session().attachments(recipe).bits for recipe in lab.recipes}):
            show.warning(bits.warning)
    with left:
        particles(lab, experiment)
    with bottom:
        footer(lab, experiment)
    if not running:
        results()
with warnings:  # the feed does the drawing; this sees the runs end or fail
    repeat(experiment, running, lambda: None, 0.5)
