"""The optimiser that the stored samples name. Its source must stay as it is."""


def walk(problem, rng, step=1.0):
    x = rng.uniform(-50, 50, problem.dimension)
    while True:
        problem(x)
        x = problem.best_position + step * rng.uniform(-9, 9, problem.dimension)
