"""Clerc's figures and claims, rerun. Every outcome is worked out from the runs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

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

QUICK, FULL = 150, 1_000  # runs of each variant
Ruling = Literal["supported", "contradicted", "undecided"]
Runner = Callable[[list[Recipe]], list[Runs]]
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
    where: str
    paper: str
    measured: str
    outcome: Ruling


Part = Iterator[PaperClaim | Chart]


def above(estimate: Estimate, line: float) -> Ruling:
    return "supported" if estimate.low > line else "contradicted" if estimate.high <= line else "undecided"


def _beats(where: str, said: str, better: Side, worse: Side) -> PaperClaim:
    gap = rate_difference(better.success_rate, worse.success_rate)
    measured = f"{format_percent(better.success_rate.value)} against {format_percent(worse.success_rate.value)}: {format_estimate(gap, format_percentage_points)} points"
    return PaperClaim(where, said, measured, above(gap, 0))


def _titled(where: str, chart: Chart) -> Chart:
    return replace(chart, title=f"{where}: {chart.title}")


def _flat(runs: int, seed: int, run: Runner) -> Part:
    for number, settings in FLAT_FIGURES.items():
        where, survey = f"Figure {number}", PositionSurvey(tracing.on_flat(Recipe("flat", seed=seed, **settings)))
        yield _titled(where, flat.particles([survey], ["SPSO 2011"], ["SPSO 2011"]))
        centre, boundary, _ = survey.shares
        if number == "2.1":
            said = "Many positions lie exactly on the boundary"
            yield PaperClaim(
                where,
                said,
                f"{format_estimate(boundary, format_percent)}, where uniform gives none",
                above(boundary, 0.01),
            )
        if number == "2.2b":
            middle = estimates.quantile(survey.camera.sampled_positions(10 * runs)[:, 0], 0.5)
            said = "The swarm stays nearer the centre of its start (0.5) than of the space (0)"
            measured = f"median coordinate {format_estimate(middle, lambda x: format_number(x, 2))}"
            yield PaperClaim(where, said, measured, above(middle, 0.25))
        else:
            measured = f"{format_estimate(centre, format_percent)} of those inside lie in the middle quarter"
            yield PaperClaim(where, "Positions are denser near the centre", measured, above(centre, CENTRE_REACH**2))


def _convergence(runs: int, seed: int, run: Runner) -> Part:
    (chain,) = run([LAB_PRESETS["figure-2.3"].recipes[0].replace(runs=100)])
    comparison, first = Comparison.from_runs([chain], ["KISS"]), format_percent(chain.successes[:30].mean())
    yield _titled("Figure 2.3", running_estimates.success_against_runs(comparison, 100))
    yield PaperClaim(
        "Figure 2.3", "23.3 % succeed after 30 runs", first, "supported" if first == "23.3 %" else "contradicted"
    )
    rate = comparison.sides[0].success_rate
    measured = f"{format_estimate(rate, format_percent)} in the same 100 runs" + ", not the paper's figure" * (
        round(100 * rate.value) != 17
    )
    said = "The rate settles around 17 %"
    yield PaperClaim("Figure 2.3", said, measured, "supported" if rate.low <= 0.17 <= rate.high else "contradicted")
    errors = levy.levy_search(200 * runs, 1.2, False, seed)
    yield _titled("Section 2.2", converging.levy_estimates(errors, 6)[0])
    tail = estimates.tail_index(errors)
    measured = f"tail index {format_estimate(tail, lambda x: format_number(x, 2))}; below 1 there is no mean"
    said = "With Lévy draws the mean may never converge"
    yield PaperClaim("Section 2.2", said, measured, above(Estimate(-tail.value, -tail.high, -tail.low), -1))


def _criteria(runs: int, seed: int, run: Runner) -> Part:
    table = Comparison([Sample(name, np.array(values)) for name, values in TABLE_1.items()], 0.01)
    yield _titled("Table 1", single_problem.every_run(table))
    pair = table.pairs[0]
    measured = (
        f"means {format_number(pair.a.mean_value, 3)} and {format_number(pair.b.mean_value, 3)}, successes {pair.a.success_count} and "
        f"{pair.b.success_count}; {verdict(table).headline.lower().rstrip('.')}"
    )
    split = pair.leaders["mean"] is not pair.leaders["success"]
    yield PaperClaim(
        "Table 1", "Mean and success point different ways", measured, "supported" if split else "contradicted"
    )
    sizes = {str(size): {"swarm_size": size} for size in (15, 100)}
    base = LAB_PRESETS["reversal"].recipes[0].replace(runs=2 * runs, seed=seed)
    real = Comparison.from_runs(run(list(variations.vary(base, sizes).values())), None)
    gaps = real.pairs[0]
    measured = (
        f"15 less 100 particles on the spring: success {format_estimate(gaps.success_rate_difference, format_percentage_points)} points, mean error "
        f"{format_estimate(gaps.mean_difference)}"
    )
    said = "That can happen with significant differences"
    yield PaperClaim("Section 2.3", said, measured, "supported" if verdict(real).kind == "reversal" else "undecided")


def _generators(runs: int, seed: int, run: Runner) -> Part:
    sides: dict[str, dict[str, Side]] = {}
    for number, (problem, sources) in GENERATOR_FIGURES.items():
        comparison = Comparison.from_runs(
            run(variations.generators(Recipe(problem, runs=runs, seed=seed), sources)), None
        )
        sides[number] = dict(zip(sources, comparison.sides, strict=True))
        yield _titled(f"Figure {number}", running_estimates.success_against_runs(comparison, runs))
    for fewer, more in ((5, 7), (7, 9), (9, 11)):
        yield _beats(
            "Figure 2.4",
            f"On Sphere, {fewer} bits beat {more}",
            sides["2.4"][f"kiss-{fewer}"],
            sides["2.4"][f"kiss-{more}"],
        )
    q = sides["2.5"]["q-3"].success_rate
    outcome: Ruling = "supported" if q.low >= 0.97 else "contradicted" if q.high < 0.97 else "undecided"
    yield PaperClaim(
        "Figure 2.5",
        "3-bit Q succeeds in all of 100 runs (so in at least 97 %)",
        format_estimate(q, format_percent),
        outcome,
    )
    for number, name in (("2.5", "Sphere"), ("2.6", "Rosenbrock")):
        yield _beats(f"Figure {number}", f"On {name}, 3-bit Q beats KISS", sides[number]["q-3"], sides[number]["kiss"])
        yield _beats("Section 2.5", f"On {name}, 32-bit Q beats KISS", sides[number]["q-32"], sides[number]["kiss"])
    for number, name in (("2.7a", "the spring"), ("2.7b", "the gear train"), ("2.7c", "the vessel")):
        yield _beats(f"Figure {number}", f"On {name}, all bits beat 3", sides[number]["kiss"], sides[number]["kiss-3"])
    yield _beats(
        "Figure 2.7d", "On Lennard-Jones it is the other way round", sides["2.7d"]["kiss-3"], sides["2.7d"]["kiss"]
    )


def _ideas(runs: int, seed: int, run: Runner) -> Part:
    listed = run(variations.drawn_lists(Recipe("spring", runs=runs, seed=seed)))
    yield _titled("Section 2.5", variants.lists(listed))
    share = Comparison.from_runs([listed[variations.LIST_LENGTHS.index(101)]]).sides[0].success_rate
    measured = f"{format_estimate(share, format_percent)} of lists of 101 numbers solve the spring"
    said = "A fixed list can replace the randomness"
    yield PaperClaim("Section 2.5", said, measured, "supported" if share.low > 0 else "undecided")
    rules = variations.adaptive(Recipe("rosenbrock", runs=runs, seed=seed), 3, 32)
    comparison = Comparison.from_runs(run(list(rules.values())), list(rules))
    yield _titled("Section 3", variants.by_criterion(comparison, "success"))
    for fixed, bits in ((comparison.sides[-1], 32), (comparison.sides[2], 3)):
        yield _beats(
            "Section 3",
            f"Adaptive bits may improve on a fixed number (here {bits}, on Rosenbrock)",
            comparison.sides[0],
            fixed,
        )


def _appendix(runs: int, seed: int, run: Runner) -> Part:
    steps = record_steps(Recipe("sphere", dimension=2, swarm_size=10, seed=seed), 2)
    yield _titled("Figure 4.1", stepping.one_step(steps, 1, int(steps.alone[1].argmin())))
    laws = variations.vary(
        Recipe("sphere", runs=runs, seed=seed), {law: {"radius": law} for law in ("volume", "radial")}
    )
    volume, radial = Comparison.from_runs(run(list(laws.values()))).sides
    gap = rate_difference(volume.success_rate, radial.success_rate)
    measured = (
        f"{format_percent(volume.success_rate.value)} succeed on Sphere that way, {format_percent(radial.success_rate.value)} with a uniform "
        f"radius: {format_estimate(gap, format_percentage_points)} points"
    )
    said = "The program draws x′ uniformly in the hypersphere"
    yield PaperClaim("Section 4.1", said, measured, "undecided" if gap.low <= 0 <= gap.high else "contradicted")


PARTS = (_flat, _convergence, _criteria, _generators, _ideas, _appendix)


def reproduce(runs: int, seed: int, run: Runner) -> Part:
    for part in PARTS:
        yield from part(runs, seed, run)


def claims_table(found: list[PaperClaim | Chart]) -> Table:
    claims = [list(each) for each in found if isinstance(each, PaperClaim)]
    tally = ", ".join(
        f"{sum(claim[3] == outcome for claim in claims)} {outcome}"
        for outcome in ("supported", "contradicted", "undecided")
    )
    return Table(["Where", "The paper says", "We measure", "Outcome"], claims, f"{tally}.")


def report(found: list[PaperClaim | Chart], runs: int, seed: int) -> Document:
    made = f"{runs:,} runs of each variant from seed {seed}, by swarmlens {this_version()} on {this_platform()}."
    blocks: list[Block] = [
        Paragraph(made),
        claims_table(found),
        Heading("Where we differ"),
        *map(Paragraph, DIFFERENCES),
    ]
    return Document(
        "Clerc's claims, rerun", [*blocks, Heading("Figures"), *(each for each in found if isinstance(each, Chart))]
    )
