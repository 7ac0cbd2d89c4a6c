"""Whether "A beats B" holds: the usual three tests under every condition, all in one Holm family."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.examining.conditions import AS_GIVEN, SAME, Trial
from swarmlens.analysis.examining.effect import no_values_reason, ratio, too_few
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.one_problem.verdict import CRITERION_NOUNS
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.analysis.samples.sample import Sample
from swarmlens.base.wording import join_words, pluralise
from swarmlens.results.runs import Runs
from swarmlens.stats.classical import holm_family
from swarmlens.stats.estimates import ALPHA, Estimate


class Row(NamedTuple):
    name: str
    winner: int | None  # 0 for A, 1 for B
    effect: Estimate
    p: float | None  # the least of Holm's
    why: str


@dataclass(frozen=True, eq=False)
class Claim:
    names: tuple[str, str]
    trial: Trial
    runs: Mapping[str, tuple[Runs, Runs]]  # by condition
    errors: Mapping[str, str] = field(default_factory=dict)  # by condition, why it lacks some of its runs

    @cached_property
    def failures(self) -> dict[str, str]:
        return {
            name: why
            for name, (a, b) in self.runs.items()
            if (why := self.errors.get(name) or no_values_reason(a) or no_values_reason(b))
        }

    @cached_property
    def by_ratio(self) -> bool:
        """Whether an effect is B's error over A's. Values that may be negative get the chance that A ends better."""
        errors = np.concatenate([runs.errors for both in self.runs.values() for runs in both])
        return self.trial.recipes[AS_GIVEN][0].definition.target is not None and not (errors < -SOLVED_ERROR).any()

    @cached_property
    def planned(self) -> bool:
        return all(runs.planned for name, both in self.runs.items() for runs in both if name not in self.failures)

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        return {name: self._compared(*both) for name, both in self.runs.items() if name not in self.failures}

    def _compared(self, a: Runs, b: Runs) -> Comparison:
        """Digits far below the tolerance would rank only rounding."""
        floor = min(SOLVED_ERROR, a.tolerance or SOLVED_ERROR) if self.by_ratio else -np.inf
        samples = [
            Sample(name, np.maximum(runs.errors, floor), runs=runs)
            for name, runs in zip(self.names, (a, b), strict=True)
        ]
        return replace(Comparison.from_runs([a, b]), samples=samples)

    @cached_property
    def _adjusted(self) -> dict[tuple[Pair, str], float]:
        pairs = [
            each.pairs[0] for each in self.comparisons.values() if self.planned and not each.pairs[0].untestable_reason
        ]
        family = [(pair, criterion) for pair in pairs for criterion in pair.criteria]
        tests = {(pair, criterion): pair.deciding_test(criterion) for pair, criterion in family}
        return holm_family({key: test.p if test else None for key, test in tests.items()})

    @cached_property
    def rows(self) -> list[Row]:
        return [self._row(name) for name in self.runs]

    def _row(self, name: str) -> Row:
        if name in self.failures:
            return Row(name, None, Estimate(np.nan), None, self.failures[name])
        pair = self.comparisons[name].pairs[0]
        effect = Estimate(np.nan)
        if min(len(pair.a), len(pair.b)) >= 2:
            effect = (
                ratio(*(side.with_missing_runs_as_worst(1).values for side in (pair.a, pair.b)))
                if self.by_ratio
                else pair.a12
            )
        if not self.planned or pair.untestable_reason:
            return Row(
                name, None, effect, None, f"No test: {pair.untestable_reason}" if self.planned else "No test yet."
            )
        ps = {criterion: self._adjusted[pair, criterion] for criterion in pair.criteria}
        shown = {
            criterion: pair.leaders[criterion]
            for criterion in ps
            if ps[criterion] <= ALPHA and criterion in pair.leaders
        }
        on = {
            side: join_words([CRITERION_NOUNS[each] for each in shown if shown[each] is side])
            for side in dict.fromkeys(shown.values())
        }
        why = "; ".join(f"{side.name} on {criteria}" for side, criteria in on.items()) or "not established"
        return Row(name, int(pair.b in on) if len(on) == 1 else None, effect, min(ps.values()), why)

    @property
    def holds(self) -> bool:
        """Established as given, and reversed nowhere. A condition without a winner is no reversal."""
        return self.rows[0].winner == 0 and all(row.winner != 1 for row in self.rows)

    @property
    def failure(self) -> str | None:
        return self.failures.get(AS_GIVEN)

    @property
    def caveats(self) -> list[str]:
        return list(dict.fromkeys(caveat for each in self.comparisons.values() for caveat in each.caveats))

    @property
    def headline(self) -> str:
        claim, given = f"The claim “{self.names[0]} beats {self.names[1]}”", self.rows[0]
        if self.failure:
            return f"{claim} could not be tried. {self.failure}"
        if not self.planned:
            return f"{claim} has no verdict yet: its tests are made once, at the planned number of runs."
        if blocked := self.comparisons[AS_GIVEN].pairs[0].untestable_reason:
            return f"{claim} could not be tested: {blocked}"
        if given.winner is None and too_few(runs := len(self.runs[AS_GIVEN][0]), len(self._adjusted)):
            return f"{claim} could not be tested: {pluralise(runs, 'run')} a side are too few."
        return " ".join([f"{claim} {self._outcome()}", *self._limits()])

    def _outcome(self) -> str:
        (a, b), (given, *others) = self.names, [row for row in self.rows if row.name not in self.failures]
        won, lost, open_ = ([row.name for row in others if row.winner == side] for side in (0, 1, None))
        of = f"of {pluralise(len(others), 'other condition')}"
        if given.winner != 0:
            wins = [f"{name} wins under {_some(where, of)}" for name, where in ((a, won), (b, lost)) if where]
            state = "is reversed" if given.winner == 1 else "is not established"
            return f"does not hold: it {state} as given." + f" {'; '.join(wins)}." * bool(wins)
        said = f"{'holds' if self.holds else 'does not hold'}: it is established as given"
        said += f" and under {_some(won, of)}" * bool(won)
        said += f", but reverses under {_some(lost, of)}." if lost else ", and reverses nowhere." if others else "."
        return said + f" It is not established under {_some(open_, of)}." * bool(open_)

    def _limits(self) -> list[str]:
        """What the conditions could not try."""
        said = [f"A side fails under {join_words([f'“{name}”' for name in self.failures][:6])}."] * bool(self.failures)
        varied = any(name.startswith("generator") or name.endswith(" bits") for name in self.runs)
        deaf = [name for name, runs in zip(self.names, self.runs[AS_GIVEN], strict=True) if runs.seldom_draws]
        said += [f"The generator and the word size do not reach {join_words(deaf)}."] * bool(varied and deaf)
        impossible = [name for name, why in self.trial.left_out.items() if why != SAME]
        return said + [f"{pluralise(len(impossible), 'condition')} could not be applied."] * bool(impossible)


def _some(names: list[str], of: str) -> str:
    return f"{len(names)} {of} ({'; '.join(names)})" if len(names) <= 6 else f"{len(names)} {of}"
