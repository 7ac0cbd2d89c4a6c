"""The Learn pages compute their charts."""

import pytest

from tests.support.pages import charts, open_page, words


@pytest.mark.parametrize(
    ("page", "link", "said"),
    [
        ("how_many_runs.py", "source=spring&length=30&replays=5", "5 honest studies"),
        ("how_many_runs.py", "tab=converge&source=spring&width=25", "Converged: after"),
        ("how_many_runs.py", "tab=planner", "Telling 18 % from 23 % four times in five takes about 1,060 runs"),
        ("how_many_runs.py", "tab=planner&rate-a=0&rate-b=0&planned=2", "cannot be told apart"),
        ("how_many_runs.py", "tab=levy", "This mean does not exist"),
        ("how_many_runs.py", "tab=levy&start=bounded", "this mean exists"),
        ("best_of_n.py", "runs=400", "σ²/N gives"),
        ("best_of_n.py", "tab=cheat&runs=400", "A has the worse mean, and wins"),
        ("best_of_n.py", "tab=restart&repeats=40", "Yes, here. Restarting is better"),
        ("randomness.py", "tab=bits&runs=5&budget=400", "That takes real bits to answer"),
    ],
)
def test_learning_pages_compute_their_charts(page, link, said):
    app = open_page(page, link)
    assert said in words(app) and charts(app) and not app.error


def test_a_link_whose_bit_file_is_missing_names_the_file_and_the_button():
    app = open_page("randomness.py", link=f"tab=bits&file={'0' * 64}&file-name=mine.bin")

    assert "used the file “mine.bin”" in words(app).replace("\u2060", "").replace("\\", "")
    assert "under Bit file" in words(app)
