"""A study as one table with a row a run."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from swarmlens.results.frames import array_columns, to_frame
from swarmlens.studies.axes import PARAMETER_PREFIX, format_axis_value
from swarmlens.studies.study import Study


def frames(study: Study) -> Iterator[pd.DataFrame]:
    """A frame a cell, all with the same columns: one for each axis, then those of a plain table of runs."""
    study.verify()
    arrays = [array_columns(cell.recipe) for cell in study.cells]
    position = max((names for names, _ in arrays), key=len)
    curve = sorted({name for _, names in arrays for name in names}, key=lambda name: (len(name), name))
    drawn = any(cell.recipe.instances for cell in study.cells)
    for index, cell in enumerate(study.cells):
        frame, (own_position, own_curve) = to_frame(study.runs(index)), arrays[index]
        names = list(frame.columns)
        before, after = names[: names.index(own_position[0])], names[names.index(own_curve[-1]) + 1 :]
        axes = pd.DataFrame({name: [_value(name, value)] * len(frame) for name, value in cell.values.items()})
        if cell.recipe.instances:
            axes["instance"] = [cell.recipe.instance_of(run + 1) for run in range(len(frame))]
        elif drawn and "instance" not in axes:
            axes["instance"] = None
        yield pd.concat([axes, frame.reindex(columns=[*before, *position, *curve, *after])], axis=1)


def _value(name: str, value: Any) -> Any:
    if isinstance(value, tuple) and len(value) == 1:
        return value[0]
    plain = isinstance(value, int | float) or (isinstance(value, str) and name.startswith(PARAMETER_PREFIX))
    spelt = value if plain else format_axis_value(name, value)
    runs_in_a_spreadsheet = isinstance(spelt, str) and spelt.startswith(tuple("=+-@"))
    return f"'{spelt}" if runs_in_a_spreadsheet else spelt


def to_csv(study: Study) -> Iterator[str]:
    for index, frame in enumerate(frames(study)):
        yield frame.to_csv(index=False, header=index == 0, lineterminator="\n")
