"""A document as blocks of plain text. Each format escapes it in its own way."""

from typing import NamedTuple

from swarmlens.display.charts.elements import Chart


class Heading(NamedTuple):
    text: str


class Appendix(Heading):
    """The heading with which the appendix begins."""


class Paragraph(NamedTuple):
    text: str
    lead: str = ""  # in bold, before the text


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    caption: str = ""
    bold: frozenset[tuple[int, int]] = frozenset()  # cells, by row and column
    name_columns: int = 0  # if its cells are figures in one format: the number of columns of names before them


class Code(NamedTuple):
    text: str


class Tile(NamedTuple):
    title: str
    mark: str  # a word for its finding
    colour: str
    text: str
    note: str
    chart: Chart | None


class Tiles(NamedTuple):
    """Side by side in HTML."""

    tiles: list[Tile]

    @property
    def table(self) -> Table:
        return Table(
            ["Check", "Finding", "What was seen", "Rule, and what to do"],
            [[each.title, each.mark, each.text, each.note] for each in self.tiles],
        )


Block = Heading | Paragraph | Table | Tiles | Code | Chart


class Document(NamedTuple):
    title: str
    blocks: list[Block]
