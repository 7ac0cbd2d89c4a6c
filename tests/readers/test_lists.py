"""Lists of random numbers are read as people save them."""

import pytest

from swarmlens import Recipe
from swarmlens.readers.lists import parse_list


@pytest.mark.parametrize(
    "text", ["0.1, 0.25, 1", "u\r\n0,1\r\n0,25\r\n1\r\n", "[0.1,0.25,1]", "0,1;0,25;1", "1e-1 .25 1"]
)
def test_lists_as_people_save_them(text):
    assert Recipe("gear", rng="list", numbers=parse_list(text.encode())).numbers == (0.1, 0.25, 1)
