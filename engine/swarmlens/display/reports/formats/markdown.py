"""Documents as Markdown, in which a user's names stay text."""

import re
import textwrap

from swarmlens.display.charts.elements import Chart
from swarmlens.display.reports.document import Block, Code, Document, Heading, Paragraph, Table, Tiles

_SPECIAL_CHARACTER = re.compile(r"([\\`*_\[\]<>|#$~&!{}])")
# Readers make links, emoji and dashes of these even when they are escaped. An invisible character after them stops it.
_AUTOMATIC_MARKUP = re.compile(r"(?i)(:(?=\S)|\bwww(?=\.)|@|-(?=-))")
_WORD_JOINER = "\N{WORD JOINER}"
# This matches up to the sign that would make a text a list item or an underline, as in "1. " or "- ".
_BEFORE_LIST_SIGN = re.compile(r"^(\d+(?=[.)]\s)|(?=[-+=]\s))")


def markdown_text(text: str) -> str:
    """Put text on one line, escaped so that no reader takes it for emphasis, a tag, a link, an emoji or mathematics."""
    text = " ".join(text.split())
    text = _SPECIAL_CHARACTER.sub(r"\\\1", text)
    text = _AUTOMATIC_MARKUP.sub(rf"\1{_WORD_JOINER}", text)
    return _BEFORE_LIST_SIGN.sub(r"\1\\", text)


def to_markdown(document: Document) -> str:
    """Write a document as Markdown. Of a chart, only the title and the sentence are kept."""
    title = f"# {markdown_text(document.title)}"
    blocks = [_markdown_block(block) for block in document.blocks]
    return "\n\n".join([title, *blocks]) + "\n"


def _markdown_block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"## {markdown_text(text)}"
        case Paragraph(text, lead):
            return f"**{markdown_text(lead)}** {markdown_text(text)}".strip() if lead else markdown_text(text)
        case Code(text):
            return textwrap.indent(text.rstrip(), "    ", predicate=lambda line: True)  # empty lines too
        case Tiles():
            return _table(block.table)
        case Table():
            return _table(block)
        case Chart():
            return _markdown_block(Paragraph(block.sentence, lead=f"{block.title}."))


def _table(table: Table) -> str:
    """Write a table with pipes, and its caption as a paragraph below it."""
    lines = [_table_row([markdown_text(heading) for heading in table.header]), "|" + "---|" * len(table.header)]
    for row_index, row in enumerate(table.rows_with_marks):
        cells = []
        for column_index, text in enumerate(row):
            cell = markdown_text(text)
            cells.append(f"**{cell}**" if (row_index, column_index) in table.bold else cell)
        lines.append(_table_row(cells))
    return "\n".join([*lines, "", markdown_text(table.caption)]).rstrip()


def _table_row(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"
