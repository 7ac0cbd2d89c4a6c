"""The controls with which a visitor uploads, pastes and removes result files.

Streamlit forgets the files in an uploader when the visitor goes to another page. So each file is handed to the page's
state as soon as it arrives, and the uploader is emptied. Pasted cells are kept there as one more file.
"""

from typing import Any

import streamlit as st

from swarmlens.base.wording import shorten_name
from swarmlens.display.reports.formats.markdown import markdown_text
from ui import show
from ui.controls.form import row
from ui.state.compare import CompareState, Files

MAX_PASTED_CHARACTERS = 5 * 10**6
PASTED_FILE_NAME = "pasted cells"


def show_uploads(state: CompareState) -> None:
    """Draw the controls that add files, and below them a button to remove each file."""
    with st.container():  # one element, whatever it holds, so that the popovers below it keep their places
        with row(vertical_alignment="center", gap="small"):
            _uploader(state)
            _paste_popover(state)
            can_clear = bool(state.files or state.form["files"])
            all_names = list(state.files)
            st.button(
                "Clear", icon=":material/delete:", on_click=state.remove_files, args=[all_names], disabled=not can_clear
            )
        with row(key="uploads"):
            _removal_buttons(state)
        show.warning(state.take_notice())


def _uploader(state: CompareState) -> None:
    """Draw the uploader. It is always to be empty, so the form replaces it after each upload."""

    def on_upload(uploaded_files: list[Any] | None) -> None:
        """Hand the uploaded files to the page's state."""
        new_files: Files = {}
        for file in uploaded_files or []:
            name = file.name
            if name in new_files:  # within one upload, the same name can only come from another folder
                name = f"{len(new_files) + 1}/{name}"
            new_files[name] = file.getvalue()
        if new_files:
            state.upload_files(new_files)

    binding = state.form.bind("results", [], on_upload)
    st.file_uploader(
        "Result files", accept_multiple_files=True, label_visibility="collapsed", width="stretch", **binding
    )


def _paste_popover(state: CompareState) -> None:
    """Draw the popover with a box for cells that were copied from a spreadsheet."""
    pasted_text = state.files.get(PASTED_FILE_NAME, b"").decode()

    def on_paste(text: str) -> None:
        """Keep the text in the box as a file, in place of any that was pasted before."""
        if text.strip():
            state.add_files({PASTED_FILE_NAME: text.encode(errors="replace")})
        elif PASTED_FILE_NAME in state.files:
            state.remove_files([PASTED_FILE_NAME])

    with st.popover("Paste", icon=":material/content_paste:"):
        st.text_area(
            "Cells copied from a spreadsheet",
            pasted_text,
            height=220,
            max_chars=MAX_PASTED_CHARACTERS,
            width=420,
            **state.form.bind("pasted", pasted_text, on_paste),
        )
        st.button("Use these cells")  # it needs no action: the box sends its text when it loses the focus


def _removal_buttons(state: CompareState) -> None:
    """Draw a button for each file, and one for the runs that swarmlens sets beside them."""
    style: dict[str, Any] = {"icon": ":material/close:", "icon_position": "right", "size": "small"}
    if state.form["recipes"]:
        st.button("Our own runs", on_click=state.remove_our_runs, help="Remove them", **style)
    for name in state.files:
        label = markdown_text(shorten_name(name))
        st.button(label, key=f"remove {name}", help="Remove it", on_click=state.remove_files, args=[[name]], **style)
