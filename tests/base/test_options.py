"""Messages name a flag on the command line, and a control on a page."""

import ast
import re

import swarmlens
from swarmlens.api.compare import NUMERIC_OPTIONS
from swarmlens.base import options
from swarmlens.readers.hints import HINTS
from swarmlens.recipes.fields import SETTINGS
from tests.support.paths import ROOT


def test_one_message_names_the_flag_or_the_control(tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("problem,A,B\nF1,1.0 ± 0.1,2.0 ± 0.1\nF2,1.5 ± 0.1,2.5 ± 0.1\n", encoding="utf-8")
    assert "with --runs N." in swarmlens.compare(table).verdict
    options.address_messages_to_pages()
    verdict = swarmlens.compare(table).verdict
    assert "“Runs behind each mean”" in verdict and "--" not in verdict


def test_each_option_has_the_label_of_its_setting():
    settings = SETTINGS | HINTS | NUMERIC_OPTIONS
    for option in (options.BUDGET, options.RUNS_BEHIND_MEANS, options.METRIC, options.PATTERN):
        assert f"“{settings[option.flag[2:].split()[0]].label}”" in option.control
    for option in (options.PUBLISHED_EDITION, options.FREE_CONFINEMENT):
        name, value = option.flag[2:].split()
        assert option.control == f"“{settings[name].label}” set to “{settings[name].choices[value]}”"


def test_no_message_that_a_page_may_show_spells_out_a_flag():
    found = []
    for folder in ("analysis", "readers", "display/charts"):
        for path in (ROOT / "engine/swarmlens" / folder).rglob("*.py"):
            nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
            docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
            texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
            found += [text for text in texts if re.search(r"(^|[ (])--[a-z]", text)]
    assert not found
