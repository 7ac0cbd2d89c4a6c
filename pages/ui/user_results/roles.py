"""Showing how a file is read, and letting the visitor correct that.

Each *part* of a file has a *role*. The parts are its folder, its name, its sheets, its rows, its columns of results,
and any single column. A role says what the part stands for, such as the algorithm, the problem or the run.
The reader guesses the roles, unless *hints* from the visitor state them, as in `roles=file=algorithm,rows=run`.
"""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from swarmlens.base.wording import shorten_name
from swarmlens.display.charts.elements import GREY, series_colour
from swarmlens.display.reports.formats.markdown import markdown_text
from swarmlens.readers.hints import HINTS, ROLES, ROLES_BY_PLACE, Hints
from swarmlens.readers.hints import fold as normalise_name
from swarmlens.readers.questions import Ambiguous, Answer
from swarmlens.readers.series import Preview
from ui import show
from ui.controls.form import Form, row
from ui.state.compare import GROUP_HINTS, CompareState

_ROLE_COLOURS = {
    "algorithm": series_colour(0),
    "problem": series_colour(1),
    "run": series_colour(2),
    "step": series_colour(3),
    "trial": series_colour(3),
    "metric": series_colour(5),
}

# The parts that any file can have, and the roles that their menus offer. A single column can have any role.
_PART_LABELS = {
    "folder": "Folders",
    "file": "File names",
    "sheet": "Sheets",
    "columns": "Columns of results",
    "subcolumns": "Subcolumns",
    "rows": "Rows",
}

_OTHER_HINT_WIDTHS = {"metric": 150, "ignore": 150, "decimal": 120, "header": 185, "last_rows": 130}  # in pixels


def ask_question(
    state: CompareState, question: Ambiguous, file_names: Sequence[str], previews: Sequence[Preview]
) -> None:
    """Show the reader's question about a group of files, with a button for each reading, and the top of their table."""

    def give(answer: Answer) -> None:
        """Make the answer a hint of those files, unless they have been removed since the question was drawn."""
        if file_names[0] in state.files:
            state.open_group_of(file_names[0])
            state.form.set(**answer.hints)

    show.warning(f"{question.cause}. Which reading is meant?")
    with st.container(gap="xsmall"):
        for answer in question.answers:
            label = markdown_text(_describe_answer(answer))
            st.button(label, key=f"answer {answer.flag}", on_click=give, args=[answer])
    for preview in previews:
        _show_preview(preview)


def _describe_answer(answer: Answer) -> str:
    """Return the label of an answer's button: the reading that it gives, and the settings that it makes."""
    settings = []
    for name, value in answer.hints.items():
        setting = HINTS[name]
        settings.append(f"{setting.label}: {setting.choices.get(value) or value}")
    return " · ".join(filter(None, [answer.reading, *settings]))


def hints_fold(state: CompareState, previews: Sequence[Preview]) -> None:
    """Draw the popover "How it is read", with the preview, a menu of roles for each part, and the other hints.

    Every hint that is in force is named beside it, also one that came from a link or from the answer to a question.
    """
    form = state.form
    open_group, *closed_groups = state.groups
    hints = Hints(**open_group.hints)
    other_hints = [
        f"other settings for {_describe_files(group.names)}"
        for group in closed_groups
        if any(value is not None for value in group.hints.values())
    ]
    with form.fold("How it is read", GROUP_HINTS, other_hints), st.container(width=800, gap="xsmall"):
        with st.container(gap="xsmall"):  # one element, whatever it holds, so that the menus keep their places
            if closed_groups:
                _group_menu(state)
            for preview in previews:
                _show_preview(preview)
        with row():
            for part, label in _PART_LABELS.items():
                _role_menu(form, hints, part, label, ROLES_BY_PLACE[part])
            for part, heading in _single_columns(previews).items():
                _role_menu(form, hints, part, f"“{heading}”", ROLES)
        with row():
            form.widget("pattern", width="stretch", placeholder="{algorithm}/{problem}.csv")
            st.button("Guess it all again", on_click=form.set, kwargs=dict.fromkeys(GROUP_HINTS))
        with row():
            for name, width in _OTHER_HINT_WIDTHS.items():
                form.widget(name, width=width)


def _group_menu(state: CompareState) -> None:
    """Draw the menu that chooses the files whose hints are on show. Each group goes by the name of its first file."""
    groups = state.groups
    labels = dict(sorted((group.names[0], _describe_files(group.names)) for group in groups))
    open_name = groups[0].names[0]
    binding = state.form.bind("group", open_name, state.open_group_of, labels)
    first_names = list(labels)
    st.selectbox("These settings are for", first_names, first_names.index(open_name), labels.__getitem__, **binding)


def _describe_files(names: Sequence[str]) -> str:
    """Name the first of some files, and count the others."""
    first = shorten_name(names[0])
    return first if len(names) == 1 else f"{first} and {len(names) - 1:,} more"


def _single_columns(previews: Sequence[Preview]) -> dict[str, str]:
    """Return the heading of each column that can be given a role of its own, by its name as a part.

    A column called "File" or "row" cannot, because the hint would take its name for one of the general parts.
    """
    reserved_names = {part.removesuffix("s") for part in ROLES_BY_PLACE}
    headings = {}
    for preview in previews:
        for heading in preview.names:
            part = normalise_name(heading)
            if part.removesuffix("s") not in reserved_names:
                headings[part] = heading
    return headings


def _role_menu(form: Form, hints: Hints, part: str, label: str, roles: Sequence[str]) -> None:
    """Draw the menu that gives a part one of these roles, or leaves it to be guessed. It edits the field `roles`."""
    stated_roles = Hints(roles=hints.roles).stated  # without the roles that other hints imply
    present_role = stated_roles.get(part, "auto")

    def store_role(new_role: str) -> None:
        """Write the field `roles` anew, with this part's role changed. A part on "auto" is left out."""
        new_roles = Hints(roles=form["roles"]).stated | {part: new_role}  # another menu may have changed it just now
        items = [f"{name}={role}" for name, role in new_roles.items() if role != "auto"]
        form.set(roles=",".join(items) or None)

    options = ["auto", *roles]
    if present_role not in options:  # a link may state a role that this menu does not offer
        options.append(present_role)
    label = markdown_text(shorten_name(label))
    binding = form.bind(f"role {part}", present_role, store_role, options)
    st.selectbox(label, options, index=options.index(present_role), width=130, **binding)


def _show_preview(preview: Preview) -> None:
    """Show a file's path and the top of its table, with each part in the colour of its role."""
    path_words = preview.path or [(preview.where.strip("'"), "")]  # `where` comes in quotes, as messages print it
    path = " ".join(_coloured("span", text, role) for text, role in path_words)
    legend = ""
    if preview.roles:
        samples = " ".join(_coloured("span", role, role) for role in _ROLE_COLOURS if role != "trial")
        legend = f"<p>Key: {samples}</p>"
    st.html(f'<div class="preview"><p>{path}</p><table>{_table_rows(preview)}</table>{legend}</div>')


def _table_rows(preview: Preview) -> str:
    """Return the HTML rows of a preview. A column is added at the left, which shows what the rows stand for."""
    column_roles = preview.roles or [""] * len(preview.names)
    role_of_value_headings = preview.across
    role_of_rows = preview.down

    headings = ["<th></th>"]
    for name, role in zip(preview.names, column_roles, strict=True):
        # The heading of a column of values has a role of its own. It may name an algorithm, for example.
        headings.append(_coloured("th", name, role_of_value_headings if role == "value" else role))

    rows = [_html_row(headings)]
    for number, texts in enumerate(preview.rows, 1):
        row_label = _coloured("td", f"{role_of_rows or 'row'} {number}", role_of_rows)
        cells = [_coloured("td", text, role) for text, role in zip(texts, column_roles, strict=True)]
        rows.append(_html_row([row_label, *cells]))
    return "".join(rows)


def _html_row(cells: Iterable[str]) -> str:
    return f"<tr>{''.join(cells)}</tr>"


def _coloured(tag: str, text: str, role: str) -> str:
    """Return an HTML element that shows a user's text in the colour of its role. An empty role is an open question."""
    css_class = role or "open"
    colour = _ROLE_COLOURS.get(role, GREY)
    return f'<{tag} class="{css_class}" style="--hue: {colour}">{escape(shorten_name(text))}</{tag}>'
