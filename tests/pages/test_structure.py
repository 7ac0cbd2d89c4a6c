"""The modules of `pages/ui` import each other in one direction only."""

import ast
from graphlib import TopologicalSorter

import pytest

from tests.support.paths import ROOT

pytestmark = pytest.mark.quick

PAGES = ROOT / "pages"

# A file or folder imports only from itself and from the rows above it.
LAYERS = [
    {"page_values", "show"},
    {"visitor"},
    {"controls"},
    {"state", "views"},
    {"teaching", "user_results"},
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}
MODULES = {
    ".".join(path.relative_to(PAGES).with_suffix("").parts): path
    for path in (PAGES / "ui").rglob("*.py")
    if path.name != "__init__.py"
}


def imports_of(module):
    """Return the modules of `ui` that a module imports anywhere, even inside a function or for type checking."""
    names = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            names.add(node.module)
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return names & MODULES.keys()


def part_of(module):
    return module.split(".")[1]


def test_no_modules_import_each_other():
    graph = {module: imports_of(module) for module in MODULES}
    assert "ui.visitor.session" in graph["ui.controls.form"]
    TopologicalSorter(graph).prepare()  # raises an error that names the cycle


def test_a_folder_imports_only_from_the_rows_above_it():
    assert set(map(part_of, MODULES)) == LEVELS.keys()
    for module in MODULES:
        for imported in imports_of(module):
            is_in_same_part = part_of(imported) == part_of(module)
            is_above = LEVELS[part_of(imported)] < LEVELS[part_of(module)]
            assert is_in_same_part or is_above, f"{module} imports {imported}"
