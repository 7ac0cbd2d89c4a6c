"""Documents as plain text for a terminal, without the control characters that would act on it."""

import textwrap
from collections.abc import Sequence

from swarmlens.base.errors import strip_control_characters
from swarmlens.display.reports.document import Block, Code, Heading, Paragraph, Table, Tile, Tiles

_LINE_WIDTH = 110  # characters
_COLUMN_GAP = "  "


def to_text(blocks: Sequence[Block]) -> str:
    """Write blocks as plain text, with an empty line between them. Charts are left out."""
    parts = []
    for block in blocks:
        match block:
            case Heading(text) | Code(text):
                parts.append(_wrapped(text))
            case Paragraph(text, lead):
                parts.append(_wrapped(f"{lead} {text}"))
            case Tiles(tiles):
                parts.append("\n".join(_tile(tile) for tile in tiles))
            case Table():
                parts.append(_table(block))
    return "\n\n".join(parts)


def _wrapped(text: str, indent: str = "") -> str:
    plain = strip_control_characters(text).strip()
    return textwrap.fill(plain, _LINE_WIDTH, initial_indent=indent, subsequent_indent=indent)


def _tile(tile: Tile) -> str:
    """Write a tile's question, with its answer and its advice below it. Its details are left to reports."""
    title = f"[{tile.mark}] {tile.title}" if tile.mark else tile.title
    lines = [_wrapped(text, indent="    ") for text in (tile.text, tile.advice) if text]
    return "\n".join([_wrapped(title), *lines])


def _table(table: Table) -> str:
    """Align a table's columns with spaces, and put its caption below it."""
    rows = [list(map(strip_control_characters, row)) for row in (table.header, *table.rows_with_marks)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append(_COLUMN_GAP.join(cells).rstrip())
    caption = table.caption if table.caption_without_bold is None else table.caption_without_bold
    if caption:
        lines += ["", textwrap.fill(strip_control_characters(caption), _LINE_WIDTH)]
    return "\n".join(lines)
