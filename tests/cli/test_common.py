"""The flags that several commands share."""

import argparse
from dataclasses import replace

import pytest

from swarmlens.cli import common
from swarmlens.optimisers import random_search
from swarmlens.optimisers.optimiser import SWARM_SIZE
from tests.support.optimisers import list_optimiser


@pytest.mark.parametrize(("default", "ending"), [(40, "by default 40."), (10, "by default the optimiser's own.")])
def test_the_help_gives_a_parameters_default_only_if_the_optimisers_share_it(monkeypatch, default, ending):
    parameters = {"swarm_size": SWARM_SIZE._replace(default=default)}
    list_optimiser(monkeypatch, replace(random_search.OPTIMISER, name="new", label="New", parameters=parameters))
    parser = argparse.ArgumentParser()
    common.declare_settings(parser)

    flag_descriptions = [" ".join(text.split()) for text in parser.format_help().split("\n  --")]
    help_by_flag = {text.split()[0]: text for text in flag_descriptions}
    assert help_by_flag["swarm-size"].endswith(ending)
    assert help_by_flag["k"].endswith("by default 3.")
