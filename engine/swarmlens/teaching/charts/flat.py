"""Where many runs on Flat have looked."""

from collections.abc import Sequence

import numpy as np

from swarmlens.analysis import positions as places
from swarmlens.analysis.positions import CENTRE, shares
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import figure, listing, p_value, percent
from swarmlens.display.charts.figure import Chart, axis, colour, dots, line, rule, shading
from swarmlens.display.charts.swarms import panels, suffix
from swarmlens.display.reports.document import Table
from swarmlens.display.reports.tables import interval
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.tracing import start_grid
from swarmlens.stats.estimates import ALPHA, wilson
from swarmlens.stats.uniformity import uniformity


def density(clouds: Sequence[Floats], names: Sequence[str]) -> Chart:
    """Each cloud holds the positions of several runs."""
    reach = 1.6 if any(shares(cloud).outside for cloud in clouds) else 1.0
    traces, peaks = [], []
    for index, (cloud, name) in enumerate(zip(clouds, names, strict=True)):
        middles, times = places.density(cloud, reach)
        x, y = (grid.ravel() for grid in np.meshgrid(middles, middles))
        on = {"xaxis": f"x{suffix(index)}", "yaxis": f"y{suffix(index)}"}
        traces += shading(x, y, middles[1] - middles[0], np.minimum(times.ravel() / 3, 1), colour(index), **on)
        traces.append(
            dots(x, y, name, colour(index), customdata=times.reshape(-1, 1), meta={"exact": "z"}, visible=False)
        )
        peaks.append(f"{figure(times.max(), 2)} ({name.partition(':')[0]})")
    sentence = f"The fullest cell holds {listing(peaks)} times its fair share of {len(clouds[0]):,} positions."
    return Chart("Density", sentence, traces, panels(names, reach + 0.06))


def marginals(clouds: Sequence[Floats], names: Sequence[str]) -> Chart:
    traces, means = [], []
    for index, (cloud, name) in enumerate(zip(clouds, names, strict=True)):
        short = name.partition(":")[0]
        for d, dash in enumerate(("solid", "dot")):
            traces.append(line(*places.marginal(cloud[:, d]), f"{short}, x{d + 1}", colour(index), 2, dash))
        means.append(f"{np.nanmedian(cloud):.2f} ({short})".replace("-", "−"))
    layout = {
        "xaxis": axis("coordinate"),
        "yaxis": axis("times the fair share", rangemode="tozero"),
        "shapes": [rule("y", 1)],
    }
    return Chart(
        "Marginals", f"Uniform would follow the dashed line. The median coordinate is {listing(means)}.", traces, layout
    )


def uniformity_table(recipes: Sequence[Recipe], samples: Sequence[Floats], names: Sequence[str]) -> tuple[Table, str]:
    """The shares and the test of each side's sampled positions, and a sentence on them."""
    rows, said = [], []
    for recipe, positions, name in zip(recipes, samples, names, strict=True):
        test, runs = uniformity(positions, start_grid(recipe)), len(positions)
        spans = [interval(wilson(round(share * runs), runs), percent) for share in shares(positions)]
        rows.append([name, *spans, f"{figure(test.chi_square, 3)} on {test.freedom}"])
        outcome = "is not uniform" if test.p <= ALPHA else "shows no bias that this test can find"
        p = p_value(max(test.p, 1e-300), test.p < 1e-300) if test.p >= 0 else ""
        said.append(f"{name} {outcome} ({p})." if p else f"{name} has too few positions inside to test.")
    header = [
        "",
        f"Near the centre ({percent(CENTRE**2)} of the area)",
        "On the boundary",
        "Outside",
        "χ² and its freedom",
    ]
    caption = (
        f"One position from each of {len(samples[0]):,} independent runs, with Wilson intervals. The test counts those "
        "inside in 20 cells fixed beforehand; with few bits, uniform means uniform on the generator's own grid."
    )
    return Table(header, rows, caption), " ".join(said)
