"""Build files of results in memory, and read them as `swarmlens compare` would."""

import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import swarmlens
from swarmlens.api.compare import build_comparison
from swarmlens.readers import inputs
from swarmlens.readers.hints import Hints
from swarmlens.readers.questions import Ambiguous
from swarmlens.readers.sources import files as input_files


def suite_frame(shifts=(0, 2, 2), problems=12, runs=12):
    rng = np.random.default_rng(0)
    rows = [
        (name, f"F{p}", value)
        for p in range(problems)
        for name, shift in zip("ABC", shifts, strict=True)
        for value in rng.normal(shift, 0.3, runs)
    ]
    return pd.DataFrame(rows, columns=["algorithm", "problem", "error"])


def read(files, **hints):
    """The values by problem and algorithm."""
    files = files if isinstance(files, dict) else {"results.csv": files}
    given = [
        input_files.InputFile(name, content.encode() if isinstance(content, str) else content)
        for name, content in files.items()
    ]
    suite, _ = build_comparison(inputs.read(given, Hints(**hints)), Hints(**hints), False, False, {})
    found = {
        problem: {each.name: each.values.tolist() for each in comparison.samples}
        for problem, comparison in suite.problems.items()
    }
    return found.get("", found)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(file)
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def ioh(name, results, maximise=False):
    runs = [{"instance": 1, "evals": 100, "best": {"evals": 5, "y": y, "x": [0]}} for y in results]
    scenarios = [{"dimension": 2, "path": "data/x.dat", "runs": runs}]
    return json.dumps(
        {
            "function_id": 1,
            "function_name": "Sphere",
            "maximization": maximise,
            "algorithm": {"name": name},
            "scenarios": scenarios,
        }
    )


def question(files, **hints):
    with pytest.raises(Ambiguous) as caught:
        read(files, **hints)
    return caught.value


def readings(files):
    return [read(files, **answer.hints) for answer in question(files).answers]


def compare(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return swarmlens.compare(tmp_path / name, **options).to_dict()
