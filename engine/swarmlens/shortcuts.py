"""Two shortcuts through Numba's insides, which take seconds off a start. No result depends on them.

They are taken only with the version that they are tested on. Any other goes the long way.
"""

from types import SimpleNamespace
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys

TAKEN = numba.version_info.short == (0, 68)


class _Part(JITCodeLibrary):  # type: ignore[misc]
    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # there is no machine code to give one to

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class HelperCompiler(Compiler):  # type: ignore[misc]
    """For code that only runs inside a kernel, and so is optimised and turned into machine code there alone.

    Numba would do both for each helper, and again in each of its callers.
    """

    def define_pipelines(self) -> Any:
        if TAKEN:
            self.state.library = _Part(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


class _QuickCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def cached(uncompiled: Any) -> Any:
    """Numba would load all that it can compile before it reads its cache. Here that waits for something to compile."""
    if TAKEN:
        uncompiled._cache = _QuickCache(uncompiled.__wrapped__)
    else:
        uncompiled.enable_caching()
    return uncompiled
