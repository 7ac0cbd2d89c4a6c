"""A small correct optimiser, from which tests make faulty ones."""

import numpy as np


def fair(problem, rng, start=None, bend=lambda x: x, direction=None, until=np.inf, least=0.0):
    """A (1 + 1) evolution strategy with the one-fifth rule, which starts afresh once it has converged."""
    low, high = np.transpose(problem.bounds)
    while problem.evaluations < until:
        x, step = rng.uniform(low, high) if start is None else start, 0.2
        value = problem(x)
        while step > 1e-8 and problem.evaluations < until:
            move = direction(rng, len(x)) if direction else rng.standard_normal(len(x))
            trial = bend(x + step * (high - low) * move).clip(low, high)
            if (found := problem(trial)) < value:
                x, value, step = trial, found, step * 1.5
            else:
                step = max(step * 1.5**-0.25, least)
