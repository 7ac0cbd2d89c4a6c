"""Numbers as people, spreadsheets and journals write them.

A cell may hold more than its number: a spread, as in `1.20 ± 0.50`, a mark of significance such as +, and a footnote
such as †. In this module, the argument `mark` is always the decimal mark: a point or a comma.
"""

import math
import re
from collections.abc import Iterable

from swarmlens.analysis.samples.sample import PrintedFigure, PrintedStatistics
from swarmlens.base.errors import quote_value
from swarmlens.readers.questions import Ambiguous, answers_for

FOOTNOTE_SIGNS = "*∗†‡§¶↑↓•◦ᵃᵇᶜᵈᵉᶠᵍ"
SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LONGEST_CELL = 400  # characters. A longer text is no number

# Typographic minus signs, spaces and apostrophes, and the full-width characters of East Asian keyboards.
_TO_ASCII = str.maketrans({"−": "-", "–": "-", "‐": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
_TO_ASCII |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_LOWERED_EXPONENT = str.maketrans(f"⁺⁻{SUPERSCRIPT_DIGITS}", "+-0123456789")
_LOWERED_MARKS = str.maketrans({"⁺": "+", "⁻": " -", "⁼": "=", "⁽": "(", "⁾": ")"})
_STANDARD_MARKS = str.maketrans("-=~", "−≈≈")

_MISSING = re.compile(
    r"(?i)[-+]?nan|nan ?(\(nan\)|± ?nan) ?[-+−≈=]?"  # NaN, also with a spread and a mark
    r"|n\.?/?a\.?|<na>|null|none|nil|missing|fail(ed)?|crash(ed)?|time ?out|dnf"
    r"|[-–—?.]+"
    r"|#[a-z/0]+[!?]?"  # a spreadsheet's error, such as #DIV/0!
)
_INFINITE = re.compile(r"(?i)(?P<sign>[-+]?)(inf(inity)?|∞)")

# The ways to print a power of ten. Each is rewritten with an e, as in 1.24e-3.
_RAISED_EXPONENT = re.compile(rf"(?<=10)[⁺⁻]?[{SUPERSCRIPT_DIGITS}]+")  # 10⁻³
_POWERS_OF_TEN = (
    (re.compile(r"(?<=[\d.]) ?[x×*·⋅] ?10 ?\^ ?([-+]?) ?(?=\d)"), r"e\1"),  # 1.24 x 10^-3
    (re.compile(r"(?<=\d) ?[x×·⋅] ?10 ?([-+]) ?(?=\d)"), r"e\1"),  # 1.24 × 10-3
    # A PDF's 10³ is pasted as 103. Only a mantissa shows that, since 20×100 is the size of a problem.
    (re.compile(r"(\d[.,]\d+) ?[x×·⋅] ?10 ?(?=\d)"), r"\1e"),  # 1.24 × 103
    (re.compile(r"(?<![\d.,])(\d) ?× ?10 ?(?=[1-9])"), r"\1e"),  # 5 × 103
    (re.compile(r"(?<![\d.,])10\^(?=[-+]?\d)"), "1e"),  # 10^-3
    (re.compile(r"(?<=\d) ?[eE] ?([-+]) ?(?=\d)"), r"e\1"),  # 1.24E - 03
)

_NUMBER = r"(?P<sign>[-+]?)(?P<digits>[0-9.,' ]*[0-9][.,]?)(?:[eEdD](?P<exponent>[-+]?[0-9]+))?(?: ?(?P<percent>%))?"
_BARE_NUMBER = re.compile(rf"(?P<mean>{_NUMBER}) ?")
_FOOTNOTE = rf"(?: ?[{FOOTNOTE_SIGNS}]{{1,4}}| ?\([{FOOTNOTE_SIGNS}]{{1,4}}\))"
_SIGNIFICANCE = (
    r"(?: ?\( ?[-+≈=~]\)| ?[+≈=~]| -"
    # A dash needs something that parts it from the digits, since some programs write minus 2.5 as 2.5-.
    rf"|(?<=[)\]{FOOTNOTE_SIGNS}])-|(?<=[eE][-+]\d)-|(?<=[eE][-+]\d\d)-)"
)
_SPREAD = (
    r" ?(?:±|\+/-) ?(?P<after_sign>(?:- )?\S+?(?: %)?)"
    r"| ?\((?P<in_brackets>[^()a-df-z]+)\)"  # the only letter in a number is e
    r"| ?\[[^\[\]a-df-z]+\]"  # an interval, which is not kept
)
_ANNOTATED_NUMBER = re.compile(
    rf"(?P<mean>{_NUMBER})(?P<marks_of_mean>{_FOOTNOTE}?{_SIGNIFICANCE}?{_FOOTNOTE}?)"
    rf"(?:(?:{_SPREAD})(?P<marks_of_spread>{_FOOTNOTE}?(?:{_SIGNIFICANCE}|-)?{_FOOTNOTE}?))? ?"
)

_THOUSAND_OR_ABOUT_ONE = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,234
# By decimal mark: digits in groups of three, which the other mark, an apostrophe or a space keeps apart.
_GROUPED = {
    ".": re.compile(r"[1-9][0-9]{0,2}([,' ])[0-9]{3}(\1[0-9]{3})*(\.[0-9]*)?"),
    ",": re.compile(r"[1-9][0-9]{0,2}([.' ])[0-9]{3}(\1[0-9]{3})*(,[0-9]*)?"),
}


def number(text: str, mark: str) -> float | None:
    """Return the number in a cell. Return NaN for a word that marks a missing value, and None for any other text."""
    if len(text) > _LONGEST_CELL:
        return None
    parts = _parse(text)
    if parts:
        return _value(parts, mark)

    infinite = _INFINITE.fullmatch(text.translate(_TO_ASCII))
    if infinite:
        return -math.inf if infinite["sign"] == "-" else math.inf
    return math.nan if _MISSING.fullmatch(text) else None


def is_number(text: str) -> bool:
    """Say whether a cell holds a number with either decimal mark. A missing value is no number."""
    value = number(text, ".")
    if value is None and ("," in text or "." in text):
        value = number(text, ",")
    return value is not None and not math.isnan(value)


def printed(text: str, mark: str) -> PrintedStatistics | None:
    """Return what stands beside a mean, as in `1.20 ± 0.50†` or `1.20e+00 (5.00e-01) +`, or None if nothing does.

    A negative standard deviation stays negative, so that the audit can point it out.
    """
    parts = _parse(text) if len(text) <= _LONGEST_CELL else None
    if parts is None or parts.re is _BARE_NUMBER:
        return None

    marks = parts["marks_of_mean"] + (parts["marks_of_spread"] or "")
    footnote = "".join(sign for sign in marks if sign in FOOTNOTE_SIGNS)
    significance = next((sign for sign in marks if sign in "-+≈=~"), "").translate(_STANDARD_MARKS)
    sd = _standard_deviation(parts, mark)
    if sd is None and not significance and not footnote:
        return None

    sd = sd or PrintedFigure(math.nan, 0.0)
    return PrintedStatistics(sd.value, _rounding(parts, mark), sd.rounding, significance, footnote=footnote)


def printed_figure(text: str, mark: str) -> PrintedFigure | None:
    """Return the one number in a cell, with its rounding. It may stand in brackets or after ±, as a spread does."""
    bare = re.sub(r"^[(\[](.*?)[)\]]", r"\1 ", text.strip()).strip("± ")
    value = number(bare, mark)
    if value is None or math.isnan(value):
        return None
    parts = _parse(bare)
    return PrintedFigure(value, _rounding(parts, mark) if parts else 0.0)


def decimal_mark(cells: Iterable[str], where: str) -> str:
    """Return the decimal mark of a table, from the cells that can be read in only one way. Ask if they do not tell."""
    proven_marks: set[str] = set()
    unclear_cells: dict[str, str] = {}  # for each mark, the first cell in which it could mean either
    for cell in cells:
        has_mark = "," in cell or "." in cell
        parts = _parse(cell) if has_mark and len(cell) <= _LONGEST_CELL else None
        if parts is None:
            continue
        digits = parts["digits"]
        if _THOUSAND_OR_ABOUT_ONE.fullmatch(digits) and not parts["exponent"]:
            unclear_cells.setdefault(digits[-4], cell)
        elif proven := _proven_mark(digits):
            proven_marks.add(proven)

    if len(proven_marks) == 1:
        return proven_marks.pop()
    unclear = unclear_cells.get(",")
    if not unclear and proven_marks:  # where nothing speaks for a comma, 1.234 is about one
        unclear = unclear_cells.get(".")
    if unclear:
        raise Ambiguous(
            f"In {where}, the mark in {quote_value(unclear)} may stand before decimals or group thousands",
            answers_for("decimal", ["point", "comma"]),
        )
    return "."


def _proven_mark(digits: str) -> str | None:
    """Return the decimal mark that these digits show. The last mark is it, unless it is repeated between groups."""
    marks = re.findall("[.,]", digits)
    if not marks:
        return None
    if marks.count(marks[-1]) == 1:
        return str(marks[-1])
    return next((mark for mark, grouped in _GROUPED.items() if grouped.fullmatch(digits)), None)


def _parse(text: str) -> re.Match[str] | None:
    """Split a cell into the parts of its number and whatever stands beside that. Return None if it has no number."""
    bare = _BARE_NUMBER.fullmatch(text) if "'" not in text else None
    if bare:
        return bare
    text = _in_plain_notation(text)
    return _BARE_NUMBER.fullmatch(text) or _ANNOTATED_NUMBER.fullmatch(text)


def _in_plain_notation(text: str) -> str:
    """Rewrite a cell without typography: with ASCII signs, nothing raised, and an e for each power of ten."""
    text = text.translate(_TO_ASCII)
    text = text.strip("'").removeprefix("=").strip('"')  # spreadsheets keep a number as text with '1.5 or ="1.5"
    text = _RAISED_EXPONENT.sub(lambda raised: "^" + raised[0].translate(_LOWERED_EXPONENT), text)
    for pattern, replacement in _POWERS_OF_TEN:
        text = pattern.sub(replacement, text)
    return text.translate(_LOWERED_MARKS).replace("  -", " -")


def _exponent(parts: re.Match[str]) -> int:
    """Return the power of ten by which the digits are multiplied. A percentage counts as hundredths."""
    exponent = int(parts["exponent"] or 0)
    return exponent - 2 if parts["percent"] else exponent


def _value(parts: re.Match[str], mark: str) -> float | None:
    """Return the value of a parsed number, or None if its marks and spaces make no sense."""
    digits = parts["digits"]
    is_mantissa = parts["exponent"] and _THOUSAND_OR_ABOUT_ONE.fullmatch(digits)
    if _GROUPED[mark].fullmatch(digits) and not is_mantissa:
        digits = re.sub(rf"[^0-9{mark}]", "", digits)
    try:
        return float(f"{parts['sign']}{digits.replace(',', '.')}e{_exponent(parts)}")
    except ValueError:
        return None


def _rounding(parts: re.Match[str], mark: str) -> float:
    """Return half a unit of a parsed number's last digit. A printed zero, such as 0.00e+00, is taken as exact."""
    digits = parts["digits"]
    if not re.search("[1-9]", digits):
        return 0.0
    decimals = len(digits.partition(mark)[2])
    return float(f"0.5e{_exponent(parts) - decimals}")


def _standard_deviation(parts: re.Match[str], mark: str) -> PrintedFigure | None:
    """Return the spread beside a mean, in the mean's unit, or None if there is no single number."""
    spread = (parts["after_sign"] or parts["in_brackets"] or "").strip("()±% ").replace("- ", "-")
    if spread.startswith("+"):  # a gain over another algorithm, as in 1.20 (+5%)
        return None
    if parts["percent"]:
        spread += "%"
    return printed_figure(spread, mark)
