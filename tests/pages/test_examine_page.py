"""The Examine page."""

import swarmlens
from tests.support.pages import address_of, change, charts, click, link_of, open_page, settle, words


def test_the_page_opens_on_the_wolves_card_with_the_commands_findings():
    app = open_page("examine.py")
    assert swarmlens.examine("gwo").headline in words(app) and len(charts(app)) == 10
    assert "its tests are made once" in words(change(app, "examine:runs", "25")) and "depends on" in words(
        click(app, "Confirm")
    )


def test_the_lab_asks_whether_it_holds_and_a_row_leads_back():
    app = click(open_page(link="preset=reversal&budget=800&runs=8&b.word-size=3"), "Does it hold?")
    assert address_of(app)["url"].startswith("/examine") and "“SPSO 2011, KISS, 15 particles beats" in words(app)
    assert "word size is what sets A and B apart" in words(app)
    app = settle(app.get("menu_button")[0].click("4 restarts").run())
    assert link_of(app).items() >= {"a.restarts": "4", "b.restarts": "4", "b.word-size": "3", "upto": "8"}.items()
