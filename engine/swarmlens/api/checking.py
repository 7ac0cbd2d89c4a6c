"""Checking results that a user brings, for scripts, the command line and the Compare page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from swarmlens.analysis import audit
from swarmlens.analysis.comparison import Comparison
from swarmlens.analysis.sample import Sample
from swarmlens.analysis.suite import POST_HOC, SUMMARIES, Suite
from swarmlens.analysis.verdict import Verdict, verdict
from swarmlens.base.errors import InputError, quoted
from swarmlens.base.files import check_output, write_text
from swarmlens.base.settings import Setting
from swarmlens.base.wording import json_number
from swarmlens.display.reports import report as one
from swarmlens.display.reports import suite as several
from swarmlens.display.reports.document import Document, Heading, Paragraph
from swarmlens.display.reports.formats import format_of, to_text
from swarmlens.display.reports.rules import audit_table
from swarmlens.readers import inputs
from swarmlens.readers.assembling import EVERY, Facts, assemble, overview
from swarmlens.readers.hints import HINTS, Hints
from swarmlens.readers.series import Reading, Series
from swarmlens.stats.estimates import sd

# fmt: off
FIGURES = {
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
                        "choice", choices={name: name.capitalize() for name in POST_HOC}, noun="post-hoc test"),
}
# fmt: on
DEFAULTS = dict.fromkeys(OPTIONS) | {"summary": "mean", "post_hoc": "sign"}
Data = pd.DataFrame | Mapping[str, Sequence[float]] | str | Path


@dataclass(frozen=True, eq=False)
class Findings:
    """What `compare` returns. Print it, or use `verdict`, `to_dict` and `report`."""

    _suite: Suite
    _told: list[str]

    @property
    def verdict(self) -> str:
        return str(self._verdict)

    def to_dict(self) -> dict[str, Any]:
        """What `swarmlens compare --json` prints."""
        suite, problems = self._suite, self._suite.problems
        said: dict[str, Any] = {"verdict": self.verdict, "winner": self._verdict.winner, "understood": self._told}
        said["audit"] = {
            question: audit.over(problems, answer)._asdict() for question, answer in audit.QUESTIONS.items()
        }
        if self._only:
            return _problem_dict(self._only) | said
        return {
            "friedman": _friedman_dict(suite),
            "problems": {name: _problem_dict(each) for name, each in problems.items()},
        } | said

    def report(self, path: str | Path) -> None:
        """Write it as .html, .md or .tex."""
        check_output(Path(path))
        write_text(Path(path), format_of(Path(path))(document(self._suite, self._told)))

    def __str__(self) -> str:
        summary = one.summary(self._only) if self._only else several.summary(self._suite)
        rows = audit_table(self._suite.problems).rows
        findings = [Paragraph(f"{found} {advice}", f"[{state}] {question}") for question, state, found, advice in rows]
        if any(state == "unknown" for _, state, _, _ in rows):
            findings.append(
                Paragraph("State what the files do not with --budget, --optimum, --generator, --word-size.")
            )
        return to_text([*map(Paragraph, self._told), *summary, Heading("Audit"), *findings])

    @property
    def _only(self) -> Comparison | None:
        return next(iter(self._suite.problems.values())) if len(self._suite.problems) == 1 else None

    @property
    def _verdict(self) -> Verdict:
        return verdict(self._only) if self._only else self._suite.verdict


def document(suite: Suite, told: list[str]) -> Document:
    first, *others = suite.problems.values()
    title, blocks = several.report(suite) if others else one.report(first)
    return Document(title, [*blocks, Heading("What was read"), *map(Paragraph, told)])


def compare(data: Data | Sequence[Data], *, maximise: bool = False, explored: bool = False, **options: Any) -> Findings:
    """Compare results from any optimisers: frames, files, folders, or lists of values by name.

    The options are the flags of `swarmlens compare`. `tolerance` and `target` may be dictionaries by problem, and
    `budget` by algorithm.
    """
    if unknown := options.keys() - {*FIGURES, *OPTIONS, *HINTS, "minimise"}:
        raise InputError(f"There is no option called {quoted(min(unknown))}.")
    if maximise and options.get("minimise"):
        raise InputError("The values cannot be both maximised and minimised.")
    higher = True if maximise else False if options.get("minimise") else None
    given = list(data) if isinstance(data, list | tuple) else [data]
    listed = [_as_series(name, values) for each in given if isinstance(each, Mapping) for name, values in each.items()]
    frames = {f"frame {n}": each for n, each in enumerate(given, 1) if not isinstance(each, str | Path | Mapping)}
    certain = {"decimal": "point", "header": "yes", "last_rows": 0} if len(frames) == len(given) else {}
    hints = Hints(**certain | {name: options[name] for name in HINTS if options.get(name) is not None})  # type: ignore[arg-type]
    readings = [Reading(listed), *(inputs.read_frame(frame, name, hints) for name, frame in frames.items())]
    files = inputs.load([Path(each) for each in given if isinstance(each, str | Path)])
    if files or not any(each.series for each in readings):
        readings.append(inputs.read(files, hints))
    whole = Reading([one for each in readings for one in each.series], [one for each in readings for one in each.told])
    suite, told = judge(whole, hints, higher, explored, options)
    return Findings(suite, told)


def judge(
    reading: Reading, hints: Hints, maximise: bool | None, explored: bool, options: Mapping[str, Any]
) -> tuple[Suite, list[str]]:
    """And what to tell the user about how the files were understood."""
    chosen = {
        name: setting.check(DEFAULTS[name] if options.get(name) is None else str(options[name]))
        for name, setting in OPTIONS.items()
    }
    summary, post_hoc = chosen.pop("summary"), chosen.pop("post_hoc")
    figures: dict[str, Any] = {}
    for name, setting in FIGURES.items():
        named = options[name] if isinstance(options.get(name), Mapping) else {EVERY: options.get(name)}
        figures[name] = {
            str(key): checked for key, value in named.items() if (checked := setting.check(value)) is not None
        }
    problems, told = assemble(reading, hints, Facts(maximise=maximise, explored=explored, **figures, **chosen))
    return Suite(problems, summary, post_hoc), [overview(problems), *_briefly(reading.told), *told]


def _briefly(told: list[str]) -> list[str]:
    """Files that were read alike are told once."""
    alike: dict[str, list[str]] = {}
    for sentence in told:
        where, _, how = sentence.partition("': ")
        alike.setdefault(how or where, []).append(sentence)
    return [found[0] + (f" Likewise {len(found) - 1:,} more." if len(found) > 1 else "") for found in alike.values()]


def _as_series(name: object, values: Any) -> Series:
    try:
        return Series(Sample(str(name), np.array(values, float).reshape(len(values))), part="the dictionary")
    except (TypeError, ValueError):
        raise InputError(f"The results of {quoted(name)} must be a list of numbers.") from None


def _problem_dict(comparison: Comparison) -> dict[str, Any]:
    algorithms = {
        side.name: {
            "runs": len(side),
            "missing": side.missing,
            "mean": json_number(side.average),
            "median": json_number(side.median.value),
            "sd": json_number(sd(side.values)),
            "successes": None if side.successes is None else side.wins,
        }
        for side in comparison.sides
    }
    pairs = []
    for pair in comparison.pairs:
        tested, winner = comparison.tested and not pair.blocked, comparison.winner(pair)
        pairs.append({
            "a": pair.a.name,
            "b": pair.b.name,
            "mann_whitney_u": pair.mann_whitney[0] if tested else None,
            "mann_whitney_p": pair.mann_whitney[1].p if tested else None,
            "fisher_p": pair.tests["success"].p if tested and "success" in pair.criteria else None,
            "holm_p": {name: comparison.adjusted[pair, name] for name in pair.criteria} if tested else None,
            "criteria_disagree": pair.criteria_disagree,
            "winner": None if winner is None else winner.name,
        })  # fmt: skip
    return {"algorithms": algorithms, "pairs": pairs}


def _friedman_dict(suite: Suite) -> dict[str, Any] | None:
    if not suite.rankable:
        return None
    ranks = {"problems": len(suite.costs), "mean_ranks": dict(zip(suite.names, suite.mean_ranks.tolist(), strict=True))}
    pairs = [
        {
            "a": suite.names[a],
            "b": suite.names[b],
            "p": p,
            "winner": suite.names[a] if suite.beats[a, b] else suite.names[b] if suite.beats[b, a] else None,
        }
        for (a, b), (p, _) in zip(suite.pairs, suite.tests, strict=True)
        if suite.planned
    ]
    return {
        "statistic": suite.friedman[0],
        "p": suite.friedman[1].p if suite.planned else None,
        **ranks,
        "pairs": pairs,
    }
