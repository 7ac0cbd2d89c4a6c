"""How a recipe names Python code that it cannot hold.

The identity of some code is its name and a hash, as in `optimise@3fa9c1d2e4b5a697`. The hash covers the source and the
constants that the code reads. If the code uses other files of the user's own, a hash of those follows, as in
`optimise@3fa9c1d2e4b5a697+07c1e5aa`. An identity can still miss a difference, so `studies.replay` also repeats some
stored runs. Stored recipes depend on these hashes, so what goes into them must never change.
"""

import dis
import hashlib
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from types import CodeType
from typing import Any

import numpy as np

from swarmlens.problems.imported_files import imported_sources


class SelfIdentifying(ABC):
    """Stands for code that is not Python, and so brings its own name and hash."""

    __name__: str
    digest: str  # hexadecimal digits, which change whenever the code does

    @abstractmethod
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """It is callable, so that it can be given wherever a function can."""


def code_identity(function: Callable[..., Any], name: str = "") -> str:
    """Return the identity of a function or a callable object. Without a `name`, it goes by its own or its class's."""
    if isinstance(function, SelfIdentifying):
        return f"{(name or function.__name__)[:100]}@{function.digest[:16]}"
    imports = imported_sources(function)
    bound_arguments: list[Any] = []
    while isinstance(function, partial):
        bound_arguments += [*function.args, *sorted(function.keywords.items())]
        function = function.func
    function = _without_numba(function)
    function_or_class = function if hasattr(function, "__name__") else type(function)

    fingerprint = (_fingerprint(function_or_class, seen=set()), _constants(bound_arguments))
    name = name or function_or_class.__name__
    identity = f"{name[:100]}@{_digest(repr(fingerprint))[:16]}"
    if imports:
        identity += "+" + _digest("\0".join(imports))[:8]
    return identity


def name_of_identity(identity: str) -> str:
    """Return the name in an identity. Text without a hash is returned as it is."""
    return identity.rpartition("@")[0] or identity


def hash_of_identity(identity: str) -> str:
    """Return the hash in an identity."""
    return identity.rpartition("@")[2]


def without_imports(identity: str) -> str:
    """Return an identity, or the hash in one, without the part that stands for imported files."""
    name, at_sign, hashes = identity.rpartition("@")
    return name + at_sign + hashes.partition("+")[0]


def is_same_code(stored: str | None, supplied: str | None) -> bool:
    """Say whether the `supplied` identity, or hash, fits a `stored` one.

    Older files do not record imported files. Where the stored one has no hash of them, the rest decides.
    """
    if not stored or not supplied:
        return stored == supplied
    return stored in (supplied, without_imports(supplied))


def with_imports_of(stored: str, supplied: str) -> str:
    """Return an older identity with the hash of imported files that it lacks, if the `supplied` code fits it.

    Those files may have changed unnoticed. So new runs must record them, and not pass for the older ones.
    """
    if is_same_code(hash_of_identity(stored), hash_of_identity(supplied)):
        return f"{name_of_identity(stored)}@{hash_of_identity(supplied)}"
    return stored


def _digest(text: str) -> str:
    """Return the SHA-256 of a text, in hexadecimal digits."""
    return hashlib.sha256(text.encode()).hexdigest()


def _without_numba(value: Any) -> Any:
    """Return the Python function inside one that Numba has wrapped, and anything else as it is."""
    return getattr(value, "py_func", value)


def _fingerprint(function: Any, seen: set[CodeType]) -> list[Any]:
    """Return what decides a function's behaviour, as nested lists that can be hashed.

    That is its source, the constants that it reads, and the same for the functions from its own file that it uses.
    `seen` holds those that were already visited, so that recursion ends. Of a class, only the source is taken.
    """
    code = getattr(function, "__code__", None)
    source = _source(function, code)
    if code is None or code in seen:
        return [source]
    seen.add(code)

    outside_values = _values_read_from_outside(function, code)
    helpers = [
        _fingerprint(value, seen)
        for value in outside_values
        if inspect.isfunction(value) and value.__code__.co_filename == code.co_filename
    ]
    defaults = function.__defaults__ or ()
    return [source, _constants([*defaults, *outside_values]), helpers]


def _source(function: Any, code: CodeType | None) -> str:
    """Return a function's source. If there is none, as at an interactive prompt, its bytecode or its name stands in."""
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        if code is None:
            return function.__name__
        return repr((code.co_code, code.co_names, _constants(code.co_consts)))


def _values_read_from_outside(function: Any, code: CodeType) -> list[Any]:
    """Return the values of the global and enclosing variables that a function reads, in the order of their names.

    Variables that it also writes are left out. They are counters and the like, which change while it runs.
    """
    inner_codes = [constant for constant in code.co_consts if inspect.iscode(constant)]  # of lambdas and the like
    read = set()
    written = set()
    for block in (code, *inner_codes):
        for instruction in dis.get_instructions(block):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                read.add(instruction.argval)
            elif instruction.opname in ("STORE_GLOBAL", "STORE_DEREF"):
                written.add(instruction.argval)

    scope = function.__globals__ | inspect.getclosurevars(function).nonlocals
    return [_without_numba(scope.get(name)) for name in sorted(read - written)]


def _constants(values: Sequence[Any]) -> list[Any]:
    """Return the numbers, texts, tuples and arrays among some values, in a form whose `repr` is the same every time."""
    constants: list[Any] = []
    for value in values:
        if isinstance(value, np.ndarray):
            constants.append(value.tobytes())
        elif isinstance(value, tuple):
            constants.append(_constants(value))
        elif isinstance(value, int | float | str):
            constants.append(value)
    return constants
