"""The browser's address. It sets a page's values when the visitor arrives, and from then on only follows them.

Streamlit would add an entry to the history for every change, and two for a change of page, and it sends an address
that may be stale with every click. So `assets/address.js` writes the address, and a rerun's is not read.
"""

import secrets
from collections.abc import Callable, Mapping
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ui import show

Link = dict[str, list[str]]
_NOT_OURS = ("utm_", "fbclid", "gclid", "lesson")


def page_url(page: str, link: Mapping[str, object]) -> str:
    return f"/{'' if page == 'lab' else page}?{urlencode(link, doseq=True, safe=',')}".removesuffix("?")


class Address:
    def __init__(self) -> None:
        self.page, self.lesson, self.arrivals = "", "", 0
        self.arrived: Link | None = None  # until the page's form takes it
        self.link: Callable[[], Mapping[str, object]] = dict
        self._go: dict[str, object] | None = None
        self._visit = secrets.token_hex(8)

    def enter(self, page: str) -> bool:
        """True if the visitor has just arrived: from another page or lesson step, or by Back or Forward."""
        context, lesson = get_script_run_ctx(), st.query_params.get("lesson", "")
        given = {name: st.query_params.get_all(name) for name in st.query_params if not name.startswith(_NOT_OURS)}
        if (page, lesson) == (self.page, self.lesson) and not (context and context.is_history_navigation):
            return False
        self.page, self.lesson, self.arrivals = page, lesson, self.arrivals + 1
        self.arrived, self.link, self._go = given, lambda: given, None
        return True

    def navigate(self, page: str, link: Mapping[str, object], replace: bool = False) -> None:
        """The browser goes there, with one new entry in its history, or none if this one is to be replaced."""
        self._go = {"url": page_url(page, link), "replace": replace, "once": secrets.token_hex(8)}

    def publish(self) -> None:
        here = page_url(self.page, ({"lesson": self.lesson} if self.lesson else {}) | dict(self.link()))
        data = {"url": here, "go": self._go, "visit": self._visit, "arrivals": self.arrivals}
        show.component("address", js=("address.js",))(key="address", data=data)
