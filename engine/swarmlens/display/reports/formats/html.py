"""Documents as HTML: a whole file, a notebook's output, or single blocks for the dashboard's pages.

All text is escaped, so a user's names stay text. Technical terms carry their explanations from the glossary.
"""

import re
from collections.abc import Sequence
from html import escape

from plotly.offline import get_plotlyjs

from swarmlens.display.charts.elements import Chart
from swarmlens.display.glossary import with_glossary
from swarmlens.display.reports.document import Block, Code, Document, Handout, Heading, Paragraph, Table, Tile, Tiles
from swarmlens.display.reports.formats.svg import to_svg

_STYLE_SHEET = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.2rem } .table { overflow-x: auto } figure { margin: 1.5rem 0 } .plot { height: var(--height) }
table { border-collapse: collapse; border-block: 2px solid; margin: 1rem 0; font-size: .85rem }
th { border-bottom: 1px solid } th, td { padding: .25rem .8rem; text-align: left; vertical-align: top }
caption, figcaption { caption-side: bottom; text-align: left; color: #555e6b; font-size: .9rem; padding-top: .4rem }
abbr { text-decoration: underline dotted #8a8f98 }
pre { background: #f3f5f8; padding: .8rem; white-space: pre-wrap; overflow-wrap: anywhere }
h2:has(+ p + .tiles) { margin: 1.4rem 0 0 } h2 + p:has(+ .tiles) { margin: 0 0 .5rem }
@media print { .handout { break-before: page } }
"""
_TILES_STYLE_SHEET = """
.tiles { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(19rem, 100%), 1fr)); gap: .9rem }
.tile { border-left: 4px solid var(--hue); padding: .2rem .7rem; line-height: 1.35; break-inside: avoid; min-width: 0 }
.tile h3 { margin: 0; font-size: 1.05em } .tile p { margin: .3rem 0 } .tile svg { width: 100%; max-width: 22rem }
.tile details { font-size: .85em; opacity: .85 } .tile summary { cursor: pointer }
.tile .mark { display: block; width: fit-content; padding: 0 .5rem; border-radius: 1rem; font-size: .8em;
  background: color-mix(in srgb, var(--hue) 28%, transparent) }
"""
_DRAWING_SCRIPT = """
for (const plot of document.querySelectorAll(".plot"))
  Plotly.newPlot(plot, { ...JSON.parse(plot.dataset.figure), config: {
    responsive: true, displaylogo: false, showSendToCloud: false, toImageButtonOptions: { format: "svg" } } });
"""
_NOTEBOOK_STYLE = "<style>.swarmlens :is(td, th, caption) { text-align: left !important }</style>"
_SHORT_BRACKETS = re.compile(r"\[[^<>\[\]]{1,30}\]")  # such as an interval, and with no tag inside


def to_html(document: Document) -> str:
    """Write a document as one HTML file that needs no network. If it has charts, it includes Plotly's script."""
    scripts = ""
    if any(isinstance(block, Chart) for block in document.blocks):
        scripts = f"<script>{get_plotlyjs()}</script><script>{_DRAWING_SCRIPT}</script>"
    title = escape(document.title)
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{title}</title>'
    body = "\n".join(html_block(block) for block in document.blocks)
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}<style>{_STYLE_SHEET}{_TILES_STYLE_SHEET}</style></head>\n'
        f"<body><h1>{title}</h1>\n{body}\n{scripts}</body></html>\n"
    )


def to_notebook_html(blocks: Sequence[Block]) -> str:
    """Write blocks for a notebook. Only the charts of tiles are drawn, since the others need Plotly's large script."""
    parts = [html_block(block) for block in blocks if not isinstance(block, Chart)]
    if any(isinstance(block, Tiles) for block in blocks):
        parts.insert(0, f"<style>{_TILES_STYLE_SHEET}</style>")
    return f'<div class="swarmlens">{_NOTEBOOK_STYLE}{"".join(parts)}</div>'


def html_block(block: Block) -> str:
    """Write one block as an HTML element. A chart appears only on a page that also has the drawing script."""
    match block:
        case Handout(text):
            return f'<h2 class="handout">{escape(text)}</h2>'
        case Heading(text):
            return f"<h2>{escape(text)}</h2>"
        case Paragraph(text, lead):
            if lead:
                return f"<p><strong>{with_glossary(lead)}</strong> {with_glossary(text)}</p>"
            return f"<p>{with_glossary(text)}</p>"
        case Code(text):
            return f"<pre>{escape(text)}</pre>"
        case Tiles(tiles):
            sections = "".join(_tile(tile) for tile in tiles)
            return f'<div class="tiles">{sections}</div>'
        case Table():
            return _table(block)
        case Chart():
            caption = f"<figcaption>{with_glossary(block.sentence)}</figcaption>"
            return f"<figure><h3>{escape(block.title)}</h3>{_plot(block)}{caption}</figure>"


def _table(table: Table) -> str:
    """Write a table inside an element that scrolls sideways if the table is too wide."""
    headings = "".join(f"<th>{_cell_content(heading)}</th>" for heading in table.header)
    rows = []
    for row_index, row in enumerate(table.rows_with_marks):
        cells = []
        for column_index, text in enumerate(row):
            content = _cell_content(text)
            if (row_index, column_index) in table.bold:
                content = f"<b>{content}</b>"
            cells.append(f"<td>{content}</td>")
        rows.append(f"<tr>{''.join(cells)}</tr>")
    caption = f"<caption>{with_glossary(table.caption)}</caption>" if table.caption else ""
    head = f"<thead><tr>{headings}</tr></thead>"
    body = f"<tbody>{''.join(rows)}</tbody>"
    return f'<div class="table"><table>{caption}{head}{body}</table></div>'


def _cell_content(text: str) -> str:
    """Write the text of a cell so that no line breaks inside an interval."""
    return _SHORT_BRACKETS.sub(r'<span style="white-space: nowrap">\g<0></span>', with_glossary(text))


def _plot(chart: Chart) -> str:
    """Write an empty element that carries the chart's JSON, for the drawing script to fill."""
    return f'<div class="plot" style="--height: {chart.height}px" data-figure="{escape(chart.json)}"></div>'


def tile_answer_html(tile: Tile) -> str:
    """Write what stands above a tile's chart: its mark as a badge in the tile's colour, its title, and its text."""
    badge = f'<span class="mark">{escape(tile.mark)}</span>' if tile.mark else ""
    heading = f'<h3 class="tile-head" style="--hue: {tile.colour}">{badge}{escape(tile.title)}</h3>'
    return f'{heading}<p class="tile-text">{with_glossary(tile.text)}</p>'


def tile_advice_html(tile: Tile) -> str:
    """Write what stands below a tile's chart: its advice, and its details folded away."""
    parts = []
    if tile.advice:
        parts.append(f'<p class="tile-text"><i>{escape(tile.advice)}</i></p>')
    if tile.details:
        summary = "<summary>Figures and method</summary>"
        parts.append(f'<details class="tile-details">{summary}{with_glossary(tile.details)}</details>')
    return "".join(parts)


def _tile(tile: Tile) -> str:
    content = tile_answer_html(tile) + (to_svg(tile.chart) if tile.chart else "") + tile_advice_html(tile)
    return f'<section class="tile" style="--hue: {tile.colour}">{content}</section>'
