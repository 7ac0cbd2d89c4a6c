"""How each format writes the marks and the caption of a table."""

from pathlib import Path

import pytest

from swarmlens.base.errors import InputError
from swarmlens.display.reports.document import Document, Table
from swarmlens.display.reports.formats import writer_for
from swarmlens.display.reports.formats.html import html_block, to_html
from swarmlens.display.reports.formats.latex import latex_block, to_latex
from swarmlens.display.reports.formats.markdown import to_markdown
from swarmlens.display.reports.formats.plain_text import to_text

TABLE = Table(
    ["Problem", "A", "B"],
    [["F1", "2.00", "1.00"]],
    caption="Heavy type shows the winner.",
    caption_without_bold="Lower is better.",
    bold=frozenset({(0, 2)}),
    name_columns=1,
    marks={(0, 2): "+"},
)


def test_a_mark_follows_its_figure_in_every_format():
    assert "<td>2.00</td><td><b>1.00 +</b></td>" in html_block(TABLE)
    assert "| 2.00 | **1.00 +** |" in to_markdown(Document("Title", [TABLE]))
    assert "2.00  1.00 +" in to_text([TABLE])
    assert r"1.00}\makebox[1.3em][r]{+}" in latex_block(TABLE)
    assert TABLE.rows == [["F1", "2.00", "1.00"]]


def test_only_plain_text_uses_the_caption_without_bold():
    assert to_text([TABLE]).endswith("\n\nLower is better.")
    for write in (to_html, to_markdown, to_latex):
        text = write(Document("Title", [TABLE]))
        assert "Heavy type" in text
        assert "Lower is better" not in text


def test_plain_text_keeps_the_wording_of_a_caption():
    caption = "Means. The best is in bold."
    assert to_text([Table(["A"], [["1"]], caption)]).endswith(caption)


@pytest.mark.parametrize(("name", "writer"), [("r.HTM", to_html), ("r.markdown", to_markdown), ("r.tex", to_latex)])
def test_the_suffix_chooses_the_writer(name, writer):
    assert writer_for(Path(name)) is writer


def test_an_unknown_suffix_is_refused():
    with pytest.raises(InputError, match="must end in"):
        writer_for(Path("report.pdf"))
