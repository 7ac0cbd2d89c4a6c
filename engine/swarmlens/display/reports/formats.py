"""Documents as HTML, Markdown and text for a terminal. Users' text stays text in each."""

import re
import textwrap
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path

from plotly.offline import get_plotlyjs

from swarmlens.base.errors import InputError, quote_value, strip_control_characters
from swarmlens.display.charts.elements import Chart
from swarmlens.display.glossary import with_glossary
from swarmlens.display.reports.document import Block, Code, Document, Heading, Paragraph, Table, Tile, Tiles
from swarmlens.display.reports.latex import to_latex

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.2rem } .table { overflow-x: auto } figure { margin: 1.5rem 0 } .plot { height: var(--height) }
table { border-collapse: collapse; border-block: 2px solid; margin: 1rem 0; font-size: .85rem }
th { border-bottom: 1px solid } th, td { padding: .25rem .8rem; text-align: left; vertical-align: top }
caption, figcaption { caption-side: bottom; text-align: left; color: #555e6b; font-size: .9rem; padding-top: .4rem }
abbr { text-decoration: underline dotted #8a8f98 }
pre { background: #f3f5f8; padding: .8rem; white-space: pre-wrap; overflow-wrap: anywhere }
body:has(.tiles) { max-width: 88rem; margin-block: 1rem } body:has(.tiles) h1 { margin: 0; font-size: 1.6rem }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: .6rem }
.tile { border-left: 4px solid var(--hue); padding: .2rem .7rem; font-size: .85rem; line-height: 1.3;
  break-inside: avoid; min-width: 0 }
.tile h3 { margin: 0; font-size: 1rem } .tile p { margin: .2rem 0 }
.tile .plot { height: 125px } .tile small { color: #555e6b }
.mark { float: right; padding: 0 .5rem; border-radius: 1rem;
  background: color-mix(in srgb, var(--hue) 22%, white); font-size: .8rem }
@media print { body:has(.tiles) { zoom: .62; width: 70rem } }
"""
_DRAW = """
for (const plot of document.querySelectorAll(".plot"))
  Plotly.newPlot(plot, { ...JSON.parse(plot.dataset.figure), config: {
    responsive: true, displaylogo: false, showSendToCloud: false, toImageButtonOptions: { format: "svg" } } });
"""


def to_html(document: Document) -> str:
    """One file that needs no network."""
    charts = any(isinstance(block, Chart | Tiles) for block in document.blocks)
    scripts = f"<script>{get_plotlyjs()}</script><script>{_DRAW}</script>" if charts else ""
    title, body = escape(document.title), "\n".join(map(html_block, document.blocks))
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{title}</title>'
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}<style>{_STYLE}</style></head>\n'
        f"<body><h1>{title}</h1>\n{body}\n{scripts}</body></html>\n"
    )


def html_block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h2>{escape(text)}</h2>"
        case Paragraph(text, lead):
            return (
                f"<p><strong>{with_glossary(lead)}</strong> {with_glossary(text)}</p>"
                if lead
                else f"<p>{with_glossary(text)}</p>"
            )
        case Code(text):
            return f"<pre>{escape(text)}</pre>"
        case Tiles(tiles):
            return f'<div class="tiles">{"".join(map(_tile, tiles))}</div>'
        case Table(header, rows, caption, bold):
            head = "<tr>" + "".join(f"<th>{_cell(cell)}</th>" for cell in header) + "</tr>"
            cells = [
                [f"<b>{_cell(cell)}</b>" if (at, column) in bold else _cell(cell) for column, cell in enumerate(row)]
                for at, row in enumerate(rows)
            ]
            body = ("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in cells)
            note = f"<caption>{with_glossary(caption)}</caption>" if caption else ""
            return f'<div class="table"><table>{note}<thead>{head}</thead><tbody>{"".join(body)}</tbody></table></div>'
    caption = f"<figcaption>{with_glossary(block.sentence)}</figcaption>"
    return f"<figure><h3>{escape(block.title)}</h3>{_plot(block)}{caption}</figure>"


def _plot(chart: Chart | None) -> str:
    return (
        f'<div class="plot" style="--height: {chart.height}px" data-figure="{escape(chart.json)}"></div>'
        if chart
        else ""
    )


def tile_heading_html(tile: Tile) -> str:
    mark = f'<span class="mark">{escape(tile.mark)}</span>' * bool(tile.mark)
    return f'<h3 class="tile-head" style="--hue: {tile.colour}">{mark}{escape(tile.title)}</h3>'


def _tile(tile: Tile) -> str:
    words = f"<p>{with_glossary(tile.text)}</p><p><small>{with_glossary(tile.note)}</small></p>"
    return f'<section class="tile" style="--hue: {tile.colour}">{tile_heading_html(tile)}{_plot(tile.chart)}{words}</section>'


def to_notebook_html(blocks: Sequence[Block]) -> str:
    """Without charts, whose script would add megabytes to every cell."""
    plain = (block.table if isinstance(block, Tiles) else block for block in blocks if not isinstance(block, Chart))
    style = "<style>.swarmlens :is(td, th, caption) { text-align: left !important }</style>"
    return f'<div class="swarmlens">{style}{"".join(map(html_block, plain))}</div>'


def _cell(text: str) -> str:
    """An interval goes to the next line whole."""
    return re.sub(r"\[[^<>\[\]]{1,30}\]", r'<span style="white-space: nowrap">\g<0></span>', with_glossary(text))


def markdown_text(text: str) -> str:
    """Text that no Markdown reader takes for emphasis, a tag, a link, an emoji or mathematics."""
    text = re.sub(r"([\\`*_\[\]<>|#$~&!{}])", r"\\\1", " ".join(text.split()))
    text = re.sub(r"(?i)(:(?=\S)|\bwww(?=\.)|@|-(?=-))", "\\1\u2060", text)  # these are found even when escaped
    return re.sub(r"^(\d+(?=[.)]\s)|(?=[-+=]\s))", r"\1\\", text)


def to_markdown(document: Document) -> str:
    """Charts are left out; their sentences stay."""
    return "\n\n".join([f"# {markdown_text(document.title)}", *map(_markdown_block, document.blocks)]) + "\n"


def _markdown_block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"## {markdown_text(text)}"
        case Paragraph(text, lead):
            return f"**{markdown_text(lead)}** {markdown_text(text)}".strip() if lead else markdown_text(text)
        case Code(text):
            return textwrap.indent(text.rstrip(), "    ", lambda line: True)
        case Tiles():
            return _markdown_block(block.table)
        case Table(header, rows, caption, bold):
            cells = [
                [
                    f"**{markdown_text(cell)}**" if (at, column) in bold else markdown_text(cell)
                    for column, cell in enumerate(row)
                ]
                for at, row in enumerate((header, *rows), -1)
            ]
            head, *body = ("| " + " | ".join(row) + " |" for row in cells)
            return "\n".join([head, "|" + "---|" * len(header), *body, "", markdown_text(caption)]).rstrip()
    return _markdown_block(Paragraph(block.sentence, f"{block.title}."))


def to_text(blocks: Sequence[Block]) -> str:
    """For a terminal, without the control characters that would act on it."""
    parts = []
    for block in blocks:
        if isinstance(block, Table):
            rows = [[strip_control_characters(cell) for cell in row] for row in (block.header, *block.rows)]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            parts.append("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))
            caption = re.sub(r" [\w ]+ is in bold\.", "", block.caption)  # which plain text cannot show
            parts += [textwrap.fill(strip_control_characters(caption), 110)] if caption else []
        elif isinstance(block, Tiles):
            said = [
                (f"[{each.mark}] " * bool(each.mark) + each.title, f"{each.text} {each.note}") for each in block.tiles
            ]
            parts.append(to_text([Paragraph(text, lead) for lead, text in said]))
        elif not isinstance(block, Chart):
            parts.append(textwrap.fill(strip_control_characters(" ".join(reversed(block))).strip(), 110))
    return "\n\n".join(parts)


REPORT_WRITERS: dict[str, Callable[[Document], str]] = {".html": to_html, ".md": to_markdown, ".tex": to_latex}


def writer_for(path: Path) -> Callable[[Document], str]:
    suffix = {".htm": ".html", ".markdown": ".md"}.get(path.suffix.lower(), path.suffix.lower())
    if suffix not in REPORT_WRITERS:
        raise InputError(f"A report's name must end in .html, .md or .tex, and {quote_value(path.name)} does not.")
    return REPORT_WRITERS[suffix]
