"""The form that owns a page's values. Its controls and the page's link only follow it, and ask it for changes.

A page declares its *fields*, each of which is a setting with a default, and makes a `Form` of them on every rerun:

    form = Form("bias", {"runs": integer_field("Runs", "How many to make.", 2, 1_000, default=30)})
    form.widget("runs")   # draws the control
    form["runs"]          # the valid value

A *fold* is a popover that holds the controls for which there is no room in view.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict
from urllib.parse import urljoin

import streamlit as st

from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting, flag_name
from ui import show
from ui.controls.widgets import Labels, MultipleChoice, SingleChoice, Slider, TextBox, Widget, WidgetKind
from ui.page_values import Fields, PageValues, Query, Values, defaults_of, query_of
from ui.visitor.address import page_url
from ui.visitor.session import session


class Arrival(NamedTuple):
    """How the visitor has come to a page.

    They come by the "menu" if the address has no link, and by a "link" if that has set the values. A bad link is
    "refused". The way is None if they have not just arrived, or if the link only repeats what the page holds already.
    """

    way: Literal["link", "menu", "refused"] | None = None
    is_first: bool = False  # whether they have not been on this page before in this session


class _ControlState(NamedTuple):
    """What the browser is known to have in one control."""

    content: object
    version: int  # how often the page has replaced the content; it is a part of the control's key


class _FormState(TypedDict):
    """What a form keeps between reruns, and while the visitor is on other pages."""

    values: Values
    controls: dict[str, _ControlState]  # by the control's name
    refusal: NotRequired[str | None]  # why the latest link cannot be used; missing until the first arrival
    arrival: NotRequired[Arrival]  # until the page takes it


class Form(PageValues):
    """A page's values, with their controls. Making the form also reads the link that the visitor has arrived by."""

    def __init__(self, page: str, fields: Fields, expand: Callable[[Values], Values] = dict) -> None:
        """`page` is the page's name in its address. `expand` adds to a link's values all that they imply."""
        visitor = session()
        new_state = _FormState(values=defaults_of(fields), controls={})
        self._state: _FormState = st.session_state.setdefault(f"form {page}", new_state)
        super().__init__(fields, self._state["values"], expand)
        self.page = page
        self.was_set_by_link = False  # true only in the rerun in which the visitor arrives

        # The lesson's frame reads the values from here, and the browser's address asks for the link.
        visitor.page_values = self
        visitor.address.link = self.link
        query = visitor.address.unread_query
        if query is not None:
            visitor.address.unread_query = None
            self._arrive(query)

        refusal = self._state.get("refusal")
        if refusal:
            show.error(f"This link cannot be used. {refusal}")

    def _arrive(self, query: Query) -> None:
        """Take the values from the link that the visitor has arrived by. A bad link changes none of them."""
        is_first = "refusal" not in self._state  # every arrival sets this key
        self._state["refusal"] = None
        if not query:
            self._state["arrival"] = Arrival("menu", is_first)
            return

        self._state["arrival"] = Arrival(way=None, is_first=is_first)
        if not is_first and query == query_of(self.link()):
            return  # they have come back to the page as they left it, so nothing is to be started again
        try:
            self.set(**self.parse_query(query))
        except InputError as refusal:
            self._state["refusal"] = str(refusal)
            self._state["arrival"] = Arrival("refused", is_first)
        else:
            self._state["arrival"] = Arrival("link", is_first)
            self.was_set_by_link = True

    def take_arrival(self) -> Arrival:
        """Return how the visitor has come to this page. Only the first call after an arrival tells of it."""
        return self._state.pop("arrival", Arrival())

    def control_key(self, name: str, content: object) -> str:
        """Return the Streamlit key for the control of this name, which is about to be drawn with this content.

        The form remembers what each control holds. The key stays the same while `content` equals that. It changes when
        the page itself has changed the value, as a link or a preset does, and Streamlit then makes a new control.
        A slow browser may still send the old value, but it does so under the old key, where it changes nothing.

        A change by the visitor must be reported with `record_input`, or else it would count as a change by the page.
        """
        previous = self._state["controls"].get(name, _ControlState(content, version=0))
        version = previous.version
        if previous.content != content:
            version += 1
        self._state["controls"][name] = _ControlState(content, version)

        key = f"{self.page}:{name}"
        return f"{key}:{version}" if version else key

    def record_input(self, name: str, content: object) -> None:
        """Note what the visitor has put into a control, so that `control_key` gives the same key in the next rerun.

        Any input also removes the message about a bad link.
        """
        controls = self._state["controls"]
        controls[name] = _ControlState(content, controls[name].version)
        self._state["refusal"] = None

    def widget(
        self,
        name: str,
        kind: WidgetKind = "",
        after_change: Callable[[], object] | None = None,
        *,
        labels: Labels | None = None,
        value: Any = None,
        **options: Any,
    ) -> None:
        """Draw the control of a field: a menu if it has choices, and otherwise a text box.

        Args:
            name: The field.
            kind: Another control: a "slider" for a number, or "buttons" or a slider with "steps" for a choice.
            after_change: Called when the visitor has changed the value, before the page is drawn again.
            labels: The values to choose from and their labels, in place of the setting's own choices.
            value: The choice or position to show while the field is not set.
            options: Passed on to Streamlit, such as `width`. They may replace the setting's `label` and `help`.
        """
        widget = self._make_widget(name, kind, labels, implied_value=value)
        key = self.control_key(name, (widget.content, widget.labels))

        def on_change() -> None:
            """Store what the visitor has put into the control as the field's value."""
            content = st.session_state[key]
            self.record_input(name, (content, widget.labels))
            self.values[name] = self._interpret_input(name, widget.value_of(content))
            if after_change:
                after_change()

        setting = self.setting(name)
        usual_options = {"label": setting.label, "help": setting.help, "key": key, "on_change": on_change}
        widget.draw(**(usual_options | options))

    def _make_widget(self, name: str, kind: WidgetKind, labels: Labels | None, implied_value: Any) -> Widget:
        """Return the widget that suits a field. It shows the implied value while the field is not set."""
        setting = self.setting(name)
        value = implied_value if self.values[name] is None else self.values[name]
        if labels is None:
            labels = setting.choices

        if kind == "slider":
            return Slider(setting, value)
        if not labels:
            return TextBox(setting, self.as_text(name))
        if setting.kind == "list":
            return MultipleChoice(value, labels)
        if setting.unset and implied_value is None and None not in labels:
            labels = {None: setting.unset, **labels}  # "not set" is the first choice
        return SingleChoice(setting, value, labels, kind)

    def _interpret_input(self, name: str, typed: Any) -> Any:
        """Return the value that a field gets for what the visitor has typed or chosen.

        An emptied box unsets the field, or else restores its default. A bad value stays as it was typed, and is refused
        where it is used.
        """
        setting = self.setting(name)
        if isinstance(typed, str) and not typed.strip():
            return None if setting.unset else self.defaults[name]
        with suppress(InputError):
            return setting.validate(typed)
        return typed

    def fold(
        self,
        label: str,
        names: Sequence[str],
        other_changes: Sequence[str] = (),
        usual_values: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Any:
        """Draw a popover for the controls of these fields, and return it for the caller to fill.

        A setting that is in force must never be out of sight. So those of the fields that differ from their defaults,
        or from `usual_values`, are named beside the popover, followed by the phrases in `other_changes`.
        """
        popover = st.popover(label, **options)
        show.folded([*self.describe_changes(names, usual_values), *other_changes])
        return popover

    def copy_link_button(self) -> None:
        """Draw a popover with the page's whole address, ready to be copied."""
        with st.popover("Copy link", icon=":material/link:"):
            experiment = session().active_experiment
            was_stopped = experiment is not None and experiment.state == "stopped"
            link_can_stop_early = "upto" in self.fields  # that field holds the number of runs at which it stopped
            if was_stopped and not link_can_stop_early:
                effect = "makes all the runs, and does not stop where you did"
            else:
                effect = "repeats what you see"
            st.caption(f"This link {effect}. Uploaded files are not in it.")

            url = urljoin(st.context.url or "", page_url(session().address.page, self.link()))
            st.code(url, language=None, wrap_lines=True)


def row(**options: Any) -> Any:
    """Return a container that sets controls side by side, and wraps in a narrow window. Options go to Streamlit."""
    options = {"vertical_alignment": "bottom", "gap": "xsmall", **options}
    return st.container(horizontal=True, **options)


def integer_field(label: str, help: str, low: int, high: int, default: int) -> tuple[Setting, int]:
    """Declare a field that holds a whole number from `low` to `high`."""
    return Setting(label, help, "integer", low, high, noun=f"setting “{label}”"), default


def choice_field(label: str, help: str, **choices: str) -> tuple[Setting, str]:
    """Declare a field that holds one of some choices, of which the first is the default.

    Each keyword gives a value and its label. An underscore becomes a hyphen, so `table_1=` gives the value "table-1".
    """
    labels = {flag_name(value): choice_label for value, choice_label in choices.items()}
    default = next(iter(labels))
    return Setting(label, help, "choice", choices=labels), default
