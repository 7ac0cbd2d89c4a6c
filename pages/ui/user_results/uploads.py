"""The controls with which a visitor uploads, pastes and removes result files.

Streamlit forgets the files in an uploader when the visitor goes to another page. So each file is moved into the
session as soon as it arrives, and the uploader is emptied. Pasted cells are kept there as one more file.
"""

from functools import partial
from typing import Any

import streamlit as st

from swarmlens.base.wording import shorten_name
from swarmlens.display.reports.formats.markdown import markdown_text
from ui import show
from ui.controls.form import Form, row
from ui.user_results import my_results
from ui.visitor.session import session

Files = dict[str, bytes]  # the content of each file, by its name

MAX_BYTES = 200 * 2**20  # of all the files of one visitor
MAX_PASTED_CHARACTERS = 5 * 10**6
PASTED_FILE_NAME = "pasted cells"

# The keys of what is kept in Streamlit's session state.
_UPLOAD_COUNT_KEY = "uploads"
_NOTICE_KEY = "notice"  # a warning that a callback leaves for the page to show


def show_uploads(form: Form) -> None:
    """Draw the controls that add files to the session, and below them a button to remove each file that it has."""
    files = session().files
    with row(vertical_alignment="center", gap="small"):
        _uploader(files)
        _paste_popover(form, files)
        remove_all = partial(_remove_files, form, files, list(files))
        st.button("Clear", icon=":material/delete:", on_click=remove_all, disabled=not files)
    with row(key="uploads"):
        _removal_buttons(form, files)
    show.warning(st.session_state.pop(_NOTICE_KEY, None))


def _uploader(files: Files) -> None:
    """Draw the uploader. It gets a new key after each upload, which is the only way to empty it."""
    upload_count = st.session_state.setdefault(_UPLOAD_COUNT_KEY, 0)
    key = f"results {upload_count}"

    def on_upload() -> None:
        """Move the uploaded files into the session, and give the uploader its next key."""
        new_files: Files = {}
        for file in st.session_state[key] or []:
            name = file.name
            if name in new_files:  # within one upload, the same name can only come from another folder
                name = f"{len(new_files) + 1}/{name}"
            new_files[name] = file.getvalue()
        _add_files(files, new_files)
        st.session_state[_UPLOAD_COUNT_KEY] += 1

    st.file_uploader(
        "Result files",
        key=key,
        on_change=on_upload,
        accept_multiple_files=True,
        label_visibility="collapsed",
        width="stretch",
    )


def _paste_popover(form: Form, files: Files) -> None:
    """Draw the popover with a box for cells that were copied from a spreadsheet."""
    pasted_text = files.get(PASTED_FILE_NAME, b"").decode()
    key = form.control_key("pasted", pasted_text)  # it changes if the pasted file is removed, which empties the box

    def on_paste() -> None:
        """Keep the text in the box as a file, in place of any that was pasted before."""
        text = st.session_state[key]
        form.record_input("pasted", text)
        files.pop(PASTED_FILE_NAME, None)
        if text.strip():
            _add_files(files, {PASTED_FILE_NAME: text.encode(errors="replace")})
        my_results.forget_hints(form)

    with st.popover("Paste", icon=":material/content_paste:"):
        st.text_area(
            "Cells copied from a spreadsheet",
            pasted_text,
            height=220,
            max_chars=MAX_PASTED_CHARACTERS,
            key=key,
            on_change=on_paste,
            width=420,
        )
        st.button("Use these cells")  # it needs no action: the box sends its text when it loses the focus


def _removal_buttons(form: Form, files: Files) -> None:
    """Draw a button for each of the session's files, and one for the runs that swarmlens sets beside them."""
    style: dict[str, Any] = {"icon": ":material/close:", "icon_position": "right", "size": "small"}
    if form["recipes"]:
        files_only = {"recipes": None, "count": my_results.remembered_answers().get("count", "planned")}
        st.button("Our own runs", on_click=form.set, kwargs=files_only, help="Remove them", **style)
    for name in files:
        label = markdown_text(shorten_name(name))
        remove = partial(_remove_files, form, files, [name])
        st.button(label, key=f"remove {name}", help="Remove it", on_click=remove, **style)


def _add_files(files: Files, new_files: Files) -> None:
    """Add to the session's files, in place of any with the same names. If that would pass the limit, add none."""
    total_bytes = sum(map(len, (files | new_files).values()))
    if total_bytes > MAX_BYTES:
        notice = f"The files would be past the limit of {MAX_BYTES // 2**20} MB, so the last were not taken."
        st.session_state[_NOTICE_KEY] = notice
        return

    replaced = [name for name, content in new_files.items() if name in files and files[name] != content]
    if PASTED_FILE_NAME in replaced:
        replaced.remove(PASTED_FILE_NAME)
    if replaced:
        st.session_state[_NOTICE_KEY] = f"The new {shorten_name(', '.join(replaced))} has replaced the old."
    files.update(new_files)


def _remove_files(form: Form, files: Files, names: list[str]) -> None:
    """Remove some of the session's files. When none is left, all that the visitor has said about them goes too."""
    for name in names:
        files.pop(name, None)
    if not files:
        my_results.forget_all_answers(form)
    form.set(control=None)  # the control algorithm may have been in one of those files
