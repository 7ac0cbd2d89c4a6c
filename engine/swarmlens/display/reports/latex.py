"""Documents as LaTeX. The file compiles as it is, and each table can be pasted into a paper."""

import re
import unicodedata

from swarmlens.display.reports.document import Block, Code, Document, Heading, Paragraph, Table, Tiles

# fmt: off
_SIGNS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''", "`": r"\textasciigrave{}", "[": "{[}", "]": "{]}",
    "*": "{*}",
    "−": "$-$", "±": r"$\pm$", "≈": r"$\approx$", "≤": r"$\leq$", "≥": r"$\geq$", "∞": r"$\infty$", "×": r"$\times$",
    "…": r"\ldots{}", "²": "$^2$", "·": r"$\cdot$", "–": "--", "—": "---", "’": "'", "√": r"$\surd$",
}
# fmt: on
_LONG = 35  # lines; a longer table runs over pages
_LINE = 102  # characters that fit across the page
_NARROW = 23  # characters; no column wraps to fewer
_SMALLEST = 0.7  # the scale to which a table may be shrunk
Column = tuple[str, ...]


def latex_text(text: str) -> str:
    text = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", unicodedata.normalize("NFC", text))
    parts = re.split("(?<=-)(?=-)", text)  # two hyphens would become a dash
    return "{}".join("".join(_SIGNS.get(sign) or _greek(sign) for sign in part) for part in parts)


def _greek(sign: str) -> str:
    name = re.fullmatch(r"GREEK SMALL LETTER (?!OMICRON)([A-Z]+)", unicodedata.name(sign, ""))
    return f"$\\{name[1].lower().replace('lamda', 'lambda')}$" if name else sign


def to_latex(document: Document) -> str:
    """Charts are left out; their sentences stay."""
    body = "\n\n".join([rf"\section*{{{latex_text(document.title)}}}", *map(latex_block, document.blocks)])
    foreign = sorted({ord(sign) for sign in body if not (sign.isascii() or "À" <= sign <= "ÿ")})
    stand_ins = "".join(
        r"\ifcsname "
        rf"u8:\detokenize{{{chr(code)}}}\endcsname\else\DeclareUnicodeCharacter{{{code:04X}}}{{[U+{code:04X}]}}\fi"
        + "\n"
        for code in foreign
    )
    return (
        "\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n\\usepackage{array,booktabs,graphicx,iftex,longtable}\n"
        f"\\ifPDFTeX\n\\usepackage[T1]{{fontenc}}\n{stand_ins}\\fi\n\\setlength{{\\parindent}}{{0pt}}\\setlength{{\\parskip}}{{6pt}}\n"
        f"\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )


def latex_block(block: Block) -> str:
    match block:
        case Heading(text):
            return rf"\subsection*{{{latex_text(text)}}}"
        case Paragraph(text, lead):
            return rf"\textbf{{{latex_text(lead)}}} {latex_text(text)}" if lead else latex_text(text)
        case Code(text):
            return rf"{{\small\ttfamily\raggedright {latex_text(text)}\par}}"
        case Table():
            return _table(block)
        case Tiles():
            return _table(block.table)
    return latex_block(Paragraph(block.sentence, f"{block.title}."))


def _table(table: Table) -> str:
    """One that could not be read if it were shrunk to the page is cut into several, each with the rows' names."""
    columns = list(zip(table.header, *table.rows, strict=True))
    parts, widest = [columns], _LINE if len(table.rows) > _LONG else _LINE / _SMALLEST  # a shrunk one fills one page
    if _width(_lengths(columns)) > widest:
        names = 1 if len(set(columns[0])) == len(columns[0]) else 2
        parts = [columns[:names]]
        for column in columns[names:]:
            if len(parts[-1]) > names and _width(_lengths([*parts[-1], column])) > widest:
                parts.append(columns[:names])
            parts[-1].append(column)
    caption = [f"{{\\small {latex_text(table.caption)}\\par}}"] if table.caption else []
    return "\n\n".join([*map(_tabular, parts), *caption])


def _lengths(columns: list[Column]) -> list[int]:
    return [max(map(len, column)) for column in columns]


def _width(lengths: list[int], longest: int = _NARROW) -> int:
    """In characters, if longer cells wrap."""
    return sum(3 + min(length, longest) for length in lengths)


def _tabular(columns: list[Column]) -> str:
    lengths = _lengths(columns)
    longest = next((n for n in range(_LINE, _NARROW, -1) if _width(lengths, n) <= _LINE), _NARROW)
    wraps, fits = [length > longest for length in lengths], _width(lengths, longest) <= _LINE
    wrapped = rf">{{\raggedright\arraybackslash}}p{{{longest / _LINE:.2f}\linewidth}}"
    head, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in zip(*columns, strict=True))
    kind = "longtable" if fits and len(rows) * (1 + sum(wraps)) > _LONG else "tabular"
    begin = rf"\begin{{{kind}}}{{{''.join(wrapped if each else 'l' for each in wraps)}}}"
    rule = r"\midrule\endhead" if kind == "longtable" else r"\midrule"
    text = "\n".join([begin, r"\toprule", head, rule, *rows, r"\bottomrule", rf"\end{{{kind}}}"])
    return text if fits else f"\\resizebox{{\\linewidth}}{{!}}{{%\n{text}}}"


def _cell(text: str) -> str:
    """An interval goes to the next line whole, and a word too long for a column may be broken."""
    parts = re.split(r"(\[[^\[\]]{1,24}\])", text)
    return "".join(rf"\mbox{{{latex_text(part)}}}" if at % 2 else _breakable(part) for at, part in enumerate(parts))


def _breakable(text: str) -> str:
    pieces = re.sub(r"\w{16}(?=\w{4})", "\\g<0>\0", text.replace("\0", " ")).split("\0")
    return r"\allowbreak{}".join(map(latex_text, pieces))
