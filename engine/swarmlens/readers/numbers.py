"""Numbers as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable

from swarmlens.analysis.samples.sample import PrintedFigure, PrintedStatistics
from swarmlens.base.errors import quote_value
from swarmlens.readers.questions import Ambiguous, answers_for

_MISSING = re.compile(
    r"(?i)[-+]?nan|nan ?(\(nan\)|± ?nan) ?[-+−≈=]?|n\.?/?a\.?|<na>|null|none|nil|missing|fail(ed)?|crash(ed)?|time ?out"
    r"|dnf|[-–—?.]+|#[a-z/0]+[!?]?"
)
_INFINITE = re.compile(r"(?i)([-+]?)(inf(inity)?|∞)")
_NUMBER = re.compile(r"([-+]?)([0-9.,' ]*[0-9][.,]?)(?:(?:[eEdD]| ?[x×*] ?10\^)([-+]?[0-9]+))? ?(%?)")
# Of significance. A bare 2.5- may be negative, so it is refused.
_MARK = r"(?: ?\([-+≈=~]\)| ?[+≈=~*†]| -|(?<=[)\]])-|(?<=[eE][-+]\d\d)-)"
_SPREAD = re.compile(rf"(\S+?) ?(?:(?:(?:±|\+/-) ?\S+?|\([^()a-df-z]+\)|\[[^\[\]a-df-z]+\]){_MARK}?|{_MARK})")
_PRINTED = re.compile(
    r"(?P<mean>.*?[\d%]) ?(?P<first>[-+≈=~])?[*†]*(?: ?(?:±|\+/-|\() ?(?P<sd>\d.*?)\)?)? ?\(?(?P<last>[-+≈=~])?\)?[*†]*"
)
_SIGNS = str.maketrans({"−": "-", "–": "-", "‐": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_EITHER = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,234 is a thousand, or about one
_GROUPED = {
    mark: re.compile(rf"[1-9][0-9]{{0,2}}([{other}' ])[0-9]{{3}}(\1[0-9]{{3}})*([{mark}][0-9]*)?")
    for mark, other in (".,", ",.")
}


def printed(text: str, mark: str) -> PrintedStatistics | None:
    """What stands beside a mean, as in 1.20 ± 0.50 or 1.20e+00 (5.00e-01) +. None if nothing does."""
    found = _PRINTED.fullmatch(text.translate(_SIGNS))
    if not found:
        return None
    spread = found["sd"] and found["sd"].rstrip("% ") + "%" * found["mean"].endswith("%")  # in the mean's unit
    if (sd := number(spread or "nan", mark)) is None:
        return None
    sign = (found["first"] or found["last"] or "").translate(str.maketrans("-=~", "−≈≈"))
    return (
        PrintedStatistics(sd, _rounding(found["mean"], mark), _rounding(spread or "", mark), sign)
        if spread or sign
        else None
    )


def printed_figure(text: str, mark: str) -> PrintedFigure | None:
    """Return the one number in a cell, with its rounding. It may stand in brackets or after ±, as a spread does."""
    bare = text.strip("()[]± ")
    value = number(bare, mark)
    return None if value is None or math.isnan(value) else PrintedFigure(value, _rounding(bare, mark))


def _rounding(text: str, mark: str) -> float:
    if not (found := _match(text)):
        return 0.0
    places = int(found[3] or 0) - len(found[2].partition(mark)[2]) - 2 * bool(found[4])
    return float(f"0.5e{places}") if float(re.sub(r"\D", "", found[2])) else 0.0  # a printed 0.00e+00 is exact


def _match(text: str) -> re.Match[str] | None:
    text = text.translate(_SIGNS | _FULL_WIDTH).strip("'").removeprefix("=").strip('"')
    if spread := _SPREAD.fullmatch(text):
        text = spread[1]
    return _NUMBER.fullmatch(text)


def number(text: str, mark: str) -> float | None:
    """NaN for a word that marks a missing value; None for any other text."""
    if len(text) > 400:
        return None
    if not (found := _match(text)):
        infinite = _INFINITE.fullmatch(text.translate(_SIGNS))
        return float(f"{infinite[1]}inf") if infinite else math.nan if _MISSING.fullmatch(text) else None
    sign, digits, exponent, percent = found.groups()
    if _GROUPED[mark].fullmatch(digits) and not (exponent and _EITHER.fullmatch(digits)):
        digits = re.sub(rf"[^0-9{mark}]", "", digits)
    try:
        return float(f"{sign}{digits.replace(',', '.')}e{int(exponent or 0) - 2 * bool(percent)}")
    except ValueError:
        return None


def is_number(text: str) -> bool:
    """With either decimal mark."""
    return any((value := number(text, mark)) is not None and not math.isnan(value) for mark in ".,")


def decimal_mark(cells: Iterable[str], where: str) -> str:
    """From the cells that can be read in only one way."""
    proven, open_ = set[str](), dict[str, str]()
    for cell in cells:
        if ("," in cell or "." in cell) and len(cell) <= 400 and (found := _match(cell)):
            digits = found[2]
            if _EITHER.fullmatch(digits) and not found[3]:
                open_.setdefault(digits[-4], cell)
            elif marks := re.findall("[.,]", digits):
                grouping = next(
                    (other for other in ".," if marks.count(marks[-1]) > 1 and _GROUPED[other].fullmatch(digits)), None
                )
                proven |= {grouping} if grouping else {marks[-1]} if marks.count(marks[-1]) == 1 else set()
    if len(proven) == 1:
        return proven.pop()
    if unclear := open_.get(",") or (proven and open_.get(".")):
        raise Ambiguous(
            f"In {where}, the mark in {quote_value(unclear)} may stand before decimals or group thousands",
            answers_for("decimal", ["point", "comma"]),
        )
    return "."
