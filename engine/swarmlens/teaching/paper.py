"""The experiments of Clerc's paper, run again, with a ruling on each of its claims.

Every ruling is worked out from the runs. Each part of the paper is a function here. It takes the number of `runs` for
each variant, a `seed`, and a function `run` that turns recipes into runs, and it yields its charts and claims in order.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple, get_args

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.verdict import verdict
from swarmlens.analysis.samples.sample import Sample
from swarmlens.analysis.samples.side import Side
from swarmlens.analysis.swarms.positions import CENTRE_REACH, PositionSurvey
from swarmlens.base.wording import format_number, format_percent, format_percentage_points
from swarmlens.display.charts import running_estimates, single_problem
from swarmlens.display.charts.elements import Chart
from swarmlens.display.reports.document import Block, Document, Heading, Paragraph, Table
from swarmlens.display.reports.tables import format_estimate
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.origin import this_platform, this_version
from swarmlens.results.runs import Runs
from swarmlens.running import tracing
from swarmlens.stats import estimates
from swarmlens.stats.estimates import Estimate, rate_difference
from swarmlens.teaching import levy, variations
from swarmlens.teaching.charts import converging, flat, stepping, variants
from swarmlens.teaching.presets import FLAT_FIGURES, GENERATOR_FIGURES, LAB_PRESETS, TABLE_1
from swarmlens.teaching.steps import record_steps

# The number of runs of each variant.
QUICK = 150
FULL = 1_000

Ruling = Literal["supported", "contradicted", "undecided"]
Runner = Callable[[list[Recipe]], list[Runs]]

# How our experiments differ from the paper's. The report lists these.
DIFFERENCES = (
    "Q reads simulated bits here, where the paper's came from a quantum source.",
    "The paper gives no budget for Sphere. 14,000 is inferred from the number of draws that it reports.",
    "Figure 2.3 is rerun with the paper's seed and chained streams. All else uses independent streams, so it can "
    "agree only statistically.",
    "Past run 42 of that chain, the rounding of a sum decides the runs: Clerc's C program gives 15 % after 100 runs, "
    "where the paper reads “around 17 %”.",
    "Figure 2.7 is rerun with KISS at three word sizes.",
    "Each interval is at 95 % and uncorrected, so among this many claims one may be misjudged by chance.",
)


class PaperClaim(NamedTuple):
    """One claim of the paper, beside what we measure."""

    where: str  # the figure or the section
    paper: str  # what the paper says
    measured: str
    outcome: Ruling


Results = Iterator[PaperClaim | Chart]
_two_digits = partial(format_number, digits=2)


def reproduce(runs: int, seed: int, run: Runner) -> Results:
    """Yield the charts and the claims of the whole paper, each as soon as its runs are made."""
    parts = (
        _positions_on_flat,
        _convergence,
        _levy_search,
        _criteria,
        _generators,
        _fixed_lists,
        _adaptive_bits,
        _one_move,
    )
    for part in parts:
        yield from part(runs, seed, run)


def claims_table(results: Sequence[PaperClaim | Chart]) -> Table:
    """Return the claims among some results as a table. Its caption counts the rulings of each kind."""
    claims = [result for result in results if isinstance(result, PaperClaim)]
    outcomes = [claim.outcome for claim in claims]
    tally = ", ".join(f"{outcomes.count(ruling)} {ruling}" for ruling in get_args(Ruling))
    return Table(["Where", "The paper says", "We measure", "Outcome"], [list(claim) for claim in claims], f"{tally}.")


def report(results: Sequence[PaperClaim | Chart], runs: int, seed: int) -> Document:
    """Return the report on what `reproduce` yielded: the claims, how we differ from the paper, and the charts."""
    origin = f"{runs:,} runs of each variant from seed {seed}, by swarmlens {this_version()} on {this_platform()}."
    blocks: list[Block] = [Paragraph(origin), claims_table(results), Heading("Where we differ")]
    blocks += [Paragraph(difference) for difference in DIFFERENCES]
    blocks.append(Heading("Figures"))
    blocks += [result for result in results if isinstance(result, Chart)]
    return Document("Clerc's claims, rerun", blocks)


# Rulings


def _rule_on_above(estimate: Estimate, limit: float) -> Ruling:
    """Rule on the claim that a quantity is above `limit`. It is undecided while the interval reaches both sides."""
    if estimate.low > limit:
        return "supported"
    if estimate.high <= limit:
        return "contradicted"
    return "undecided"


def _rule_on_at_least(estimate: Estimate, limit: float) -> Ruling:
    """Rule on the claim that a quantity is at least `limit`. It is undecided while the interval reaches both sides."""
    if estimate.low >= limit:
        return "supported"
    if estimate.high < limit:
        return "contradicted"
    return "undecided"


def _rule_on_fact(is_true: bool) -> Ruling:
    """Rule on a claim that is plainly true or false."""
    return "supported" if is_true else "contradicted"


def _success_claim(where: str, statement: str, better: Side, worse: Side) -> PaperClaim:
    """Rule on the paper's statement that the side `better` succeeds more often than the side `worse`."""
    gap = rate_difference(better.success_rate, worse.success_rate)
    rates = f"{format_percent(better.success_rate.value)} against {format_percent(worse.success_rate.value)}"
    measured = f"{rates}: {format_estimate(gap, format_percentage_points)} points"
    return PaperClaim(where, statement, measured, _rule_on_above(gap, 0))


def _titled(where: str, chart: Chart) -> Chart:
    """Put the number of the paper's figure or section before a chart's title."""
    return replace(chart, title=f"{where}: {chart.title}")


# The parts of the paper


def _positions_on_flat(runs: int, seed: int, run: Runner) -> Results:
    """Figures 2.1 and 2.2 show where SPSO 2011 looks when all places are equally good."""
    for number, settings in FLAT_FIGURES.items():
        where = f"Figure {number}"
        survey = PositionSurvey(tracing.flat_film_recipe(Recipe("flat", seed=seed, **settings)))
        yield _titled(where, flat.particles([survey], ["SPSO 2011"], ["SPSO 2011"]))

        if number == "2.1":  # the only one with walls
            boundary = survey.shares.boundary
            statement = "Many positions lie exactly on the boundary"
            measured = f"{format_estimate(boundary, format_percent)}, where uniform gives none"
            yield PaperClaim(where, statement, measured, _rule_on_above(boundary, 0.01))

        if number == "2.2b":  # the only one that starts off centre
            first_coordinates = survey.recorder.sampled_positions(10 * runs)[:, 0]
            median = estimates.quantile(first_coordinates, 0.5)
            statement = "The swarm stays nearer the centre of its start (0.5) than of the space (0)"
            measured = f"median coordinate {format_estimate(median, _two_digits)}"
            yield PaperClaim(where, statement, measured, _rule_on_above(median, 0.25))
        else:
            centre = survey.shares.centre
            statement = "Positions are denser near the centre"
            measured = f"{format_estimate(centre, format_percent)} of those inside lie in the middle quarter"
            yield PaperClaim(where, statement, measured, _rule_on_above(centre, CENTRE_REACH**2))


def _convergence(runs: int, seed: int, run: Runner) -> Results:
    """Figure 2.3 shows a success rate that has not settled after 30 runs. It has the paper's own seed and 100 runs."""
    where = "Figure 2.3"
    (chain,) = run([LAB_PRESETS["figure-2.3"].recipes[0].replace(runs=100)])
    comparison = Comparison.from_runs([chain], ["KISS"])
    yield _titled(where, running_estimates.success_against_runs(comparison, total_runs=100))

    first_30 = chain.successes[:30]
    ruling = _rule_on_fact(first_30.sum() == 7)  # 7 of 30 is 23.3 %
    yield PaperClaim(where, "23.3 % succeed after 30 runs", format_percent(first_30.mean()), ruling)

    rate = comparison.sides[0].success_rate
    measured = f"{format_estimate(rate, format_percent)} in the same 100 runs"
    if round(100 * rate.value) != 17:
        measured += ", not the paper's figure"
    interval_holds_17_percent = rate.low <= 0.17 <= rate.high
    yield PaperClaim(where, "The rate settles around 17 %", measured, _rule_on_fact(interval_holds_17_percent))


def _levy_search(runs: int, seed: int, run: Runner) -> Results:
    """Section 2.2 says that with Lévy draws, the mean error need not exist."""
    errors = levy.levy_search(200 * runs, alpha=1.2, bounded_start=False, seed=seed)
    running_mean_chart = converging.levy_estimates(errors, times=6)[0]
    yield _titled("Section 2.2", running_mean_chart)

    tail = estimates.tail_index(errors)
    measured = f"tail index {format_estimate(tail, _two_digits)}; below 1 there is no mean"
    negated = Estimate(-tail.value, -tail.high, -tail.low)  # the index is below 1 if its negative is above −1
    statement = "With Lévy draws the mean may never converge"
    yield PaperClaim("Section 2.2", statement, measured, _rule_on_above(negated, -1))


def _criteria(runs: int, seed: int, run: Runner) -> Results:
    """Table 1 has a mean and a success rate that favour different sides. We also look for that in real runs."""
    table = Comparison([Sample(name, np.array(values)) for name, values in TABLE_1.items()], tolerance=0.01)
    yield _titled("Table 1", single_problem.every_run(table))
    pair = table.pairs[0]
    means = f"{format_number(pair.a.mean_value, 3)} and {format_number(pair.b.mean_value, 3)}"
    conclusion = verdict(table).headline.lower().rstrip(".")
    measured = f"means {means}, successes {pair.a.success_count} and {pair.b.success_count}; {conclusion}"
    ruling = _rule_on_fact(pair.leaders["mean"] is not pair.leaders["success"])
    yield PaperClaim("Table 1", "Mean and success point different ways", measured, ruling)

    base = LAB_PRESETS["reversal"].recipes[0].replace(runs=2 * runs, seed=seed)
    recipes = variations.vary(base, {"small": {"swarm_size": 15}, "large": {"swarm_size": 100}})
    real = Comparison.from_runs(run(list(recipes.values())), names=None)
    success_gap = format_estimate(real.pairs[0].success_rate_difference, format_percentage_points)
    mean_gap = format_estimate(real.pairs[0].mean_difference)
    measured = f"15 less 100 particles on the spring: success {success_gap} points, mean error {mean_gap}"
    ruling = "supported" if verdict(real).kind == "reversal" else "undecided"
    yield PaperClaim("Section 2.3", "That can happen with significant differences", measured, ruling)


def _generators(runs: int, seed: int, run: Runner) -> Results:
    """Figures 2.4 to 2.7 show how the generator and its word size change the success rate."""
    sides: dict[str, dict[str, Side]] = {}  # by the figure's number, and then by the generator
    for number, (problem, sources) in GENERATOR_FIGURES.items():
        recipes = variations.generators(Recipe(problem, runs=runs, seed=seed), sources)
        comparison = Comparison.from_runs(run(recipes), names=None)
        sides[number] = dict(zip(sources, comparison.sides, strict=True))
        yield _titled(f"Figure {number}", running_estimates.success_against_runs(comparison, runs))

    def claim(number: str, statement: str, better: str, worse: str, where: str = "") -> PaperClaim:
        """Rule on the statement that the generator `better` succeeds more often than `worse` in a figure's runs."""
        return _success_claim(where or f"Figure {number}", statement, sides[number][better], sides[number][worse])

    for fewer, more in ((5, 7), (7, 9), (9, 11)):
        yield claim("2.4", f"On Sphere, {fewer} bits beat {more}", f"kiss-{fewer}", f"kiss-{more}")

    rate = sides["2.5"]["q-3"].success_rate
    statement = "3-bit Q succeeds in all of 100 runs (so in at least 97 %)"
    yield PaperClaim("Figure 2.5", statement, format_estimate(rate, format_percent), _rule_on_at_least(rate, 0.97))

    for number, problem in (("2.5", "Sphere"), ("2.6", "Rosenbrock")):
        yield claim(number, f"On {problem}, 3-bit Q beats KISS", "q-3", "kiss")
        yield claim(number, f"On {problem}, 32-bit Q beats KISS", "q-32", "kiss", where="Section 2.5")
    for number, problem in (("2.7a", "the spring"), ("2.7b", "the gear train"), ("2.7c", "the vessel")):
        yield claim(number, f"On {problem}, all bits beat 3", "kiss", "kiss-3")
    yield claim("2.7d", "On Lennard-Jones it is the other way round", "kiss-3", "kiss")


def _fixed_lists(runs: int, seed: int, run: Runner) -> Results:
    """Section 2.5 suggests that a fixed list of numbers can take the place of the generator."""
    runs_by_length = run(variations.drawn_lists(Recipe("spring", runs=runs, seed=seed)))
    yield _titled("Section 2.5", variants.lists(runs_by_length))

    of_101_numbers = runs_by_length[variations.LIST_LENGTHS.index(101)]
    rate = Comparison.from_runs([of_101_numbers]).sides[0].success_rate
    measured = f"{format_estimate(rate, format_percent)} of lists of 101 numbers solve the spring"
    ruling: Ruling = "supported" if rate.low > 0 else "undecided"
    yield PaperClaim("Section 2.5", "A fixed list can replace the randomness", measured, ruling)


def _adaptive_bits(runs: int, seed: int, run: Runner) -> Results:
    """Section 3 suggests using fewer bits after an improvement, and more otherwise."""
    recipes = variations.adaptive(Recipe("rosenbrock", runs=runs, seed=seed), low=3, high=32)
    comparison = Comparison.from_runs(run(list(recipes.values())), list(recipes))
    yield _titled("Section 3", variants.by_criterion(comparison, "success"))

    papers_rule, _opposite_rule, always_3_bits, _always_17_bits, always_32_bits = comparison.sides
    for bits, fixed in ((32, always_32_bits), (3, always_3_bits)):
        statement = f"Adaptive bits may improve on a fixed number (here {bits}, on Rosenbrock)"
        yield _success_claim("Section 3", statement, papers_rule, fixed)


def _one_move(runs: int, seed: int, run: Runner) -> Results:
    """Section 4.1 describes one move of SPSO 2011, and says that its new point is uniform in a hypersphere.

    Clerc's program draws the radius uniformly instead. If that gives another success rate, the two are not the same.
    """
    steps = record_steps(Recipe("sphere", dimension=2, swarm_size=10, seed=seed), iterations=2)
    with_better_informant = int(steps.alone[1].argmin())  # the first such particle, which shows all parts of a move
    yield _titled("Figure 4.1", stepping.one_step(steps, t=1, s=with_better_informant))

    base = Recipe("sphere", runs=runs, seed=seed)
    recipes = variations.vary(base, {law: {"radius": law} for law in ("volume", "radial")})
    volume, radial = Comparison.from_runs(run(list(recipes.values()))).sides
    gap = rate_difference(volume.success_rate, radial.success_rate)
    measured = (
        f"{format_percent(volume.success_rate.value)} succeed on Sphere that way, "
        f"{format_percent(radial.success_rate.value)} with a uniform radius: "
        f"{format_estimate(gap, format_percentage_points)} points"
    )
    interval_holds_zero = gap.low <= 0 <= gap.high
    ruling: Ruling = "undecided" if interval_holds_zero else "contradicted"
    yield PaperClaim("Section 4.1", "The program draws x′ uniformly in the hypersphere", measured, ruling)
