"""Compiled code that is handed plain addresses, because that is all that its caller can pass, or pass quickly."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def pointer_to(kind: Any) -> Any:
    """A function for compiled code, which makes an integer a pointer to this type."""

    def lower(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return intrinsic(lambda context, address: (types.CPointer(kind)(address), lower))


def make_c_caller(called: Any) -> Any:
    """A function for compiled code, (address, arguments), which calls the C function with this signature there."""

    def lower(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> Any:
        nothing = called.return_type == types.void
        result = ir.VoidType() if nothing else context.get_value_type(called.return_type)
        function = ir.FunctionType(result, list(map(context.get_value_type, called.args)))
        values = [
            context.cast(builder, builder.extract_value(arguments[1], index), given, wanted)
            for index, (given, wanted) in enumerate(zip(signature.args[1], called.args, strict=True))
        ]
        returned = builder.call(builder.inttoptr(arguments[0], function.as_pointer()), values)
        return context.get_dummy_value() if nothing else returned

    return intrinsic(lambda context, address, arguments: (called.return_type(address, arguments), lower))
