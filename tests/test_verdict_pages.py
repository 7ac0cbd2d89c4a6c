import pytest

from pages_helpers import change, charts, click, link_of, open_page, settle, words


def test_compare_opens_on_table_1_and_follows_the_tolerance():
    app = open_page("compare.py")
    assert "60 % against 40 %" in words(app) and "0.9285" not in words(app) and "U = 48.5" in words(app)
    change(app, "compare:tolerance", "0.02")
    assert "100 % against 70 %" in words(app)


def test_the_reversal_can_be_rerun_to_the_full_budget():
    app = open_page("compare.py", "source=reversal")
    assert "A real reversal" in words(app) and "Nothing is known below" in words(app)
    assert "Nothing is known below" not in words(click(app, "Rerun to the full budget"))


def test_compare_takes_the_labs_runs_and_confirms_them():
    app = open_page(link="problem=gear&budget=500&b.swarm-size=10&upto=33")
    app.query_params.clear()
    app.query_params["source"] = "lab"
    settle(app.switch_page("compare.py").run())
    assert "<td>33</td>" in words(app) and link_of(app)["count"] == "explored" and "Fisher" not in words(app)
    assert "Fisher" in words(click(app, "Run the confirmation"))


@pytest.mark.parametrize(
    ("page", "link", "said"),
    [
        ("how_many_runs.py", "source=spring&length=30&replays=5", "5 honest studies"),
        ("how_many_runs.py", "tab=converge&source=spring&width=25", "Converged: after"),
        ("how_many_runs.py", "tab=planner", "Telling 18 % from 23 % four times in five takes 1,060 runs"),
        ("how_many_runs.py", "tab=planner&rate-a=0&rate-b=0&planned=2", "cannot be told apart"),
        ("how_many_runs.py", "tab=levy", "This mean does not exist"),
        ("how_many_runs.py", "tab=levy&start=bounded", "This mean exists"),
        ("best_of_n.py", "runs=400", "σ²/N gives"),
        ("best_of_n.py", "tab=cheat&runs=400", "A has the worse mean, and wins"),
        ("best_of_n.py", "tab=restart&repeats=40", "best of 10 ×"),
    ],
)
def test_learning_pages_compute_their_charts(page, link, said):
    app = open_page(page, link)
    assert said in words(app) and charts(app) and not app.error
