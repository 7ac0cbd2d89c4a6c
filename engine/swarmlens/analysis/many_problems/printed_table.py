"""What can be tested in a paper's table, which prints a mean and a standard deviation in place of the runs.

Pairs get Welch's test, with Holm's correction over the whole table. Many tables also print a *mark* (+, − or ≈) in each
cell, which says how that algorithm fared against the authors' own. The authors' algorithm is then the *unmarked* one.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import scipy

from swarmlens.analysis.many_problems.impossible_figures import ImpossibleCell, find_impossible_cells
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.one_problem.verdict import Verdict
from swarmlens.analysis.samples.obstacle import Obstacle
from swarmlens.analysis.samples.preconditions import reason_not_comparable
from swarmlens.analysis.samples.sample import PrintedStatistics
from swarmlens.analysis.samples.side import Side
from swarmlens.base import options
from swarmlens.base.wording import format_p_value, join_words, pluralise
from swarmlens.stats.classical import holm_family
from swarmlens.stats.estimates import ALPHA

_CERTAIN_GAP = 1e100  # means that are more standard deviations apart than this get p = 0, before a test can overflow
_MAX_CELLS_NAMED = 12


class WelchTest(NamedTuple):
    """The test of two algorithms' printed means on one problem."""

    problem: str
    a: Side
    b: Side  # the table's reference, if it has one
    lead: int  # 1 if a has the better mean, and −1 otherwise
    p: float  # from the figures as they are printed
    cautious_p: float  # if their rounding hides as much as it can against a difference
    holm_p: float = 1.0  # the cautious p-value, corrected over the table. This one decides

    @property
    def winner(self) -> Side | None:
        """The side with the better mean, or None if the difference is not established."""
        if self.holm_p > ALPHA:
            return None
        return self.a if self.lead > 0 else self.b

    @property
    def is_skewed(self) -> bool:
        """Whether a standard deviation exceeds its mean. Errors cannot be negative, so they must then be skewed."""
        return any(0 <= side.mean_value < _printed(side).sd for side in (self.a, self.b))


class Finding(NamedTuple):
    """Something that a reviewer should know about the table itself, before any verdict on its algorithms."""

    headline: str
    detail: str


class _MarkedCell(NamedTuple):
    """A cell of the table that is marked + or −."""

    has_plus: bool
    beats_unmarked: bool  # its mean is better than that of the unmarked algorithm on the same problem


def _printed(side: Side) -> PrintedStatistics:
    """Return what is printed beside the mean of a side that is known to come from a table."""
    assert side.sample.printed is not None
    return side.sample.printed


def _name_cells(places: list[str]) -> str:
    """List the first few of these cells, and count the others."""
    named = places[:_MAX_CELLS_NAMED]
    if len(places) > len(named):
        named.append(f"{len(places) - len(named):,} more")
    return join_words(named)


def _allows_welch_test(side: Side) -> bool:
    """Say whether a side is one printed mean of two or more runs, with a standard deviation, and both are finite."""
    printed = side.sample.printed
    if printed is None or len(side) != 1 or printed.runs is None:
        return False
    return printed.runs >= 2 and math.isfinite(side.mean_value + printed.sd)


def _welch_p_value(a: Side, b: Side, allow_for_rounding: bool) -> float:
    """Return the p-value of Welch's test on two printed means.

    With `allow_for_rounding`, the means are as close, and the standard deviations as large, as their digits permit.
    """
    printed_a = _printed(a)
    printed_b = _printed(b)
    gap = abs(a.mean_value - b.mean_value)
    sd_a = printed_a.sd
    sd_b = printed_b.sd
    if allow_for_rounding:
        gap = max(gap - (printed_a.mean_rounding + printed_b.mean_rounding), 0.0)
        sd_a += printed_a.sd_rounding
        sd_b += printed_b.sd_rounding
    if gap == 0:
        return 1.0
    # The test squares the standard deviations. In units of the larger one, that neither overflows nor gives zero.
    unit = max(sd_a, sd_b)
    if unit == 0 or gap / unit > _CERTAIN_GAP:
        return 0.0
    result = scipy.stats.ttest_ind_from_stats(
        mean1=gap / unit,
        std1=sd_a / unit,
        nobs1=printed_a.runs,
        mean2=0,
        std2=sd_b / unit,
        nobs2=printed_b.runs,
        equal_var=False,
    )
    return float(result.pvalue)


@dataclass(frozen=True, eq=False)
class PrintedTable:
    """The printed means among some comparisons, and their tests. If there are none, it has no tests and no notes."""

    problems: Mapping[str, Comparison]  # by the name of the problem

    @cached_property
    def _cells(self) -> list[Side]:
        """All sides, on all problems, that are a printed mean."""
        sides = [side for comparison in self.problems.values() for side in comparison.sides]
        return [side for side in sides if side.sample.is_from_printed_table]

    @property
    def has_cells(self) -> bool:
        """Whether any of the results is a printed mean."""
        return bool(self._cells)

    @cached_property
    def impossible_cells(self) -> list[ImpossibleCell]:
        """The cells whose figures cannot be true, for certain or on some condition. The certain ones come first."""
        return find_impossible_cells(self.problems)

    @cached_property
    def _impossible_sides(self) -> set[Side]:
        """The sides whose cells are certainly impossible."""
        certain = {(cell.problem, cell.algorithm) for cell in self.impossible_cells if cell.certain}
        return {
            side
            for problem, comparison in self.problems.items()
            for side in comparison.sides
            if (problem, side.name) in certain
        }

    def is_impossible(self, side: Side) -> bool:
        """Say whether a side's figures are certainly impossible, so that nothing may be concluded from them."""
        return side in self._impossible_sides

    def obstacle_on(self, comparison: Comparison) -> Obstacle | None:
        """Return an obstacle that names a problem's certainly impossible cells, or None if it has none."""
        names = [side.name for side in comparison.sides if self.is_impossible(side)]
        return Obstacle(f"the figures of {_name_cells(names)} are impossible.") if names else None

    @property
    def finding_on_impossible_cells(self) -> Finding | None:
        """Which cells are impossible, and what follows from that. It is None if there are none."""
        certain = [cell.place for cell in self.impossible_cells if cell.certain]
        conditional = [cell.place for cell in self.impossible_cells if not cell.certain]
        sentences = []
        if certain:
            sentences.append(f"Impossible figures in {pluralise(len(certain), 'cell')}: {_name_cells(certain)}.")
            sentences.append("No test or rank uses an impossible cell.")
        if conditional:
            count = pluralise(len(conditional), "more cell" if certain else "cell")
            sentences.append(f"The figures may be impossible in {count}: {_name_cells(conditional)}.")
            sentences.append("That depends on something that the table does not say, so those figures are still used.")
        return Finding(sentences[0], " ".join(sentences[1:])) if sentences else None

    @cached_property
    def _marked_names(self) -> set[str]:
        """The algorithms that have a mark on some problem."""
        return {side.name for side in self._cells if _printed(side).mark}

    @cached_property
    def _unmarked_name(self) -> str | None:
        """The algorithm against which the marks are set. It is None unless all algorithms but one have marks."""
        unmarked = {side.name for side in self._cells} - self._marked_names
        return unmarked.pop() if self._marked_names and len(unmarked) == 1 else None

    @cached_property
    def reference(self) -> str | None:
        """The algorithm against which the others are tested: the user's control, or else the unmarked one, or None."""
        first_comparison = next(iter(self.problems.values()))  # all of them have the same control
        return first_comparison.control or self._unmarked_name

    @cached_property
    def tests(self) -> list[WelchTest]:
        """The test of each algorithm against the reference on each problem. Without a reference, all pairs have one."""
        tests = []
        for problem, comparison in self.problems.items():
            if not comparison.allows_tests:
                continue
            for pair in comparison.pairs:
                if test := self._test_pair(problem, pair):
                    tests.append(test)
        corrected = holm_family({index: test.cautious_p for index, test in enumerate(tests)})
        return [test._replace(holm_p=corrected[index]) for index, test in enumerate(tests)]

    def _test_pair(self, problem: str, pair: Pair) -> WelchTest | None:
        """Test a pair, as yet without correction. Return None if it lacks the reference, or cannot be tested."""
        # The reference, if the pair includes it, becomes side b.
        b = pair.a if pair.a.name == self.reference else pair.b
        a = pair.other(b)
        if self.reference is not None and b.name != self.reference:
            return None
        if self.is_impossible(a) or self.is_impossible(b):
            return None
        if not _allows_welch_test(a) or not _allows_welch_test(b) or reason_not_comparable(a, b):
            return None
        return WelchTest(
            problem,
            a,
            b,
            lead=1 if pair.sign * a.mean_value < pair.sign * b.mean_value else -1,
            p=_welch_p_value(a, b, allow_for_rounding=False),
            cautious_p=_welch_p_value(a, b, allow_for_rounding=True),
        )

    @cached_property
    def _marked_cells(self) -> list[_MarkedCell]:
        """The cells that are marked + or −, and whose mean differs from that of the unmarked algorithm."""
        cells = []
        for comparison in self.problems.values():
            sides = [side for side in comparison.sides if not self.is_impossible(side)]
            unmarked = next((side for side in sides if side.name == self._unmarked_name), None)
            if unmarked is None:
                continue
            for side in sides:
                printed = side.sample.printed
                if printed and printed.mark in ("+", "−") and side.mean_value != unmarked.mean_value:
                    beats_unmarked = comparison.sign * (side.mean_value - unmarked.mean_value) < 0
                    cells.append(_MarkedCell(printed.mark == "+", beats_unmarked))
        return cells

    @cached_property
    def plus_direction(self) -> int:
        """1 if a + says that its own algorithm is the better one, and −1 if it says that the unmarked one is.

        Papers use both conventions, so the majority of the marks decides. A tie gives 1.
        """
        contrary_count = sum(cell.has_plus != cell.beats_unmarked for cell in self._marked_cells)
        return -1 if 2 * contrary_count > len(self._marked_cells) else 1

    @property
    def looks_upside_down(self) -> bool:
        """Whether the authors' own algorithm would lose over two thirds of three or more marked cells.

        That suggests that the wrong direction is taken as the better one.
        """
        losses = sum(cell.beats_unmarked for cell in self._marked_cells)
        return len(self._marked_cells) >= 3 and 3 * losses > 2 * len(self._marked_cells)

    @property
    def _marks_can_be_checked(self) -> bool:
        """Whether our tests are made against the same algorithm as the printed marks are."""
        return bool(self._unmarked_name) and self.reference == self._unmarked_name

    @cached_property
    def unsupported_tests(self) -> list[WelchTest]:
        """The tests that do not bear out the printed mark. It may come from a rank test on runs that we lack."""
        if not self._marks_can_be_checked:
            return []
        marked_tests = [test for test in self.tests if _printed(test.a).mark]
        return [test for test in marked_tests if _printed(test.a).mark != self._our_mark(test)]

    def _our_mark(self, test: WelchTest) -> str:
        """Return the mark that this test would give its side `a`, by the table's own convention."""
        if test.winner is None:
            return "≈"
        return "+" if test.lead == self.plus_direction else "−"

    @property
    def notes(self) -> list[str]:
        """What the tests found and how far they can be trusted, or else what the user must give to get tests."""
        if not self.tests:
            return self._notes_without_tests()
        decided_count = sum(test.winner is not None for test in self.tests)
        notes = [
            f"From the printed means and standard deviations, a difference is established in {decided_count} of "
            f"{pluralise(len(self.tests), 'pair')}. That is approximate: Welch's test, allowing for the printed "
            "digits, with Holm's correction over the table."
        ]
        skewed_count = sum(test.is_skewed for test in self.tests)
        if skewed_count:
            notes.append(
                f"In {pluralise(skewed_count, 'pair')} an sd exceeds its mean. If the values cannot be negative, "
                "those runs are skewed, and the test is less reliable."
            )
        return notes

    @property
    def needs_number_of_runs(self) -> bool:
        """Whether a cell has a standard deviation, but the number of runs behind it is not known."""
        return any(math.isfinite(_printed(side).sd) and not _printed(side).runs for side in self._cells)

    def _notes_without_tests(self) -> list[str]:
        """Ask for the number of runs, if that is what the tests lack."""
        if self.needs_number_of_runs:
            return [
                "Each problem can be tested, because the table has standard deviations. For that, give the number of "
                f"runs with {options.RUNS_BEHIND_MEANS}."
            ]
        return []

    @property
    def finding_on_marks(self) -> Finding | None:
        """Which printed marks the figures do not support, or why that cannot be told. It is None without marks."""
        mark_count = sum(bool(_printed(side).mark) for side in self._cells)
        if not mark_count:
            return None
        checked_count = sum(bool(_printed(test.a).mark) for test in self.tests)
        if not self._marks_can_be_checked or not checked_count:
            return Finding("The printed marks are not checked.", self._reason_for_unchecked_marks())

        detail = f"{checked_count:,} of {pluralise(mark_count, 'mark')} could be checked, against {self.reference}."
        if not self.unsupported_tests:
            return Finding("The printed figures support every mark that was checked.", detail)
        places = [
            f"{test.a.name} on {test.problem or 'the problem'} ({_printed(test.a).mark})"
            for test in self.unsupported_tests
        ]
        return Finding(
            f"Not supported by the printed figures: {_name_cells(places)}.",
            f"Such a mark may come from a rank test on the runs, or from a test without a correction. {detail}",
        )

    def _reason_for_unchecked_marks(self) -> str:
        """Say in a sentence why no printed mark can be set against a test."""
        if self._unmarked_name is None:
            return "It is not clear which algorithm they are set against."
        if not self._marks_can_be_checked:
            return f"They are set against {self._unmarked_name}, but the control is {self.reference}."
        if self.needs_number_of_runs:
            return f"To check them, give the number of runs with {options.RUNS_BEHIND_MEANS}."
        return "None of the marked cells can be tested."

    def with_objections(self, result: Verdict) -> Verdict:
        """Return the verdict with any impossible cells and unsupported marks put before it."""
        sentences: list[str] = []
        if impossible := self.finding_on_impossible_cells:
            first = self.impossible_cells[0]
            sentences += [impossible.headline, f"{first.place}: {first.reason}", impossible.detail]
        if self.unsupported_tests and (marks := self.finding_on_marks):
            sentences += [marks.headline, marks.detail]
        if not sentences:
            return result
        return result._replace(headline=sentences[0], detail=" ".join([*sentences[1:], str(result)]))

    @property
    def verdict(self) -> Verdict:
        """The verdict on a table that has exactly one problem."""
        (comparison,) = self.problems.values()
        detail = " ".join(self.notes)
        if len(self.tests) == 1:
            p = format_p_value(self.tests[0].p)
            cautious_p = format_p_value(self.tests[0].cautious_p)
            detail = f"Welch's test gives {p}, or up to {cautious_p} with the rounding. {detail}"
        for side in comparison.sides:
            wins = sum(test.winner is side for test in self.tests)
            if wins == len(comparison.sides) - 1:
                return Verdict("winner", f"By the printed figures, {side.name} has the best mean.", detail, side.name)
        if any(test.winner is not None for test in self.tests):
            return Verdict("undecided", "No single winner.", detail)
        return Verdict("undecided", "No difference is established.", detail)
