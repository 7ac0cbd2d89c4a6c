"""The controls of one axis of a sweep: a menu for the setting to vary, and a menu or a box for its values."""

import streamlit as st

from swarmlens.studies.axes import AXIS_SYNTAX
from ui.controls.form import Form
from ui.state import sweep_axes
from ui.state.sweep import SweepState

_WIDTH = 150  # pixels
_VALUES_MENU_WIDTH = 300
_MENU_HELP = "Type a part of a name to search the menu."


def axis_controls(page: SweepState, number: int) -> None:
    """Draw the menu that chooses an axis's setting, and once that is chosen, the control for its values."""
    form = page.form
    form.widget(f"axis{number}", after_change=lambda: page.suggest_values(number), width=_WIDTH)
    menu_value = form.values[f"axis{number}"]
    if not menu_value:
        return
    axis = sweep_axes.axis_of(menu_value)
    if sweep_axes.choices_of(axis):
        _values_menu(form, f"values{number}", axis)
    else:
        form.widget(f"values{number}", help=AXIS_SYNTAX, width=_WIDTH)


def _values_menu(form: Form, field: str, axis: str) -> None:
    """Draw a menu of all the values that an axis can have. The field keeps those that are chosen, joined by commas."""
    chosen = sweep_axes.chosen_values(axis, form.values[field])
    labels = dict(sweep_axes.choices_of(axis))
    for value in chosen:
        labels.setdefault(value, value)  # a link may name one that is unknown, and the visitor must be able to drop it

    def store(values: list[str]) -> None:
        """Put the visitor's choice into the field."""
        form.values[field] = ",".join(values)

    st.multiselect(
        f"Values ({len(chosen):,} chosen)",  # the menu shows only as many as fit on one line
        list(labels),
        default=chosen,
        format_func=labels.__getitem__,
        help=_MENU_HELP,
        width=_VALUES_MENU_WIDTH,
        wrap=False,
        **form.bind(field, chosen, store, labels),
    )
    form.show_refusal_of(field)
