"""The kernel of CMA-ES, and its parameters. The package's docstring explains the symbols."""

import math

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.settings import Setting
from swarmlens.jit.compiling import inlined, not_inlined
from swarmlens.jit.simd import add_multiple, clear, copy, in_lanes, lanes
from swarmlens.optimisers.cmaes import bounds, legacy, stopping
from swarmlens.optimisers.cmaes.strategy import MAX_OFFSPRING, Strategy, new_strategy
from swarmlens.optimisers.cmaes.update import rank, reset_distribution, set_weights_and_rates, update_distribution
from swarmlens.optimisers.kernel_optimiser import KernelOptimiser
from swarmlens.optimisers.loop import ignore, iterate, sample_start
from swarmlens.optimisers.optimiser import EDITION, Parameter, Values
from swarmlens.optimisers.state import Search
from swarmlens.problems.problem import HIGH, LOW, Objective
from swarmlens.randomness.stream import Fill, Stream, draw_gaussians


def usual_offspring(dimension: int) -> int:
    """Return the tutorial's λ for this dimension."""
    return 4 + int(3 * math.log(dimension))  # equation 48


def advance(search: Search, es: Strategy, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    """Move up to `moves` points, and return the run's status."""
    search.now.iteration = max(search.now.iteration, 1)  # it skips iteration 0, having no first points to place
    return iterate(search, es, stream, fill, objective, moves, ignore, _sample, ignore, _record_value)


@inlined
def _sample(search: Search, es: Strategy, stream: Stream, fill: Fill, s: int) -> bool:
    """Draw offspring s from the distribution. Return False if the generator is stuck."""
    if s == 0:
        _begin_generation(search, es, stream, fill)
    n = search.now.dimension
    y = es.y[s]
    es.z_squared[s] = draw_gaussians(stream, fill, search.now.direction_bits, n, es.z)  # equation 38
    clear(y)
    for i in range(n):
        add_multiple(y, es.D[i] * es.z[i], es.B[i])  # equation 39

    x = lanes(search.x[s])
    m = lanes(es.m)
    low = lanes(search.space[LOW])
    high = lanes(search.space[HIGH])
    for d in in_lanes(n):
        x[d] = m[d] + es.now.sigma * (high[d] - low[d]) * lanes(y)[d]  # equation 40
    es.f[s] = np.inf  # until it is evaluated
    es.outside[s] = bounds.squared_distance_outside(search.x[s], search.space)
    return bool(es.z_squared[s] >= 0)  # a negative number reports a stuck generator


@inlined
def _record_value(search: Search, es: Strategy, s: int) -> None:
    """Keep the value of offspring s. NaN counts as the worst."""
    es.f[s] = search.value[0] if search.value[0] < np.inf else np.inf


@not_inlined
def _begin_generation(search: Search, es: Strategy, stream: Stream, fill: Fill) -> None:
    """Learn from the last generation. If there was none, or it leads no further, start afresh from a random mean."""
    lam = search.now.size
    if es.now.has_started:
        _learn(es, search.space, lam)
        if not _needs_fresh_start(es, search.space, lam):
            return
        if 2 * lam <= MAX_OFFSPRING:
            lam *= 2
        search.now.size = lam
    sample_start(search, es, stream, fill, 0)  # the new mean is drawn into the row of offspring 0
    copy(search.x[0], es.m)
    set_weights_and_rates(es, lam)
    reset_distribution(es)
    bounds.reset_penalty(es)
    legacy.reset_plateau(es)


@inlined
def _learn(es: Strategy, space: Floats, lam: int) -> None:
    """Rank the offspring by their values with the penalty, and adapt the distribution to them."""
    rank(es, lam)  # the penalty needs the quartiles of the values
    if es.now.is_legacy:
        legacy.penalise(es, lam)
    else:
        bounds.penalise(es, space, lam)
    rank(es, lam)
    update_distribution(es, space, lam)


@inlined
def _needs_fresh_start(es: Strategy, space: Floats, lam: int) -> bool:
    """Note the values of the last generation, and apply the edition's stopping rules."""
    if es.now.is_legacy:
        legacy.count_plateau(es)
        return legacy.needs_fresh_start(es, space, lam)
    stopping.record_values(es, lam)
    return stopping.needs_fresh_start(es, space, lam)


def _offspring_phrase(parameters: Values) -> str:
    """Word the number of offspring for a label."""
    if parameters["offspring"] is None:
        return "the usual λ"
    return f"λ = {parameters['offspring']}"


# fmt: off
_PARAMETERS = {
    "offspring": Parameter(
        Setting("Offspring λ", "How many points the first generations have: 4 + ⌊3 ln D⌋ unless set.",
                "integer", 4, 1_000, unset="default", noun="number of offspring λ"),
        None, _offspring_phrase),
    "sigma": Parameter(
        Setting("Step size σ", "How widely the first generation is spread, as a share of each range.",
                "number", 1e-9, 10, noun="step size σ"),
        0.3, "σ = {sigma:g}".format_map),
    "edition": EDITION,
}
# fmt: on
OPTIMISER = KernelOptimiser(
    name="cmaes",
    label="CMA-ES",
    advance=advance,
    parameters=_PARAMETERS,
    new_state=new_strategy,
    size_parameter="offspring",
    default_size=usual_offspring,
    max_size=MAX_OFFSPRING,
    word_uses=("all", "start", "direction"),
)
