"""CMA-ES with negative weights, as in Hansen's tutorial (arXiv:1604.00772), whose equations the numbers refer to.

Once it has converged or diverged, it starts afresh with twice the population. Lengths are in units of each
coordinate's range.

n           the dimension
λ, μ        how many offspring a generation has, and how many of the best move the mean; λ is `lam` in the code
m, σ, C     the mean, step size and covariance of the distribution
B, D        the axes of C and their lengths, so that C = B·D²·Bᵀ
y           an offspring's step, so that it lies at x = m + σ·y
z           that step along the axes of C, in units of their lengths
w           the weights of the offspring, by rank: positive for the best μ, and negative for the worst
p_σ, p_c    the evolution paths, which add up the recent steps of the mean to adapt σ and C
"""

import math
from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats, Ints, Record, new_record
from swarmlens.base.settings import Setting
from swarmlens.jit.compiling import inlined, not_inlined
from swarmlens.jit.eigen import eigendecompose
from swarmlens.jit.simd import add_multiple, clear, copy, dot, in_lanes, lanes, norm, scale
from swarmlens.optimisers.kernel_optimiser import KernelOptimiser
from swarmlens.optimisers.loop import ignore, iterate, sample_start
from swarmlens.optimisers.optimiser import EDITION, Parameter, Values
from swarmlens.optimisers.state import Search, padded_rows
from swarmlens.problems.problem import HIGH, LOW, Objective
from swarmlens.randomness.stream import Fill, Stream, draw_gaussians

MAX_OFFSPRING = 2_048  # the population is not doubled past this

# The weight of the penalty for a point outside the box. Hansen's is 2, but then the walls mislead the search in a
# rotated valley, and it seems to depend on the axes.
_PENALTY = 100

_SCALARS = np.dtype(
    [
        ("sigma_0", "f8"),  # the step size at each fresh start
        ("sigma", "f8"),
        ("mu_eff", "f8"),  # how many offspring the positive weights amount to
        ("c_sigma", "f8"),  # the learning rate of p_σ
        ("d_sigma", "f8"),  # the damping of changes in σ
        ("c_c", "f8"),  # the learning rate of p_c
        ("c_1", "f8"),  # the rate at which C learns from p_c
        ("c_mu", "f8"),  # the rate at which C learns from the offspring
        ("sum_w", "f8"),  # the sum of all weights
        ("plateau", "f8"),  # the best value of a recent generation
        ("generations_on_plateau", "i8"),  # how many since then have had the same best value
        ("generation", "i8"),  # counted from the last fresh start
        ("decomposed_at", "i8"),  # the generation in which B and D were last computed from C
        ("has_started", "i8"),
    ]
)


class Strategy(NamedTuple):
    """The state of the evolution strategy, which the code calls `es`. The offspring's positions are `search.x`."""

    now: Record  # its single numbers, with the fields of _SCALARS
    m: Floats  # in the search's own units
    p_sigma: Floats
    p_c: Floats
    C: Floats
    B: Floats  # an axis in each row
    D: Floats
    y: Floats  # an offspring's step in each row
    f: Floats  # their values; infinite for one that has none
    outside: Floats  # the square of how far outside the box each was sampled
    z_squared: Floats  # ‖z‖² of each
    w: Floats
    order: Ints  # the offspring's indices, the best first
    y_w: Floats  # the weighted mean of the best steps
    z: Floats  # of the latest offspring; it is twice as long, because more numbers may be drawn
    scratch: Floats  # room to work in, as large as C


def usual_offspring(dimension: int) -> int:
    """Return the tutorial's λ for this dimension."""
    return 4 + int(3 * math.log(dimension))  # equation 48


def new_strategy(parameters: Values, dimension: int) -> Strategy:
    """Return the state for a new run. It has room for the largest population, since a kernel cannot allocate."""
    m, p_sigma, p_c, D, y_w = padded_rows(5, dimension)
    f, outside, z_squared, w = np.empty((4, MAX_OFFSPRING))
    return Strategy(
        now=new_record(_SCALARS, sigma_0=parameters["sigma"]),
        m=m,
        p_sigma=p_sigma,
        p_c=p_c,
        C=padded_rows(dimension, dimension),
        B=padded_rows(dimension, dimension),
        D=D,
        y=padded_rows(MAX_OFFSPRING, dimension),
        f=f,
        outside=outside,
        z_squared=z_squared,
        w=w,
        order=np.empty(MAX_OFFSPRING, np.int64),
        y_w=y_w,
        z=padded_rows(2, dimension).ravel(),
        scratch=padded_rows(dimension, dimension),
    )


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
    es.outside[s] = _squared_distance_outside(search.x[s], search.space)
    return bool(es.z_squared[s] >= 0)  # a negative number reports a stuck generator


@inlined
def _squared_distance_outside(x: Floats, space: Floats) -> float:
    """Return the square of the distance from x to the box, which is 0 inside it."""
    total = 0.0
    for d in range(len(x)):
        past_wall = max(space[LOW, d] - x[d], x[d] - space[HIGH, d])
        if past_wall > 0:
            total += (past_wall / (space[HIGH, d] - space[LOW, d])) ** 2
    return total


@inlined
def _record_value(search: Search, es: Strategy, s: int) -> None:
    """Keep the value of offspring s. NaN counts as the worst."""
    es.f[s] = search.value[0] if search.value[0] < np.inf else np.inf


@not_inlined
def _begin_generation(search: Search, es: Strategy, stream: Stream, fill: Fill) -> None:
    """Learn from the last generation. If there was none, or it leads no further, start afresh from a random mean."""
    lam = search.now.size
    if es.now.has_started:
        _rank(es, lam)  # the penalty needs the quartiles of the values
        _penalise(es, lam)
        _rank(es, lam)
        _update(es, search.space, lam)
        _count_plateau(es)
        if not _needs_fresh_start(es, search.space, lam):
            return
        if 2 * lam <= MAX_OFFSPRING:
            lam *= 2
        search.now.size = lam
    sample_start(search, es, stream, fill, 0)  # the new mean is drawn into the row of offspring 0
    copy(search.x[0], es.m)
    _set_weights_and_rates(es, lam)
    _reset_distribution(es)


@inlined
def _set_weights_and_rates(es: Strategy, lam: int) -> None:
    """Set the constants for a population of λ, as Table 1 of the tutorial gives them."""
    now = es.now
    n = len(es.C)
    w = es.w
    mu = lam // 2

    positive_sum = 0.0
    positive_squares = 0.0
    negative_sum = 0.0  # of their absolute values
    negative_squares = 0.0
    for i in range(lam):
        w[i] = math.log((lam + 1) / 2) - math.log(i + 1)  # equation 49
        if i < mu:
            positive_sum += w[i]
            positive_squares += w[i] ** 2
        else:
            negative_sum -= w[i]
            negative_squares += w[i] ** 2
    mu_eff = positive_sum**2 / positive_squares
    mu_eff_minus = negative_sum**2 / negative_squares

    c_1 = 2 / ((n + 1.3) ** 2 + mu_eff)  # equation 57
    c_mu = min(1 - c_1, 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff))  # equation 58
    now.mu_eff = mu_eff
    now.c_sigma = (mu_eff + 2) / (n + mu_eff + 5)  # equation 55
    now.d_sigma = 1 + 2 * max(0.0, math.sqrt((mu_eff - 1) / (n + 1)) - 1) + now.c_sigma
    now.c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)  # equation 56
    now.c_1 = c_1
    now.c_mu = c_mu

    # Equations 50 to 53: the positive weights are scaled to add up to 1, and the negative ones to −α.
    alpha = min(1 + c_1 / c_mu, 1 + 2 * mu_eff_minus / (mu_eff + 2), (1 - c_1 - c_mu) / (n * c_mu))
    for i in range(lam):
        w[i] *= 1 / positive_sum if i < mu else alpha / negative_sum
    now.sum_w = 1 - alpha


@inlined
def _reset_distribution(es: Strategy) -> None:
    """Forget all that was learnt: σ gets its first value, C becomes the identity, and the paths become zero."""
    now = es.now
    n = len(es.C)
    now.sigma = now.sigma_0
    now.plateau = np.inf
    now.generations_on_plateau = 0
    now.generation = 0
    now.decomposed_at = 0
    now.has_started = 1
    for i in range(n):
        es.p_sigma[i] = 0.0
        es.p_c[i] = 0.0
        es.D[i] = 1.0
        for j in range(n):
            es.C[i, j] = 1.0 if i == j else 0.0
            es.B[i, j] = es.C[i, j]


@inlined
def _rank(es: Strategy, lam: int) -> None:
    """Sort the offspring into `es.order` by insertion: by value, and on a tie by how far outside the box they lay."""
    f = es.f
    outside = es.outside
    order = es.order
    for k in range(lam):
        rank = k
        while rank > 0 and (f[k], outside[k]) < (f[order[rank - 1]], outside[order[rank - 1]]):
            order[rank] = order[rank - 1]
            rank -= 1
        order[rank] = k


@inlined
def _penalise(es: Strategy, lam: int) -> None:
    """Add a penalty to the value of each offspring that was sampled outside the box (after Hansen et al., 2009).

    Such a point is evaluated at the wall, but the strategy learns from its step as it was drawn. Without a penalty,
    the mean could drift out of the box.
    """
    interquartile_range = es.f[es.order[3 * lam // 4]] - es.f[es.order[lam // 4]]
    variance = 0.0
    for d in range(len(es.C)):
        variance += es.now.sigma**2 * es.C[d, d]
    for k in range(lam):
        if es.outside[k] > 0 and interquartile_range < np.inf:
            es.f[k] += _PENALTY * interquartile_range * es.outside[k] / variance


@inlined
def _update(es: Strategy, space: Floats, lam: int) -> None:
    """Adapt the distribution to the ranked offspring of one generation."""
    now = es.now
    n = len(es.C)
    now.generation += 1
    _update_mean(es, space, lam)
    path_ratio = _update_step_size(es)
    _update_covariance(es, lam, path_ratio)

    if now.generation - now.decomposed_at > 1 / (2 * n * (now.c_1 + now.c_mu)):  # C changes slowly, so B and D may lag
        now.decomposed_at = now.generation
        eigendecompose(es.C, es.B, es.D, es.scratch)
        for i in range(n):
            es.D[i] = math.sqrt(es.D[i])


@inlined
def _update_mean(es: Strategy, space: Floats, lam: int) -> None:
    """Move m by the weighted mean of the best μ steps, and leave that mean in `es.y_w`."""
    clear(es.y_w)
    for i in range(lam // 2):
        add_multiple(es.y_w, es.w[i], es.y[es.order[i]])  # equation 41
    for d in range(len(es.C)):
        es.m[d] += es.now.sigma * (space[HIGH, d] - space[LOW, d]) * es.y_w[d]  # equation 42


@inlined
def _update_step_size(es: Strategy) -> float:
    """Update p_σ and σ. Return the length of p_σ, divided by the length that random steps would give it."""
    now = es.now
    n = len(es.C)
    c_sigma = now.c_sigma

    scale(es.p_sigma, 1 - c_sigma)
    gain = math.sqrt(c_sigma * (2 - c_sigma) * now.mu_eff)
    for i in range(n):  # equation 43, where C^−½ = B·D⁻¹·Bᵀ
        add_multiple(es.p_sigma, gain * dot(es.B[i], es.y_w) / es.D[i], es.B[i])

    random_length = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))  # E‖N(0, I)‖
    path_ratio = norm(es.p_sigma) / random_length
    now.sigma *= math.exp(c_sigma / now.d_sigma * (path_ratio - 1))  # equation 44
    return path_ratio


@inlined
def _update_covariance(es: Strategy, lam: int, path_ratio: float) -> None:
    """Update p_c and C. `path_ratio` is the length of p_σ, divided by the length that random steps would give it."""
    now = es.now
    n = len(es.C)
    C = es.C
    p_c = es.p_c
    c_c = now.c_c
    c_1 = now.c_1
    c_mu = now.c_mu

    # A long p_σ means that σ is far too small. Then h_σ = 0 holds p_c back, so that C does not grow in its place.
    is_path_short = path_ratio / math.sqrt(1 - (1 - now.c_sigma) ** (2 * now.generation)) < 1.4 + 2 / (n + 1)
    h_sigma = 1.0 if is_path_short else 0.0
    scale(p_c, 1 - c_c)
    add_multiple(p_c, h_sigma * math.sqrt(c_c * (2 - c_c) * now.mu_eff), es.y_w)  # equation 45

    share_kept = 1 + c_1 * (1 - h_sigma) * c_c * (2 - c_c) - c_1 - c_mu * now.sum_w
    for d in range(n):  # equation 47: the old C, and the rank-one update
        scale(C[d], share_kept)
        add_multiple(C[d], c_1 * p_c[d], p_c)
    for i in range(lam):  # equation 47: the rank-μ update
        y = es.y[es.order[i]]
        z_squared = es.z_squared[es.order[i]]
        weight = es.w[i]
        if weight < 0 and z_squared != 0:
            weight = weight * n / z_squared  # equation 46
        for d in range(n):
            add_multiple(C[d], c_mu * weight * y[d], y)


@inlined
def _count_plateau(es: Strategy) -> None:
    """Count the latest generation if its best value is on the plateau, and otherwise begin a new plateau there.

    The tolerance is the tutorial's TolFun, but here it is relative to the best value.
    """
    now = es.now
    best = es.f[es.order[0]]
    tolerance = 1e-13 * abs(best)
    if abs(best - now.plateau) <= tolerance and tolerance < np.inf:  # an infinite value is on no plateau
        now.generations_on_plateau += 1
    else:
        now.plateau = best
        now.generations_on_plateau = 0


@inlined
def _needs_fresh_start(es: Strategy, space: Floats, lam: int) -> bool:
    """Say whether the search has converged, stalled or diverged. The comments name the tutorial's stopping rules."""
    now = es.now
    n = len(es.C)
    has_stalled = now.generations_on_plateau >= 10 + 30 * n / lam  # TolFun

    shortest_axis = np.inf
    longest_axis = 0.0
    steps_move_mean = False
    for d in range(n):
        shortest_axis = min(shortest_axis, es.D[d])
        longest_axis = max(longest_axis, es.D[d])
        small_step = 0.2 * now.sigma * (space[HIGH, d] - space[LOW, d]) * math.sqrt(es.C[d, d])
        steps_move_mean |= es.m[d] + small_step != es.m[d]  # NoEffectCoord
    longest_step = now.sigma * longest_axis
    has_usable_size = longest_step > 1e-12 * now.sigma_0 and longest_step < 1e4  # TolX and TolXUp
    has_usable_shape = longest_axis < 1e7 * shortest_axis  # ConditionCov
    return has_stalled or not (steps_move_mean and has_usable_size and has_usable_shape)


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
