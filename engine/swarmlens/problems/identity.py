"""How a recipe names Python code. A name can miss a difference, so what is reused is also replayed."""

import dis
import hashlib
import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np


def code_identity(function: Callable[..., Any], name: str = "") -> str:
    """How a recipe names Python code: `name@hash`, of its source and of the constants bound into it."""
    bound: list[Any] = []
    while isinstance(function, partial):
        bound += [*function.args, *sorted(function.keywords.items())]
        function = function.func
    function = getattr(function, "py_func", function)
    named = function if hasattr(function, "__name__") else type(function)
    parts = (_essence(named, set()), _constants(bound))
    return f"{(name or named.__name__)[:100]}@{hashlib.sha256(repr(parts).encode()).hexdigest()[:16]}"


def name_of_identity(identity: str) -> str:
    return identity.rpartition("@")[0] or identity


def hash_of_identity(identity: str) -> str:
    return identity.rpartition("@")[2]


def _essence(function: Any, seen: set[Any]) -> list[Any]:
    """Its source, the constants that it reads, and the same of the functions from its own file that it calls."""
    code = getattr(function, "__code__", None)
    try:
        source = inspect.getsource(function)
    except (OSError, TypeError):
        source = repr((code.co_code, code.co_names, _constants(code.co_consts))) if code else function.__name__
    if code is None or code in seen:
        return [source]
    seen.add(code)
    steps = [step for each in (code, *filter(inspect.iscode, code.co_consts)) for step in dis.get_instructions(each)]
    written = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}  # counters and the like
    scope = function.__globals__ | inspect.getclosurevars(function).nonlocals
    loaded = sorted({step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF")} - written)
    read = [getattr(scope.get(name), "py_func", scope.get(name)) for name in loaded]
    helpers = [
        _essence(each, seen)
        for each in read
        if inspect.isfunction(each) and each.__code__.co_filename == code.co_filename
    ]
    return [source, _constants([*(function.__defaults__ or ()), *read]), helpers]


def _constants(values: Sequence[Any]) -> list[Any]:
    kept = (value for value in values if isinstance(value, int | float | str | tuple | np.ndarray))
    return [
        value.tobytes() if isinstance(value, np.ndarray) else _constants(value) if isinstance(value, tuple) else value
        for value in kept
    ]
