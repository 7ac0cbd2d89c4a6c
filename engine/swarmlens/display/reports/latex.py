"""Documents as LaTeX. The file compiles as it is, and each table can be pasted into a paper."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from swarmlens.display.charts.ranks import RankChart
from swarmlens.display.reports.document import Appendix, Block, Code, Document, Heading, Paragraph, Table, Tiles

# fmt: off
_SIGNS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''", "`": r"\textasciigrave{}", "[": "{[}", "]": "{]}",
    "*": "{*}",
    "−": "$-$", "±": r"$\pm$", "≈": r"$\approx$", "≤": r"$\leq$", "≥": r"$\geq$", "∞": r"$\infty$", "×": r"$\times$",
    "…": r"\ldots{}", "²": "$^2$", "·": r"$\cdot$", "–": "--", "—": "---", "’": "'", "√": r"$\surd$",
    "÷": r"$\div$", "“": "``", "”": "''",
}
# fmt: on
_AS_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
_LONG = 40  # lines; a longer table is cut into parts
_LINE = 102  # characters that fit across the page
_PAPER, _ROWS = 132, 50  # characters across, and rows down, a part of a table for a paper
_NARROW = 23  # characters; no column wraps to fewer
_SMALLEST = 0.7  # the scale to which a table may be shrunk
Column = tuple[str, ...]


def latex_text(text: str) -> str:
    text = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", unicodedata.normalize("NFC", text))
    parts = re.split("(?<=-)(?=-)", text)  # two hyphens would become a dash
    return "{}".join("".join(_SIGNS.get(sign) or _greek(sign) for sign in part) for part in parts)


def _greek(sign: str) -> str:
    """Those that LaTeX has no command for look like Latin letters."""
    if sign in _AS_LATIN:
        return _AS_LATIN[sign]
    name = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER ([A-Z]+)", unicodedata.name(sign.replace("µ", "μ"), ""))
    spelt = name and name[2].lower().replace("lamda", "lambda")
    return f"$\\{spelt.capitalize() if name[1] == 'CAPITAL' else spelt}$" if name and spelt else sign


def to_latex(document: Document) -> str:
    """Of the charts, only the rank diagram is drawn."""
    body = "\n\n".join(
        [rf"\section*{{{latex_text(document.title)}}}", *filter(None, map(latex_block, document.blocks))]
    )
    foreign = sorted({ord(sign) for sign in body if not (sign.isascii() or "À" <= sign <= "ÿ")})
    stand_ins = "".join(
        r"\ifcsname "
        rf"u8:\detokenize{{{chr(code)}}}\endcsname\else\DeclareUnicodeCharacter{{{code:04X}}}{{[U+{code:04X}]}}\fi"
        + "\n"
        for code in foreign
    )
    return (
        "\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n\\usepackage{array,booktabs,graphicx,iftex,tikz}\n"
        f"\\ifPDFTeX\n\\usepackage[T1]{{fontenc}}\\IfFileExists{{lmodern.sty}}{{\\usepackage{{lmodern}}}}{{}}\n{stand_ins}\\fi\n\\setlength{{\\parindent}}{{0pt}}\\setlength{{\\parskip}}{{6pt}}\n"
        f"\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )


def latex_block(block: Block) -> str:
    match block:
        case Appendix(text):
            return rf"\clearpage\appendix\section*{{Appendix}}\subsection*{{{latex_text(text)}}}"
        case Heading(text):
            return rf"\subsection*{{{latex_text(text)}}}"
        case Paragraph(text, lead):
            return rf"\textbf{{{latex_text(lead)}}} {latex_text(text)}" if lead else latex_text(text)
        case Code(text):
            return rf"{{\small\ttfamily\raggedright {latex_text(text)}\par}}"
        case Table():
            return _figures(block) if block.name_columns else _table(block)
        case Tiles():
            return _table(block.table)
    return _with_key(_ranks(block), block.sentence) if isinstance(block, RankChart) else ""


def _with_key(body: str, key: str) -> str:
    """No page break comes between them."""
    lines = [r"\begin{minipage}{\linewidth}", body + r"\par\smallskip", rf"{{\footnotesize {latex_text(key)}\par}}"]
    return "\n".join([*lines, r"\end{minipage}"])


def _ranks(chart: RankChart) -> str:
    count = len(chart.ranks)
    lines = [
        rf"\begin{{tikzpicture}}[x={6 / (count - 1):.3f}cm, y=-0.5cm, font=\small]",
        rf"\draw (1,0) -- ({count},0);",
    ]
    lines += [rf"\draw ({n},0) -- ({n},-0.2) node[above] {{{n}}};" for n in range(1, count + 1, -(-count // 12))]
    for row, (name, rank) in enumerate(chart.ranks.items(), 1):
        lines.append(
            rf"\draw[gray!40] (1,{row}) node[left, black] {{{latex_text(name)}\quad {rank:.2f}~}} -- ({count},{row});"
        )
        lines.append(rf"\fill ({rank:.3f},{row}) circle (2.5pt);")
    for number, bar in enumerate(chart.bars):
        knots = [f"([xshift={14 + 8 * number}pt]{count},{row + 1})" for row in bar]
        lines.append(rf"\draw[gray, very thick] {knots[0]} -- {knots[-1]};")
        lines += [rf"\fill[gray] {knot} circle (2pt);" for knot in knots]
    return "\n".join([*lines, r"\end{tikzpicture}"])


def _evenly(items: Sequence[int], most: int) -> list[list[int]]:
    """In parts of nearly one size, so that none is left alone."""
    return [part.tolist() for part in np.array_split(items, -(-len(items) // most))]


def _figures(table: Table) -> str:
    """A table for a paper. It is cut into parts that each fit a page, with the names and the key."""
    lengths, names = _lengths(list(zip(table.header, *table.rows, strict=True))), table.name_columns
    across = max((_PAPER - _width(lengths[:names], 40)) // (2 + max(lengths[names:])), 3)
    parts = []
    for columns in _evenly(range(names, len(lengths)), across):
        kept = [*range(names), *columns]
        for rows in _evenly(range(len(table.rows)), _ROWS):
            head = [
                _cell(table.header[at]) if at < names else rf"\multicolumn{{1}}{{c}}{{{latex_text(table.header[at])}}}"
                for at in kept
            ]
            body = [
                [
                    _cell(table.rows[row][at]) if at < names else _figure(table.rows[row][at], (row, at) in table.bold)
                    for at in kept
                ]
                for row in rows
            ]
            fitted = _tabular("l" * names + "r" * len(columns), head, body)
            parts.append(_with_key(r"\footnotesize" + fitted, table.caption))
    return "\n\n".join(parts)


def _figure(cell: str, bold: bool) -> str:
    """Signs and marks take one width each, and bold is no wider, so that the digits stand under each other."""
    figure, mark = (cell[:-2], cell[-1]) if re.search(" [+−≈±]$", cell) else (cell, "")
    spelt = re.sub(r"(?<![/\w])-|(?<=e)[-+]", r"$\g<0>$", latex_text(figure).replace("$-$", "−")).replace("−", "$-$")
    spelt = rf"{{\fontseries{{b}}\selectfont {spelt}}}" if bold else spelt
    return rf"{spelt}\makebox[1.3em][r]{{{latex_text(mark)}}}"


def _table(table: Table) -> str:
    """One that could not be read if it were shrunk to the page is cut into several, each with the rows' names."""
    columns = list(zip(table.header, *table.rows, strict=True))
    lengths, names = _lengths(columns), 1 if len(set(columns[0])) == len(columns[0]) else 2
    parts = [columns]
    if _width(lengths) > _LINE / _SMALLEST:
        across = max(int(_LINE / _SMALLEST - _width(lengths[:names])) // _width([max(lengths[names:])]), 3)
        parts = [columns[:names] + [columns[at] for at in part] for part in _evenly(range(names, len(columns)), across)]
    caption = [f"{{\\small {latex_text(table.caption)}\\par}}"] if table.caption else []
    return "\n\n".join([*map(_tabulars, parts), *caption])


def _lengths(columns: list[Column]) -> list[int]:
    return [max(map(len, column)) for column in columns]


def _width(lengths: list[int], longest: int = _NARROW) -> int:
    """In characters, if longer cells wrap."""
    return sum(3 + min(length, longest) for length in lengths)


def _tabulars(columns: list[Column]) -> str:
    """One, or several that each fit a page."""
    lengths = _lengths(columns)
    longest = next((n for n in range(_LINE, _NARROW, -1) if _width(lengths, n) <= _LINE), _NARROW)
    wrapped = rf">{{\raggedright\arraybackslash}}p{{{longest / _LINE:.2f}\linewidth}}"
    kinds = "".join(wrapped if length > longest else "l" for length in lengths)
    head, *rows = zip(*columns, strict=True)
    lines = np.cumsum([max(1, -(-max(map(len, row)) // longest)) for row in rows])
    total = int(lines.max(initial=1))
    pages = (lines - 1) * math.ceil(total / _LONG) // total  # of each row, so that the parts are nearly of one height
    parts = [[_cells(row) for row, at in zip(rows, pages, strict=True) if at == page] for page in np.unique(pages)]
    return "\n\n".join(_tabular(kinds, _cells(head), part) for part in parts)


def _cells(row: Sequence[str]) -> list[str]:
    return list(map(_cell, row))


def _tabular(kinds: str, head: list[str], body: list[list[str]]) -> str:
    """Shrunk, if it is wider than the page."""
    first, *rest = (" & ".join(cells) + r" \\" for cells in (head, *body))
    lines = [rf"\begin{{tabular}}{{@{{}}{kinds}@{{}}}}", r"\toprule", first, r"\midrule", *rest, r"\bottomrule"]
    return "\n".join([r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%", *lines, r"\end{tabular}}"])


def _cell(text: str) -> str:
    """An interval goes to the next line whole, and a word too long for a column may be broken."""
    parts = re.split(r"(\[[^\[\]]{1,24}\])", text)
    return "".join(rf"\mbox{{{latex_text(part)}}}" if at % 2 else _breakable(part) for at, part in enumerate(parts))


def _breakable(text: str) -> str:
    pieces = re.sub(r"\w{16}(?=\w{4})", "\\g<0>\0", text.replace("\0", " ")).split("\0")
    return r"\allowbreak{}".join(map(latex_text, pieces))
