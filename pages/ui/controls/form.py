"""The form that owns a page's values. Its controls and the page's link only follow it, and ask it for changes.

A page declares its *fields*, each of which is a setting with a default, and makes a `Form` of them on every rerun:

    form = Form("bias", {"runs": integer_field("Runs", "How many to make.", 2, 1_000, default=30)})
    form.widget("runs")   # draws the control
    form["runs"]          # the latest value that could be used

A value that cannot be used is *refused*. It stays in its control with a message beside it, and the rest of the page is
drawn as it was before.

A *fold* is a popover that holds the controls for which there is no room in view.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict
from urllib.parse import urljoin

import streamlit as st

from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting, flag_name
from ui import show
from ui.controls.inputs import Control
from ui.controls.widgets import Labels, MultipleChoice, SingleChoice, Slider, TextBox, Widget, WidgetKind
from ui.page_values import Fields, PageValues, Query, Refusal, Values, defaults_of, query_of
from ui.visitor.address import page_url
from ui.visitor.session import redraw, session

# A number with a decimal comma, such as 0,05. One like 1,500 may mean either 1.5 or 1500, so it does not match.
_DECIMAL_COMMA = re.compile(r"(?![-+]?[1-9]\d{0,2},\d{3}$)[-+]?\d*,\d+([eE][-+]?\d+)?")


class Arrival(NamedTuple):
    """How the visitor has come to a page.

    They come by the "menu" if the address has no link, and by a "link" if that has set the values. A bad link is
    "refused". The way is None if they have not just arrived, or if the link only repeats what the page holds already.
    """

    way: Literal["link", "menu", "refused"] | None = None
    is_first: bool = False  # whether they have not been on this page before in this session


class _Blame(NamedTuple):
    """A refusal that names no field, and the control whose use brought it about."""

    reason: tuple[object, ...]  # the arguments of its error
    control: str | None


class _FormState(TypedDict):
    """What a form keeps between reruns, and while the visitor is on other pages."""

    values: Values
    accepted: Values
    controls: dict[str, Control]  # by the control's name
    last_input: NotRequired[str]  # the name of the control that the visitor has used last
    blame: NotRequired[_Blame]
    link_refusal: NotRequired[str | None]  # why the latest link cannot be used; missing until the first arrival
    arrival: NotRequired[Arrival]  # until the page takes it


class Form(PageValues):
    """A page's values, with their controls. Making the form also reads the link that the visitor has arrived by."""

    def __init__(
        self,
        page: str,
        fields: Fields,
        expand: Callable[[Values], Values] = dict,
        check: Callable[[PageValues], object] | None = None,
    ) -> None:
        """`page` is the page's name in its address. The other parameters are those of `PageValues`."""
        visitor = session()
        new_state = _FormState(values=defaults_of(fields), accepted=defaults_of(fields), controls={})
        self._state: _FormState = st.session_state.setdefault(f"form {page}", new_state)
        super().__init__(fields, self._state["values"], expand, check, self._state["accepted"])
        self.page = page
        self.was_set_by_link = False  # true only in the rerun in which the visitor arrives
        self._refusal_is_shown = False

        for control in list(self._state["controls"].values()):
            control.take_input()  # in case that its callback was interrupted

        # The frame around the page reads the values from here, and the browser's address asks for the link.
        visitor.page_values = self
        visitor.address.link = self.link
        query = visitor.address.unread_query
        if query is not None:
            visitor.address.unread_query = None
            self._arrive(query)

        self._top_of_page = st.empty()
        link_refusal = self._state.get("link_refusal")
        if link_refusal:
            with self._top_of_page:
                show.error(f"This link cannot be used. {link_refusal}")

    def _arrive(self, query: Query) -> None:
        """Take the values from the link that the visitor has arrived by. A bad link changes none of them."""
        is_first = "link_refusal" not in self._state  # every arrival sets this key
        self._state["link_refusal"] = None
        self._state.pop("last_input", None)
        if not query:
            self._state["arrival"] = Arrival("menu", is_first)
            return

        self._state["arrival"] = Arrival(way=None, is_first=is_first)
        if not is_first and query == query_of(self.link()):
            return  # they have come back to the page as they left it, so nothing is to be started again
        try:
            self.set(**self.parse_query(query))
        except InputError as refusal:
            self._state["link_refusal"] = str(refusal)
            self._state["arrival"] = Arrival("refused", is_first)
        else:
            self._state["arrival"] = Arrival("link", is_first)
            self.was_set_by_link = True

    def take_arrival(self) -> Arrival:
        """Return how the visitor has come to this page. Only the first call after an arrival tells of it."""
        return self._state.pop("arrival", Arrival())

    def bind(
        self, name: str, content: object, on_input: Callable[[Any], object], choices: object = None
    ) -> dict[str, Any]:
        """Return the `key` and the `on_change` to give Streamlit for a control that is about to be drawn.

            st.text_area("Notes", notes, **form.bind("notes", notes, store_notes))

        Args:
            name: What tells the control from the form's others.
            content: What it is to hold, in the form in which Streamlit returns that.
            on_input: Is called with the new content when the visitor really has changed it, and at no other time.
            choices: What it offers, if that can change. A change of these gives a new control too.
        """

        def note_and_pass_on(new_content: Any) -> None:
            """Remember which control was used, and hand its content to the caller."""
            self._note_input(name)
            on_input(new_content)

        control = self._control(name, content, choices)
        control.on_input = note_and_pass_on
        return {"key": control.key, "on_change": control.take_input}

    def _control(self, name: str, content: object, choices: object = None) -> Control:
        """Return the control of this name. It is a new one if the page has changed its content, as a preset does."""
        controls = self._state["controls"]
        control = controls.get(name)
        if control is None or control.content != content or control.choices != choices:
            version = control.version + 1 if control else 0
            controls[name] = Control(f"{self.page}:{name}", version, content, choices)
        return controls[name]

    def _note_input(self, name: str) -> None:
        """Remember that the visitor has used this control. That also removes the message about a bad link."""
        self._state["last_input"] = name
        self._state["link_refusal"] = None

    def control_key(self, name: str, content: object) -> str:
        """Return the key for a control that has no callback, such as a grid. All other controls use `bind`.

        The key changes when `content` does, unless the change was reported as the visitor's with `record_input`.
        """
        return self._control(name, content).key

    def record_input(self, name: str, content: object) -> None:
        """Note what the visitor has put into a control, so that `control_key` gives the same key in the next rerun."""
        self._state["controls"][name].content = content
        self._note_input(name)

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

        def store(content: Any) -> None:
            """Store what the visitor has put into the control as the field's value."""
            self.values[name] = self._interpret_input(name, widget.value_of(content))
            if after_change:
                after_change()

        setting = self.setting(name)
        binding = self.bind(name, widget.content, store, widget.labels)
        widget.draw(**({"label": setting.label, "help": setting.help} | binding | options))
        self.show_refusal_of(name)

    def show_refusal_of(self, *names: str) -> None:
        """If one of these fields or controls is to blame for a refusal, put the message beside what was drawn last."""
        refusal = self.refusal
        if refusal and self._to_blame(refusal) in names:
            show.refusal(refusal.error)
            self._refusal_is_shown = True

    def _to_blame(self, refusal: Refusal) -> str | None:
        """Return the field that a refusal names, or else the control that was used just before it first appeared."""
        if refusal.field:
            return refusal.field
        blame = self._state.get("blame")
        if blame is None or blame.reason != refusal.error.args:
            blame = _Blame(refusal.error.args, self._state.get("last_input"))
            self._state["blame"] = blame
        return blame.control

    def finish(self) -> None:
        """Deal with a refusal that has found no control to stand beside. This is called once the page is drawn."""
        refusal = self.refusal
        if refusal is None:
            self._state.pop("blame", None)
            return
        if self._refusal_is_shown:
            return
        if refusal.field and refusal.field in self._state["controls"] and not self._is_valid(refusal.field):
            # Its control has left the page, so nobody could put the value right.
            self.values[refusal.field] = self.accepted[refusal.field]
            redraw()
        with self._top_of_page:
            show.error(f"{refusal.error} {show.UNCHANGED_BY_REFUSAL}")

    def _is_valid(self, name: str) -> bool:
        """Say whether a field's typed value is valid, taken by itself."""
        try:
            self.setting(name).validate(self.values[name])
        except InputError:
            return False
        return True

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

        An emptied box unsets the field, or else restores its default. A bad value stays as it was typed.
        """
        setting = self.setting(name)
        if isinstance(typed, str) and not typed.strip():
            return None if setting.unset else self.defaults[name]
        has_decimal_comma = setting.kind == "number" and _DECIMAL_COMMA.fullmatch(str(typed).strip())
        with suppress(InputError):
            return setting.validate(typed.replace(",", ".") if has_decimal_comma else typed)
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
        self.show_refusal_of(*names)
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
