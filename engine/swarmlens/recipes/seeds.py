"""Where the seeds of further runs come from."""

import hashlib
import secrets
from collections.abc import Sequence

from swarmlens.recipes.recipe import Recipe


def fresh_seeds(count: int) -> list[int]:
    """Seeds that nobody chose, and that every generator takes."""
    return secrets.SystemRandom().sample(range(1_000, 2**31), count)


def derived_seed(recipe: Recipe, purpose: str) -> int:
    """A seed of its own for a companion of this recipe, which is the same every time."""
    return int.from_bytes(hashlib.sha256(f"{recipe.seed} {purpose}".encode()).digest()[:4]) >> 1


def confirmation_recipes(recipes: Sequence[Recipe], runs: int, goal: float | None = None) -> list[Recipe]:
    """The same settings on new seeds, at a count and a goal fixed now. Their runs are never pooled with the old."""
    if goal is not None:
        recipes = [each.replace(**{"threshold" if each.tolerance is None else "tolerance": goal}) for each in recipes]
    seeds = fresh_seeds(len(recipes))
    return [
        recipe.replace(seed=seed, runs=runs, streams="independent") for recipe, seed in zip(recipes, seeds, strict=True)
    ]
