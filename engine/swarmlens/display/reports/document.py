"""A document as blocks of plain text. Each format escapes it in its own way."""

from typing import NamedTuple

from swarmlens.display.charts.figure import Chart


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str
    lead: str = ""  # in bold, before the text


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    caption: str = ""


class Code(NamedTuple):
    text: str


Block = Heading | Paragraph | Table | Code | Chart


class Document(NamedTuple):
    title: str
    blocks: list[Block]
