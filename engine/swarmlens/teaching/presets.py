"""Experiments and data worth showing."""

from typing import Any, NamedTuple

from swarmlens.recipes.recipe import Recipe

PAPER_SEED = 1294404794  # the seed of Clerc's C program

# Table 1 of Clerc's paper, whose tolerance is 0.01.
TABLE_1 = {
    "A": [0.0034, 0.0098, 0.0145, 0.0156, 0.0182, 0.0159, 0.0025, 0.0132, 0.0192, 0.0004],
    "B": [0.0069, 0.0083, 0.0001, 0.1292, 0.0037, 0.0044, 0.0025, 0.1246, 0.1158, 0.0178],
}


class Preset(NamedTuple):
    """A ready-made experiment for the Lab."""

    label: str
    recipes: tuple[Recipe, Recipe]  # of A and of B
    view: str | None = None  # which picture of the swarms it opens with, if not the one that is on show


def _preset(label: str, a: Recipe, **changes_for_b: object) -> Preset:
    """Make a preset in which B is A with some changes, and with a seed of its own."""
    return Preset(label, (a, a.replace(seed=2, **changes_for_b)))


def _wolves_preset(label: str, **placement: Any) -> Preset:
    """Set the grey wolves against SPSO 2011 on Sphere. It shows the real runs, since in 2D both find the optimum."""
    wolves = Recipe("sphere", "gwo", dimension=10, budget=4_000, **placement)
    return _preset(label, wolves, optimiser="spso2011")._replace(view="runs")


# The first instance whose optimum is plainly generic in the box of ±100: every coordinate is at least 10 from zero,
# and |x1| and |x2|, which the picture shows, are at least 25 from zero and from each other. Instance 1 has x1 = 1.9.
_PLAINLY_GENERIC_INSTANCE = 9

LAB_PRESETS = {
    "3-bits": _preset("Full KISS against 3 bits", Recipe("rosenbrock"), word_size=3),
    "figure-2.3": _preset(
        "Figure 2.3: only 30 runs", Recipe("rosenbrock", streams="chained", seed=PAPER_SEED, runs=30)
    ),
    "reversal": _preset("A real reversal", Recipe("spring", budget=8_000, swarm_size=15, runs=300), swarm_size=100),
    "itself": _preset("A against itself", Recipe("spring", budget=8_000, swarm_size=15, runs=300)),
    "wolves": _wolves_preset("Wolves crush SPSO", optimum="centre"),
    "wolves-generic": _wolves_preset("Wolves, optimum moved", optimum="generic", instance=_PLAINLY_GENERIC_INSTANCE),
    "wolves-moved": _wolves_preset("Wolves, x1 almost zero", optimum="generic"),
}


# A small swarm often sticks early and sometimes gets very close; a large one is steady.
GAMBLER_AND_STEADY = _preset("", Recipe("spring", budget=2_000, swarm_size=6, stop="budget"), swarm_size=30).recipes


# What the Lab starts with when a visitor chooses to type a formula.
FORMULA = {
    "formula": "sum((x - 1.3)^2 + 2 * (1 - cos(3 * (x - 1.3))))",
    "dimension": 5,
    "low": (-5.0,),
    "high": (5.0,),
    "target": 0.0,
}

# The paper's figures on Flat, by their numbers, each with its settings.
FLAT_FIGURES: dict[str, dict[str, Any]] = {
    "2.1": {},
    "2.2a": {"confinement": "none"},
    "2.2b": {"confinement": "none", "start_low": 0.5},
}

# The paper's figures on generators, each with its problem and its keys of `variations.GENERATOR_CHOICES`.
GENERATOR_FIGURES = {
    "2.4": ("sphere", ("kiss-5", "kiss-7", "kiss-9", "kiss-11")),
    "2.5": ("sphere", ("kiss", "c", "q-3", "q-32")),
    "2.6": ("rosenbrock", ("kiss", "c", "q-3", "q-32")),
    "2.7a": ("spring", ("kiss", "kiss-5", "kiss-3")),
    "2.7b": ("gear", ("kiss", "kiss-5", "kiss-3")),
    "2.7c": ("vessel", ("kiss", "kiss-5", "kiss-3")),
    "2.7d": ("lennard-jones", ("kiss", "kiss-5", "kiss-3")),
}
