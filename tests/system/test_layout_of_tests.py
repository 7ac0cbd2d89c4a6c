"""The tests mirror the package, and share code only through tests/support."""

import ast

import pytest

from tests.support.paths import ROOT

pytestmark = pytest.mark.quick
TESTS = ROOT / "tests"


def imported_names(path):
    """Return every part of every dotted name that the file imports."""
    names = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module:
            names += node.module.split(".")
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                names += alias.name.split(".")
    return names


def test_no_file_imports_a_test_file():
    test_modules = {path.stem for path in TESTS.rglob("test_*.py")} | {"conftest"}
    for path in TESTS.rglob("*.py"):
        assert not test_modules.intersection(imported_names(path)), f"Move what {path} imports to tests/support."


def test_each_test_file_lies_in_a_folder_that_mirrors_the_package():
    engine_folders = {path.parent.name for path in (ROOT / "engine" / "swarmlens").glob("*/__init__.py")}
    for path in TESTS.rglob("test_*.py"):
        assert path.relative_to(TESTS).parts[0] in engine_folders | {"browser", "pages", "system"}, path
        assert (path.parent / "__init__.py").exists(), f"{path.parent} needs an empty __init__.py."
