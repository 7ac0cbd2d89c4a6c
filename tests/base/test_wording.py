"""Numbers and lists read as the docstrings of `wording` promise."""

import math

import pytest

from swarmlens.base import wording


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (0.123456, 4, "0.1235"),
        (12_345.6, 4, "12,346"),
        (-1.23456e-7, 4, "−1.235e-7"),
        (123, 2, "120"),
        (-0.0, 4, "0"),
        (-math.inf, 4, "−∞"),
        (math.nan, 4, "n/a"),
    ],
)
def test_a_number_keeps_its_significant_digits(value, digits, text):
    assert wording.format_number(value, digits) == text


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0.1, "about 1 second"), (100, "about 100 seconds"), (120, "about 2 minutes"), (200_000, "about 2 days")],
)
def test_a_duration_takes_the_longest_unit_that_fits_twice(seconds, text):
    assert wording.format_duration(seconds) == text


@pytest.mark.parametrize(
    ("items", "text"),
    [
        ([], ""),
        (["a"], "a"),
        (["a", "b", "c"], "a, b and c"),
        (["a, rotated", "b"], "a, rotated; b"),
        (["a (1, 2)", "b"], "a (1, 2) and b"),
    ],
)
def test_words_are_joined_so_that_each_can_be_told_apart(items, text):
    assert wording.join_words(items) == text


def test_a_p_value_has_the_same_digits_in_a_sentence_and_in_a_table():
    assert wording.format_p_value(0.0504) == "p = 0.0504"
    assert wording.format_p_digits(0.0504) == "0.0504"
    assert wording.format_p_value(1e-4, is_upper_bound=True) == "p ≤ 0.0001"
    assert wording.format_p_digits(1e-4, is_upper_bound=True) == "≤ 0.0001"
