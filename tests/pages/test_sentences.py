"""A sentence comes from the numbers that its chart draws."""

import json
import re

import pytest

from tests.support.pages import charts, click, link_of, open_page, words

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


@pytest.mark.quick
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
        float(re.search(each, text)[1]) for each in (r"puts ([\d.]+) % of its", r"that share is ([\d.]+) % for A")
    )
    assert banner == caption > 30 and f"<td>{banner:g} % [" in text


def test_the_start_box_is_named_and_drawn_in_coordinates():
    figure = json.loads(charts(open_page("bias.py", "a.confinement=none&a.start-low=0.5"))[0]["figure"])
    (box,) = (shape for shape in figure["layout"]["shapes"] if shape["line"]["dash"] == "dot")
    assert [box[end] for end in ("x0", "y0", "x1", "y1")] == [0, 0, 1, 1] and "starts in 0 to 1" in figure["data"][0][
        "name"
    ]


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


def test_no_generators_is_one_short_sentence():
    assert [each.value for each in open_page("randomness.py", "sources=").error] == [
        "Pick at least two generators to compare."
    ]
    assert len(open_page("randomness.py", "sources=kiss,nine").error[0].value) < 300


def test_the_lessons_of_the_optimum_and_of_the_bad_generator():
    assert "The leader changes" in words(open_page("bias.py", "tab=optimum"))
    assert "because it gives each particle more informants" in words(open_page("randomness.py", "tab=why"))
