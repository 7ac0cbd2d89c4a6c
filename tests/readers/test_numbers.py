"""Numbers as journals print them."""

import math

import pytest

from swarmlens.readers.numbers import decimal_mark, number, printed, printed_figure

POWERS_OF_TEN = [
    ("1.24 × 10−3", 1.24e-3, 5e-6),
    ("1.24×10⁻³", 1.24e-3, 5e-6),
    ("1.24 x 10^-3", 1.24e-3, 5e-6),
    ("1.24 · 10 − 3", 1.24e-3, 5e-6),
    ("1.24E − 03", 1.24e-3, 5e-6),
    ("1.24E + 03", 1240, 5),
    ("1.24 × 103", 1240, 5),
    ("1.24 × 100", 1.24, 0.005),
    ("1.24×10¹²", 1.24e12, 5e9),
    ("5 × 103", 5000, 500),
    ("10⁻³", 1e-3, 5e-4),
    ("0.00 × 100", 0, 0),
]


@pytest.mark.parametrize(("text", "value", "rounding"), POWERS_OF_TEN)
def test_a_power_of_ten_is_read_alone_and_beside_a_spread(text, value, rounding):
    assert number(text, ".") == value
    assert printed(text, ".") is None
    for cell in (text, f"({text})", f"± {text}", f"({text})†", f"{text} (+)"):
        assert printed_figure(cell, ".") == (value, rounding)
    for cell in (f"{text} ± {text}", f"{text} ({text})", f"{text}±{text} −"):
        assert number(cell, ".") == value
        assert printed(cell, ".")[:3] == (value, rounding, rounding)


@pytest.mark.parametrize("text", ["10−3", "20×100", "5x100", "1.24 × 10", "1.24²", "1.24E 03", "2.5-", "1.2 3.4", "†"])
def test_digits_that_could_mean_several_things_are_no_number(text):
    assert number(text, ".") is None


@pytest.mark.parametrize(
    ("text", "mark", "footnote"),
    [
        ("1.5†", "", "†"),
        ("1.5 **", "", "**"),
        ("1.5ᵃ", "", "ᵃ"),
        ("1.5⁺", "+", ""),
        ("1.5⁻", "−", ""),
        ("1.5 (≈)‡", "≈", "‡"),
        ("1.5* ± 0.2 −", "−", "*"),
        ("1.5 (0.2)†+", "+", "†"),
        ("1.5 (+) ± 0.2", "+", ""),
    ],
)
def test_marks_and_footnotes_are_kept(text, mark, footnote):
    statistics = printed(text, ".")
    assert number(text, ".") == 1.5
    assert (statistics.mark, statistics.footnote) == (mark, footnote)
    assert statistics.sd == 0.2 if "0.2" in text else math.isnan(statistics.sd)


@pytest.mark.parametrize("text", ["1.2 ± −4087", "1.2 (-4087)", "1.2±-4087", "1.2 ± − 4087", "1.2 ± −4.087 × 103"])
def test_a_negative_standard_deviation_stays_negative(text):
    assert printed(text, ".")[:4] == (-4087, 0.05, 0.5, "")


def test_a_mantissa_shows_the_decimal_mark():
    assert decimal_mark(["1,240 × 10−3"], "the table") == ","
    assert number("1,240 × 10−3", ",") == 1.24e-3
