"""Checking results that a user brings, for scripts, the command line and the Compare page."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from swarmlens.analysis.many_problems.printed_table import WelchTest
from swarmlens.analysis.many_problems.suite_comparison import POST_HOC_TESTS, SUMMARIES, SuiteComparison
from swarmlens.analysis.one_problem import audit
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.api import figures_and_tables
from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.files import require_safe_output, write_text
from swarmlens.base.settings import Setting
from swarmlens.base.wording import json_number
from swarmlens.display.reports import single_problem as one
from swarmlens.display.reports import suite as several
from swarmlens.display.reports.audit_tables import audit_table
from swarmlens.display.reports.document import Document, Heading, Paragraph
from swarmlens.display.reports.formats import to_notebook_html, to_text, writer_for
from swarmlens.readers import inputs, mappings
from swarmlens.readers.assembling import EVERY, Facts, assemble, overview
from swarmlens.readers.files import load
from swarmlens.readers.hints import HINTS, Hints
from swarmlens.readers.series import Reading
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import sd
from swarmlens.studies.plan import Plan
from swarmlens.studies.schema import deserialise_plan
from swarmlens.studies.study import Study

# fmt: off
NUMERIC_OPTIONS = {
    "tolerance": Setting("Tolerance", "A run succeeds at or below this value, or if no more than this short of "
                         "the target.", "number", -1e300, 1e300, unset="none"),
    "target": Setting("Target", "The optimal value. Without one, values count as errors.",
                      "number", -1e300, 1e300, unset="none"),
    "budget": Setting("Budget", "The evaluations that each run was given.", "number", 1, 1e300, unset="none"),
}
OPTIONS = {
    "control": Setting("Control", "Set this algorithm against the rest, and not all pairs.",
                       "text", 0, 300, unset="all pairs"),
    "optimum": Setting("Optimum", "Special places are the centre, an axis, a diagonal and the boundary.", "choice",
                       choices={"generic": "at a generic place", "special": "at a special place"}, unset="unknown"),
    "generator": Setting("Generator", "The random number generator that was used.", "text", 0, 200, unset="unknown"),
    "word_size": Setting("Word size", "Of its draws and of the floats.", "text", 0, 200, unset="unknown"),
    "summary": Setting("Summary", "What stands for the runs on each of several problems.", "choice", choices=SUMMARIES),
    "post_hoc": Setting("Test of pairs", "Across several problems. Wilcoxon's needs problems that share a scale.",
                        "choice", choices={name: name.capitalize() for name in POST_HOC_TESTS}, noun="post-hoc test"),
}
# fmt: on
DEFAULTS = dict.fromkeys(OPTIONS) | {"summary": "mean", "post_hoc": "sign"}
Data = pd.DataFrame | Mapping[str, Any] | str | Path


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """What `compare` returns. Print it, or use `verdict`, `figures`, `tables`, `to_dict` and `report`."""

    _suite: SuiteComparison
    _told: list[str]
    _plan: Callable[[], Plan | None]  # of a sweep
    _own: list[Runs]

    @cached_property
    def figures(self) -> Mapping[str, Any]:
        """Plotly figures, by name."""
        return figures_and_tables.figures(self._suite, self._plan(), self._own)

    @cached_property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        return figures_and_tables.tables(self._suite)

    def __repr__(self) -> str:
        return f"{self._told[0]} {self.verdict}"

    def _repr_html_(self) -> str:
        """A large suite shows its verdict and its ranks. The report has the rest."""
        suite = self._suite
        blocks = (
            one.comparison_summary(suite.only_comparison_of_runs)
            if suite.only_comparison_of_runs
            else several.brief_suite_summary(suite)
        )
        more = f"Figures: {', '.join(self.figures) or 'none'}. Tables: {', '.join(self.tables)}."
        return to_notebook_html([Paragraph(self._told[0]), *blocks, Paragraph(more)])

    @property
    def verdict(self) -> str:
        return str(self._suite.verdict)

    def to_dict(self) -> dict[str, Any]:
        """What `swarmlens compare --json` prints."""
        suite, problems = self._suite, self._suite.problems
        said: dict[str, Any] = {"verdict": self.verdict, "winner": suite.verdict.winner, "understood": self._told}
        said["audit"] = {
            question: audit.answer_over_problems(problems, answer)._asdict()
            for question, answer in audit.QUESTIONS.items()
        }
        if suite.anytime.timed_problems and not suite.only_comparison:
            said["lead"] = suite.anytime.lead.sentence
        if suite.printed_table.tests:
            said["unsupported_marks"] = [
                {"problem": test.problem, "algorithm": test.a.name} for test in suite.printed_table.unsupported_tests
            ]
        found = {
            name: _problem_dict(each, [test for test in suite.printed_table.tests if test.problem == name])
            for name, each in problems.items()
        }
        if suite.only_comparison:
            return next(iter(found.values())) | said
        return {
            "friedman": _friedman_dict(suite),
            "problems": found,
        } | said

    def report(self, path: str | Path) -> None:
        """Write it as .html, .md or .tex."""
        require_safe_output(Path(path))
        write_text(Path(path), writer_for(Path(path))(findings_document(self._suite, self._told)))

    def __str__(self) -> str:
        summary = (
            one.comparison_summary(only)
            if (only := self._suite.only_comparison_of_runs)
            else several.suite_summary(self._suite)
        )
        rows = audit_table(self._suite.problems).rows
        findings = [Paragraph(f"{found} {advice}", f"[{state}] {question}") for question, state, found, advice in rows]
        if any(state == "unknown" for _, state, _, _ in rows):
            findings.append(
                Paragraph("State what the files do not with --budget, --optimum, --generator, --word-size.")
            )
        return to_text([*map(Paragraph, self._told), *summary, Heading("Audit"), *findings])


def findings_document(suite: SuiteComparison, told: list[str]) -> Document:
    title, blocks = (
        one.comparison_report(only) if (only := suite.only_comparison_of_runs) else several.suite_report(suite)
    )
    return Document(title, [*blocks, Heading("What was read"), *map(Paragraph, told)])


def compare(data: Data | Sequence[Data], *, maximise: bool = False, explored: bool = False, **options: Any) -> Findings:
    """Compare results from any optimisers: frames, files, folders, or lists of values by name.

    The options are the flags of `swarmlens compare`. `tolerance` and `target` may be dictionaries by problem, and
    `budget` by algorithm.
    """
    if unknown := options.keys() - {*NUMERIC_OPTIONS, *OPTIONS, *HINTS, "minimise"}:
        raise InputError(f"There is no option called {quote_value(min(unknown))}.")
    if maximise and options.get("minimise"):
        raise InputError("The values cannot be both maximised and minimised.")
    higher = True if maximise else False if options.get("minimise") else None
    given = list(data) if isinstance(data, list | tuple) else [data]
    given = [mappings.as_table(each) if isinstance(each, Mapping) else each for each in given]
    named = [(str(name), values) for each in given if isinstance(each, Mapping) for name, values in each.items()]
    listed = [mappings.as_series(name, values) for name, values in named if not isinstance(values, pd.DataFrame)]
    frames = {f"frame {n}": each for n, each in enumerate(given, 1) if not isinstance(each, str | Path | Mapping)}
    frames |= {name: values for name, values in named if isinstance(values, pd.DataFrame)}
    certain = (
        {"decimal": "point", "header": "yes", "last_rows": 0}
        if frames and not any(isinstance(each, str | Path) for each in given)
        else {}
    )
    hints = Hints(**certain | {name: options[name] for name in HINTS if options.get(name) is not None})  # type: ignore[arg-type]
    readings = [
        Reading(listed),
        *(inputs.read_frame(frame, name, hints, name in dict(named)) for name, frame in frames.items()),
    ]
    files = load([Path(each) for each in given if isinstance(each, str | Path)])
    if files or not any(each.series for each in readings):
        readings.append(inputs.read(files, hints))
    whole = Reading([one for each in readings for one in each.series], [one for each in readings for one in each.told])
    suite, told = build_comparison(whole, hints, higher, explored, options)
    return Findings(
        suite,
        told,
        partial(_plan_of, given),
        [each.sample.runs for each in whole.series if each.sample.runs is not None],
    )


def _plan_of(given: list[Any]) -> Plan | None:
    """If all that was given is one sweep."""
    first, *others = given
    with suppress(InputError):
        if isinstance(first, pd.DataFrame) and "plan" in first.attrs and not others:
            return deserialise_plan(*first.attrs["plan"])
        if isinstance(first, str | Path) and not others:
            return Study(first).plan
    return None


def build_comparison(
    reading: Reading, hints: Hints, maximise: bool | None, explored: bool, options: Mapping[str, Any]
) -> tuple[SuiteComparison, list[str]]:
    """And what to tell the user about how the files were understood."""
    chosen = {
        name: setting.validate(DEFAULTS[name] if options.get(name) is None else str(options[name]))
        for name, setting in OPTIONS.items()
    }
    summary, post_hoc = chosen.pop("summary"), chosen.pop("post_hoc")
    figures: dict[str, Any] = {}
    for name, setting in NUMERIC_OPTIONS.items():
        named = options[name] if isinstance(options.get(name), Mapping) else {EVERY: options.get(name)}
        figures[name] = {
            str(key): checked for key, value in named.items() if (checked := setting.validate(value)) is not None
        }
    problems, told = assemble(reading, hints, Facts(maximise=maximise, explored=explored, **figures, **chosen))
    return SuiteComparison(problems, summary, post_hoc), [overview(problems), *_briefly(reading.told), *told]


def _briefly(told: list[str]) -> list[str]:
    """Files that were read alike are told once."""
    alike: dict[str, list[str]] = {}
    for sentence in told:
        where, _, how = sentence.partition("': ")
        alike.setdefault(how or where, []).append(sentence)
    return [found[0] + (f" Likewise {len(found) - 1:,} more." if len(found) > 1 else "") for found in alike.values()]


def _problem_dict(comparison: Comparison, printed: list[WelchTest]) -> dict[str, Any]:
    algorithms = {
        side.name: {
            "runs": len(side),
            "missing": side.missing_count,
            "mean": json_number(side.mean_value),
            "median": json_number(side.median.value),
            "sd": json_number(side.sample.printed.sd if side.sample.printed else sd(side.values)),
            "successes": None if side.successes is None else side.success_count,
        }
        for side in comparison.sides
    }
    for side in comparison.sides:
        algorithms[side.name] |= (
            {"running_time": json_number(side.expected_running_time.value)} if side.expected_running_time else {}
        )
    pairs = []
    for pair in comparison.pairs:
        tested, winner = comparison.allows_tests and not pair.untestable_reason, comparison.winner(pair)
        pairs.append({
            "a": pair.a.name,
            "b": pair.b.name,
            "mann_whitney_u": pair.mann_whitney[0] if tested else None,
            "mann_whitney_p": pair.mann_whitney[1].p if tested else None,
            "fisher_p": pair.tests["success"].p if tested and "success" in pair.criteria else None,
            "holm_p": {name: comparison.holm_p_values[pair, name] for name in pair.criteria} if tested else None,
            "criteria_disagree": pair.criteria_disagree,
            "winner": None if winner is None else winner.name,
        })  # fmt: skip
        for test in (test for test in printed if {test.a, test.b} == {pair.a, pair.b}):
            pairs[-1] |= {
                "welch_p": test.p,
                "holm_p": {"mean": test.holm_p},
                "winner": test.winner.name if test.winner else None,
            }
    return {"algorithms": algorithms, "pairs": pairs}


def _friedman_dict(suite: SuiteComparison) -> dict[str, Any] | None:
    if not suite.is_rankable:
        return None
    ranks = {"problems": len(suite.costs), "mean_ranks": dict(zip(suite.names, suite.mean_ranks.tolist(), strict=True))}
    pairs = [
        {
            "a": suite.names[a],
            "b": suite.names[b],
            "p": p,
            "winner": suite.names[a] if suite.beats[a, b] else suite.names[b] if suite.beats[b, a] else None,
        }
        for (a, b), (p, _) in zip(suite.pairs, suite.pair_tests, strict=True)
        if suite.is_planned
    ]
    return {
        "statistic": suite.friedman[0],
        "p": suite.friedman[1].p if suite.is_planned else None,
        **ranks,
        "pairs": pairs,
    }
