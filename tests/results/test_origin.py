"""The origin of some runs is stored as text, and compared with this installation."""

import platform

import numpy as np
import pytest

from swarmlens.results.origin import Origin, changed_since, this_origin, this_platform, this_version

SYSTEM = f"{platform.system()} {platform.machine()}"
NUMPY = f"NumPy {np.__version__}"


def test_an_origin_lists_each_version_and_platform_once():
    first = Origin("0.1.0", "Linux x86_64, NumPy 2.2.0")
    assert first.text == "swarmlens 0.1.0, Linux x86_64, NumPy 2.2.0"

    both = first.with_version("0.2.0").with_platform("Darwin arm64, NumPy 2.2.0")
    assert both == ("0.1.0 and 0.2.0", "Linux x86_64, NumPy 2.2.0 and Darwin arm64, NumPy 2.2.0")
    assert both.text == "swarmlens 0.1.0 and swarmlens 0.2.0, Linux x86_64, NumPy 2.2.0 and Darwin arm64, NumPy 2.2.0"
    assert both.with_version(first.version).with_platform(first.platform) == both


def test_this_installation_and_an_unknown_origin_show_no_change():
    assert changed_since(this_origin().text) is None
    assert changed_since("") is None


@pytest.mark.parametrize(("current", "stored"), [(NUMPY, "NumPy 0.1"), (SYSTEM, "Plan9 mips")])
def test_a_part_that_differs_is_set_beside_its_counterpart(current, stored):
    origin = Origin(this_version(), this_platform().replace(current, stored))
    assert changed_since(origin.text) == f"{stored}, where this is {current}"


def test_a_part_that_several_platforms_share_is_named_once():
    old = this_platform().replace(NUMPY, "NumPy 0.1")
    origin = Origin("0.0.1", old).with_version(this_version()).with_platform(old.replace(SYSTEM, "Plan9 mips"))
    assert changed_since(origin.text) == (
        f"swarmlens 0.0.1, NumPy 0.1 and Plan9 mips, where this is swarmlens {this_version()} and {NUMPY}"
    )
