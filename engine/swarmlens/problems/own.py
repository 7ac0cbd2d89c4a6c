"""Users' own problems: a formula, or a Python function."""

import ctypes
import dis
import hashlib
import inspect
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numba
import numpy as np
from numba import carray, types

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError, RunError
from swarmlens.base.wording import shortened
from swarmlens.problems.formula import parse_formula
from swarmlens.problems.problem import OBJECTIVE, Objective, Problem, pointer_form

BUDGET, TOLERANCE = 20_000, 1e-6
MAX_FORMULAS = 200  # compiled code is never freed
_formulas: dict[str, Objective] = {}
_compiling = threading.Lock()
_DOUBLES = ctypes.POINTER(ctypes.c_double)
C_OBJECTIVE = ctypes.CFUNCTYPE(ctypes.c_int32, _DOUBLES, ctypes.c_ssize_t, _DOUBLES, ctypes.c_ssize_t, _DOUBLES)
Bounds = Sequence[float] | None


def own_problem(
    formula: str | None,
    constraints: str | None,
    function: str | None,
    dimension: int | None,
    low: Bounds,
    high: Bounds,
    steps: Bounds,
    target: float | None,
) -> Problem:
    """From a formula, or else from the name of a function, which is supplied when it is run."""
    parsed = parse_formula(formula, constraints) if formula else None
    if low is None or high is None:
        raise InputError("A problem of your own needs bounds: give low and high.")
    implied = max(len(low), len(high), len(steps or ()), parsed.highest if parsed else 0)
    if dimension is None and implied == 1 and (parsed is None or parsed.loops):
        raise InputError("The dimension is not known: give it, or give a bound for each coordinate.")
    dimension = dimension or implied
    if parsed and parsed.highest > min(dimension, 1_000):
        raise InputError(f"The formula uses x{parsed.highest}, but the dimension is at most {min(dimension, 1_000):,}.")
    for name, values in (("low", low), ("high", high), ("steps", steps or (0,))):
        if len(values) not in (1, dimension):
            raise InputError(
                f"There are {len(values)} values for {name}: give one, or one for each of {dimension} coordinates."
            )
    lows, highs, step = (
        np.broadcast_to(np.array(values, float), dimension).copy() for values in (low, high, steps or (0,))
    )
    if (lows >= highs).any():
        raise InputError(f"The lower bound of x{(lows >= highs).argmax() + 1} is not below its upper bound.")
    for d in np.flatnonzero(step):  # draw the bounds in to the grid, so that no point is snapped outside them
        if step[d] < 1e-15 * max(abs(lows[d]), abs(highs[d])):
            raise InputError(f"The grid step of x{d + 1} is too fine for its bounds: use 0 for no grid.")
        lows[d], highs[d] = step[d] * np.ceil(lows[d] / step[d] - 1e-9), step[d] * np.floor(highs[d] / step[d] + 1e-9)
        if lows[d] > highs[d]:
            raise InputError(f"No multiple of the grid step of x{d + 1} lies within its bounds.")
    label = f"{shortened(formula or str(function).partition('@')[0])} in {dimension}D"
    source = parsed.source if parsed else None
    return Problem(label, "", source, lows, highs, target, TOLERANCE, BUDGET, step if step.any() else None)


def formula_objective(source: str) -> Objective:
    """Compiled once for each formula, whatever its dimension and bounds."""
    if source not in _formulas:
        with _compiling:
            if source not in _formulas:
                if len(_formulas) >= MAX_FORMULAS:
                    raise InputError(
                        f"This process has compiled its limit of {MAX_FORMULAS} formulas: restart it for more."
                    )
                scope: dict[str, Any] = {"np": np}
                exec(source, scope)  # written by `parse_formula`, from its own vocabulary
                jitted = numba.njit(error_model="numpy", inline="always")(scope["formula"])
                _formulas[source] = numba.cfunc(OBJECTIVE, error_model="numpy")(pointer_form(jitted))
    return _formulas[source]


def identity(function: Callable[..., Any]) -> str:
    """How a recipe names Python code: `name@hash`, of its source and of the constants bound into it."""
    bound: list[Any] = []
    while isinstance(function, partial):
        bound += [*function.args, *sorted(function.keywords.items())]
        function = function.func
    function = getattr(function, "py_func", function)
    named = function if hasattr(function, "__name__") else type(function)
    parts = (_essence(named, set()), _constants(bound))
    return f"{named.__name__[:100]}@{hashlib.sha256(repr(parts).encode()).hexdigest()[:16]}"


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


class OwnFunction:
    """Jitted with bounds checks if it can be, and called plainly if not. It is always given a copy of the point."""

    def __init__(self, function: Callable[[Floats], float]) -> None:
        self.function, self.name = function, identity(function)
        self._jitted: Callable[[Floats], float] | None = None
        self._raised = threading.local()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return OwnFunction, (self.function,), {"name": self.name}

    @property
    def objective(self) -> Objective:
        with self._lock:
            return self._objective

    @cached_property
    def _objective(self) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                plain = getattr(self.function, "py_func", self.function)
                jitted = numba.njit(types.float64(types.float64[::1]), boundscheck=True)(plain)
                compiled = numba.cfunc(OBJECTIVE)(_guarded(jitted))
        except Exception:  # Numba says no in many ways
            return _Plain(C_OBJECTIVE(self._call))
        self._jitted = jitted
        return compiled

    def _call(self, x: Any, dimension: int, data: Any, size: int, value: Any) -> int:
        try:
            value[0] = float(self.function(np.array(x[:dimension])))
        except BaseException as error:
            self._raised.error = error
            return 0
        return 1

    def failure(self, point: Floats) -> RunError:
        """For the thread on which the objective has just reported one."""
        cause = getattr(self._raised, "error", None)
        if self._jitted:
            try:
                self._jitted(point.copy())
            except Exception as error:
                cause = error
        return RunError(f"The function {self.name.partition('@')[0]} failed at x = {point.tolist()}", cause)


def _guarded(jitted: Callable[[Floats], float]) -> Objective:
    def objective(x: Any, dimension: int, data: Any, size: int, value: Any) -> int:
        try:
            value[0] = jitted(carray(x, dimension).copy())
        except Exception:
            return 0
        return 1

    return objective


class _Plain(types.WrapperAddressProtocol):  # type: ignore[misc]
    """A Python callback that a kernel takes for compiled code."""

    def __init__(self, callback: Any) -> None:
        self.ctypes = callback

    def __wrapper_address__(self) -> int | None:
        return ctypes.cast(self.ctypes, ctypes.c_void_p).value

    def signature(self) -> Any:
        return OBJECTIVE
