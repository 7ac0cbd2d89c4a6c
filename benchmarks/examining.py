"""How often an examination flags a fair optimiser or names a false winner, and how often it finds a true fault.

The chance of finding a true fault is called the *power*. Each examination has another seed, and the default size
unless its line says otherwise. Run it as `python -m benchmarks.examining [SEEDS]`.
"""

import sys
from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO
from typing import Any

import numpy as np

import swarmlens

_FAIR_OPTIMISERS = ("random", "spso2011", "spso2007", "de", "cmaes")
_BIASES = "origin,centre,diagonal"
_CHECKS_WITH_TESTS = f"{_BIASES},axes,generator,word_size,random_search,restarts"  # They share Holm's correction.


def _hill_climber(problem: Any, rng: np.random.Generator, levelled_share: float = 0.0) -> tuple[Any, float]:
    """Search with 20 trials at a time. A `levelled_share` of them has equal coordinates, which is a bias."""
    low, high = np.transpose(problem.bounds)
    x = rng.random(problem.dimension)
    value = np.inf
    step = 0.3
    while problem.evaluations + 20 <= problem.budget:
        trials = x + step * rng.standard_normal((20, len(x)))
        is_levelled = rng.random(20) < levelled_share
        trials[is_levelled] = trials[is_levelled].mean(axis=1, keepdims=True)
        trials = trials.clip(0, 1)
        values = problem(low + (high - low) * trials)
        if values.min() < value:
            x = trials[values.argmin()]
            value = values.min()
        step *= 0.97
    return low + (high - low) * x, value


def _examinations(optimiser: Any, against: str | None, seeds: int, **settings: Any) -> Iterator[dict[str, Any]]:
    """Yield the findings of the same examination from each of the seeds 1, 2, and so on up to `seeds`."""
    for seed in range(1, seeds + 1):
        with redirect_stderr(StringIO()):  # This hides the progress bars.
            yield swarmlens.examine(optimiser, against, seed=seed, **settings).to_dict()


def share_with_any_flag(optimiser: Any, keys: str, seeds: int, **settings: Any) -> float:
    """Return the share of cards on which any of the checks named in `keys` flags the optimiser. No other is made."""
    cards = _examinations(optimiser, None, seeds, only=keys, **settings)
    return sum(any(check["finding"] == "flagged" for check in card["checks"].values()) for card in cards) / seeds


def share_flagged(optimiser: Any, key: str, seeds: int, only: str | None = None, **settings: Any) -> float:
    """Return the share of cards on which the check `key` flags the optimiser.

    Unless `only` names more checks, the check is made alone. It then has the whole 5 % of false flags to itself,
    which is the worst case for a fair optimiser.
    """
    cards = _examinations(optimiser, None, seeds, only=only or key, **settings)
    return sum(card["checks"][key]["finding"] == "flagged" for card in cards) / seeds


def share_with_a_winner(a: str, b: str, seeds: int, **settings: Any) -> float:
    """Return the share of claims that `a` beats `b` in which either of them wins under any condition."""
    claims = _examinations(a, b, seeds, **settings)
    return sum(any(row["winner"] for row in claim["conditions"]) for claim in claims) / seeds


def share_reversed_at_a_generic_place(seeds: int) -> float:
    """Return the share of claims in which the wolves and SPSO 2011 each win at one of two places of the optimum."""
    reversals = 0
    for claim in _examinations("gwo", "spso2011", seeds, optimum="centre"):
        at_centre, at_generic_place = claim["conditions"][:2]
        if {at_centre["winner"], at_generic_place["winner"]} == {"gwo", "spso2011"}:
            reversals += 1
    return reversals / seeds


def _print_share(label: str, share: float, seeds: int) -> None:
    print(f"{label}: {round(share * seeds)} of {seeds}", flush=True)


def main(seeds: int = 100) -> None:
    """Print the false flags of our optimisers from so many seeds. What costs more gets a quarter or a tenth of them."""
    claim_seeds = max(seeds // 4, 1)
    few_seeds = max(seeds // 10, 1)
    for name in _FAIR_OPTIMISERS:
        _print_share(f"fair, but flagged for a bias: {name}", share_with_any_flag(name, _BIASES, seeds), seeds)
    sound = f"{_BIASES},repeats,reported,random_search,bounds,duplicates"
    false_flags = share_with_any_flag(_hill_climber, sound, few_seeds, workers=1)
    label = "a correct hill climber in Python is flagged for a fault, a bias, bounds or duplicates"
    _print_share(label, false_flags, few_seeds)
    power = share_flagged(_hill_climber, "diagonal", few_seeds, parameters={"levelled_share": 0.2}, workers=1)
    _print_share("power, diagonal of a hill climber that levels a fifth of its trials", power, few_seeds)
    for name, key, budget in (("gwo", "origin", 4_000), ("gwo", "origin", 400), ("de", "axes", 4_000)):
        power = share_flagged(name, key, few_seeds, only=_CHECKS_WITH_TESTS, budget=budget)
        _print_share(f"power, {key} of {name}, budget {budget}", power, few_seeds)
    for name in ("spso2011", "de"):
        false_winners = share_with_a_winner(name, name, claim_seeds)
        _print_share(f"a winner in any condition, {name} against itself", false_winners, claim_seeds)
    power = share_reversed_at_a_generic_place(few_seeds)
    _print_share("power, the wolves win at the centre and lose at a generic place", power, few_seeds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
