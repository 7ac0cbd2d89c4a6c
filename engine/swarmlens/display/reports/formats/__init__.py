"""The formats in which a document can be written. Each has a module here, and escapes text in its own way.

A format in which reports can be saved has a *writer*, which turns a `Document` into the text of a file, and an entry
in `REPORT_WRITERS`.
"""

from collections.abc import Callable
from pathlib import Path

from swarmlens.base.errors import InputError, quote_value
from swarmlens.display.reports.document import Document
from swarmlens.display.reports.formats.html import to_html
from swarmlens.display.reports.formats.latex import to_latex
from swarmlens.display.reports.formats.markdown import to_markdown

Writer = Callable[[Document], str]

REPORT_WRITERS: dict[str, Writer] = {".html": to_html, ".md": to_markdown, ".tex": to_latex}
_SUFFIX_ALIASES = {".htm": ".html", ".markdown": ".md"}


def writer_for(path: Path) -> Writer:
    """Choose the writer by the suffix of a report's file name. Raise an `InputError` if no format has that suffix."""
    suffix = path.suffix.lower()
    suffix = _SUFFIX_ALIASES.get(suffix, suffix)
    if suffix not in REPORT_WRITERS:
        raise InputError(f"A report's name must end in .html, .md or .tex, and {quote_value(path.name)} does not.")
    return REPORT_WRITERS[suffix]
