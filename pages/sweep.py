"""Sweep: how results depend on any settings."""

from functools import partial
from pathlib import Path

import streamlit as st

from swarmlens.analysis.one_problem.race import Race
from swarmlens.base.wording import format_duration, pluralise
from swarmlens.display.charts import anytime
from swarmlens.display.charts import sweep as drawing
from swarmlens.display.reports import suite as several
from swarmlens.problems import SUITES
from swarmlens.recipes.seeds import confirmation_recipes
from swarmlens.recipes.stored import format_recipes
from swarmlens.running.batch import Batch
from swarmlens.running.placement import ON_THREADS
from swarmlens.running.time_estimate import estimate_seconds
from swarmlens.server import offered, study_store
from swarmlens.studies import export
from swarmlens.studies.axes import AXIS_SYNTAX
from swarmlens.studies.plan import Plan
from swarmlens.studies.study import Study
from ui import show
from ui.controls.form import row
from ui.controls.recipes import (
    CRITERION_SETTING,
    file_uploader,
    folded_controls,
    folded_fields,
    formula_row,
    setting_control,
)
from ui.state.lab import current_lab_recipes, open_in_lab
from ui.state.sweep import AXIS_NUMBERS, FIXABLE_SETTINGS, SweepState
from ui.views.live import COMPILING_MESSAGE, redraw_while, run_live
from ui.views.suite import show_suite
from ui.visitor.session import redraw, session

MOST_LEADERS = 4


def axis(number: int) -> None:
    form.widget(f"axis{number}", after_change=lambda: page.suggest_values(number), width=150)
    if form[f"axis{number}"]:
        form.widget(f"values{number}", help=AXIS_SYNTAX, width=150)


def controls() -> None:
    rest, idle = [name for name in FIXABLE_SETTINGS if name not in page.axes], page.settings_without_effect()
    further = [
        f"{name} {values}" for n in AXIS_NUMBERS[2:] if (name := form[f"axis{n}"]) for values in [form[f"values{n}"]]
    ]
    with row():
        setting_control(form, "problem", width=185, disabled="problem" in page.axes)
        axis(1)
        axis(2)
        setting_control(form, "runs", label="Runs a cell", width=105)
        with form.fold("More", folded_fields(form, rest, idle=idle), further):
            for number in AXIS_NUMBERS[2:]:
                with row():
                    axis(number)
            folded_controls(form, rest, idle=idle)
            st.button("Take the Lab's problem and A", on_click=lambda: page.load_recipe(current_lab_recipes()[0][0]))
    formula_row(form, idle)


def studies() -> None:
    """Where Delete was, its question has Keep, so that a double click destroys nothing."""
    state = st.session_state
    with st.popover("Studies", icon=":material/folder_open:"), st.container(width=620):
        for name, title in page.study_titles().items():
            with row(vertical_alignment="center", wrap=False):
                if asking := state.get("deleting") == name:
                    st.button(
                        "Yes, delete",
                        f"yes {name}",
                        on_click=page.delete_study,
                        args=(name,),
                        type="primary",
                        size="small",
                    )
                else:
                    st.button("Open", f"open {name}", on_click=page.open_study, args=(name,), size="small")
                st.text(f"Delete this study for good? {title}" if asking else title, width="stretch")
                if not name.startswith("opened"):
                    label, asked = ("Keep", None) if asking else ("Delete", name)
                    st.button(
                        label, f"{label} {name}", on_click=state.update, args=({"deleting": asked},), size="small"
                    )
        file_uploader(
            "Open a study file", "study file", lambda content: page.open_study(session().study_store.add(content).stem)
        )


def start_row(path: Path | None) -> None:
    own = path is None or session().study_store.owns(path)
    with row(vertical_alignment="center"):
        if path and running:
            st.button("Stop", on_click=study_store.stop, args=(path,), icon=":material/stop:", disabled=not own)
            show.caption("The sweep goes on if you close this tab." if own else "Its owner is running this sweep.")
            return
        plan = page.plan()
        stored = page.stored_run_count(plan)
        with st.spinner(COMPILING_MESSAGE):
            batches = [Batch(cell.recipe, session().attachments(cell.recipe)) for cell in plan.cells]
            seconds = session().memo(
                "estimate", repr(plan), lambda: estimate_seconds(ON_THREADS.job(batches, [plan.runs] * len(batches)))
            )
        label, done = "Resume" if 0 < stored < plan.total else "Start", stored == plan.total
        if st.button(label, type="primary", icon=":material/play_arrow:", disabled=done):
            page.start(plan)
            redraw()
        size = f"{pluralise(len(plan.cells), 'cell')} × {pluralise(plan.runs, 'run')} = {pluralise(plan.total, 'run')}"
        wait = "all done" if done else f"which should take up to {format_duration(seconds * (1 - stored / plan.total))}"
        with st.container(width="stretch"):
            show.caption(
                f"{size}, {wait}.",
                "Below is an example, which is stored only if you press Start." * page.is_example,
                "This study is not yours, so you get a copy." * (not own and 0 < stored < plan.total),
            )


def picture(plan: Plan, race: Race, revision: object) -> None:
    criterion = form["criterion"] if form["criterion"] in race.criteria else race.criteria[0]
    show.finding(race.sentence(criterion))
    charts = drawing.sweep_charts(plan, race, criterion)
    show.charts(charts, room_below=130, revision=(revision, criterion), per_row=2)
    if len(charts) == drawing.MAX_FACETS:
        show.caption(f"At most {drawing.MAX_FACETS} maps are drawn; the download has every run.")


def next_steps(race: Race, plan: Plan, study: Study | None = None) -> None:
    names = {index + 1: side.name for index, side in enumerate(race.sides) if len(side)}
    if not set(form.values["cells"] or ()) <= names.keys():
        form.set(cells=None)
    leaders = tuple(index + 1 for index in race.leading_cells(form["criterion"], MOST_LEADERS))
    picked = [race.sides[n - 1].sample.runs for n in (leaders if form.values["cells"] is None else form["cells"])]
    recipes = [runs.recipe.replace(runs=len(runs)) for runs in picked if runs is not None]
    runnable, go = bool(recipes) and all(map(offered.can_run, recipes)), session().address.navigate
    with row():
        if names:
            form.widget("cells", labels=names, value=leaders, max_selections=8, select_all=False, width="stretch")
        about = "The best of many cells is partly luck. Run these again on new seeds, and test them."
        if st.button("Confirm", type="primary", help=about, disabled=not runnable):
            fresh = confirmation_recipes(recipes, max(2 * plan.runs, 100) if plan.runs < 5_000 else plan.runs)
            go("compare", {"source": "chosen", "recipes": format_recipes(fresh)})
        if st.button("Open in Compare", disabled=not recipes):  # picked by their results, from so many
            link = {
                "source": "cells",
                "recipes": format_recipes(recipes),
                "count": "explored",
                "among": len(plan.cells),
            }
            go("compare", link | ({"study": form["study"]} if study else {}))
        if st.button("Open in the Lab", help="The first two cells.", disabled=not runnable or len(recipes) < 2):
            open_in_lab(recipes[0], recipes[1])
        form.copy_link_button()
        if study:
            with st.popover("Download", icon=":material/download:"):
                show.download_button("Runs (CSV)", "runs.csv", lambda: "".join(export.to_csv(study)))
                show.download_button("Study (SQLite)", "study.sqlite", study.snapshot)
    show.caption(*race.notes)


def criterion(race: Race) -> None:
    if form["criterion"] not in race.criteria:
        form.set(criterion=race.criteria[0])
    with right:
        labels = {name: CRITERION_SETTING.choices[name] for name in race.criteria}
        form.widget("criterion", labels=labels, label_visibility="collapsed")


def example() -> None:
    plan = page.plan()
    names = [cell.name for cell in plan.cells]
    shown = run_live("example", [cell.recipe for cell in plan.cells], lambda runs: picture(plan, Race(names, runs), ""))
    criterion(race := Race(names, shown.runs()))
    if shown.state != "running":
        next_steps(race, plan)


def stored(study: Study) -> None:
    if not page.suite_comparison(study):
        criterion(page.race(study))
    if failure := study_store.failure(study.path):
        show.error(failure)
    if not page.controls_match(study):
        show.warning(f"The settings above have changed. Below is the earlier study: {page.study_title(study)}.")
    elif not running and not study.finished:
        show.warning(f"This study was interrupted at {sum(study.counts()):,} of {study.plan.total:,} runs.")

    def draw() -> None:
        race = page.race(study)
        if running:
            done = sum(map(len, race.sides))
            st.progress(done / study.plan.total, f"{done:,} of {study.plan.total:,} runs")
        if (suite := page.suite_comparison(study)) and (makers := anytime.chart_makers(suite)).keys() >= {
            "ecdf",
            "lead",
        }:
            show.charts([makers["ecdf"](), makers["lead"]()], room_below=110, revision=study.path)
        else:
            picture(study.plan, race, study.path)

    redraw_while(running, partial(study_store.is_running, study.path), draw, 0.4)
    if not running:
        next_steps(page.race(study), study.plan, study)
    if not running and (suite := page.suite_comparison(study)):
        show.report_menu(lambda: several.suite_report(suite))
        show_suite(suite, next(iter(suite.problems)), with_overview_charts=False)


page = SweepState()
form = page.form
heading, settings, study = row(), st.container(), None
with show.errors_as_messages():
    study = page.study()
running = study is not None and study_store.is_running(study.path)  # asked once, so that the whole page agrees
with heading:
    st.title("Which settings work best?", width="stretch")
    st.menu_button(
        "Suite",
        list(SUITES),
        key="load suite",
        format_func=lambda name: SUITES[name].menu_label,
        on_click=lambda: page.load_suite(st.session_state["load suite"]),
    )
    studies()
with settings:
    controls()
left, right = st.columns([4, 1], vertical_alignment="center")
with left, show.errors_as_messages():
    start_row(study.path if study else None)
if page.is_example:
    example()
else:
    session().pause()
    if study:
        stored(study)
