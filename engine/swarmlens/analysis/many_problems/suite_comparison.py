"""Several algorithms on several problems. Each problem counts once, by one summary of each algorithm's runs."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from swarmlens.analysis.many_problems.anytime import AnytimeResults
from swarmlens.analysis.many_problems.printed_table import PrintedTable
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.verdict import Verdict, blocked_verdict, verdict, with_caveats
from swarmlens.analysis.samples import preconditions
from swarmlens.base.arrays import Bools, Floats
from swarmlens.base.wording import format_number, format_p_value, join_words, pluralise
from swarmlens.stats import ranking
from swarmlens.stats.classical import holm_family
from swarmlens.stats.estimates import ALPHA
from swarmlens.stats.permutation import PValue

SUMMARIES = {"mean": "mean (sd)", "median": "median [IQR]"}
POST_HOC_TESTS = {
    "sign": "sign tests with Holm's correction",
    "wilcoxon": "Wilcoxon's signed-rank tests with Holm's correction",
    "nemenyi": "Nemenyi's critical difference",
}


@dataclass(frozen=True, eq=False)
class SuiteComparison:
    problems: Mapping[str, Comparison]
    summary: str = "mean"
    post_hoc: str = "sign"

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(sample.name for each in self.problems.values() for sample in each.samples))

    @cached_property
    def anytime(self) -> AnytimeResults:
        return AnytimeResults.from_comparisons(self.problems, self.names)

    @cached_property
    def printed_table(self) -> PrintedTable:
        return PrintedTable(self.problems)

    @property
    def only_comparison(self) -> Comparison | None:
        """Where there is one problem."""
        return next(iter(self.problems.values())) if len(self.problems) == 1 else None

    @property
    def only_comparison_of_runs(self) -> Comparison | None:
        """The same, unless it is a paper's table, which is reported as a table even with one row."""
        return (
            None
            if self.only_comparison and any(sample.printed for sample in self.only_comparison.samples)
            else self.only_comparison
        )

    @property
    def control(self) -> str | None:
        return next(iter(self.problems.values())).control

    @property
    def is_planned(self) -> bool:
        return all(each.allows_tests for each in self.problems.values())

    def _costs(self, comparison: Comparison, handicapped: str | None = None) -> list[float]:
        """Lower is better. The runs without a value of one algorithm may be counted as the worst run of any."""
        sign, sides = comparison.sign, comparison.sides
        if handicapped:
            worst = sign * max((sign * side.values).max(initial=-np.inf) for side in sides)
            sides = [
                side.with_missing_runs_as_worst(sign, worst) if side.name == handicapped else side for side in sides
            ]
        return [sign * (side.mean_value if self.summary == "mean" else side.median.value) for side in sides]

    @cached_property
    def unranked_reasons(self) -> dict[str, str]:
        """The problems that the ranks leave out, each with the reason."""
        found = {}
        for problem, each in self.problems.items():
            valued = {side.name for side, cost in zip(each.sides, self._costs(each), strict=True) if not np.isnan(cost)}
            couples = itertools.combinations(each.sides, 2)
            if absent := [name for name in self.names if name not in valued]:
                found[problem] = f"{join_words(absent[:4])} {'has' if len(absent) == 1 else 'have'} no result."
            elif mismatch := next(filter(None, itertools.starmap(preconditions.reason_not_comparable, couples)), None):
                found[problem] = mismatch
        return found

    @cached_property
    def costs(self) -> Floats:
        """A row a ranked problem, a column an algorithm."""
        return self._table()

    def _table(self, handicapped: str | None = None) -> Floats:
        def lost(each: Comparison) -> bool:
            """All of that algorithm's runs on it, and no other's."""
            empty = [side.name for side in each.sides if not len(side)]
            return empty == [handicapped] and len(each.sides) == len(self.names)

        ranked = (each for problem, each in self.problems.items() if problem not in self.unranked_reasons or lost(each))
        rows = [
            dict(zip((side.name for side in each.sides), self._costs(each, handicapped), strict=True))
            for each in ranked
        ]
        return np.array([[row[name] for name in self.names] for row in rows]).reshape(-1, len(self.names))

    @property
    def is_rankable(self) -> bool:
        return min(self.costs.shape) >= 2

    @property
    def ranks_are_tested(self) -> bool:
        """Whether the ranks get a test."""
        return self.is_rankable and self.is_planned

    @cached_property
    def mean_ranks(self) -> Floats:
        return scipy.stats.rankdata(self.costs, axis=1).mean(axis=0)

    @cached_property
    def friedman(self) -> tuple[float, PValue]:
        return ranking.friedman(self.costs)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        if self.control is None:
            return list(itertools.combinations(range(len(self.names)), 2))
        return [
            (self.names.index(self.control), other) for other, name in enumerate(self.names) if name != self.control
        ]

    @cached_property
    def pair_tests(self) -> list[tuple[float, int]]:
        """For each pair: its corrected p-value, and 1 if the test favours the first, −1 if the second."""
        found = self._pair_tests(self.costs)
        for name in self._with_lost_runs:  # its leads must stand with those counted as the worst
            for at, ((a, b), (p, lead)) in enumerate(zip(self.pairs, self._pair_tests(self._table(name)), strict=True)):
                if found[at][1] and self.names[a if found[at][1] > 0 else b] == name:
                    found[at] = max(found[at][0], p if lead == found[at][1] else 1.0), found[at][1]
        return found

    @cached_property
    def _with_lost_runs(self) -> list[str]:
        return list(
            dict.fromkeys(side.name for each in self.problems.values() for side in each.sides if side.missing_count)
        )

    def _pair_tests(self, costs: Floats) -> list[tuple[float, int]]:
        if self.post_hoc == "nemenyi":
            return ranking.nemenyi(costs, self.pairs)
        test = ranking.sign_test if self.post_hoc == "sign" else ranking.wilcoxon
        raw, leads = zip(*(test(costs[:, a], costs[:, b]) for a, b in self.pairs), strict=True)
        return list(zip(holm_family(dict(zip(self.pairs, raw, strict=True))).values(), leads, strict=True))

    @cached_property
    def beats(self) -> Bools:
        """Whether the row's algorithm is shown to be better than the column's. Friedman's test must agree."""
        beats = np.zeros((len(self.names),) * 2, bool)
        if self.is_planned and (len(self.names) == 2 or self.friedman[1].p <= ALPHA):
            for (a, b), (p, lead) in zip(self.pairs, self.pair_tests, strict=True):
                beats[(a, b) if lead > 0 else (b, a)] = p <= ALPHA
        return beats

    @property
    def indistinguishable_groups(self) -> list[list[int]]:
        """Groups with no significant pair; with a control, those that do not differ from it."""
        differs, order = self.beats | self.beats.T, np.argsort(self.mean_ranks, kind="stable").tolist()
        if self.control is None:
            return ranking.indistinguishable_groups(order, differs)
        group = [index for index in order if not differs[self.names.index(self.control), index]]
        return [group] * (len(group) > 1)

    @cached_property
    def verdict(self) -> Verdict:
        if self.only_comparison and self.printed_table.tests:
            return with_caveats(self.printed_table.verdict, self.only_comparison.caveats)
        if self.only_comparison:
            return with_caveats(verdict(self.only_comparison), self.printed_table.notes)
        caveats = [*self.printed_table.notes, *self._caveats()]
        if self.ranks_are_tested and (names := join_words(self._with_lost_runs[:6])):
            caveats.append(f"A lead of {names} counts only if it stands with the runs without a value as the worst.")
        return with_caveats(self._verdict(), list(dict.fromkeys(caveats)))

    def _caveats(self) -> Iterator[str]:
        """One that counts runs says where it has counted them."""
        problems = defaultdict(list)
        for problem, each in self.problems.items():
            for caveat in each.caveats:
                problems[caveat].append(problem)
        for caveat, where in problems.items():
            on = where[0] if len(where) == 1 else f"each of {len(where):,} problems"
            yield f"On {on}: {caveat}" if re.search(r"\d runs?\b", caveat) else caveat

    def _verdict(self) -> Verdict:
        if not self.is_rankable:
            needs = "Ranks need two algorithms with results on the same two problems."
            why = next((f"on {problem}, {why} {needs}" for problem, why in self.unranked_reasons.items()), None)
            return blocked_verdict(why or needs[0].lower() + needs[1:])
        first, (_, test) = int(self.mean_ranks.argmin()), self.friedman
        tied = [name for name, rank in zip(self.names, self.mean_ranks, strict=True) if rank == self.mean_ranks[first]]
        lead = (
            f"Over {pluralise(len(self.costs), 'problem')}, the best mean rank ({format_number(self.mean_ranks[first], 3)}) is "
            f"that of {join_words(tied)}."
        )
        if not self.is_planned:
            return Verdict(
                "exploratory", "No winner yet.", f"{lead} The runs were not planned beforehand, so no test is given."
            )
        detail = (
            f"{lead} Friedman's test gives {format_p_value(test.p, test.is_upper_bound)}; by {POST_HOC_TESTS[self.post_hoc]}, a winner is "
            f"established in {int(self.beats.sum())} of {pluralise(len(self.pairs), 'pair')}."
        )
        if len(best := np.flatnonzero(self.beats.sum(axis=1) == len(self.names) - 1)):
            return Verdict(
                "winner",
                f"{self.names[best[0]]} is better than each of the others across these problems.",
                detail,
                self.names[best[0]],
            )
        if not self.beats.any() and test.p <= ALPHA and any(p <= ALPHA for p, _ in self._pair_tests(self.costs)):
            return Verdict("undecided", "No winner: the lead hangs on runs without a value.", detail)
        if not self.beats.any() and test.p <= ALPHA and len(self.names) > 2:
            return Verdict(
                "undecided", "The ranks differ, but no single pair is established.", f"{detail} {self._missed()}"
            )
        if not self.beats.any():
            return Verdict(
                "undecided", "No difference is established across the problems.", f"{detail} {self._missed()}"
            )
        unbeaten = [name for name, beaten in zip(self.names, self.beats.T, strict=True) if not beaten.any()]
        return Verdict(
            "undecided", "No single winner across the problems.", f"{detail} Not beaten: {'; '.join(unbeaten)}."
        )

    def _missed(self) -> str:
        problems = len(self.costs)
        needed = int(scipy.stats.binom.isf(ALPHA / 2 / len(self.pairs), problems, 0.5)) + 1
        if needed > problems:
            return f"With only {problems} problems, a sign test cannot decide even if one algorithm wins them all."
        return f"A sign test would need a win on {needed} of the {problems}, so a smaller lead could have been missed."
