"""How the distribution of CMA-ES learns from a generation. The package's docstring explains the symbols."""

import math

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import inlined
from swarmlens.jit.eigen import eigendecompose
from swarmlens.jit.simd import add_multiple, clear, dot, norm, scale
from swarmlens.optimisers.cmaes.strategy import Strategy
from swarmlens.problems.problem import HIGH, LOW


@inlined
def set_weights_and_rates(es: Strategy, lam: int) -> None:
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
def reset_distribution(es: Strategy) -> None:
    """Forget all that was learnt: σ gets its first value, C becomes the identity, and the paths become zero."""
    now = es.now
    n = len(es.C)
    now.sigma = now.sigma_0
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
def rank(es: Strategy, lam: int) -> None:
    """Sort the offspring into `es.order` by insertion: by value, and on a tie by how far outside the box they lay."""
    f = es.f
    outside = es.outside
    order = es.order
    for k in range(lam):
        place = k
        while place > 0 and (f[k], outside[k]) < (f[order[place - 1]], outside[order[place - 1]]):
            order[place] = order[place - 1]
            place -= 1
        order[place] = k


@inlined
def update_distribution(es: Strategy, space: Floats, lam: int) -> None:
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
