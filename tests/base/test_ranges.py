"""Sets of whole numbers have one standard text."""

import pytest

from swarmlens.base.ranges import format_ranges, parse_ranges


@pytest.mark.parametrize("given", ["1:3,9", "9, 1..3, 2", [3, 9, 1, 2]])
def test_every_form_of_a_set_gives_the_same_text(given):
    assert format_ranges(given, 1, 9) == "1:3,9"
    assert parse_ranges("1:3,9") == (1, 2, 3, 9)


@pytest.mark.parametrize("given", ["", "3:1", "1,,2", "0", "one", "1:999999999", [1.5], None])
def test_a_set_that_is_unreadable_too_large_or_out_of_bounds_has_no_text(given):
    assert format_ranges(given, 1, 10**9) is None
