"""A user's code is tried against a study's stored runs before they are reused."""

from pathlib import Path

import swarmlens
from swarmlens.studies import replay


def bowl(x):
    return x[0] ** 2 + x[1] ** 2


def test_the_same_function_is_accepted_when_python_skips_assertions(monkeypatch, tmp_path):
    source = Path(replay.__file__).read_text(encoding="utf-8")
    without_assertions = {"__name__": replay.__name__}
    exec(compile(source, replay.__file__, "exec", optimize=1), without_assertions)  # as python -O compiles it
    monkeypatch.setattr("swarmlens.studies.sweep.replay", without_assertions["replay"])

    settings = {"low": -1, "high": 1, "dimension": 2, "budget": 60, "runs": 2, "study": tmp_path / "bowl.sqlite"}
    first = swarmlens.sweep(bowl, vary={"swarm_size": [10]}, **settings)
    extended = swarmlens.sweep(bowl, vary={"swarm_size": [10, 20]}, **settings)

    assert extended.swarm_size.tolist() == [10, 10, 20, 20]
    assert extended.best[:2].tolist() == first.best.tolist()
