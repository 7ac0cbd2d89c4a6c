"""The lesson, step by step."""

import re

import pytest

from swarmlens.teaching.lesson import STEPS
from tests.support.pages import change, charts, click, link_of, open_page, words


@pytest.mark.parametrize("number", range(1, len(STEPS) + 1))
def test_each_step_hides_its_result_until_reveal_and_then_concludes(number):
    step = STEPS[number - 1]
    link = "&".join(f"{name}={value}" for name, value in step.link.items() if name != "pace")
    app = open_page(f"{step.page}.py", f"lesson={number}&{link}")
    assert app.title[0].value == step.question and not charts(app) and step.rule not in words(app)
    click(app, "Reveal").run()
    assert step.rule in words(app) and charts(app) and not app.error and link_of(app)["lesson"] == str(number)


def banner(app):
    return next(words for each in app.get("html") if "Rule" in (words := each.proto.body))


def test_the_banners_follow_the_controls():
    app = click(open_page("bias.py", "lesson=1"), "Reveal")
    assert "favourite places: the middle and the walls" in banner(app)
    assert "finds no favourite places" in banner(change(app, "bias:a.optimiser", "random"))
    assert "A&#x27;s optimiser Random search" in " ".join(each.proto.body for each in app.get("html"))
    app = click(open_page("how_many_runs.py", "lesson=3&source=spring&replays=5&length=20&study=10"), "Reveal")
    low, high = map(float, re.search(r"report from ([\d.]+) % to ([\d.]+) %", words(app)).groups())
    assert f"5 studies of 10 runs each land up to {high - low:g} percentage points apart" in banner(app)


def test_a_step_that_is_stopped_ends():
    app = open_page("lab.py", "lesson=5&preset=itself&pace=600")
    next(button for button in app.button if button.label == "Reveal").click().run()
    experiment = app.session_state.session.experiment_at("lab")
    assert experiment.job.wait(60)
    experiment.skip_to(20)
    experiment.refresh()
    next(button for button in app.button if button.label == "Stop").click().run()
    assert re.search(r"Stopped after 2\d of 300 runs. The same algorithm scored", banner(app))
