"""Compile with Numba on first use, and keep the disk cache honest.

Numba keys its cache on the file that defines a function, so a kernel goes stale when a helper in another file
changes. Here the cached name carries a digest of every folder that may hold compiled code.
"""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# Compiled code allocates nothing, so reference counting is off; division by zero follows IEEE 754.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}
COMPILED_FOLDERS = ("jit", "stats", "randomness", "problems", "optimisers")
_lock = threading.RLock()
_built: dict[Callable[..., Any], Any] = {}


def inlined(function: F) -> F:
    """Let compiled code call a plain function, at no cost."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def not_inlined(function: F) -> F:
    """Like `inlined`, for a rare step: it is compiled once, and stays out of its callers' way."""
    return cast(F, register_jitable(forceinline=False, **_OPTIONS)(function))  # unsaid, it would be inherited


def compile_kernel(function: Callable[..., Any], signature: Any, nogil: bool = True) -> Callable[..., Any]:
    """`function` compiled for exactly these argument types, which are not checked again.

    It releases the GIL, unless it is so short that getting that back would take longer than the work.
    """
    return _once(
        function, lambda cached: numba.njit(nogil=nogil, cache=cached, **_OPTIONS)(function).compile(signature)
    )


def compile_callback(function: Callable[..., Any], signature: Any) -> Any:
    """`function` as a C function pointer, which a kernel takes as an argument without being recompiled."""
    return _once(function, lambda cached: numba.cfunc(signature, cache=cached, error_model="numpy")(function))


def _once(function: Callable[..., Any], build: Callable[[bool], Any]) -> Any:
    if function not in _built:  # what is ready does not wait while another thread compiles
        with _lock:
            if function not in _built:
                function.__qualname__ += "_" + source_digest(Path(__file__).parents[1])
                _built[function] = _cached(function, build)
    return _built[function]


def _cached(function: Callable[..., Any], build: Callable[[bool], Any]) -> Any:
    with suppress(Exception):  # a damaged cache fails in many ways
        return build(True)
    with suppress(Exception):  # there may be nowhere to write one
        numba.njit(cache=True)(function).recompile()  # this empties it
        return build(True)
    return build(False)


@cache
def source_digest(package: Path) -> str:
    files = sorted(path for folder in COMPILED_FOLDERS for path in (package / folder).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
