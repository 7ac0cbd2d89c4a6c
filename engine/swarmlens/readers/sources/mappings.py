"""Results that Python code hands over in a dictionary."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from swarmlens.analysis.samples.sample import Sample
from swarmlens.base.errors import InputError, quote_value
from swarmlens.readers import vocabulary
from swarmlens.readers.numbers import number
from swarmlens.readers.series import Series


def as_table(given: Mapping[Any, Any]) -> Mapping[Any, Any] | pd.DataFrame:
    """A frame, if it holds more than runs by algorithm: a table's columns, or results by algorithm and problem."""
    values = list(given.values())
    if values and all(isinstance(each, Mapping) for each in values):
        keys = [str(key) for each in values for key in each]
        if any(vocabulary.role(key) or vocabulary.is_mean(key) for key in keys) and not vocabulary.are_problems(keys):
            return {name: _columns(name, each) for name, each in given.items()}
        return _nested(given)
    if not values or not all(isinstance(each, list | tuple | range | np.ndarray | pd.Series) for each in values):
        return given
    by_problem = all(
        isinstance(each, pd.Series) and vocabulary.are_problems(list(map(str, each.index))) for each in values
    )
    try:
        return pd.DataFrame(given) if by_problem or any(map(_holds_labels, given, values)) else given
    except ValueError:
        raise InputError("The dictionary holds the columns of a table, so they must be equally long.") from None


def _holds_labels(name: object, column: Any) -> bool:
    cells = np.ravel(np.array(column, object))
    if len(cells) and all(isinstance(cell, str) and number(cell, ".") is None for cell in cells):
        return True
    whole = all(isinstance(cell, int | np.integer) for cell in cells)
    return whole and vocabulary.role(str(name)) in ("run", "seed") and len(set(cells)) > 1


def _columns(name: object, given: Mapping[Any, Any]) -> pd.DataFrame:
    try:
        return pd.DataFrame({key: np.atleast_1d(values) for key, values in given.items()})
    except ValueError:
        raise InputError(
            f"The results of {quote_value(name)} are a table's columns, so they must be equally long."
        ) from None


def _nested(given: Mapping[Any, Mapping[Any, Any]]) -> pd.DataFrame:
    """The outer keys are the algorithms, unless names suggest otherwise. Inner keys may also count the runs."""
    inner = [str(key) for each in given.values() for key in each]
    within = "run" if all(key.isdigit() or vocabulary.is_run(key) for key in inner) else "problem"
    outer = list(map(str, given))
    swapped = any(map(vocabulary.is_algorithm, inner)) and not any(map(vocabulary.is_algorithm, outer))
    columns = ["problem", "algorithm"] if swapped or vocabulary.are_problems(outer) else ["algorithm", within]
    rows = [
        (str(name), str(key), value)
        for name, each in given.items()
        for key, values in each.items()
        for value in as_series(f"{name}, {key}", [values] if np.isscalar(values) else values).sample.values
    ]
    if within == "run" and len(rows) > len(inner):
        raise InputError("The inner keys of the dictionary are numbers: call problems F1, F2, or give a frame.")
    return pd.DataFrame(rows, columns=[*columns, "value"])


def as_series(name: object, values: Any) -> Series:
    try:
        return Series(Sample(str(name), np.array(values, float).reshape(len(values))), part="the dictionary")
    except (TypeError, ValueError):
        raise InputError(f"The results of {quote_value(name)} must be a list of numbers.") from None
