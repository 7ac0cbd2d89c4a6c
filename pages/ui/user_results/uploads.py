"""The result files that a visitor has brought."""

from typing import Any

import streamlit as st

from swarmlens.base.wording import shorten_name
from swarmlens.display.reports.formats import markdown_text
from ui import show
from ui.controls.form import Form, row
from ui.user_results import my_results
from ui.visitor.session import session

MOST_BYTES = 200 * 2**20
PASTED = "pasted cells"


def show_uploads(form: Form) -> None:
    """Uploads move to the session at once, where a trip to another page does not lose them."""
    held, state = session(), st.session_state
    key = f"results {state.setdefault('uploads', 0)}"

    def add(new: dict[str, bytes]) -> None:
        if sum(map(len, (held.files | new).values())) > MOST_BYTES:
            state.notice = f"The files would be past the limit of {MOST_BYTES >> 20} MB, so the last were not taken."
            return
        if replaced := [name for name in new if name != PASTED and held.files.get(name, new[name]) != new[name]]:
            state.notice = f"The new {shorten_name(', '.join(replaced))} has replaced the old."
        held.files |= new

    def arrived() -> None:
        new: dict[str, bytes] = {}
        for file in state[key] or []:  # in one upload, the same name can only come from another folder
            new[f"{len(new) + 1}/{file.name}" if file.name in new else file.name] = file.getvalue()
        add(new)
        state.uploads += 1

    def pasted() -> None:
        form.entered("pasted", text := state[paste_key])
        held.files.pop(PASTED, None)
        add({PASTED: text.encode(errors="replace")} if text.strip() else {})
        my_results.forget_answers(form)

    def remove(*names: str) -> None:
        for name in names:
            held.files.pop(name, None)
        if not held.files:
            form.reset(source="files", recipes=form["recipes"], count=form["count"] if form["recipes"] else "planned")
            state.said, state.problems, state["by problem"] = {}, [], {}
        form.set(control=None)

    with row(vertical_alignment="center", gap="small"):
        many: dict[str, Any] = {"accept_multiple_files": True, "label_visibility": "collapsed", "width": "stretch"}
        st.file_uploader("Result files", key=key, on_change=arrived, **many)
        with st.popover("Paste", icon=":material/content_paste:"):
            paste_key = form.key("pasted", cells := held.files.get(PASTED, b"").decode())
            st.text_area(
                "Cells copied from a spreadsheet", cells, 220, 5 * 10**6, paste_key, on_change=pasted, width=420
            )
            st.button("Use these cells")
        st.button("Clear", icon=":material/delete:", on_click=remove, args=tuple(held.files), disabled=not held.files)
    with row(key="uploads"):
        look: dict[str, Any] = {"icon": ":material/close:", "icon_position": "right", "size": "small"}
        if form["recipes"]:
            without = {"recipes": None, "count": my_results.remembered_answers().get("count", "planned")}
            st.button("Our own runs", on_click=form.set, kwargs=without, help="Remove them", **look)
        for name in held.files:
            label = markdown_text(shorten_name(name))
            st.button(label, f"remove {name}", "Remove it", remove, (name,), **look)
    show.warning(state.pop("notice", None))
