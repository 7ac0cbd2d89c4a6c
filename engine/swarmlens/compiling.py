"""Compile with Numba on first use, and keep the disk cache honest.

Numba keys its cache on the file that defines a function, so a kernel goes stale when a helper in another file
changes. Here the cached name carries a digest of every source file that holds compiled code.
"""

import hashlib
import threading
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.ccallback import CFunc
from numba.extending import register_jitable

from swarmlens.shortcuts import HelperCompiler, cached

F = TypeVar("F", bound=Callable[..., Any])

# Compiled code allocates nothing, so reference counting is off; division by zero follows IEEE 754.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_COMPILED_SOURCES = ("compiling.py", "shortcuts.py", "lanes.py", "optimisers/*.py", "problems/*.py", "randomness/*.py")
_lock = threading.RLock()
_built: dict[Callable[..., Any], Any] = {}
_helper = partial(register_jitable, pipeline_class=HelperCompiler, fastmath=False, **_OPTIONS)


def inlined(function: F) -> F:
    """Let compiled code call a plain function, at no cost."""
    return cast(F, _helper(forceinline=True)(function))


def called(function: F) -> F:
    """Like `inlined`, for a rare step: it is compiled once, and stays out of its callers' way."""
    return cast(F, _helper(forceinline=False)(function))  # unless it is said, the caller's choice is inherited


def kernel(function: Callable[..., Any], signature: Any) -> Callable[..., Any]:
    """`function` compiled for exactly these argument types, which are not checked again. It releases the GIL."""
    return cast(Callable[..., Any], _once(_kernel, function, signature))


def callback(function: Callable[..., Any], signature: Any) -> Any:
    """`function` as a C function pointer, which a kernel takes as an argument without being recompiled."""
    return _once(_callback, function, signature)


def _once(build: Callable[..., Any], function: Callable[..., Any], signature: Any) -> Any:
    if function not in _built:  # what is ready does not wait while another thread compiles
        with _lock:
            if function not in _built:
                function.__qualname__ += "_" + _source_digest()
                try:
                    _built[function] = build(function, signature, cached)
                except (RuntimeError, OSError):  # nowhere to write a cache
                    _built[function] = build(function, signature, lambda uncompiled: uncompiled)
    return _built[function]


def _kernel(function: Callable[..., Any], signature: Any, prepared: Callable[[Any], Any]) -> Any:
    return prepared(numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)).compile(signature)


def _callback(function: Callable[..., Any], signature: Any, prepared: Callable[[Any], Any]) -> Any:
    options = _OPTIONS | {"_nrt": True}  # `carray` cannot be typed without reference counting
    pointer = prepared(CFunc(function, (signature.args, signature.return_type), {}, options))
    pointer.compile()
    return pointer


@cache
def _source_digest() -> str:
    package = Path(__file__).parent
    files = sorted(path for pattern in _COMPILED_SOURCES for path in package.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
