"""The browser's address. It sets a page's values when the visitor arrives, and from then on only follows them.

A visitor *arrives* when they open a link, come from another page or lesson step, or press Back or Forward.

Streamlit's own handling of the address does not serve. It would add an entry to the browser's history for every change
of a value, and two for a change of page. With every click, it also sends an address that may be stale. So
`assets/address.js` writes the address, and the address that comes with an ordinary rerun is never read.
"""

import secrets
from collections.abc import Callable, Mapping
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ui import show
from ui.page_values import Query

HOME_PAGE = "lab"  # the page whose path is only "/"

# Parameters that begin like this are no settings: the trackers that other sites add to links, and the lesson's step.
_IGNORED_PARAMETERS = ("utm_", "fbclid", "gclid", "lesson")


def page_url(page: str, link: Mapping[str, object]) -> str:
    """Return the address of a page with this link, without the server's name, as in "/sweep?runs=30"."""
    path = "/" if page == HOME_PAGE else f"/{page}"
    query = urlencode(link, doseq=True, safe=",")
    return f"{path}?{query}" if query else path


class Address:
    """Where one visitor is, and where the browser is to take them next."""

    def __init__(self) -> None:
        self.page = ""
        self.lesson_step = ""  # the step's number as the link gives it; empty outside the lesson
        self.arrival_count = 0
        self.unread_query: Query | None = None  # the link of the latest arrival, until the page's form takes it
        self.link: Callable[[], Mapping[str, object]] = dict  # returns the link that the address should show
        self._destination: dict[str, object] | None = None

        # A browser that sees this token change knows that the server has forgotten it, and loads the page afresh.
        self._visit_token = secrets.token_hex(8)

    def enter(self, page: str) -> bool:
        """Note that this page is about to be drawn. Return True if the visitor has just arrived on it."""
        context = get_script_run_ctx()
        used_back_or_forward = context is not None and context.is_history_navigation
        lesson_step = st.query_params.get("lesson", "")
        names = [name for name in st.query_params if not name.startswith(_IGNORED_PARAMETERS)]
        query = {name: st.query_params.get_all(name) for name in names}
        if page == self.page and lesson_step == self.lesson_step and not used_back_or_forward:
            return False

        self.page = page
        self.lesson_step = lesson_step
        self.arrival_count += 1
        self.unread_query = query
        self.link = lambda: query  # until the page's form puts its own link here
        self._destination = None
        return True

    def navigate(self, page: str, link: Mapping[str, object], replace: bool = False) -> None:
        """Send the browser to a page, once the present rerun has ended.

        That adds one entry to the browser's history. With `replace`, it takes the place of the present entry instead.
        """
        self._destination = {
            "url": page_url(page, link),
            "replace": replace,
            "once": secrets.token_hex(8),  # later reruns send the order again, and the browser must obey it only once
        }

    def publish(self) -> None:
        """Tell `assets/address.js` what the address should show, and where to go if `navigate` was called."""
        link: dict[str, object] = {}
        if self.lesson_step:
            link["lesson"] = self.lesson_step
        link.update(self.link())
        data = {
            "url": page_url(self.page, link),
            "go": self._destination,
            "visit": self._visit_token,
            "arrivals": self.arrival_count,  # new data make the script run, even after an arrival at the same address
        }
        mount = show.component("address", js=("address.js",))
        mount(key="address", data=data)
