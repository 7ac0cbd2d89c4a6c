"""Telling a visitor's input from the echoes that a slow connection brings.

With every click, the browser sends the content of all its controls. Streamlit calls a control's callback if that
content differs from what it remembers. This goes wrong in two ways when the server is slow.

1. Streamlit forgets the content of a control that has left the page, but keeps its callback. A message that was sent
   before the browser knew of that then looks like a change, and would put an old value back.
2. A second message can interrupt a callback. Streamlit then never calls it again, and the input would be lost.

So a `Control` itself remembers what the browser holds, and anyone may ask it at any time to look for new input.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class Control:
    """One control in the browser. When the page changes its content, a new `Control` with a new key takes its place."""

    name: str  # unique on the dashboard
    version: int  # how many others have had this name before it
    content: object  # what it is known to hold, in the form in which Streamlit returns that
    choices: object = None  # what it offers, if it is a menu
    on_input: Callable[[Any], object] | None = None  # is given the new content

    @property
    def key(self) -> str:
        """The key by which Streamlit knows it."""
        return f"{self.name}:{self.version}" if self.version else self.name

    def take_input(self) -> None:
        """Call `on_input` if the visitor has put something new into the control. Otherwise do nothing."""
        if self.on_input is None:
            return
        content = st.session_state.get(self.key, self.content)
        if content != self.content:
            self.on_input(content)
            self.content = content  # last, so that an interrupted `on_input` is tried again
