"""Tools for compiled code that is handed plain addresses, because its caller can pass nothing else, or not quickly.

Both functions here build a Numba intrinsic, which is a function that only compiled code can call. An intrinsic has two
parts. Its `resolve` receives the types of the arguments and gives the signature. Its `lower` writes the LLVM code.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def make_pointer_cast(element_type: Any) -> Any:
    """Return a function for compiled code, which turns an integer address into a pointer to `element_type`."""

    def resolve(typing_context: Any, address: Any) -> Any:
        return types.CPointer(element_type)(address), lower

    def lower(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return intrinsic(resolve)


def make_c_caller(c_signature: Any) -> Any:
    """Return a function for compiled code, `call(address, arguments)`, which calls the C function at an address.

    That C function must have the Numba signature `c_signature`. Its arguments are given as one tuple.
    """

    def resolve(typing_context: Any, address: Any, arguments: Any) -> Any:
        return c_signature.return_type(address, arguments), lower

    def lower(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> Any:
        address, argument_tuple = arguments
        returns_nothing = c_signature.return_type == types.void
        result_type = ir.VoidType() if returns_nothing else context.get_value_type(c_signature.return_type)
        function_type = ir.FunctionType(result_type, [context.get_value_type(kind) for kind in c_signature.args])

        c_arguments = []
        for index, (given_type, wanted_type) in enumerate(zip(signature.args[1], c_signature.args, strict=True)):
            value = builder.extract_value(argument_tuple, index)
            c_arguments.append(context.cast(builder, value, given_type, wanted_type))

        result = builder.call(builder.inttoptr(address, function_type.as_pointer()), c_arguments)
        return context.get_dummy_value() if returns_nothing else result

    return intrinsic(resolve)
