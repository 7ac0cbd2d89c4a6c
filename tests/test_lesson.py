from dataclasses import replace

import pytest

from helpers import make
from pages_helpers import charts, click, link_of, open_page, words
from swarmlens.display.glossary import explained
from swarmlens.teaching.lesson import STEPS


@pytest.mark.parametrize("number", range(1, len(STEPS) + 1))
def test_each_step_hides_its_result_until_reveal_and_then_concludes(number):
    step = STEPS[number - 1]
    link = "&".join(f"{name}={value}" for name, value in step.link.items() if name != "pace")
    app = open_page(f"{step.page}.py", f"lesson={number}&{link}")
    assert app.title[0].value == step.question and not charts(app) and step.rule not in words(app)
    click(app, "Reveal").run()
    assert step.rule in words(app) and charts(app) and not app.error and link_of(app)["lesson"] == str(number)


def test_a_step_tells_the_truth_when_chance_goes_the_other_way():
    lucky, same = make(budget=8_000, swarm_size=15, runs=60), make(budget=8_000, swarm_size=15, runs=60, seed=2)
    unlucky = replace(same, table=make(budget=8_000, swarm_size=100, runs=60).table)
    itself, bits = STEPS[4].conclude, STEPS[5].conclude
    assert itself([lucky, unlucky])[0] == 2 and "fooled" in itself([lucky, unlucky])[1]
    assert itself([lucky, lucky])[0] == 0 and "no difference" in bits([lucky, lucky])[1]


def test_terms_are_explained_once_and_text_stays_text():
    html = explained("<b>Holm</b> and Holm, p = 0.1")
    assert html.count("<abbr") == 2 and "<b>" not in html and "chance alone" in html
