"""The steps that the Bias page draws follow the paper's equations."""

import numpy as np
import pytest

from swarmlens import Recipe
from swarmlens.teaching.steps import record_steps


@pytest.mark.parametrize(("law", "inner"), [("radial", 0.5), ("volume", 0.25)])
def test_steps_follow_the_papers_equations(law, inner):
    recipe = Recipe("sphere", dimension=2, swarm_size=20, radius=law)
    s = record_steps(recipe, 50)
    pull = np.where(s.alone[..., None], (s.p - s.x) / 2, (s.p + s.l - 2 * s.x) / 3)
    np.testing.assert_allclose(s.G, s.x + recipe.c * pull, atol=1e-9)
    reach = np.linalg.norm(s.drawn - s.G, axis=-1)[s.radius > 1e-6] / s.radius[s.radius > 1e-6]
    assert reach.max() <= 1 + 1e-6 and np.mean(reach < 0.5) == pytest.approx(inner, abs=0.05)
    assert s.alone.any() and 0 < s.exploits.mean() < 1
