"""CMA-ES with negative weights, as in Hansen's tutorial (arXiv:1604.00772), whose equations the numbers refer to.

Once it has converged, it starts afresh with twice the population. Lengths are in units of each coordinate's range.

m, σ, C     the mean, step size and covariance of the distribution; C = B·D²·Bᵀ
y           an offspring's step, so that it lies at x = m + σ·y
z           that step along the axes of C, in units of their lengths
p_σ, p_c    the evolution paths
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
from swarmlens.optimisers.optimiser import Parameter, Values
from swarmlens.optimisers.state import Search, padded_rows
from swarmlens.problems.problem import HIGH, LOW, Objective
from swarmlens.randomness.stream import Fill, Stream, draw_gaussians

MOST = 2_048  # offspring; the population is not doubled past this
_PENALTY = 100  # Hansen's is 2, but then the walls mislead it in a rotated valley, and it seems to need the axes
_RATES = ("mu_eff", "c_sigma", "d_sigma", "c_c", "c_1", "c_mu", "sum_w")
_NOW = np.dtype(
    [
        *((name, "f8") for name in ("sigma_0", "sigma", *_RATES)),
        ("plateau", "f8"),  # the best value of a recent generation
        ("calm", "i8"),  # generations since then that were no different
        ("generation", "i8"),  # since the last fresh start
        ("decomposed", "i8"),  # the generation in which B and D last followed C
        ("started", "i8"),
    ]
)


class Strategy(NamedTuple):
    now: Record
    m: Floats  # in the search's own units
    p_sigma: Floats
    p_c: Floats
    C: Floats
    B: Floats  # the axes of C, as rows
    D: Floats  # their lengths
    y: Floats  # a row an offspring
    f: Floats  # their values; infinite for one that was not evaluated
    outside: Floats  # the square of how far each was sampled outside the box
    length: Floats  # ‖z‖² of each
    w: Floats  # the weights, by rank
    order: Ints  # the offspring, by rank
    y_w: Floats  # the weighted mean of the best steps
    z: Floats  # with room to spare
    scratch: Floats  # as large as C


def usual_offspring(dimension: int) -> int:
    return 4 + int(3 * math.log(dimension))  # 48


def new_strategy(values: Values, dimension: int) -> Strategy:
    m, p_sigma, p_c, D, y_w = padded_rows(5, dimension)
    C, B, scratch = (padded_rows(dimension, dimension) for _ in range(3))
    f, outside, length, w = np.empty((4, MOST))
    y, order, z = padded_rows(MOST, dimension), np.empty(MOST, np.int64), padded_rows(2, dimension).ravel()
    now = new_record(_NOW, sigma_0=values["sigma"])
    return Strategy(now, m, p_sigma, p_c, C, B, D, y, f, outside, length, w, order, y_w, z, scratch)


def advance(search: Search, es: Strategy, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    search.now.iteration = max(search.now.iteration, 1)  # it has no start to evaluate
    return iterate(search, es, stream, fill, objective, moves, ignore, _sample, ignore, _note)


@inlined
def _sample(search: Search, es: Strategy, stream: Stream, fill: Fill, s: int) -> bool:
    if s == 0:
        _next_generation(search, es, stream, fill)
    n, y = search.now.dimension, es.y[s]
    es.length[s] = draw_gaussians(stream, fill, search.now.direction_bits, n, es.z)  # 38
    clear(y)
    for i in range(n):
        add_multiple(y, es.D[i] * es.z[i], es.B[i])  # 39
    x, m, low, high = lanes(search.x[s]), lanes(es.m), lanes(search.space[LOW]), lanes(search.space[HIGH])
    for d in in_lanes(n):
        x[d] = m[d] + es.now.sigma * (high[d] - low[d]) * lanes(y)[d]  # 40
    es.f[s], es.outside[s] = np.inf, _distance_outside(search.x[s], search.space)
    return bool(es.length[s] >= 0)


@inlined
def _distance_outside(x: Floats, space: Floats) -> float:
    distance = 0.0
    for d in range(len(x)):
        past = max(space[LOW, d] - x[d], x[d] - space[HIGH, d])
        if past > 0:
            distance += (past / (space[HIGH, d] - space[LOW, d])) ** 2
    return distance


@inlined
def _note(search: Search, es: Strategy, s: int) -> None:
    es.f[s] = search.value[0] if search.value[0] < np.inf else np.inf


@not_inlined
def _next_generation(search: Search, es: Strategy, stream: Stream, fill: Fill) -> None:
    size = search.now.size
    if es.now.started:
        _rank(es, size)
        _penalise(es, size)
        _rank(es, size)
        _update(es, search.space, size)
        if not _converged(es, search.space, size):
            return
        search.now.size = size = 2 * size if 2 * size <= MOST else size
    sample_start(search, es, stream, fill, 0)
    copy(search.x[0], es.m)
    _start(es, size)


@inlined
def _start(es: Strategy, lam: int) -> None:
    """Table 1 of the tutorial."""
    now, n, w, mu = es.now, len(es.C), es.w, lam // 2
    best = worst = best_squares = worst_squares = 0.0
    for i in range(lam):
        w[i] = math.log((lam + 1) / 2) - math.log(i + 1)  # 49
        if i < mu:
            best, best_squares = best + w[i], best_squares + w[i] ** 2
        else:
            worst, worst_squares = worst - w[i], worst_squares + w[i] ** 2
    now.mu_eff = mu_eff = best**2 / best_squares
    now.c_sigma = (mu_eff + 2) / (n + mu_eff + 5)  # 55
    now.d_sigma = 1 + 2 * max(0.0, math.sqrt((mu_eff - 1) / (n + 1)) - 1) + now.c_sigma
    now.c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)  # 56
    now.c_1 = c_1 = 2 / ((n + 1.3) ** 2 + mu_eff)  # 57
    now.c_mu = c_mu = min(1 - c_1, 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff))  # 58
    mu_eff_minus = worst**2 / worst_squares
    alpha = min(1 + c_1 / c_mu, 1 + 2 * mu_eff_minus / (mu_eff + 2), (1 - c_1 - c_mu) / (n * c_mu))  # 50 to 52
    for i in range(lam):
        w[i] *= 1 / best if i < mu else alpha / worst  # 53
    now.sum_w, now.sigma, now.plateau = 1 - alpha, now.sigma_0, np.inf
    now.started, now.generation, now.decomposed, now.calm = 1, 0, 0, 0
    for i in range(n):
        es.p_sigma[i], es.p_c[i], es.D[i] = 0.0, 0.0, 1.0
        for j in range(n):
            es.C[i, j] = es.B[i, j] = i == j


@inlined
def _rank(es: Strategy, lam: int) -> None:
    f, outside, order = es.f, es.outside, es.order
    for k in range(lam):
        at = k
        while at > 0 and (f[k], outside[k]) < (f[order[at - 1]], outside[order[at - 1]]):
            order[at], at = order[at - 1], at - 1
        order[at] = k


@inlined
def _penalise(es: Strategy, lam: int) -> None:
    """It learns from its steps as drawn, so one that a wall has stopped must cost more (Hansen et al., 2009)."""
    spread, variance = es.f[es.order[3 * lam // 4]] - es.f[es.order[lam // 4]], 0.0
    for d in range(len(es.C)):
        variance += es.now.sigma**2 * es.C[d, d]
    for k in range(lam):
        if es.outside[k] > 0 and spread < np.inf:
            es.f[k] += _PENALTY * spread * es.outside[k] / variance


@inlined
def _update(es: Strategy, space: Floats, lam: int) -> None:
    now, n, w, y_w, p_sigma, p_c, C = es.now, len(es.C), es.w, es.y_w, es.p_sigma, es.p_c, es.C
    mu_eff, c_sigma, c_c, c_1, c_mu = now.mu_eff, now.c_sigma, now.c_c, now.c_1, now.c_mu
    now.generation += 1

    clear(y_w)
    for i in range(lam // 2):
        add_multiple(y_w, w[i], es.y[es.order[i]])  # 41
    for d in range(n):
        es.m[d] += now.sigma * (space[HIGH, d] - space[LOW, d]) * y_w[d]  # 42

    scale(p_sigma, 1 - c_sigma)
    for i in range(n):  # 43, where C^−½ = B·D⁻¹·Bᵀ
        add_multiple(p_sigma, math.sqrt(c_sigma * (2 - c_sigma) * mu_eff) * dot(es.B[i], y_w) / es.D[i], es.B[i])
    path = norm(p_sigma) / (math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2)))  # against a random one
    now.sigma *= math.exp(c_sigma / now.d_sigma * (path - 1))  # 44

    h_sigma = path / math.sqrt(1 - (1 - c_sigma) ** (2 * now.generation)) < 1.4 + 2 / (n + 1)
    scale(p_c, 1 - c_c)
    add_multiple(p_c, h_sigma * math.sqrt(c_c * (2 - c_c) * mu_eff), y_w)  # 45
    for d in range(n):  # 47
        scale(C[d], 1 + c_1 * (1 - h_sigma) * c_c * (2 - c_c) - c_1 - c_mu * now.sum_w)
        add_multiple(C[d], c_1 * p_c[d], p_c)
    for i in range(lam):
        y, length = es.y[es.order[i]], es.length[es.order[i]]
        weight = w[i] if w[i] >= 0 or length == 0 else w[i] * n / length  # 46
        for d in range(n):
            add_multiple(C[d], c_mu * weight * y[d], y)

    if now.generation - now.decomposed > 1 / (2 * n * (c_1 + c_mu)):  # C changes slowly, so B and D may lag
        now.decomposed = now.generation
        eigendecompose(C, es.B, es.D, es.scratch)
        for i in range(n):
            es.D[i] = math.sqrt(es.D[i])


@inlined
def _converged(es: Strategy, space: Floats, lam: int) -> bool:
    """After the tutorial's TolFun, TolX, TolXUp, ConditionCov and NoEffectCoord. TolFun is relative here."""
    now, n, best = es.now, len(es.C), es.f[es.order[0]]
    if abs(best - now.plateau) <= 1e-13 * abs(best) < np.inf:
        now.calm += 1
    else:
        now.plateau, now.calm = best, 0
    shortest, longest, moves = np.inf, 0.0, False
    for d in range(n):
        shortest, longest = min(shortest, es.D[d]), max(longest, es.D[d])
        moves |= es.m[d] + 0.2 * now.sigma * (space[HIGH, d] - space[LOW, d]) * math.sqrt(es.C[d, d]) != es.m[d]
    healthy = moves and 1e-12 * now.sigma_0 < now.sigma * longest < 1e4 and longest < 1e7 * shortest
    return now.calm >= 10 + 30 * n / lam or not healthy


# fmt: off
_PARAMETERS = {
    "offspring": Parameter(
        Setting("Offspring λ", "How many points the first generations have: 4 + ⌊3 ln D⌋ unless set.",
                "integer", 4, 1_000, unset="default", noun="number of offspring λ"),
        None, lambda own: "the usual λ" if own["offspring"] is None else f"λ = {own['offspring']}"),
    "sigma": Parameter(
        Setting("Step size σ", "How widely the first generation is spread, as a share of each range.",
                "number", 1e-9, 10, noun="step size σ"),
        0.3, "σ = {sigma:g}".format_map),
}
# fmt: on
OPTIMISER = KernelOptimiser(
    "cmaes",
    "CMA-ES",
    advance,
    _PARAMETERS,
    new_strategy,
    size_parameter="offspring",
    default_size=usual_offspring,
    max_size=MOST,
    word_uses=("all", "start", "direction"),
)
