"""The Compare page for results that a user brings."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from swarmlens.analysis.suite import Suite
from swarmlens.api import checking
from swarmlens.base.errors import InputError
from swarmlens.base.wording import figure
from swarmlens.display.charts.ranks import rank_diagram
from swarmlens.display.reports import suite as several
from swarmlens.display.reports.document import Paragraph, Table
from swarmlens.display.reports.formats import markdown_text
from swarmlens.display.reports.rules import audit_table, rules_table
from swarmlens.readers import inputs
from swarmlens.readers.assembling import EVERY
from swarmlens.readers.hints import HINTS, Ambiguous, Hints
from swarmlens.readers.series import Reading
from swarmlens.results.runs import Runs
from ui import comparison as view
from ui import show
from ui.form import Form, choice, row
from ui.session import session

FIELDS = {
    **{name: (setting, None) for name, setting in HINTS.items()},
    **{name: (setting, checking.DEFAULTS[name]) for name, setting in checking.OPTIONS.items()},
    **{name: (checking.FIGURES[name], None) for name in ("target", "budget")},
    "better": choice("Better is", "Errors and costs are minimised; accuracy and hypervolume are maximised.",
                     lower="lower", higher="higher"),
}  # fmt: skip
KEPT_BYTES = 200 * 2**20


def _forget_answers(form: Form) -> None:
    """They were about other files."""
    form.set(**dict.fromkeys([*HINTS, "control"]))
    st.session_state["by problem"] = {}


def uploads(form: Form) -> None:
    """Uploads move to the session at once, where a trip to another page does not lose them."""
    held, key = session(), f"results {st.session_state.setdefault('uploads', 0)}"

    def arrived() -> None:
        files = dict(held.files)
        for file in st.session_state[key] or []:
            name, content = file.name, file.getvalue()
            while files.get(name, content) != content:  # the same name from another folder
                name = f"{len(files) + 1}/{name}"
            files[name] = content
        st.session_state["too much"] = sum(map(len, files.values())) > KEPT_BYTES
        held.files = held.files if st.session_state["too much"] else files
        st.session_state.uploads += 1

    def pasted() -> None:
        held.pasted = st.session_state.pasted
        _forget_answers(form)

    def clear() -> None:
        held.files, held.pasted = {}, ""
        form.reset(source="files", recipes=form["recipes"], count=form["count"] if form["recipes"] else "planned")
        _forget_answers(form)

    with row(vertical_alignment="center", gap="small"):
        st.file_uploader(
            "Result files",
            accept_multiple_files=True,
            key=key,
            on_change=arrived,
            label_visibility="collapsed",
            width="stretch",
        )
        with st.popover("Paste", icon=":material/content_paste:"):
            st.session_state.pasted = held.pasted
            st.text_area(
                "Cells copied from a spreadsheet", key="pasted", on_change=pasted, height=220, max_chars=5 * 10**6
            )
            st.button("Use these cells")
        st.button("Clear", icon=":material/delete:", on_click=clear, disabled=not (held.files or held.pasted))
    if st.session_state.pop("too much", False):
        show.error(f"Together the files would be past the limit of {KEPT_BYTES >> 20} MB, so the last were not taken.")


def _corrections(form: Form) -> None:
    with st.popover("Read differently"), st.container(horizontal=True):
        for name in HINTS:
            form.widget(name, width=250)


def _facts(form: Form, suite: Suite) -> None:
    with st.popover("What else is known", help="The audit asks for these."):
        with st.container(horizontal=True):
            for name in ("budget", "optimum", "generator", "word_size", "count"):
                form.widget(name, width=200)
        if len(suite.problems) > 1:
            _by_problem(list(suite.problems))


def _by_problem(problems: list[str]) -> None:
    kept = st.session_state.setdefault("by problem", {})
    cells = {name: [kept.get(problem, {}).get(name) for problem in problems] for name in ("target", "tolerance")}

    def edited() -> None:
        for index, changes in st.session_state["figures"]["edited_rows"].items():
            kept.setdefault(problems[int(index)], {}).update(changes)

    st.caption("A target or tolerance for single problems:")
    columns = {name: st.column_config.NumberColumn(format="%g") for name in cells}
    st.data_editor(
        pd.DataFrame(cells, index=problems, dtype=float),
        key="figures",
        on_change=edited,
        column_config=columns,
        disabled=["_index"],
    )


def _judge(form: Form, own: list[Runs]) -> tuple[Suite, list[str]]:
    held, hints = session(), Hints(**{name: form[name] for name in HINTS})
    files = [inputs.InputFile(*each) for each in held.files.items()]
    files += [inputs.InputFile("pasted cells", held.pasted.encode(errors="replace"))] * bool(held.pasted.strip())
    read = held.memo("reading", (tuple(files), hints), lambda: inputs.read(files, hints))
    reading = Reading([*map(inputs.own_series, own), *read.series], read.told)
    options: dict[str, Any] = {name: form[name] for name in (*checking.OPTIONS, "budget")}
    for name in ("target", "tolerance"):
        by_problem = {problem: each.get(name) for problem, each in st.session_state.get("by problem", {}).items()}
        options[name] = {EVERY: form[name]} | by_problem
    choices = (form["better"] == "higher", form["count"] == "explored", options)
    key = (tuple(files), hints, repr(choices), tuple((runs.recipe, runs.planned) for runs in own))
    return held.memo("judged", key, lambda: checking.judge(reading, hints, *choices))


def results(form: Form, own: list[Runs]) -> None:
    if not (session().files or session().pasted.strip()):
        show.finding(
            "CSV, text or XLSX with a column an algorithm, or a row a run; tables of problems by algorithms; "
            "CEC matrices; zipped IOHprofiler folders; swarmlens's own runs and studies. "
            "Files stay on this server, and only for your visit.",
            "Upload or paste the runs to set beside ours." if own else "Upload or paste your results.",
        )
        return
    controls, suite = row(), None
    try:
        with st.spinner("Reading."):
            suite, told = _judge(form, own)
    except Ambiguous as question:
        show.warning(f"{question.cause}. Which is meant?")
        with row():
            for answer in question.answers:
                label = markdown_text(HINTS[question.hint].choices.get(answer, answer))
                st.button(label, f"answer {answer}", on_click=form.set, kwargs={question.hint: answer})
    except InputError as refusal:
        show.error(refusal)
    with controls:
        form.widget("better", width=100)
        for name in ("tolerance", "target"):  # what the files say is in force until another is typed
            stated = {getattr(each, name) for each in suite.problems.values()} - {None} if suite else set()
            placeholder = "several" if len(stated) > 1 else figure(*stated) if stated else "none"
            form.widget(name, width=110, placeholder=placeholder)
        names = {name: name for name in suite.names} if suite else {}
        form.widget("control", labels={None: "all pairs"} | names, width=160)
        if suite and len(suite.problems) > 1:
            form.widget("summary", width=140)
            form.widget("post_hoc", width=125)
        elif suite:
            form.widget("percentile", width=100)
        _corrections(form)
        if suite:
            _facts(form, suite)
            show.report_menu(partial(checking.document, suite, told), next(iter(suite.problems.values())))
    if suite:
        show.blocks([Paragraph(told[0], "Understood:")])
        show.caption(*told[1:])
        with st.spinner("Testing."):
            (_several if len(suite.problems) > 1 else _one)(form, suite, next(iter(suite.problems)))


def _one(form: Form, suite: Suite, problem: str) -> None:
    comparison = suite.problems[problem]
    if form["percentile"] != comparison.percentile:
        comparison = replace(comparison, percentile=form["percentile"])
    view.verdict_and_why(comparison)
    view.pictures(comparison)
    view.numbers(comparison)


def _several(form: Form, suite: Suite, first: str) -> None:
    st.html(show.verdict_html(suite.verdict, suite.names))
    if suite.rankable:
        show.chart(rank_diagram(suite), 90 + 30 * len(suite.names), revision=id(suite))
    across, audit, single = st.tabs(["The paper's table", "Audit", "One problem"], key="suite", on_change="rerun")
    if across.open:
        with across:
            show.blocks(block for block in several.summary(suite)[1:] if isinstance(block, Table | Paragraph))
    elif audit.open:
        with audit:
            show.blocks([audit_table(suite.problems), rules_table(suite.problems, suite.tested)])
    else:
        with single:
            _one(form, suite, st.selectbox("Problem", list(suite.problems), width=300) or first)
