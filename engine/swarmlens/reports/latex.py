"""Documents as LaTeX. The file compiles as it is, and each table can be pasted into a paper that loads booktabs."""

import re
import unicodedata

from swarmlens.reports.document import Block, Code, Document, Heading, Paragraph, Table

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
_LONG = 35  # rows; a longer table runs over pages
_LINE = 102  # characters that fit across the page
_WORDY = 45  # characters; a column with a longer cell wraps


def latex_text(text: str) -> str:
    text = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", unicodedata.normalize("NFC", text))
    return "".join(_SIGNS.get(sign) or _greek(sign) for sign in text)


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
    return latex_block(Paragraph(block.sentence, f"{block.title}."))


def _table(table: Table) -> str:
    lengths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    wordy = sum(length > _WORDY for length in lengths)
    rest = sum(length + 3 for length in lengths if length <= _WORDY)
    share = max((_LINE - rest) / max(wordy, 1) - 3, 25) / _LINE
    wrapped = rf">{{\raggedright\arraybackslash}}p{{{share:.2f}\linewidth}}"
    columns = "".join(wrapped if length > _WORDY else "l" for length in lengths)
    head, *rows = (" & ".join(map(latex_text, row)) + r" \\" for row in (table.header, *table.rows))
    wide = rest + 28 * wordy > _LINE
    kind = "longtable" if len(rows) > _LONG and not wide else "tabular"
    text = "\n".join(
        [rf"\begin{{{kind}}}{{{columns}}}", r"\toprule", head, r"\midrule", *rows, r"\bottomrule", rf"\end{{{kind}}}"]
    )
    if wide:
        text = f"\\resizebox{{\\linewidth}}{{!}}{{%\n{text}}}"
    return f"{text}\n\n{{\\small {latex_text(table.caption)}\\par}}" if table.caption else text
