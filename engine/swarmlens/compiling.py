"""Compile with Numba on first use, and keep the disk cache honest.

Numba keys its cache on the file that defines a function, so a kernel goes stale when a helper in another file
changes. Here the cached name carries a digest of every source file that holds compiled code.
"""

import hashlib
import threading
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# Compiled code allocates nothing, so reference counting is off; division by zero follows IEEE 754.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_COMPILED_SOURCES = ("compiling.py", "lanes.py", "optimisers/*.py", "problems/*.py", "randomness/*.py")
_lock = threading.RLock()


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """A helper's code, which only ever runs inside a kernel.

    Numba would optimise it and make machine code of it, and do both again in each caller, up to the kernel.
    """

    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # there is no machine code to give one to

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _HelperCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        if numba.version_info.short == (0, 68):  # `_Part` leans on its insides; any other version takes the long way
            self.state.library = _Part(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


_helper = partial(register_jitable, pipeline_class=_HelperCompiler, fastmath=False, **_OPTIONS)


def inlined(function: F) -> F:
    """Let compiled code call a plain function, at no cost."""
    return cast(F, _helper(forceinline=True)(function))


def called(function: F) -> F:
    """Like `inlined`, for a rare step: it is compiled once, and stays out of its callers' way."""
    return cast(F, _helper(forceinline=False)(function))  # unless it is said, the caller's choice is inherited


def kernel(function: Callable[..., Any], signature: Any) -> Callable[..., Any]:
    """`function` compiled for exactly these argument types, which are not checked again. It releases the GIL."""
    with _lock:
        return _build(function, signature, False)


def callback(function: Callable[..., Any], signature: Any) -> Any:
    """`function` as a C function pointer, which a kernel takes as an argument without being recompiled."""
    with _lock:
        return _build(function, signature, True)


@cache
def _build(function: Callable[..., Any], signature: Any, as_pointer: bool) -> Any:
    function.__qualname__ += "_" + _source_digest()

    def build(cached: bool) -> Any:
        if as_pointer:  # `carray` cannot be typed without reference counting
            return numba.cfunc(signature, cache=cached, **_OPTIONS | {"_nrt": True})(function)
        return numba.njit(nogil=True, cache=cached, no_cfunc_wrapper=True, **_OPTIONS)(function).compile(signature)

    try:
        return build(cached=True)
    except (RuntimeError, OSError):  # nowhere to write a cache
        return build(cached=False)


@cache
def _source_digest() -> str:
    package = Path(__file__).parent
    files = sorted(path for pattern in _COMPILED_SOURCES for path in package.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
