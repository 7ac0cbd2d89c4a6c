"""The Examine page."""

import json

import swarmlens
from swarmlens.display.charts.elements import series_colour
from tests.support.pages import address_of, change, charts, click, link_of, open_page, settle, words


def test_the_page_opens_on_the_wolves_card_with_the_commands_findings():
    app = open_page("examine.py")
    checks = swarmlens.examine("gwo").to_dict()["checks"]
    assert all(check["sentence"] in words(app) for check in checks.values()) and len(charts(app)) == 10
    assert "The checks are made once" in words(change(app, "examine:runs", "25")) and "depends on" in words(
        click(app, "Confirm")
    )


def test_the_lab_asks_whether_it_holds_and_a_row_leads_back():
    app = click(open_page(link="preset=reversal&budget=800&runs=8&b.word-size=3"), "Does it hold?")
    assert address_of(app)["url"].startswith("/examine")
    assert "SPSO 2011, KISS, 15 particles is ahead" in words(app)
    assert "word size is what sets A and B apart" in words(app)
    app = settle(app.get("menu_button")[0].click("4 restarts").run())
    assert link_of(app).items() >= {"a.restarts": "4", "b.restarts": "4", "b.word-size": "3", "upto": "8"}.items()


def test_the_labs_real_reversal_is_split_and_each_mark_lies_on_its_winners_side():
    app = click(open_page(link="preset=reversal"), "Does it hold?")
    assert "It depends on the criterion: SPSO 2011, 15 particles succeeds more often" in words(app)

    figure = json.loads(charts(app)[0]["figure"])
    ties = {shape["xref"]: shape["x0"] for shape in figure["layout"]["shapes"]}
    assert len(ties) == 3
    sides = {series_colour(0): {True}, series_colour(1): {False}}  # whether the marks lie right of the tie
    won = [trace for trace in figure["data"] if trace["marker"]["color"] in sides]
    assert {trace["marker"]["color"] for trace in won} == set(sides)
    for trace in won:
        assert {x > ties[trace["xaxis"]] for x in trace["x"]} == sides[trace["marker"]["color"]]
