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

kernel.py     draws the offspring, and calls the others once in each generation
strategy.py   the state of a run
update.py     how the distribution learns from the ranked offspring
bounds.py     the penalty for leaving the box
stopping.py   when to start afresh
history.py    the recent values that those two look back on
legacy.py     the penalty and the stopping rules of the legacy edition
"""

from swarmlens.optimisers.cmaes.kernel import OPTIMISER

__all__ = ["OPTIMISER"]
