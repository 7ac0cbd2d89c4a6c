import html
import json
import re
import time
from pathlib import Path

from streamlit.testing.v1 import AppTest

SHELL = str(Path(__file__).parents[1] / "pages" / "_shell.py")


def open_page(page=None, link="", wait=True):
    app = AppTest.from_file(SHELL, default_timeout=120)
    if page:
        app.switch_page(page)
    app.query_params.update(dict(part.split("=", 1) for part in link.split("&") if part))
    app.run()
    return settle(app) if wait else app


def settle(app):
    """AppTest has no timers, so rerun until the work is done."""
    deadline = time.monotonic() + 120
    while any(button.label == "Stop" and not button.disabled for button in app.button):
        assert time.monotonic() < deadline
        time.sleep(0.15)
        app.run()
    assert not app.exception
    return app


def click(app, label):
    return settle(next(button for button in app.button if button.label == label).click().run())


def words(app):
    """All the text on the page, charts' titles and sentences too."""
    parts = [element.proto.body for element in app.get("html") if not element.proto.body.startswith("<style")]
    parts += [element.value for kind in ("caption", "error", "markdown") for element in app.get(kind)]
    parts += [f"{chart['title']} {chart['sentence']}" for chart in charts(app)]
    return html.unescape(re.sub("</?(abbr|span)[^>]*>", "", " ".join(parts))).replace("\xa0", " ")


def charts(app):
    found = (json.loads(element.proto.json) for element in app.get("bidi_component"))
    return [each for each in found if "figure" in each]


def link_of(app):
    return {name: value[0] if isinstance(value, list) else value for name, value in app.query_params.items()}
