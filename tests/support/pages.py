"""Drive the pages without a browser, through Streamlit's AppTest."""

import html
import json
import re
import time
from urllib.parse import parse_qsl, urlsplit

from streamlit.testing.v1 import AppTest

from tests.support.paths import ROOT

SHELL = str(ROOT / "pages" / "_shell.py")


def open_page(page=None, link="", wait=True):
    app = AppTest.from_file(SHELL, default_timeout=120)
    if page:
        app.switch_page(page)
    app.query_params.update(dict(part.split("=", 1) for part in link.split("&") if part))
    app.run()
    return settle(app) if wait else app


def visit(app, address):
    """Go there in the same session, as the menu or the address component would."""
    parts = urlsplit(address)
    app.switch_page(f"{parts.path.strip('/') or 'lab'}.py")
    app.query_params.clear()
    app.query_params.update(parse_qsl(parts.query))
    return settle(app.run())


def reload(app):
    """The same address in a new session."""
    return visit(AppTest.from_file(SHELL, default_timeout=120), address_of(app)["url"])


def settle(app):
    """AppTest has no timers, so rerun until the work is done."""
    deadline = time.monotonic() + 120
    seconds = 0.15  # The first reruns come soon, so that the page is also drawn with only some of its runs.
    while any(button.label == "Stop" and not button.disabled for button in app.button):
        assert time.monotonic() < deadline
        wait_for_runs(app, seconds)
        seconds = min(2 * seconds, 3)
        app.run()
    assert not app.exception and "fault in swarmlens" not in " ".join(error.value for error in app.error)
    return visit(app, go["url"]) if (go := address_of(app)["go"]) else app


def wait_for_runs(app, seconds):
    """Wait until the page's runs have ended, but no longer than `seconds`."""
    experiment = app.session_state.session.active_experiment
    if experiment:
        experiment.job.wait(seconds)
    else:
        time.sleep(0.15)  # A sweep has no experiment, so its page can only be polled.


def click(app, label):
    return settle(next(button for button in app.button if button.label == label).click().run())


def control(app, key):
    """By its key, whatever version of it is on the page."""
    kinds = ("selectbox", "text_input", "select_slider", "slider", "multiselect", "button_group", "text_area")
    return next(each for kind in kinds for each in app.get(kind) if re.fullmatch(rf"{key}(:\d+)?", each.key or ""))


def change(app, key, value):
    return settle(control(app, key).set_value(value).run())


def words(app):
    """All the text on the page, charts' titles and sentences too."""
    parts = [element.proto.body for element in app.get("html") if not element.proto.body.startswith("<style")]
    parts += [element.value for kind in ("caption", "error", "markdown") for element in app.get(kind)]
    parts += [f"{chart['title']} {chart['sentence']}" for chart in charts(app)]
    return html.unescape(re.sub("</?(abbr|span)[^>]*>", "", " ".join(parts))).replace("\xa0", " ")


def charts(app):
    found = (json.loads(element.proto.json) for element in app.get("bidi_component"))
    return [each for each in found if "figure" in each]


def address_of(app):
    return next(data for element in app.get("bidi_component") if "url" in (data := json.loads(element.proto.json)))


def link_of(app):
    return dict(parse_qsl(urlsplit(address_of(app)["url"]).query))


def upload(app, name, text):
    app.file_uploader[0].set_value([(name, text.encode(), "text/csv")])
    return settle(app.run())


def refusal(app):
    """The message that stands beside a refused value, or an empty text."""
    bodies = [element.proto.body for element in app.get("html")]
    messages = [body for body in bodies if body.startswith('<div class="refusal"')]
    return html.unescape(re.sub("<[^>]+>", "", messages[0])) if messages else ""
