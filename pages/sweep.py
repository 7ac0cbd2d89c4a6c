"""Sweep: how results depend on any settings."""

from functools import partial
from pathlib import Path

import streamlit as st

from swarmlens.analysis.race import Race
from swarmlens.base.wording import count, duration
from swarmlens.display.charts import sweep as drawing
from swarmlens.recipes.recipe import changed_settings, spell_recipes
from swarmlens.recipes.seeds import confirmation
from swarmlens.running.run import Setup
from swarmlens.running.scheduler import CORES
from swarmlens.server import shelf
from swarmlens.studies import export
from swarmlens.studies.plan import SYNTAX
from swarmlens.studies.study import Study
from swarmlens.studies.sweeping import estimate
from ui import show
from ui.comparison import compare_cells
from ui.form import row
from ui.lab_state import lab_recipes, open_in_lab
from ui.live import COMPILING, repeat_while
from ui.recipes import CRITERION, control, formula_row, grid, upload
from ui.session import session
from ui.sweep_state import FIXED, NUMBERS, SweepPage

MOST_LEADERS = 4


def axis(number: int) -> None:
    form.widget(f"axis{number}", then=lambda: page.suggest(number), width=150)
    if form[f"axis{number}"]:
        form.widget(f"values{number}", help=SYNTAX, width=150)


def controls() -> None:
    with row():
        control(form, "problem", width=185)
        axis(1)
        axis(2)
        control(form, "runs", label="Runs a cell", width=105)
        with st.popover("More"):
            with row():
                for number in NUMBERS[2:]:
                    axis(number)
            grid(form, [name for name in FIXED if name not in page.varied], idle=page.idle())
            st.button("Take the Lab's problem and A", on_click=lambda: page.take(changed_settings(lab_recipes()[0])))
    formula_row(form)


def studies() -> None:
    with st.popover("Studies", icon=":material/folder_open:"):
        for name, title in page.titles().items():
            with row(vertical_alignment="center"):
                st.button("Open", f"open {name}", on_click=page.open, args=(name,), size="small")
                st.text(title, width="stretch")
                if not name.startswith("opened"):
                    st.button("Delete", f"delete {name}", on_click=page.delete, args=(name,), size="small")
        upload("Open a study file", "study file", lambda content: page.open(session().shelf.add(content).stem))


def start_row(path: Path | None) -> None:
    with row(vertical_alignment="center"):
        if path and shelf.is_running(path):
            st.button("Stop", on_click=shelf.stop, args=(path,), icon=":material/stop:")
            show.caption("The sweep goes on if you close this tab, and is here when you come back.")
            return
        plan = page.plan()
        stored = page.stored_runs(plan)
        with st.spinner(COMPILING):
            work = [(Setup(cell.recipe, session().attachments(cell.recipe)), plan.runs) for cell in plan.cells]
            seconds = session().memo("estimate", repr(plan), lambda: estimate(work) / CORES)
        size = f"{count(len(plan.cells), 'cell')} × {count(plan.runs, 'run')} = {count(plan.total, 'run')}"
        if (
            st.button(
                "Resume" if 0 < stored < plan.total else "Start",
                type="primary",
                icon=":material/play_arrow:",
                disabled=stored == plan.total,
            )
            or page.starts_itself
        ):
            page.start(plan)
            st.rerun()
        show.caption(
            f"{size}, all done."
            if stored == plan.total
            else f"{size}, which should take up to {duration(seconds * (1 - stored / plan.total))}."
        )


def picture(study: Study, running: bool) -> None:
    race, criterion = page.race(study), form["criterion"]
    if running:
        done = sum(map(len, race.sides))
        st.progress(done / study.plan.total, f"{done:,} of {study.plan.total:,} runs")
    charts = drawing.charts(study.plan, race, criterion)
    show.charts(charts, 265, (study.path, criterion), across=2)
    if len(charts) == drawing.MOST_FACETS:
        show.caption(f"At most {drawing.MOST_FACETS} maps are drawn; the download has every run.")
    show.finding(race.sentence(criterion))


def next_steps(study: Study, race: Race) -> None:
    leaders = race.leaders(form["criterion"], MOST_LEADERS)
    with row():
        names = {index: side.name for index, side in enumerate(race.sides) if len(side)}
        key = f"cells {study.path.stem} {leaders}"
        picked = st.multiselect(
            "Cells", list(names), leaders, names.__getitem__, key, max_selections=8, select_all=False, width="stretch"
        )
        recipes = [study.cells[index].recipe for index in picked]
        runnable = len(picked) >= 2 and not any(recipe.names_code for recipe in recipes)
        about = "The best of many cells is partly luck. Run these again on new seeds, and test them."
        if st.button("Confirm", type="primary", help=about, disabled=not runnable):
            fresh = confirmation(recipes, max(2 * study.plan.runs, 100) if study.plan.runs < 5_000 else study.plan.runs)
            st.switch_page("compare.py", query_params={"source": "chosen", "recipes": spell_recipes(fresh)})
        if st.button("Open in Compare", disabled=not picked):
            compare_cells(study, picked)
        if st.button("Open in the Lab", help="The first two cells.", disabled=not runnable):
            open_in_lab(recipes[0], recipes[1])
        with st.popover("Download", icon=":material/download:"):
            show.download("Runs (CSV)", "runs.csv", lambda: "".join(export.to_csv(study)))
            show.download("Study (SQLite)", "study.sqlite", study.snapshot)
    show.caption(*race.notes)


page = SweepPage()
form = page.form
with row():
    st.title("Which settings work best?", width="stretch")
    studies()
controls()
study = None
with show.failures():
    study = page.study()
left, right = st.columns([3, 1], vertical_alignment="center")
with left, show.failures():
    start_row(study.path if study else None)
if study:
    race, running = page.race(study), shelf.is_running(study.path)
    if form["criterion"] not in race.criteria:
        form.set(criterion=race.criteria[0])
    with right:
        form.widget(
            "criterion", labels={name: CRITERION.choices[name] for name in race.criteria}, label_visibility="collapsed"
        )
    if failure := shelf.failure(study.path):
        show.error(failure)
    if not page.shows(study):
        show.caption(f"The settings above have changed. Below is the earlier study: {page.title(study)}.")
    repeat_while(running, partial(shelf.is_running, study.path), partial(picture, study, running), 0.4)
    if not running:
        next_steps(study, page.race(study))
