"""The example notebook runs and writes its files."""

import ast
import contextlib
import json

import pytest

from benchmarks.serving import CHROMIUM
from tests.support.paths import ROOT


@pytest.mark.skipif(not CHROMIUM, reason="kaleido needs Chromium")
def test_the_example_notebook_leads_to_its_files(tmp_path):
    notebook, scope = (
        json.loads((ROOT / "docs/example.ipynb").read_text()),
        {"__name__": "__main__"},
    )
    with contextlib.chdir(tmp_path):
        for code in ("".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"):
            exec(compile(ast.parse(code), "cell", "exec"), scope)
    assert (tmp_path / "ecdf.pdf").read_bytes().startswith(b"%PDF") and "MyDE" in (tmp_path / "paper.tex").read_text()
    assert (tmp_path / "ert.csv").read_text().count("\n") == 1 + 2 * 24 * 11
