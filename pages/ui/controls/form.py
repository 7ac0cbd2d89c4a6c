"""A page's settings. The form owns them: its controls and its link only follow, and ask it for changes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import urljoin

import streamlit as st

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.settings import Setting, flag_name
from swarmlens.base.wording import shorten_name
from ui import show
from ui.visitor.address import Link, page_url
from ui.visitor.session import session

Fields = Mapping[str, tuple[Setting, Any]]  # each with its default
Values = dict[str, Any]
Entry = Literal["link", "menu", "refused"]


def link_of(fields: Fields, values: Mapping[str, Any]) -> dict[str, str]:
    """A link names the settings that differ from their defaults. And the first, since an empty link changes nothing."""
    named = (name for name in values if values[name] != fields[name][1] or name == next(iter(fields)))
    return {flag_name(name): fields[name][0].format_value(values[name]) for name in named}


class Form:
    def __init__(self, page: str, fields: Fields, expand: Callable[[Values], Values] = dict) -> None:
        """`expand` adds what a link implies to what it gives. A bad link is refused whole."""
        self.page, self.fields, self._expand = page, fields, expand
        self.defaults = {name: default for name, (_, default) in fields.items()}
        self.linked = False  # whether a link has just set the values
        held = session()
        self._kept = st.session_state.setdefault(f"form {page}", {"values": dict(self.defaults), "controls": {}})
        held.form, held.address.link = self, self.link
        if (link := held.address.arrived) is not None:
            held.address.arrived = None
            self._arrive(link)
        if refusal := self._kept.get("refusal"):
            show.error(f"This link cannot be used. {refusal}")

    def _arrive(self, link: Link) -> None:
        first = "refusal" not in self._kept
        self._kept |= {"refusal": None, "entry": None if link else "menu", "first": first}
        if link and (first or link != {name: [value] for name, value in self.link().items()}):
            try:
                self.set(**self.read(link))
                self._kept["entry"], self.linked = "link", True
            except InputError as refusal:
                self._kept |= {"refusal": str(refusal), "entry": "refused"}

    def read(self, link: Link) -> Values:
        """All values, as this link would set them."""
        given = {}
        for spelt, values in link.items():
            if (name := spelt.replace("-", "_")) not in self.fields:
                raise InputError(f"This page has no setting called {quote_value(spelt)}.")
            if len(set(values)) > 1:
                raise InputError(f"It gives {quote_value(spelt)} more than once.")
            given[name] = self.fields[name][0].validate(values[0])
        return self.defaults | self._expand(given)

    def entry(self) -> tuple[Entry | None, bool]:
        """Once after each arrival: by what way the visitor came, and whether for the first time."""
        return self._kept.pop("entry", None), self._kept.pop("first", False)

    @property
    def values(self) -> Values:
        """As they were typed."""
        return self._kept["values"]

    def __getitem__(self, name: str) -> Any:
        return self.fields[name][0].validate(self.values[name])

    def set(self, **changes: Any) -> None:
        self.values.update(changes)

    def reset(self, **changes: Any) -> None:
        self.values.update(self.defaults | changes)

    def link(self) -> dict[str, str]:
        return link_of(self.fields, self.values)

    def key(self, name: str, showing: object) -> str:
        """A control's key, which is new whenever it is to show something else than the visitor left in it.

        A slow browser sends what its controls held a moment ago. Under an old key, that changes nothing.
        """
        shown, version = self._kept["controls"].get(name, (showing, 0))
        version += shown != showing
        self._kept["controls"][name] = showing, version
        return f"{self.page}:{name}" + f":{version}" * bool(version)

    def entered(self, name: str, showing: object) -> None:
        """The visitor has put this into a control."""
        self._kept["controls"][name] = showing, self._kept["controls"][name][1]
        self._kept["refusal"] = None

    def widget(
        self, name: str, kind: str = "", after_change: Callable[[], object] | None = None, **options: Any
    ) -> None:
        """The control that suits the setting, or a `slider`, `steps` or `buttons`. `then` runs after a change.

        `labels` names the choices, and `value` is what to show while the setting is not set.
        """
        setting, implied = self.fields[name][0], options.pop("value", None)
        value = implied if self.values[name] is None else self.values[name]
        labels: dict[Any, str] = dict(options.pop("labels", setting.choices))
        several, slider = bool(labels) and setting.kind == "list", kind == "slider"
        if labels and not several:
            labels = (
                {None: setting.unset} if setting.unset and implied is None and None not in labels else {}
            ) | labels
            labels.setdefault(value, setting.format_value(value))
        spelt = {setting.format_value(choice): choice for choice in labels}  # a widget would take None for no choice
        shown: Any = (
            list(value)
            if several
            else value
            if slider
            else setting.format_value(value)
            if labels
            else self._typed(name)
        )
        key = self.key(name, (shown, labels))

        def changed() -> None:
            new = st.session_state[key]
            self.entered(name, (new, labels))
            new = tuple(new) if several else spelt[new] if labels else new
            with suppress(InputError):  # a bad value stays as typed, and is refused where it is used
                emptied = isinstance(new, str) and not new.strip()
                new = (None if setting.unset else self.defaults[name]) if emptied else setting.validate(new)
            self.values[name] = new
            if after_change:
                after_change()

        options = {"label": setting.label, "help": setting.help, "key": key, "on_change": changed, **options}
        if labels and not several:
            options |= {"options": list(spelt), "format_func": lambda choice: labels[spelt[choice]]}
        if several:
            st.multiselect(options=list(labels), default=shown, format_func=labels.__getitem__, **options)
        elif kind == "buttons":
            st.segmented_control(default=shown, required=True, **options)
        elif kind == "steps":
            st.select_slider(value=shown, **options)
        elif labels:
            st.selectbox(index=list(spelt).index(shown), **options)
        elif slider:
            number = int if setting.kind == "integer" else float
            st.slider(min_value=number(setting.low), max_value=number(setting.high), value=number(shown), **options)
        else:
            options.setdefault("placeholder", setting.unset)
            st.text_input(value=shown, autocomplete="off", **options)

    def _typed(self, name: str) -> str:
        value = self.values[name]
        if isinstance(value, float) and (value == self.defaults[name] or float(f"{value:g}") == value):
            return f"{value:g}"
        return "" if value is None else self.fields[name][0].format_value(value)

    def differing(self, names: Iterable[str], usual: Mapping[str, Any] | None = None) -> list[str]:
        """In words, those of the settings that are not as `usual`, or else as their defaults."""
        said = []
        for name in (name for name in names if self.values[name] != (usual or self.defaults)[name]):
            setting, value = self.fields[name][0], self.values[name]
            label = setting.label if len(setting.label) == 1 else setting.label[0].lower() + setting.label[1:]
            grouped = isinstance(value, int) and not name.endswith("seed")
            spelt = f"{value:,}" if grouped else setting.choices.get(value) or self._typed(name) or setting.unset
            said.append(f"{label} {shorten_name(str(spelt))}")
        return said

    def fold(
        self,
        label: str,
        names: Sequence[str],
        other_changes: Sequence[str] = (),
        usual_values: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Any:
        """A popover for these settings. Those that differ from their defaults are named beside it."""
        popover = st.popover(label, **options)
        show.folded([*self.differing(names, usual_values), *other_changes])
        return popover

    def copy_link_button(self) -> None:
        with st.popover("Copy link", icon=":material/link:"):
            stopped = (
                (active := session().active_experiment) and active.state == "stopped" and "upto" not in self.fields
            )
            does = "makes all the runs, and does not stop where you did" if stopped else "repeats what you see"
            st.caption(f"This link {does}. Uploaded files are not in it.")
            st.code(urljoin(st.context.url or "", page_url(session().address.page, self.link())), None, wrap_lines=True)


def row(**options: Any) -> Any:
    """Controls side by side, which wrap in a narrow window."""
    options = {"vertical_alignment": "bottom", "gap": "xsmall", **options}
    return st.container(horizontal=True, **options)


def integer_field(label: str, help: str, low: int, high: int, default: int) -> tuple[Setting, int]:
    return Setting(label, help, "integer", low, high, noun=f"setting “{label}”"), default


def choice_field(label: str, help: str, **choices: str) -> tuple[Setting, str]:
    """A field whose first choice is its default."""
    spelt = {flag_name(value): name for value, name in choices.items()}
    return Setting(label, help, "choice", choices=spelt), next(iter(spelt))
