"""A sentence comes from the numbers that its chart draws."""

import json
import re

import numpy as np
import pytest
from scipy import stats

from helpers import compare, make
from pages_helpers import charts, click, link_of, open_page, words
from swarmlens import InputError, Recipe
from swarmlens.analysis import best_of_n
from swarmlens.analysis.comparison import Comparison
from swarmlens.analysis.landscape import in_two_dimensions, landscape
from swarmlens.analysis.positions import Survey
from swarmlens.analysis.verdict import verdict
from swarmlens.running import tracing
from swarmlens.stats import planning
from swarmlens.teaching import conclusions
from swarmlens.teaching.charts import restarts, stepping
from swarmlens.teaching.steps import record_steps

NO_GOAL = 'recipes=[{"problem":"formula","formula":"x1^2","low":[-1],"high":[1],"budget":80}]'
VIEWS = [
    ("lab.py", "problem=gear&budget=500&runs=9"),
    ("lab.py", "problem=sphere&budget=500&runs=9&view=problem"),
    ("compare.py", ""),
    ("sweep.py", ""),
    *(("bias.py", f"tab={tab}&repeats=5") for tab in ("flat", "optimum", "step")),
    *(
        ("how_many_runs.py", f"tab={tab}&source=spring&length=10&cap=30")
        for tab in ("replays", "converge", "planner", "levy")
    ),
    *(("best_of_n.py", f"tab={tab}&runs=100&repeats=10") for tab in ("drift", "cheat", "restart")),
    *(("randomness.py", f"tab={tab}&runs=5&budget=400") for tab in ("generators", "bits", "lists", "adaptive", "why")),
]


@pytest.mark.parametrize(("page", "link"), VIEWS)
def test_every_view_has_a_lesson_a_link_and_charts_that_stand_alone(page, link):
    app = open_page(page, link)
    text = words(app)
    assert 'class="verdict"' in text and app.code and not app.error and not re.search(r"\s--[a-z]", text)
    assert "tab=" not in link or re.search("Clerc, |Birattari and Dorigo", text)
    for chart in charts(app):
        figure = json.loads(chart["figure"])
        drawn = [
            each for each in figure["data"] if each["type"] != "box" and not each.get("meta", {}).get("decoration")
        ]
        assert len({each["name"] for each in drawn}) == len(drawn), chart["title"]
        for along in "xy":
            title = figure["layout"][f"{along}axis"].get("title", {}).get("text")
            assert title or figure["layout"]["meta"][along], chart["title"]


def test_the_centres_share_counts_only_positions_inside_and_has_one_value():
    text = words(open_page("bias.py", "a.confinement=none"))
    banner, caption = (
        float(re.search(each, text)[1]) for each in (r"puts ([\d.]+) % of its", r"it is ([\d.]+) % for A")
    )
    assert banner == caption > 30 and f"<td>{banner:g} % [" in text


def test_a_shares_interval_covers_the_truth_for_random_search():
    recipes = (tracing.on_flat(Recipe("flat", optimiser="random", swarm_size=500, seed=seed)) for seed in range(100))
    found = [Survey(recipe).shares.centre for recipe in recipes]
    assert 88 <= sum(each.low <= 0.25 <= each.high for each in found) < 100


def test_the_start_box_is_named_and_drawn_in_coordinates():
    figure = json.loads(charts(open_page("bias.py", "a.confinement=none&a.start-low=0.5"))[0]["figure"])
    (box,) = (shape for shape in figure["layout"]["shapes"] if shape["line"]["dash"] == "dot")
    assert [box[end] for end in ("x0", "y0", "x1", "y1")] == [0, 0, 1, 1] and "starts in 0 to 1" in figure["data"][0][
        "name"
    ]


def test_figure_4_1_draws_the_circle_that_it_speaks_of():
    steps, kinds = record_steps(Recipe("sphere", dimension=2, swarm_size=20), 10), set()
    for t, s in np.ndindex(10, 20):
        chart = stepping.one_step(steps, t, s)
        kinds.add(kind := re.search("its own circle|circle of particle \\d+|outside every", chart.sentence)[0])
        if kind != "outside every":
            name = "circle about G, through x" if kind == "its own circle" else kind
            (circle,) = (np.array([each["x"], each["y"]]).T[:-1] for each in chart.traces if each["name"] == name)
            centre = circle.mean(axis=0)
            assert np.linalg.norm(steps.after[t, s] - centre) <= np.linalg.norm(circle[0] - centre) + 1e-9
        assert "between" not in chart.sentence
    assert len(kinds) > 3 and "outside every" in kinds


def test_the_middle_80_percent_is_not_stretched_to_the_mean():
    found = best_of_n.drift(np.tile([1e-6] * 19 + [1e6], 100))
    assert found.means[0] == pytest.approx((5e4, 1e-6, 1e-6))
    assert restarts.drift(found, "#000000").traces[1]["y"][0] == 1e-6


def test_the_cheat_tab_ranks_neither_equal_algorithms_nor_solved_runs():
    same = best_of_n.solved_alike(
        [make("gear", tolerance=1e-3, stop="budget", budget=400, runs=200, seed=n) for n in (1, 2)]
    )
    table = restarts.best_result_table(same, 30, 1)
    assert best_of_n.by_mean(same) is None and "Neither mean" in conclusions.best_of_n(same, 30).lesson
    assert [row[1] for row in table.rows] == ["solved", "solved"] and "tie" in table.caption


def test_another_study_ends_with_the_last():
    app = open_page("best_of_n.py", "tab=cheat&runs=100&n=50")
    assert "study 2 of 2" in words(click(app, "Another study")) and "last study" in words(app)
    assert next(button for button in app.button if button.label == "Another study").disabled


@pytest.mark.parametrize("tab", ["replays", "converge"])
def test_without_a_goal_there_is_no_success_rate(tab):
    app = open_page("how_many_runs.py", f"tab={tab}&source=a&{NO_GOAL}&cap=30")
    assert len(charts(app)) == 1 and "Converged" not in words(app) and " 0 %" not in words(app)


def test_a_kept_list_is_tried_at_the_budget_that_it_succeeded_at():
    app = click(open_page("randomness.py", "tab=lists&runs=30&budget=60000"), "Keep the shortest list that succeeded")
    assert "numbers" in link_of(app) and re.search(r"spring</td><td>60,000</td><td>[^<]*</td><td>solved", words(app))


def test_a_moved_tolerance_is_untested_and_not_within_noise():
    runs = [make(budget=8_000, swarm_size=size, runs=300, seed=size, stop="budget") for size in (15, 100)]
    found = verdict(Comparison(Comparison.of(runs).samples, 1e-9))
    assert "against 0 %" in found.detail and "noise" not in str(found) and found.winner is None


def test_a_verdict_starts_without_statistics():
    found = verdict(compare(range(20), range(30, 50), tolerance=25))
    assert found.detail.startswith("It succeeds more often (100 % against 0 %)")
    assert "p " not in found.detail.partition("After Holm")[0] and "Holm" in found.detail


def test_no_generators_is_one_short_sentence():
    assert [each.value for each in open_page("randomness.py", "sources=").error] == [
        "Pick at least two generators to compare."
    ]
    assert len(open_page("randomness.py", "sources=kiss,nine").error[0].value) < 300


def test_the_lessons_of_the_optimum_and_of_the_bad_generator():
    assert "The leader flips" in words(open_page("bias.py", "tab=optimum"))
    assert "because it gives each particle more informants" in words(open_page("randomness.py", "tab=why"))


def test_the_power_of_many_runs_agrees_with_the_normal_approximation():
    z = 0.01 / np.sqrt(2 * 0.505 * 0.495 / 10_000)
    assert planning.power(0.5, 0.51, 10_000) == pytest.approx(stats.norm.sf(1.96 - z), abs=0.01)


@pytest.mark.parametrize(
    "settings",
    [{"problem": "rastrigin", "dimension": 30}, {"formula": "(x1-1)^2 + (x2+30)^2", "low": [-2, -50], "high": [3, 0]}],
)
def test_the_map_is_lowest_at_the_marked_optimum_and_the_trail_ends_near_it(settings):
    recipe = in_two_dimensions(Recipe(**{"problem": "formula"} | settings))
    land = landscape(recipe)
    up, across = np.unravel_index(land.heights.argmin(), land.heights.shape)
    assert [land.x[across], land.y[up]] == pytest.approx(land.lowest, abs=0.06)
    assert tracing.Camera(recipe).film()[1][-1] == pytest.approx(land.lowest, abs=0.06)


@pytest.mark.parametrize("settings", [{"problem": "spring"}, {"formula": "x1 + x3", "low": -1, "high": 1}])
def test_a_problem_without_a_map_says_why(settings):
    with pytest.raises(InputError, match="has 3 variables"):
        in_two_dimensions(Recipe(**{"problem": "formula"} | settings))
