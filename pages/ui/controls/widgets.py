"""The kinds of control that a setting can have: a text box, a slider, or a choice of one or of several values.

A widget knows what Streamlit is to show, and how to turn what Streamlit gives back into the setting's value. It keeps
nothing between reruns. That is the job of the `Form`, which makes these widgets.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Literal

import streamlit as st

from swarmlens.base.settings import Setting

Labels = Mapping[Any, str]  # what the visitor reads for each value that they can choose
WidgetKind = Literal["", "slider", "steps", "buttons"]  # the empty kind leaves the choice of control to the setting


class Widget(ABC):
    """One control on a page."""

    def __init__(self, content: Any, labels: Labels | None = None) -> None:
        self.content = content  # what it holds, in the form in which Streamlit takes and returns that
        self.labels = dict(labels or {})

    def value_of(self, content: Any) -> Any:
        """Return the setting's value for something that the visitor has put into the control. It may be invalid."""
        return content

    @abstractmethod
    def draw(self, **options: Any) -> None:
        """Put the control on the page. The options go to Streamlit."""


class TextBox(Widget):
    """A box to type in. While it is empty, it shows the setting's word for "not set"."""

    def __init__(self, setting: Setting, text: str) -> None:
        super().__init__(text)
        self._setting = setting

    def draw(self, **options: Any) -> None:
        options.setdefault("placeholder", self._setting.unset)
        st.text_input(value=self.content, autocomplete="off", **options)


class Slider(Widget):
    """A slider over all the valid values of a numeric setting."""

    def __init__(self, setting: Setting, value: float) -> None:
        super().__init__(value)
        self._setting = setting

    def draw(self, **options: Any) -> None:
        number_type = int if self._setting.kind == "integer" else float  # Streamlit wants one type for all three
        low = number_type(self._setting.low)
        high = number_type(self._setting.high)
        st.slider(min_value=low, max_value=high, value=number_type(self.content), **options)


class MultipleChoice(Widget):
    """A menu from which several values can be chosen."""

    def __init__(self, values: Any, labels: Labels) -> None:
        super().__init__(list(values), labels)

    def value_of(self, content: Any) -> tuple[Any, ...]:
        return tuple(content)

    def draw(self, **options: Any) -> None:
        st.multiselect(options=list(self.labels), default=self.content, format_func=self.labels.__getitem__, **options)


class SingleChoice(Widget):
    """A choice of one value: a menu, or else a row of "buttons" or a slider with "steps", as `kind` says."""

    def __init__(self, setting: Setting, value: Any, labels: Labels, kind: WidgetKind) -> None:
        super().__init__(setting.format_value(value), labels)
        self._kind = kind
        self.labels.setdefault(value, self.content)  # a link may give a valid value that is not among the choices

        # Streamlit gets each value as text, because it would take the value None to mean that nothing is chosen.
        self._values_by_text = {setting.format_value(choice): choice for choice in self.labels}

    def value_of(self, content: str) -> Any:
        return self._values_by_text[content]

    def draw(self, **options: Any) -> None:
        texts = list(self._values_by_text)
        options |= {"options": texts, "format_func": lambda text: self.labels[self.value_of(text)]}
        if self._kind == "buttons":
            st.segmented_control(default=self.content, required=True, **options)
        elif self._kind == "steps":
            st.select_slider(value=self.content, **options)
        else:
            st.selectbox(index=texts.index(self.content), **options)
