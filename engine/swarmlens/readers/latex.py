"""The tables in LaTeX source, as rows of cells. Only their text is kept, and nothing in them is run."""

import re

from swarmlens.readers.cells import Cell

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_TABLE = re.compile(
    rf"\\begin\{{(tabular[x*]?|longtable|tabu)\}}\s*(?:\[\w\]|{_GROUP}\s*)+(.*?)\\end\{{\1\}}", re.DOTALL
)
_DECORATION = re.compile(
    rf"\\(?:c(?:midrule|line)(?:\(\w*\))?|(?:cell|row|text)?color(?:\[\w*\])?|caption|label|[hv]space\*?|rule{_GROUP})\s*{_GROUP}"
    rf"|\\multirow(?:\[\w*\])?\s*{_GROUP}(?:\[\w*\])?\s*(?:\*|{_GROUP})|^\s*\[[-\d.]+\w\w\]"
)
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
    bodies = [found[2] for found in _TABLE.finditer(text)] or [text]
    return [list(map(_row, re.split(r"\\\\|\\tabularnewline", body))) for body in bodies]


def _row(line: str) -> list[Cell]:
    cells: list[Cell] = []
    for cell in re.split(r"(?<!\\)&", _DECORATION.sub("", line)):
        span = re.search(rf"\\multicolumn\s*\{{(\d\d?)\}}\s*{_GROUP}", cell)
        cell = re.sub(
            r"\\([A-Za-z]+)", lambda command: _SIGNS.get(command[1], ""), cell.replace(span[0], "") if span else cell
        )
        cell = re.sub(r"(?<!\\)[{}$]|(?<!\\)_(?=[{\d])|\\[,;!]|\\(?=[%&_#])", "", cell).replace("~", " ")
        cell = re.sub(r"\s*×\s*10\^", "e", cell).replace("^", "")
        cells += [" ".join(cell.split()), *[""] * (int(span[1]) - 1 if span else 0)]
    return cells
