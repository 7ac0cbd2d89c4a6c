"""One optimiser's card: a finding for each check, from rank tests in one Holm family."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.conditions import AGAIN, FIRST, ConditionPair, Design
from swarmlens.analysis.examining.effect import Effect, alike, effect, no_values_reason, spell_factor, too_few
from swarmlens.analysis.examining.sampling_bias import Look
from swarmlens.analysis.samples.caveats import runs_that_gave_up
from swarmlens.base.wording import format_p_value, format_percent, join_words, pluralise
from swarmlens.results.runs import Runs
from swarmlens.stats.classical import holm_family, u_statistic
from swarmlens.stats.estimates import ALPHA, Estimate, wilson_interval
from swarmlens.stats.permutation import PValue, studentised_tests

AT_THE_FLOOR = 2  # the factor in evaluations from which a change is flagged
_UNTESTED = ("repeats", "budget")
_OF_RANDOMNESS = ("generator", "word_size")


class CheckResult(NamedTuple):
    finding: Literal["passed", "flagged", "not checked"]
    sentence: str
    share: Estimate | None = None  # of the runs that show it, where the effect is no factor


@dataclass(frozen=True, eq=False)
class Card:
    name: str
    design: Design
    runs: Mapping[str, Runs]  # by condition
    errors: Mapping[str, str] = field(default_factory=dict)  # by condition, why it lacks some of its runs
    look: Look | None = None

    @cached_property
    def failures(self) -> dict[str, str]:
        return {
            name: why for name, runs in self.runs.items() if (why := self.errors.get(name) or no_values_reason(runs))
        }

    @cached_property
    def effects(self) -> dict[str, dict[ConditionPair, Effect]]:
        """By check. They describe runs under way too."""
        return {
            key: {
                couple: effect(*(self.runs[name] for name in couple))
                for couple in couples
                if all(len(self.runs[name]) >= 2 and name not in self.failures for name in couple)
            }
            for key, couples in self.design.couples.items()
            if key not in _UNTESTED
        }

    @cached_property
    def planned(self) -> bool:
        return all(runs.planned for name, runs in self.runs.items() if name not in self.failures)

    @cached_property
    def _tests(self) -> dict[ConditionPair, PValue]:
        return {
            couple: studentised_tests(each.before, each.after)[1]
            for key, effects in self.effects.items()
            for couple, each in effects.items()
            if self.planned and each.testable and not (key in _OF_RANDOMNESS and self._seldom_draws(couple))
        }

    @cached_property
    def adjusted(self) -> dict[ConditionPair, float]:
        """Holm's p-values."""
        return holm_family({couple: test.p for couple, test in self._tests.items()})

    def _seldom_draws(self, couple: ConditionPair) -> bool:
        return self.runs[couple[0]].seldom_draws

    @cached_property
    def findings(self) -> dict[str, CheckResult]:
        return {key: self._finding(key) for key in CHECKS}

    @property
    def failure(self) -> str | None:
        """Why it could not be examined at all."""
        own = [name for name, recipe in self.design.recipes.items() if not name.endswith("blindly")]
        return self.failures[own[0]] if own and all(name in self.failures for name in own) else None

    @property
    def headline(self) -> str:
        if self.failure:
            return f"{self.name} could not be examined. {self.failure}"
        if not self.planned:
            return f"No finding on {self.name} yet: its tests are made once, at the planned number of runs."
        failed = f" It fails under {join_words([f'“{name}”' for name in self.failures][:6])}." * bool(self.failures)
        return self._checks_made() + failed

    def _checks_made(self) -> str:
        by = {state: [key for key in CHECKS if self.findings[key].finding == state] for state in ("passed", "flagged")}
        made = len(by["passed"]) + len(by["flagged"])
        if not made:
            return f"No check of {self.name} could be made."
        recipe = next(iter(self.design.recipes.values()))
        runs = f"{pluralise(recipe.runs, 'run')} of {recipe.budget:,} evaluations"
        size = f"in {recipe.definition.dimension}D, with {runs} a condition"
        checks = f"the {pluralise(made, 'check')} made {size}"
        if made == 1 and by["flagged"]:
            return f"The optimiser {self.name} {self._fault(by['flagged'][0])}, by one check made {size}."
        if not by["flagged"]:
            return f"The optimiser {self.name} passes {'each of ' * (made > 1)}{checks}."
        faults = join_words([self._fault(key) for key in by["flagged"]])
        return f"The optimiser {self.name} {faults}; it passes {len(by['passed']) or 'none'} of {checks}."

    def _fault(self, key: str) -> str:
        if CHECKS[key].factor == 1:
            return CHECKS[key].fault
        (found,) = self.effects[key].values()
        return f"{CHECKS[key].fault} (a factor of {spell_factor(Estimate(found.size))} in the {found.measure})"

    def _finding(self, key: str) -> CheckResult:
        if key not in self.design.couples:
            return CheckResult("not checked", self.design.impossible.get(key, "It was not asked for."))
        couples = self.design.couples[key]
        failed = [name for couple in couples for name in couple if name in self.failures]
        why = f"It failed in the condition “{failed[0]}”. {self.failures[failed[0]]}" if failed else ""
        if failed and not self.effects.get(key):
            return CheckResult("not checked", why)
        if not self.planned:
            return CheckResult("not checked", f"So far: {self._figures(key)}" if self.effects.get(key) else "Not yet.")
        found = self._repeats() if key == "repeats" else self._budget() if key == "budget" else self._tested(key)
        if failed:
            return CheckResult(
                "flagged" if found.finding == "flagged" else "not checked", f"{why} {self._figures(key)}"
            )
        return found

    def _repeats(self) -> CheckResult:
        first, again = self.runs[FIRST], self.runs[AGAIN]
        ended = (first.table["evaluations"] > 0) & (again.table["evaluations"] > 0)
        if not ended.any():
            return CheckResult("not checked", "It evaluated no point.")
        same = np.isclose(first.table["curve"], again.table["curve"], 1e-9, 0).all(axis=1)
        share = wilson_interval(differ := int((ended & ~same).sum()), int(ended.sum()))
        if "noisy" in first.remarks:
            return CheckResult("not checked", "The problem itself gives other values each time.")
        if differ:
            return CheckResult(
                "flagged", f"No: with the same seeds, {differ} of {ended.sum()} runs went another way.", share
            )
        if alike(first) and first.table["first_hit"][0] == 1:
            return CheckResult("not checked", "Its first point solves this problem, so no seed can show.")
        if alike(first) or first.is_repeat.any():
            copies = len(first) - 1 if alike(first) else int(first.is_repeat.sum())
            said = f"No: with different seeds, {copies} of {len(first)} runs only repeat another."
            return CheckResult("flagged", said, wilson_interval(copies, len(first)))
        return CheckResult(
            "passed", f"Yes: all {ended.sum()} runs repeat from their seeds, and other seeds differ.", share
        )

    @cached_property
    def own_runs(self) -> dict[str, Runs]:
        """Without those of blind search."""
        return {name: runs for name, runs in self.runs.items() if not name.endswith("blindly") and len(runs)}

    def _budget(self) -> CheckResult:
        early = {name: int(runs_that_gave_up(runs).sum()) for name, runs in self.own_runs.items()}
        table = np.concatenate([runs.table[["evaluations", "clamped"]] for runs in self.own_runs.values()])
        share, clamped = (
            wilson_interval(sum(early.values()), len(table)),
            table["clamped"].sum() / max(table["evaluations"].sum(), 1),
        )
        points = f"{format_percent(clamped)} of its points were clamped to the box"
        points += f", and {format_percent(self.look.repeated)} repeat an earlier one." if self.look else "."
        if not share.value:
            return CheckResult("passed", f"Yes: none of {len(table):,} runs gave up early. {points}", share)
        where = [name for name, number in early.items() if number]
        where_ = f" (under {join_words(where)})" if len(where) <= 3 < len(early) else ""
        spent = f"{format_percent(share.value)} [{format_percent(share.low)}, {format_percent(share.high)}] of its runs"
        return CheckResult("flagged", f"No: {spent} returned unsolved with over a tenth left{where_}. {points}", share)

    def _tested(self, key: str) -> CheckResult:
        effects, figures = self.effects[key], self._figures(key)
        if key in _OF_RANDOMNESS and all(map(self._seldom_draws, effects)):
            said = "It makes under one draw from rng in ten evaluations, so another generator would not reach it."
            return CheckResult("not checked", said)
        runs = len(next(iter(effects.values())).before)
        if too_few(runs, len(self.adjusted)):
            return CheckResult("not checked", f"{pluralise(runs, 'run')} a condition are too few for a test. {figures}")
        large = [couple for couple, each in effects.items() if _matters(key, each)]
        shown = [couple for couple in large if self.adjusted.get(couple, 1) <= ALPHA]
        if key == "random_search" and self.design.recipes["Sphere"].optimiser == "random":
            return CheckResult("flagged", f"No: it is blind search. {figures}")
        if key == "random_search":
            on = (
                f"Yes, on {join_words([name for _, name in shown])}."
                if shown
                else "That is not shown on either problem."
            )
            return CheckResult("passed" if shown else "flagged", f"{on} {figures}")
        if shown:
            return CheckResult("flagged", f"{'No, the restarts win' if key == 'restarts' else 'Yes'}. {figures}")
        if large and not all(effects[couple].testable for couple in large):
            return CheckResult("not checked", f"Its runs are one run, repeated, which allows no test. {figures}")
        if large and CHECKS[key].factor > 1:
            return CheckResult("not checked", f"Perhaps: it takes more runs to tell. {figures}")
        if key == "restarts":
            return CheckResult("passed", f"The restarts are not shown to win. {figures}")
        small = any(self.adjusted.get(couple, 1) <= ALPHA for couple in effects)
        return CheckResult("passed", f"{'Too little to flag' if small else 'No effect is established'}. {figures}")

    def _figures(self, key: str) -> str:
        said = []
        for couple, each in self.effects[key].items():
            p = (
                f", {format_p_value(self.adjusted[couple], self._tests[couple].is_upper_bound)}"
                if couple in self.adjusted
                else ""
            )
            said.append(f"{couple[1]}: {each}{p}")
        text = "; ".join(said)
        return f"{text[:1].upper()}{text[1:]}."


def _matters(key: str, found: Effect) -> bool:
    """Whether it is large enough, and in the direction that the check asks about."""
    least, factor = AT_THE_FLOOR if found.measure == "evaluations" else CHECKS[key].factor, found.factor.value
    if key in ("random_search", "restarts"):  # which way is said by the ranks, which the test is of
        return u_statistic(found.before, found.after) > len(found.before) * len(found.after) / 2 and found.size >= least
    return (factor if key in ("centre", "axes") else found.size) >= least
