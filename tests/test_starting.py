"""The shortcuts that a start takes, and that they change nothing."""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from plotly.offline import get_plotlyjs

from swarmlens import compiling, shortcuts
from swarmlens.charts import script
from swarmlens.randomness import GENERATORS

DRAWS = """
import sys
from swarmlens import shortcuts
shortcuts.TAKEN &= sys.argv[1] == "short"
from swarmlens.randomness import GENERATORS
kiss = GENERATORS["kiss"].source
print(kiss.take(kiss.chained(7), 5_000).sum(), kiss.compiled.cache_hits, "numba.np.arraymath" in sys.modules)
"""


def python(code, *arguments, **environment):
    line = [sys.executable, "-c", code, *arguments]
    return subprocess.run(line, env=os.environ | environment, capture_output=True, text=True, check=True).stdout.split()


@pytest.mark.skipif(not shortcuts.TAKEN, reason="this version of Numba goes the long way")
def test_numba_gives_the_same_the_short_way_and_the_long_and_each_reads_the_others_cache(tmp_path):
    kiss = GENERATORS["kiss"].source
    total = str(kiss.take(kiss.chained(7), 5_000).sum())
    for first, second in (("short", "long"), ("long", "short")):
        cache = {"NUMBA_CACHE_DIR": str(tmp_path / first)}
        assert python(DRAWS, first, **cache) == [total, "0", "True"]
        assert python(DRAWS, second, **cache) == [total, "1", str(second == "long")]


def test_all_compiled_code_runs_from_the_cache_without_numbas_compiler():
    code = """
import sys
import swarmlens
from swarmlens.optimisers import OPTIMISERS
from swarmlens.problems import PROBLEMS
from swarmlens.randomness import GENERATORS
for name, table in {"problem": PROBLEMS, "rng": GENERATORS, "optimiser": OPTIMISERS}.items():
    for value in table:
        print(swarmlens.run(**{"problem": "gear", name: value}, budget=200, runs=1).best.sum())
print(swarmlens.compare({"a": [1, 2, 3, 5, 8, 9], "b": [4, 6, 7, 10, 11, 12]}).verdict != "")
print("numba.np.arraymath" in sys.modules)
"""
    assert python(code)[:-1] == (again := python(code))[:-1]
    assert again[-1] == str(not shortcuts.TAKEN)


def test_what_is_compiled_does_not_wait_for_what_is_compiling():
    kiss, found = GENERATORS["kiss"].source, []
    ready, other = kiss.compiled, threading.Thread(target=lambda: found.append(kiss.compiled))
    with compiling._lock:
        other.start()
        other.join(30)
        assert found == [ready]


def test_the_server_starts_without_the_heavy_libraries_and_they_load_later():
    code = """
import sys
from swarmlens.cli import dashboard
dashboard._streamlit()
import swarmlens.serving
print(*{"numpy", "numba", "scipy", "pandas", "plotly.basedatatypes"} & set(sys.modules))
import plotly.graph_objects
print(plotly.graph_objects.Figure.__name__)
"""
    assert python(code) == ["Figure"]


def test_plotly_is_trimmed_to_the_kinds_of_trace_that_charts_use():
    sources = "".join(path.read_text(encoding="utf-8") for path in Path(script.__file__).parent.glob("*.py"))
    used = set(re.findall(r'(?:"type": |\btype=)"(\w+)"', sources)) - {"line", "rect", "log"}  # shapes, and an axis
    short = script.trimmed(get_plotlyjs())
    assert set(re.findall(r'moduleType:"trace",name:"(\w+)"', short)) == used
    assert len(short) < len(get_plotlyjs()) / 3 and "Licensed under the MIT license" in short


@pytest.mark.parametrize("change", [(".register([", ".enrol(["), ('name:"box"', 'name:"crate"'), ("(()=>{", "(_=>{")])
def test_a_plotly_that_is_laid_out_otherwise_stays_whole(change):
    other = get_plotlyjs().replace(*change)
    assert (script.trimmed(other) == other) is True
