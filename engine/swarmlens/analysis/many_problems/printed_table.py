"""What a paper's table allows: Welch's test on printed means and standard deviations, with Holm over the table."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import scipy

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.verdict import Verdict
from swarmlens.analysis.samples import preconditions
from swarmlens.analysis.samples.sample import PrintedStatistics, Side
from swarmlens.base.wording import format_p_value, join_words, pluralise
from swarmlens.stats.classical import holm_family
from swarmlens.stats.estimates import ALPHA


class WelchTest(NamedTuple):
    problem: str
    a: Side
    b: Side
    lead: int  # 1 if a has the better mean, −1 if b has
    p: float  # of the figures as printed
    cautious_p: float  # with their rounding at its least favourable
    holm_p: float = 1.0  # of the cautious one

    @property
    def winner(self) -> Side | None:
        return None if self.holm_p > ALPHA else self.a if self.lead > 0 else self.b

    @property
    def is_skewed(self) -> bool:
        """Errors that cannot be negative, and whose sd is past their mean."""
        return any(0 <= side.mean_value < _printed(side).sd for side in (self.a, self.b))


def _printed(side: Side) -> PrintedStatistics:
    assert side.sample.printed
    return side.sample.printed


def _usable(side: Side) -> bool:
    printed = side.sample.printed
    return bool(printed and len(side) == 1 and (printed.runs or 0) >= 2 and math.isfinite(side.mean_value + printed.sd))


def _welch(a: Side, b: Side, cautious: bool) -> float:
    first, second = _printed(a), _printed(b)
    gap = max(abs(a.mean_value - b.mean_value) - cautious * (first.mean_rounding + second.mean_rounding), 0.0)
    spreads = [each.sd + cautious * each.sd_rounding for each in (first, second)]
    if not (gap and (scale := max(spreads))) or gap / scale > 1e100:
        return 0.0 if gap else 1.0
    summaries = gap / scale, spreads[0] / scale, first.runs, 0, spreads[1] / scale, second.runs
    return float(scipy.stats.ttest_ind_from_stats(*summaries, equal_var=False).pvalue)


@dataclass(frozen=True, eq=False)
class PrintedTable:
    problems: Mapping[str, Comparison]

    @cached_property
    def _sides(self) -> list[Side]:
        return [side for each in self.problems.values() for side in each.sides if side.sample.printed]

    @cached_property
    def _unmarked(self) -> str | None:
        """The one algorithm that has no marks, against which the others' are set."""
        marked = {side.name for side in self._sides if _printed(side).mark}
        rest = {side.name for side in self._sides} - marked
        return rest.pop() if marked and len(rest) == 1 else None

    @cached_property
    def reference(self) -> str | None:
        return next(iter(self.problems.values())).control or self._unmarked

    @cached_property
    def tests(self) -> list[WelchTest]:
        """Against the reference, which is then b; without one, of all pairs."""
        found = []
        for problem, comparison in self.problems.items():
            for pair in comparison.pairs if comparison.allows_tests else ():
                a, b = (pair.b, pair.a) if pair.a.name == self.reference else (pair.a, pair.b)
                if (
                    self.reference in (None, b.name)
                    and _usable(a)
                    and _usable(b)
                    and not preconditions.reason_not_comparable(a, b)
                ):
                    lead = 1 if comparison.sign * a.mean_value < comparison.sign * b.mean_value else -1
                    found.append(WelchTest(problem, a, b, lead, _welch(a, b, False), _welch(a, b, True)))
        adjusted = holm_family({index: test.cautious_p for index, test in enumerate(found)}).values()
        return [test._replace(holm_p=p) for test, p in zip(found, adjusted, strict=True)]

    @cached_property
    def _marks(self) -> list[tuple[int, int]]:
        """Of each + or −: its sign, and 1 where its own column has a better mean than the unmarked one, else −1."""
        return [
            (
                1 if side.sample.printed.mark == "+" else -1,
                1 if each.sign * (side.mean_value - other.mean_value) < 0 else -1,
            )
            for each in self.problems.values()
            for other in each.sides
            if other.name == self._unmarked
            for side in each.sides
            if side.sample.printed and side.sample.printed.mark in ("+", "−") and side.mean_value != other.mean_value
        ]

    @cached_property
    def plus_direction(self) -> int:
        """1 where + says that its own column is the better, as most of the marks do; −1 where it says the opposite."""
        return -1 if sum(mark * lead for mark, lead in self._marks) < 0 else 1

    @property
    def looks_upside_down(self) -> bool:
        """Whether the unmarked algorithm, which is the authors' own, would lose most of the marked cells."""
        return len(self._marks) > 2 and 3 * sum(lead > 0 for _, lead in self._marks) > 2 * len(self._marks)

    @cached_property
    def unsupported_tests(self) -> list[WelchTest]:
        """Those whose printed mark the figures do not bear out. It may come from a rank test on runs that we lack."""

        def ours(test: WelchTest) -> str:
            return "≈" if test.winner is None else "+" if test.lead == self.plus_direction else "−"

        comparable = self._unmarked and self.reference == self._unmarked
        return [test for test in self.tests if comparable and _printed(test.a).mark not in ("", ours(test))]

    @property
    def notes(self) -> list[str]:
        if not self.tests:
            lacking = any(math.isfinite(_printed(side).sd) and not _printed(side).runs for side in self._sides)
            return [
                "The table has standard deviations: give the runs behind each mean (--runs N) to test each problem."
            ] * lacking
        decided = sum(test.winner is not None for test in self.tests)
        said = [
            f"From the printed means and standard deviations, a difference is established in {decided} of "
            f"{pluralise(len(self.tests), 'pair')}. That is approximate: Welch's test, allowing for the printed "
            "digits, with Holm's correction over the table."
        ]
        if self.unsupported_tests:
            cells = [
                f"{test.a.name} on {test.problem or 'the problem'} ({_printed(test.a).mark})"
                for test in self.unsupported_tests
            ]
            said.append(
                f"Not supported by the printed figures: {join_words(cells[:12])}{' and more' * (len(cells) > 12)}. "
                "Such a mark may come from a rank test on the runs, or from a test without a correction."
            )
        elif any(_printed(side).mark for side in self._sides) and not (
            self._unmarked and self.reference == self._unmarked
        ):
            said.append(
                "The printed marks are not checked, since it is not clear which algorithm they are set against."
            )
        if skewed := sum(test.is_skewed for test in self.tests):
            said.append(
                f"In {pluralise(skewed, 'pair')} an sd exceeds its mean: those runs are skewed, and the test is weak."
            )
        return said

    @property
    def verdict(self) -> Verdict:
        """Of a table of one problem."""
        (comparison,), figures = self.problems.values(), ""
        if len(self.tests) == 1:
            p, cautious = map(format_p_value, (self.tests[0].p, self.tests[0].cautious_p))
            figures = f"Welch's test gives {p}, or up to {cautious} with the rounding. "
        detail = figures + " ".join(self.notes)
        for side in comparison.sides:
            if sum(test.winner is side for test in self.tests) == len(comparison.sides) - 1:
                return Verdict("winner", f"By the printed figures, {side.name} has the best mean.", detail, side.name)
        some = any(test.winner for test in self.tests)
        return Verdict("undecided", "No single winner." if some else "No difference is established.", detail)
