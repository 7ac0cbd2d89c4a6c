"""Against figures measured with Clerc's C program."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import swarmlens
from swarmlens.running.tracing import Recorder, flat_film_recipe
from swarmlens.teaching.presets import PAPER_SEED
from tests.support.paths import REFERENCE

RUNS = pd.read_csv(REFERENCE / "runs.csv")
RATES = pd.read_csv(REFERENCE / "rates.csv")


def settings_in(row):
    return {name: value for name, value in row.dropna().items() if name in swarmlens.Recipe.__dataclass_fields__}


@pytest.mark.quick
@pytest.mark.parametrize("case", RUNS.case.unique())
def test_chained_runs_match_draw_for_draw(case, bits_file):
    expected = RUNS[RUNS.case == case]
    settings = settings_in(expected.iloc[0])
    file = bits_file if settings["rng"] == "q" else None
    frame = swarmlens.run(**settings, runs=len(expected), streams="chained", bits_file=file)
    for column in ("evaluations", "draws", "success"):
        assert frame[column].tolist() == expected[column].tolist()
    np.testing.assert_allclose(frame.error, expected.error, rtol=1e-5, atol=1e-11)


@pytest.mark.parametrize("confinement", ["clamp", "none"])
def test_the_first_moves_on_flat_match(confinement):
    expected = pd.read_csv(REFERENCE / "flat-positions.csv").query("confinement == @confinement")
    frames = Recorder(
        flat_film_recipe(swarmlens.Recipe("flat", confinement=confinement, streams="chained", seed=PAPER_SEED))
    ).film()[0]
    np.testing.assert_allclose(frames[1:].reshape(-1, 2)[:200], expected[["x", "y"]], atol=1e-8, rtol=0)


@pytest.mark.parametrize("index", RATES.index[::2])
def test_success_rates_agree_with_independent_streams(index):
    row = RATES.loc[index]
    wins = swarmlens.run(**settings_in(row) | {"runs": 80}).success.sum()
    table = [[wins, 80 - wins], [row.successes, row.runs - row.successes]]
    assert stats.fisher_exact(table).pvalue > 0.01 / len(RATES.index[::2])


def test_the_papers_text_followed_literally_never_succeeds():
    assert swarmlens.run("sphere", radius="volume", runs=10).success.sum() == 0
