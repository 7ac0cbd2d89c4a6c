"""Reports in HTML, Markdown and LaTeX."""

import re
from pathlib import Path

import numpy as np
import pytest

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Sample
from swarmlens.display.charts.elements import ResultScale
from swarmlens.display.reports.document import Paragraph, Table
from swarmlens.display.reports.formats.html import to_html
from swarmlens.display.reports.formats.latex import latex_block, to_latex
from swarmlens.display.reports.formats.markdown import to_markdown
from swarmlens.display.reports.formats.plain_text import to_text
from swarmlens.display.reports.single_problem import comparison_report

NAME = r"<img src=x>![a](b)|\input{c}_$&" + "\x1b[2J"


def test_names_stay_text_in_every_format():
    document = comparison_report(Comparison([Sample(NAME, np.arange(9.0)), Sample("B", np.arange(9.0) + 20)], 3.0))
    assert "<img src=x>" not in to_html(document)
    assert all("<img" not in block.json for block in document.blocks if hasattr(block, "json"))
    assert r"\<img src=x\>\!\[a\](b)\|" in to_markdown(document)
    assert r"\textbackslash{}input\{c\}\_\$\&" in to_latex(document) and r"\input" not in to_latex(document)
    assert "\x1b" not in to_text(document.blocks)


@pytest.mark.parametrize("suffix", ["html", "md", "tex"])
def test_the_report_of_two_files(command, suffix):
    for name, size in (("a", 10), ("b", 40)):
        command(f"run --problem vessel --budget 1000 --runs 30 --swarm-size {size} --seed {size} --out {name}.csv")
    assert command(f"compare a.csv b.csv --report report.{suffix}")[0] == 0
    text = Path(f"report.{suffix}").read_text(encoding="utf-8")
    for part in ("Wilson", "Brunner-Munzel", "Methods", "swarmlens-recipe", "lies on the boundary", "32-bit draws"):
        assert part in text
    assert not re.search(r"<(script|link)[^>]*(src|href)=", text[: text.find("<script>")])
    assert (r"\toprule" in text) == (suffix == "tex")


def test_a_latex_table_too_wide_to_read_is_cut_and_keeps_every_cell():
    cells = [f"0.{n}234 [0.1000e-10, 0.9000e-10]" for n in range(9)]
    text = latex_block(Table(["Name", *"abcdefghi"], [["DE", *cells]]))
    assert text.count("\nDE & ") == text.count(r"\begin{tabular}") > 1
    assert all(text.count(f"0.{n}234") == 1 for n in range(9))


def test_flags_keep_their_hyphens_in_latex():
    assert latex_block(Paragraph("Use --budget – now")) == "Use -{}-budget -- now"


def test_a_log_axis_of_few_decades_has_few_round_ticks():
    ticks = ResultScale([3_951, 11_551, 132_538], log_above_ratio=8).axis("")["ticktext"]
    assert "|3,000|10,000|30,000|100,000|" in "|".join(ticks)


def test_a_long_wide_latex_table_is_cut_to_pages_and_long_names_can_break():
    rows = [[f"F{n}", *["1.234e-10 (5.67e-11)"] * 10] for n in range(70)]
    text = latex_block(Table(["Problem", *(f"CMA_ES_restart_bipop_final_{n}" for n in range(10))], rows))
    parts = text.split(r"\begin{tabular}")[1:]
    assert text.count("1.234e-10") == 700 and all(50 < part.count("1.234e-10") <= 200 for part in parts)
    assert r"CMA\_ES\_restart\_b\allowbreak{}ipop\_final\_9" in text


def test_a_long_table_of_pairs_keeps_each_winner_beside_its_pair():
    rows = [
        ["An algorithm of a long name", f"Another one, number {n}", "10/0/38", "0.001", "not established"]
        for n in range(45)
    ]
    text = latex_block(Table(["First", "Second", "Wins/ties/losses", "Corrected p", "Winner"], rows))
    assert text.count("number") == text.count("0.001 & not established") == 45
