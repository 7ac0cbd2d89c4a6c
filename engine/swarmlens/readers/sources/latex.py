"""The tables in LaTeX source, as rows of cells. Only their text is kept, and nothing in them is run."""

import re
import unicodedata
from contextlib import suppress

from swarmlens.readers.sources.text import Cell

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_TABLE = re.compile(
    rf"\\begin\{{(tabular[x*]?|longtable|tabu)\}}\s*(?:\[\w\]|{_GROUP}\s*)+(.*?)\\end\{{\1\}}", re.DOTALL
)
_DECORATION = re.compile(
    rf"\\(?:c(?:midrule|line)(?:\(\w*\))?|(?:cell|row|text)?color(?:\[\w*\])?|caption|label|cite[pt]?|footnote|tnote|(?:eq)?ref|[hv]space\*?|rule{_GROUP})\s*{_GROUP}"
    rf"|\\multirow(?:\[\w*\])?\s*{_GROUP}(?:\[\w*\])?\s*(?:\*|{_GROUP})|^\s*\[[-\d.]+\w\w\]"
)
_STACKED = re.compile(rf"\\(?:makecell|shortstack|thead)(?:\[\w*\])?({_GROUP})")
_SIGNS = {
    "pm": "±",
    "approx": "≈",
    "sim": "≈",
    "thickapprox": "≈",
    "times": "×",
    "cdot": "×",
    "infty": "∞",
    "dagger": "†",
}


def is_latex(text: str) -> bool:
    """Also a table's rows alone, as they are copied from a paper."""
    return "\\begin{tabu" in text or "\\begin{longtable" in text or len(re.findall(r"&.*\\\\", text[:20_000])) > 1


def tables(text: str) -> list[list[list[Cell]]]:
    text = re.sub(r"(?<!\\)%.*", "", text)
    text = _STACKED.sub(lambda cell: cell[1].replace("\\\\", " "), text)
    bodies = [found[2] for found in _TABLE.finditer(text)] or [text]
    return [_rows(re.split(r"\\\\|\\tabularnewline", body)) for body in bodies]


def _rows(lines: list[str]) -> list[list[Cell]]:
    """A label that reaches upwards over several rows goes to the first of them."""
    rows = list(map(_row, lines))
    for at, line in enumerate(lines):
        for column, cell in enumerate(re.split(r"(?<!\\)&", line)):
            up = re.search(r"\\multirow\s*\{-(\d\d?)\}", cell)
            if up and (first := at + 1 - int(up[1])) >= 0 and column < len(rows[first]):
                rows[at][column], rows[first][column] = rows[first][column], rows[at][column]
    return rows


def _sign(command: re.Match[str]) -> str:
    name = command[1].removeprefix("var").replace("ambda", "amda")  # as Unicode spells it
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name[:1].isupper() else 'SMALL'} LETTER {name}")
    return _SIGNS.get(command[1], "")


def _text(cell: str) -> str:
    cell = re.sub(r"\\([A-Za-z]+)", _sign, cell.replace("\\textsuperscript", "^"))
    cell = re.sub(r"(?<!\\)\$|\\[,;!]", "", cell)
    cell = re.sub(r"(?<=\d)(\}*)_\{+\s*[±(]?\s*(\d[^{}()]*)\)?\}", r"\1 ± \2", cell)  # a spread set low
    cell = re.sub(r"\s*×\s*10\^", "e", re.sub(r"(^|[±(])([-\s{]*)10\^", r"\1\g<2>1e", cell))
    cell = re.sub(r"(?<=[\d)}])\^(\{+\w\}|\w)(?!\w)", "", cell)  # a footnote's letter or number
    cell = re.sub(r"(?<!\\)[{}]|(?<!\\)_(?=[{\d])|\\(?=[%&_#])|\^", "", cell)
    return " ".join(cell.replace("~", " ").split())


def _row(line: str) -> list[Cell]:
    cells: list[Cell] = []
    for cell in re.split(r"(?<!\\)&", _DECORATION.sub("", line)):
        span = re.search(rf"\\multicolumn\s*\{{(\d\d?)\}}\s*{_GROUP}", cell)
        cells += [_text(cell.replace(span[0], "")), *[""] * (int(span[1]) - 1)] if span else [_text(cell)]
    return cells
