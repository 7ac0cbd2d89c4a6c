"""Compiling with Numba on first use, with a disk cache that never goes stale.

Compiled code is written as plain Python functions, of three sorts:

- A *kernel* is called from Python. `compile_kernel` compiles it.
- A *callback* is called through a C function pointer. `compile_callback` compiles it.
- A helper, which those two call, is marked `@inlined` or `@not_inlined`. Python can still call it as it is.

Numba keys its cache on the file that defines a function, so a kernel would go stale when a helper in another file
changes. Here the cached name therefore carries a digest of every folder that may hold compiled code.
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
Build = Callable[[bool], Any]  # build(use_cache) compiles one function, with or without the disk cache

COMPILED_FOLDERS = ("jit", "stats", "randomness", "problems", "optimisers")

_OPTIONS = {
    "_nrt": False,  # Compiled code allocates nothing, so it needs no reference counting.
    "error_model": "numpy",  # Division by zero follows IEEE 754, and raises nothing.
    "fastmath": False,  # Floating-point operations keep their order.
    "no_cfunc_wrapper": True,
}
_lock = threading.RLock()  # held while a function is compiled
_compiled: dict[Callable[..., Any], Any] = {}  # by the plain function


def inlined(function: F) -> F:
    """Let compiled code call a plain function. Its body is copied into each caller, so the call costs nothing."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def not_inlined(function: F) -> F:
    """Let compiled code call a plain function that it needs rarely. It is compiled once, and keeps callers small."""
    # `forceinline=False` has to be stated, or the function would inherit the option from an inlined caller.
    return cast(F, register_jitable(forceinline=False, **_OPTIONS)(function))


def compile_kernel(function: Callable[..., Any], signature: Any, nogil: bool = True) -> Callable[..., Any]:
    """Return `function` compiled for exactly the argument types of `signature`. Calls do not verify those types.

    The kernel releases the GIL. Pass `nogil=False` for one so short that getting the GIL back would take longer than
    its work. Only the first call for a function compiles anything.
    """

    def build(use_cache: bool) -> Any:
        return numba.njit(nogil=nogil, cache=use_cache, **_OPTIONS)(function).compile(signature)

    return _compile_once(function, build)


def compile_callback(function: Callable[..., Any], signature: Any) -> Any:
    """Return `function` compiled as a C function, which a kernel can take as an argument without being recompiled.

    Only the first call for a function compiles anything.
    """

    def build(use_cache: bool) -> Any:
        return numba.cfunc(signature, cache=use_cache, error_model="numpy")(function)

    return _compile_once(function, build)


def _compile_once(function: Callable[..., Any], build: Build) -> Any:
    """Return the compiled form of `function`, and build it if this process has not yet done so."""
    if function not in _compiled:  # Asked before the lock, so that what is ready never waits for another thread.
        with _lock:
            if function not in _compiled:
                # Numba names its cache files after the function, so this puts the digest into their names.
                function.__qualname__ += "_" + source_digest(Path(__file__).parents[1])
                _compiled[function] = _build_with_cache(function, build)
    return _compiled[function]


def _build_with_cache(function: Callable[..., Any], build: Build) -> Any:
    """Build with the disk cache. If that fails, empty the cache and try again. If that fails too, do without it."""
    with suppress(Exception):  # A damaged cache fails in many ways.
        return build(True)
    with suppress(Exception):  # There may be nowhere to write a cache.
        numba.njit(cache=True)(function).recompile()  # This empties the function's cache.
        return build(True)
    return build(False)  # without the cache


@cache
def source_digest(package: Path) -> str:
    """Return a short digest of all source files in the COMPILED_FOLDERS of the package at this path."""
    files = sorted(path for folder in COMPILED_FOLDERS for path in (package / folder).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
