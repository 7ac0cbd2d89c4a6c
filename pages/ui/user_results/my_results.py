"""The Compare page for results that a user brings."""

from collections.abc import Container
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from swarmlens.analysis.many_problems.suite_comparison import SuiteComparison
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.api import compare
from swarmlens.base.errors import InputError
from swarmlens.base.wording import format_number
from swarmlens.display.reports.document import Paragraph
from swarmlens.readers import inputs
from swarmlens.readers.assembling import EVERY
from swarmlens.readers.files import InputFile
from swarmlens.readers.hints import HINTS, Ambiguous, Hints
from swarmlens.readers.series import Preview, Reading, Series
from swarmlens.results.runs import Runs
from ui import show
from ui.controls import grids
from ui.controls.form import Form, choice_field, row
from ui.controls.recipes import FOLD_WIDTH
from ui.user_results import roles
from ui.views import suite as suite_view
from ui.visitor.session import redraw, session

FIELDS = {
    **{name: (setting, None) for name, setting in HINTS.items()},
    **{name: (setting, compare.DEFAULTS[name]) for name, setting in compare.OPTIONS.items()},
    **{name: (compare.NUMERIC_OPTIONS[name], None) for name in ("target", "budget")},
    "better": choice_field("Better is", "Unless you say, lower is better, except for names such as accuracy and hypervolume.",
                     auto="auto", lower="lower", higher="higher"),
}  # fmt: skip


_BY_PROBLEM = ("target", "tolerance")
_KNOWN = ("budget", "optimum", "generator", "word_size", "count")


def remembered_answers() -> dict[str, Any]:
    """What the user last said about the files that the session holds."""
    return st.session_state.get("said", {})


def forget_answers(form: Form) -> None:
    """They were about other files."""
    form.set(**dict.fromkeys([*HINTS, "control"]))
    st.session_state["by problem"] = {}


def _facts(form: Form, problems: list[str]) -> None:
    typed = st.session_state.setdefault("by problem", {})  # by problem and column
    own = [f"{name} {cell} on {problem}" for (problem, name), cell in typed.items() if cell]

    def take(cells: grids.Columns) -> None:
        typed.update({(problem, name): "" for problem in problems for name in cells})
        typed.update(
            {(problem, name): cell for name in cells for problem, cell in zip(problems, cells[name], strict=False)}
        )
        redraw()

    with form.fold("What else is known", _KNOWN, own, help="The audit asks for these."):
        with st.container(horizontal=True, width=FOLD_WIDTH):
            for name in _KNOWN:
                form.widget(name, width=250)
        if len(problems) > 1:
            st.caption("A target or tolerance for single problems:")
            columns = {
                name: grids.trim_cells([typed.get((each, name), "") for each in problems]) for name in _BY_PROBLEM
            }
            grids.editable_grid(form, "figures", columns, take, rows=problems)


def _reading(hints: Hints) -> tuple[Reading | InputError, dict[str, str], list[Preview]]:
    """And why the files that are left out cannot be read, and the top of the first table."""
    held, refused, previews = session(), dict[str, str](), list[Preview]()
    files = [InputFile(*each) for each in held.files.items()]

    def read() -> Reading | InputError:
        try:
            return inputs.read(files, hints, refused, previews)
        except InputError as question:
            return question

    return held.memo("reading", (tuple(files), hints), lambda: (read(), refused, previews))


def _judge(
    form: Form, own: list[Runs], hints: Hints, read: Reading, problems: Container[str] = ()
) -> tuple[SuiteComparison, list[str]]:
    """With the figures that were typed for these single problems."""
    options: dict[str, Any] = {name: form[name] for name in (*compare.OPTIONS, "budget")}
    options |= {name: {EVERY: form[name]} for name in _BY_PROBLEM}
    for (problem, name), cell in st.session_state.get("by problem", {}).items():
        if cell and problem in problems:
            options[name][problem] = grids.parse_number(cell, f"The {name} of {problem}")
    higher = {"higher": True, "lower": False}.get(form["better"])
    choices, percentile = (higher, form["count"] == "explored", options), form["percentile"]

    def judge() -> tuple[SuiteComparison, list[str]]:
        suite, told = compare.build_comparison(
            Reading([*map(inputs.own_series, own), *read.series], read.told), hints, *choices
        )
        problems = {name: replace(each, percentile=percentile) for name, each in suite.problems.items()}
        return replace(suite, problems=problems), told

    key = tuple(session().files.items()), hints, repr(choices), percentile, [(one.recipe, one.planned) for one in own]
    return session().memo("judged" if problems else "as filed", key, judge)


def show_results(form: Form, own: list[Runs]) -> None:
    own_only = ("count", "tolerance") * bool(form["recipes"])  # then these are about our runs, and not about the files
    st.session_state.said = remembered_answers() | {
        name: form.values[name] for name in ("count", "tolerance", *FIELDS) if name not in own_only
    }
    if not session().files:
        show.finding(
            "Text or workbooks with a column an algorithm, or a row a run; a paper's table, also in LaTeX; "
            "CEC matrices; zipped folders of COCO or IOHprofiler; Optuna's trials; swarmlens's own runs and studies. "
            "Files stay on this server, and only for your visit.",
            "Upload or paste the runs to set beside ours." if own else "Upload or paste your results.",
        )
        return
    controls, suite, filed = row(), None, dict[str, Comparison]()
    hints, previews, series = Hints(), list[Preview](), list[Series]()
    try:
        with st.spinner("Reading."):
            hints = Hints(**{name: form[name] for name in HINTS})
            read, refused, previews = _reading(hints)
            if isinstance(read, InputError):
                raise read
            series = read.series
            for why in refused.values():
                show.error(f"{why} That file is left out.")
            if read.series:
                filed = dict(_judge(form, own, hints, read)[0].problems)  # which tests nothing yet
                st.session_state.problems = list(filed)
                suite, told = _judge(form, own, hints, read, filed)
    except Ambiguous as question:
        roles.question(form, question, previews, hints)
    except InputError as refusal:
        show.error(refusal)
    with controls:
        form.widget("better", width=100)
        for name in ("tolerance", "target"):  # what the files say is in force until another is typed
            stated = {getattr(each, name) for each in filed.values()}
            placeholder = "several" if len(stated) > 1 else format_number(*stated) if stated - {None} else "none"
            form.widget(name, width=110, placeholder=placeholder)
        names = {name: name for name in suite.names} if suite else {}
        form.widget("control", labels={None: "all pairs"} | names, width=160)
        if suite and not suite.only_comparison:
            form.widget("summary", width=140)
            form.widget("post_hoc", width=125)
        form.widget("percentile", width=90)
        if form.values["runs"] or any(each.sample.printed for each in series):
            form.widget("runs", width=190)
        roles.editor(form, hints, previews, series)
        _facts(form, st.session_state.get("problems", []))  # also when a figure there is the reason for a refusal
        if suite:
            show.report_menu(partial(compare.findings_document, suite, told), next(iter(suite.problems.values())))
    if suite:
        show.blocks([Paragraph(told[0], "Understood:")])
        show.caption(*told[1:])
        with st.spinner("Testing."):
            (suite_view.one if suite.only_comparison_of_runs else suite_view.show_suite)(
                suite, next(iter(suite.problems))
            )
