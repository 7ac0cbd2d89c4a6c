"""Reading, comparing and showing the result files that a visitor has brought to the Compare page.

The visitor can tell us more about the files. *Hints* say how a file is to be read, such as which column names the
algorithm. Other *answers* say what the files leave out, such as the tolerance or whether higher values are better.
The files can also be set beside *our runs*, which swarmlens has made from recipes.
"""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

import streamlit as st

from swarmlens.analysis.many_problems.suite_comparison import SuiteComparison
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.api import compare
from swarmlens.api.findings import findings_document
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
from ui.views.suite import show_problem, show_suite
from ui.visitor.session import redraw, session

FIELDS = {
    **{name: (setting, None) for name, setting in HINTS.items()},
    **{name: (setting, compare.DEFAULTS[name]) for name, setting in compare.OPTIONS.items()},
    **{name: (compare.NUMERIC_OPTIONS[name], None) for name in ("target", "budget")},
    "better": choice_field(
        "Better is",
        "Unless you say, lower is better, except for names such as accuracy and hypervolume.",
        auto="auto",
        lower="lower",
        higher="higher",
    ),
}

_PER_PROBLEM_FIELDS = ("target", "tolerance")  # a grid can give these another value for each problem
_AUDIT_FIELDS = ("budget", "optimum", "generator", "word_size", "count")
_MAXIMISE_BY_CHOICE = {"auto": None, "lower": False, "higher": True}  # for the field `better`

# The keys of what is kept in Streamlit's session state.
_ANSWERS_KEY = "said"  # the values of the fields, as they were when the files were last on show
_PROBLEMS_KEY = "problems"  # the names of the problems that the files had when they could last be read
_GRID_KEY = "by problem"  # the text in each cell of the grid, by (problem, field)


class _ReadFiles(NamedTuple):
    """What came of reading the session's files."""

    outcome: Reading | InputError  # the results in them, or the refusal or question that stopped the reading
    refusals: dict[str, str]  # why each file that is left out cannot be read, by its name
    previews: list[Preview]  # the top of the first table, if there is one


class _Findings(NamedTuple):
    """The comparison of the results, and how they were understood."""

    suite: SuiteComparison
    notes: list[str]  # an overview first, and then the details


@dataclass
class _Analysis:
    """What is known about the files. A question or a refusal leaves the later fields empty.

    The controls are drawn from whatever is known, because the visitor needs them most when something is wrong.
    """

    hints: Hints = field(default_factory=Hints)
    previews: list[Preview] = field(default_factory=list)
    series: list[Series] = field(default_factory=list)
    problems: dict[str, Comparison] = field(default_factory=dict)  # without the figures from the grid
    findings: _Findings | None = None


def remembered_answers() -> dict[str, Any]:
    """Return the values of the fields about the session's files, as they were when those files were last on show."""
    return st.session_state.get(_ANSWERS_KEY, {})


def _remember_answers(form: Form) -> None:
    """Keep the values of the fields about the files, for when the visitor comes back from another source of runs."""
    names = list(FIELDS)
    if not form["recipes"]:  # otherwise these two are about our runs, and not about the files
        names = ["count", "tolerance", *names]
    st.session_state[_ANSWERS_KEY] = remembered_answers() | {name: form.values[name] for name in names}


def forget_hints(form: Form) -> None:
    """Clear the answers that fit only certain files: the hints, the control algorithm, and the grid."""
    form.set(**dict.fromkeys([*HINTS, "control"], None))
    st.session_state[_GRID_KEY] = {}


def forget_all_answers(form: Form) -> None:
    """Clear all that the visitor has said about their files, when none is left. Our runs stay."""
    recipes = form["recipes"]
    form.reset(source="files", recipes=recipes, count=form["count"] if recipes else "planned")
    st.session_state[_ANSWERS_KEY] = {}
    st.session_state[_PROBLEMS_KEY] = []
    st.session_state[_GRID_KEY] = {}


def show_results(form: Form, our_runs: list[Runs]) -> None:
    """Compare the results in the session's files with each other and with our runs, and show that with its controls."""
    _remember_answers(form)
    if not session().files:
        show.finding(
            "Text or workbooks with a column an algorithm, or a row a run; a paper's table, also in LaTeX; "
            "CEC matrices; zipped folders of COCO or IOHprofiler; Optuna's trials; swarmlens's own runs and studies. "
            "Files stay on this server, and only for your visit.",
            "Upload or paste the runs to set beside ours." if our_runs else "Upload or paste your results.",
        )
        return

    controls_row = row()  # it stands first on the page, but what it holds depends on the files
    analysis = _analyse(form, our_runs)
    with controls_row:
        _draw_controls(form, analysis)
    if analysis.findings:
        _show_findings(analysis.findings)


def _analyse(form: Form, our_runs: list[Runs]) -> _Analysis:
    """Read and compare the files as far as that can be done. Show any question or error that arises."""
    analysis = _Analysis()
    try:
        with st.spinner("Reading."):
            analysis.hints = Hints(**{name: form[name] for name in HINTS})
            reading, refusals, analysis.previews = _read_files(analysis.hints)
            if isinstance(reading, InputError):
                raise reading
            analysis.series = reading.series
            for reason in refusals.values():
                show.error(f"{reason} That file is left out.")

            if reading.series:
                # The grid may have cells for problems of files that are gone, so the problems are found first.
                # That costs little, since a comparison tests nothing until it is asked.
                analysis.problems = dict(_compare(form, our_runs, analysis.hints, reading).suite.problems)
                st.session_state[_PROBLEMS_KEY] = list(analysis.problems)
                analysis.findings = _compare(form, our_runs, analysis.hints, reading, analysis.problems)
    except Ambiguous as question:
        roles.ask_question(form, question, analysis.previews, analysis.hints)
    except InputError as refusal:
        show.error(refusal)
    return analysis


def _read_files(hints: Hints) -> _ReadFiles:
    """Read the session's files. The result, even a refusal, is kept until the files or the hints change."""
    files = [InputFile(name, content) for name, content in session().files.items()]

    def read() -> _ReadFiles:
        """Read the files. A refusal is returned and not raised, so that it can be kept too."""
        refusals: dict[str, str] = {}  # the reader fills these two as it goes
        previews: list[Preview] = []
        try:
            return _ReadFiles(inputs.read(files, hints, refusals, previews), refusals, previews)
        except InputError as refusal:
            return _ReadFiles(refusal, refusals, previews)

    return session().memo("reading", (tuple(files), hints), read)


def _compare(
    form: Form, our_runs: list[Runs], hints: Hints, reading: Reading, grid_problems: Container[str] = ()
) -> _Findings:
    """Compare our runs and the results in the files, with the grid's figures for the problems in `grid_problems`."""
    options = _comparison_options(form, grid_problems)
    maximise = _MAXIMISE_BY_CHOICE[form["better"]]
    is_explored = form["count"] == "explored"
    percentile = form["percentile"]

    def build_findings() -> _Findings:
        """Compare all results, with our runs first, and give each problem the chosen percentile."""
        all_series = [*map(inputs.own_series, our_runs), *reading.series]
        notes_on_reading = reading.told
        suite, notes = compare.build_comparison(
            Reading(all_series, notes_on_reading), hints, maximise, is_explored, options
        )
        problems = {name: replace(comparison, percentile=percentile) for name, comparison in suite.problems.items()}
        return _Findings(replace(suite, problems=problems), notes)

    files = tuple(session().files.items())
    our_recipes = [(runs.recipe, runs.planned) for runs in our_runs]
    options_text = repr(options)  # a cell may give NaN, which as a number would never equal the last key's
    key = (files, hints, maximise, is_explored, options_text, percentile, our_recipes)
    # A rerun compares twice, without the grid's figures and with them. Each result is kept under its own name.
    return session().memo("judged" if grid_problems else "as filed", key, build_findings)


def _comparison_options(form: Form, grid_problems: Container[str]) -> dict[str, Any]:
    """Return the options of `swarmlens.compare` that the visitor has set. Targets and tolerances go by problem."""
    options: dict[str, Any] = {name: form[name] for name in (*compare.OPTIONS, "budget")}
    for name in _PER_PROBLEM_FIELDS:
        options[name] = {EVERY: form[name]}  # holds for each problem that has no figure of its own in the grid
    for (problem, name), cell in st.session_state.get(_GRID_KEY, {}).items():
        if cell and problem in grid_problems:
            options[name][problem] = grids.parse_number(cell, f"The {name} of {problem}")
    return options


def _draw_controls(form: Form, analysis: _Analysis) -> None:
    """Draw the controls that suit what is known about the files."""
    suite = analysis.findings.suite if analysis.findings else None
    comparisons = analysis.problems.values()

    form.widget("better", width=100)
    form.widget("tolerance", width=110, placeholder=_placeholder(comparison.tolerance for comparison in comparisons))
    form.widget("target", width=110, placeholder=_placeholder(comparison.target for comparison in comparisons))

    control_labels: dict[str | None, str] = {None: "all pairs"}
    if suite:
        control_labels |= {name: name for name in suite.names}
    form.widget("control", labels=control_labels, width=160)

    has_several_problems = suite is not None and not suite.only_comparison
    if has_several_problems:  # these two controls are about the ranks across them
        form.widget("summary", width=140)
        form.widget("post_hoc", width=125)
    form.widget("percentile", width=90)
    # A paper's table prints a mean in place of the runs, so the visitor must say how many runs there were.
    has_printed_means = any(series.sample.printed for series in analysis.series)
    if form.values["runs"] or has_printed_means:
        form.widget("runs", width=190)

    roles.hints_fold(form, analysis.hints, analysis.previews, analysis.series)
    # The problems come from the session state, so that the grid stays when one of its cells is the cause of a refusal.
    _known_facts_fold(form, st.session_state.get(_PROBLEMS_KEY, []))

    if analysis.findings:
        suite, notes = analysis.findings
        first_comparison = next(iter(suite.problems.values()))
        show.report_menu(partial(findings_document, suite, notes), first_comparison)


def _placeholder(figures: Iterable[float | None]) -> str:
    """Return what an empty box shows of the problems' own targets or tolerances, which hold until another is typed."""
    distinct = set(figures)
    if len(distinct) > 1:
        return "several"
    figure = next(iter(distinct), None)
    return "none" if figure is None else format_number(figure)


def _known_facts_fold(form: Form, problems: list[str]) -> None:
    """Draw the popover for facts that the files leave out, such as the budget and the generator.

    The audit needs them, which is the checklist of how the experiment was made. With several problems, the popover
    also has a grid for each problem's target and tolerance.
    """
    cells: dict[tuple[str, str], str] = st.session_state.setdefault(_GRID_KEY, {})
    notes_beside_popover = [f"{name} {cell} on {problem}" for (problem, name), cell in cells.items() if cell]
    with form.fold("What else is known", _AUDIT_FIELDS, notes_beside_popover, help="The audit asks for these."):
        with st.container(horizontal=True, width=FOLD_WIDTH):
            for name in _AUDIT_FIELDS:
                form.widget(name, width=250)
        if len(problems) > 1:
            st.caption("A target or tolerance for single problems:")
            _figures_grid(form, problems, cells)


def _figures_grid(form: Form, problems: list[str], cells: dict[tuple[str, str], str]) -> None:
    """Draw the grid with a target and a tolerance for each problem. Edits are written into `cells`."""

    def on_edit(edited: grids.Columns) -> None:
        """Store the text of every cell by its problem and its field, and draw the page again."""
        for problem, *row_cells in zip_longest(problems, *edited.values(), fillvalue=""):
            for name, cell in zip(edited, row_cells, strict=True):
                cells[problem, name] = cell
        redraw()  # this rerun has made its comparison with the old figures

    columns = {}
    for name in _PER_PROBLEM_FIELDS:
        columns[name] = grids.trim_cells([cells.get((problem, name), "") for problem in problems])
    grids.editable_grid(form, "figures", columns, on_edit, rows=problems)


def _show_findings(findings: _Findings) -> None:
    """Show how the files were understood, and then the comparison on their one problem or across all of them."""
    suite = findings.suite
    overview, *details = findings.notes
    show.blocks([Paragraph(overview, "Understood:")])
    show.caption(*details)

    first_problem = next(iter(suite.problems))
    with st.spinner("Testing."):
        if suite.only_comparison_of_runs:  # there is one problem, and it has real runs to show
            show_problem(suite, first_problem)
        else:
            show_suite(suite, first_problem)
