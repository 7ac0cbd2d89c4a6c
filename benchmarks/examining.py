"""How often an examination flags a fair optimiser or names a false winner, and how often it finds a true fault.

Each examination has another seed, and the default size unless said.
"""

import sys
from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO
from typing import Any

import swarmlens


def _examinations(optimiser: str, against: str | None, times: int, **settings: Any) -> Iterator[dict[str, Any]]:
    for seed in range(1, times + 1):
        with redirect_stderr(StringIO()):
            yield swarmlens.examine(optimiser, against, seed=seed, **settings).to_dict()


def flagged(optimiser: str, key: str, times: int, only: str | None = None, **settings: Any) -> float:
    """Alone, a check has no other to share its 5 % with, so that is the worst case."""
    found = _examinations(optimiser, None, times, only=only or key, **settings)
    return sum(each["checks"][key]["finding"] == "flagged" for each in found) / times


def with_a_winner(a: str, b: str, times: int, **settings: Any) -> float:
    found = _examinations(a, b, times, **settings)
    return sum(any(row["winner"] for row in each["conditions"]) for each in found) / times


def main(times: int = 200) -> None:
    def say(what: str, share: float) -> None:
        print(f"{what}: {100 * share:.1f} %", flush=True)

    for name in ("random", "spso2011", "spso2007", "de", "cmaes"):
        say(f"fair, but flagged for origin: {name}", flagged(name, "origin", times))
    everything = "origin,centre,axes,generator,word_size,random_search,restarts"
    for name, key, budget in (("gwo", "origin", 4_000), ("gwo", "origin", 400), ("de", "axes", 4_000)):
        say(f"power, {key} of {name}, budget {budget}", flagged(name, key, times // 4, everything, budget=budget))
    for name in ("spso2011", "de"):
        say(f"a winner in any condition, {name} against itself", with_a_winner(name, name, times))
    claims = _examinations("gwo", "spso2011", times // 4, optimum="centre")
    both = [{row["winner"] for row in each["conditions"][:2]} == {"gwo", "spso2011"} for each in claims]
    say("power, the wolves win at the centre and lose at a generic place", sum(both) / len(both))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
