"""What a setting says about a value that it refuses."""

import pytest

from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting


@pytest.mark.parametrize(
    ("low", "high", "typed", "requirement"),
    [
        (-1e300, 1e300, "abc", "a number"),
        (0, 1e300, "-1", "a number of at least 0"),
        (0, 1e300, "1e305", "a number from 0 to 1e+300"),
        (0, 1, "abc", "a number from 0 to 1"),
    ],
)
def test_a_limit_against_overflow_is_named_only_to_a_value_beyond_it(low, high, typed, requirement):
    with pytest.raises(InputError) as refusal:
        Setting("Tolerance", "", "number", low, high).validate(typed)
    assert str(refusal.value) == f"The tolerance must be {requirement}, not '{typed}'."
