"""A page's settings, kept in step between its widgets, the visitor's session and the link."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from swarmlens.base.errors import InputError, quoted
from swarmlens.base.settings import Setting, flag
from ui import show
from ui.session import session

Fields = Mapping[str, tuple[Setting, Any]]  # each with its default
_NOT_OURS = ("utm_", "fbclid", "gclid", "lesson")


def link_of(fields: Fields, values: Mapping[str, Any], always: Sequence[str] = ()) -> dict[str, str]:
    """A link names the settings that differ from their defaults."""
    named = (name for name in values if values[name] != fields[name][1] or name in always)
    return {flag(name): fields[name][0].spell(values[name]) for name in named}


class Form:
    """A link that has just arrived sets the values. A bad one is refused whole."""

    def __init__(self, page: str, fields: Fields, always: Sequence[str] = ()) -> None:
        self.page, self.fields, self._always = page, fields, always
        self.defaults = {name: default for name, (_, default) in fields.items()}
        self.first = f"form {page}" not in st.session_state
        self._kept = st.session_state.setdefault(f"form {page}", {"values": dict(self.defaults), "link": {}})
        self.linked = self.refused = False
        self.given: dict[str, Any] = {}  # by a link that has just arrived
        given = {name: st.query_params.get_all(name) for name in st.query_params if not name.startswith(_NOT_OURS)}
        if given and given != {name: [value] for name, value in self._kept["link"].items()}:
            try:
                self.given = dict(self._read(name, values) for name, values in given.items())
                self.reset(**self.given)
                self.linked = True
            except InputError as refusal:
                self.refused = True
                show.error(f"This link cannot be used. {refusal}")
        self.publish()

    @property
    def values(self) -> dict[str, Any]:
        """As they were typed."""
        return self._kept["values"]

    def __getitem__(self, name: str) -> Any:
        return self.fields[name][0].check(self.values[name])

    def set(self, **changes: Any) -> None:
        self.values.update(changes)

    def reset(self, **changes: Any) -> None:
        self.values.update(self.defaults | changes)

    def publish(self) -> None:
        """Write the link. Call it again after changing a value outside a widget's callback."""
        link = self._kept["link"] = link_of(self.fields, self.values, self._always)
        whole = link | {name: value for name, value in st.query_params.items() if name == "lesson"}
        if whole != st.query_params.to_dict():
            st.query_params.from_dict(whole)

    def _read(self, spelt: str, values: list[str]) -> tuple[str, Any]:
        name = spelt.replace("-", "_")
        if name not in self.fields:
            raise InputError(f"This page has no setting called {quoted(spelt)}.")
        if len(set(values)) > 1:
            raise InputError(f"It gives {quoted(spelt)} more than once.")
        return name, self.fields[name][0].check(values[0])

    def widget(self, name: str, kind: str = "", then: Callable[[], object] | None = None, **options: Any) -> None:
        """The control that suits the setting, or a `slider`, `steps` or `buttons`. `then` runs after a change."""
        setting, key, value = self.fields[name][0], f"{self.page}:{name}", self.values[name]
        labels: dict[Any, str] = dict(options.pop("labels", setting.choices))
        if setting.unset and labels and None not in labels:
            labels = {None: setting.unset} | labels
        if labels and setting.kind != "list":
            labels.setdefault(value, setting.spell(value))
        spelt = {setting.spell(choice): choice for choice in labels}  # a widget would take None for no choice

        def changed() -> None:
            new = st.session_state[key]
            if setting.kind == "list":
                new = tuple(new) if labels else new
            elif labels:
                new = spelt[new]
            with suppress(InputError):  # a bad value stays as typed, and is refused where it is used
                new = setting.check(new)
            self.values[name] = self.defaults[name] if new is None and not setting.unset else new
            if then:
                then()

        options = {"label": setting.label, "help": setting.help, "key": key, "on_change": changed, **options}
        if setting.kind == "list" and labels:
            st.session_state[key] = list(value)
            st.multiselect(options=list(labels), format_func=labels.__getitem__, **options)
        elif labels:
            st.session_state[key] = setting.spell(value)
            choose: Any = {"buttons": st.segmented_control, "steps": st.select_slider}.get(kind, st.selectbox)
            required = {"required": True} if kind == "buttons" else {}
            choose(options=list(spelt), format_func=lambda choice: labels[spelt[choice]], **required, **options)
        elif setting.kind in ("integer", "number"):
            number = int if setting.kind == "integer" else float
            st.session_state[key] = None if value is None else number(value)
            if kind == "slider":
                st.slider(min_value=number(setting.low), max_value=number(setting.high), **options)
            else:
                typed: dict[str, Any] = {"step": 1} if number is int else {"step": 0.01, "format": "%g"}
                st.number_input(value=None, **{"placeholder": setting.unset, **typed, **options})
        else:
            st.session_state[key] = "" if value is None else setting.spell(value)
            (st.text_area if kind == "area" else st.text_input)(**options)

    def tabs(self, views: Mapping[str, Callable[[], object]]) -> None:
        """The choices of the field `tab`. Only the open one is worked out."""
        choices, key = self.fields["tab"][0].choices, f"{self.page}:tab"
        st.session_state[key] = choices[self["tab"]]

        def changed() -> None:
            self.set(tab=next(value for value, label in choices.items() if label == st.session_state[key]))
            session().pause()

        with (
            st.tabs(list(choices.values()), key=key, on_change=changed)[list(choices).index(self["tab"])],
            show.failures(),
        ):
            views[self["tab"]]()

    def copy_link(self) -> None:
        with st.popover("Copy link", icon=":material/link:"):
            st.caption("This link repeats what you see. Uploaded files are not in it.")
            st.code(f"{st.context.url or ''}?{urlencode(self._kept['link'])}", None, wrap_lines=True)


def row(**options: Any) -> Any:
    """Controls side by side, which wrap in a narrow window."""
    options = {"vertical_alignment": "bottom", "gap": "xsmall", **options}
    return st.container(horizontal=True, **options)


def whole(label: str, help: str, low: int, high: int, default: int) -> tuple[Setting, int]:
    return Setting(label, help, "integer", low, high, noun=f"setting “{label}”"), default


def choice(label: str, help: str, **choices: str) -> tuple[Setting, str]:
    """A field whose first choice is its default."""
    spelt = {flag(value): name for value, name in choices.items()}
    return Setting(label, help, "choice", choices=spelt), next(iter(spelt))
