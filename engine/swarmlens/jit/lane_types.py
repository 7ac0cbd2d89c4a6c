"""Teaches Numba the vector types behind `simd`, and their operators. Kernels import `simd`, and never this module.

Numba compiles a function by writing LLVM code, which it calls *lowering*. An *emitter* is a function of ours that
takes part in this. It runs while a kernel is compiled, and not when the kernel runs. It receives an LLVM `builder` and
the LLVM values of the arguments, writes instructions with the builder, and returns the LLVM value of the result.

An emitter receives an array as a pointer to its data, and a single double or 32-bit word as a vector that holds the
number in every lane. That is why lanes can be mixed freely with numbers.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Emitter = Callable[..., Any]

# The types as LLVM knows them. Each vector has 256 bits, and LLVM splits it for a processor with narrower registers.
INT32 = ir.IntType(32)
DOUBLE_VECTOR = ir.VectorType(ir.DoubleType(), 4)
WORD_VECTOR = ir.VectorType(INT32, 8)


class _LaneType(types.Type):  # type: ignore[misc]
    """One of the types below, as Numba knows it."""


LANES = _LaneType("Lanes")  # four doubles
WORD_LANES = _LaneType("WordLanes")  # eight 32-bit words
VIEW = _LaneType("View")  # an array of doubles whose index gives LANES
WORD_VIEW = _LaneType("WordView")  # an array of 32-bit words whose index gives WORD_LANES
FACTOR = _LaneType("Factor")  # the b of a fused a + b * c
_PRODUCT = _LaneType("Product")  # its b * c, kept as two factors until the addition

_LLVM_TYPES = {
    LANES: DOUBLE_VECTOR,
    WORD_LANES: WORD_VECTOR,
    VIEW: ir.DoubleType().as_pointer(),
    WORD_VIEW: INT32.as_pointer(),
    FACTOR: DOUBLE_VECTOR,
    _PRODUCT: ir.ArrayType(DOUBLE_VECTOR, 2),
}
_COPIES_IN_VECTOR = {types.float64: DOUBLE_VECTOR.count, types.uint32: WORD_VECTOR.count}


@register_model(_LaneType)  # type: ignore[untyped-decorator]
def _data_model(manager: Any, numba_type: _LaneType) -> Any:
    """Tell Numba which LLVM type holds a value of one of our types."""
    return models.PrimitiveModel(manager, numba_type, _LLVM_TYPES[numba_type])


def build_vector(builder: Any, values: list[Any]) -> Any:
    """Emit code that puts single values into the lanes of a vector."""
    vector = ir.Constant(ir.VectorType(values[0].type, len(values)), ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, INT32(lane))
    return vector


def call_llvm(builder: Any, name: str, *vectors: Any) -> Any:
    """Emit a call of one of LLVM's own functions on vectors of doubles, such as "sqrt"."""
    function_type = ir.FunctionType(DOUBLE_VECTOR, [DOUBLE_VECTOR] * len(vectors))
    full_name = f"llvm.{name}.v{DOUBLE_VECTOR.count}f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, full_name), vectors)


def lane_function(result_type: Any) -> Callable[[Emitter], Any]:
    """Return a decorator that turns an emitter into a function that only compiled code can call.

    That function returns a `result_type`. It takes the emitter's one to four arguments, without the builder.
    """

    def decorate(emit: Emitter) -> Any:
        lower = _make_lowering(emit)
        # Numba reads the number of arguments from the function that resolves their types, so each number needs one.
        resolvers = {
            1: lambda context, a: (result_type(a), lower),
            2: lambda context, a, b: (result_type(a, b), lower),
            3: lambda context, a, b, c: (result_type(a, b, c), lower),
            4: lambda context, a, b, c, d: (result_type(a, b, c, d), lower),
        }
        return intrinsic(resolvers[emit.__code__.co_argcount - 1])

    return decorate


def _make_lowering(emit: Emitter) -> Callable[..., Any]:
    """Wrap an emitter as the function that Numba calls to lower an operation."""

    def lower(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> Any:
        """Call the emitter with the arguments in the form that it expects."""

        def prepare(numba_type: Any, value: Any) -> Any:
            """Turn an array into a pointer to its data, and a single number into a vector of copies."""
            if isinstance(numba_type, types.Array):
                return context.make_array(numba_type)(context, builder, value).data
            if numba_type in _COPIES_IN_VECTOR:
                return build_vector(builder, [value] * _COPIES_IN_VECTOR[numba_type])
            return value

        return emit(builder, *map(prepare, signature.args, arguments))

    return lower


def _define_operator(operation: Any, operand_types: list[tuple[Any, Any]], result_type: Any, emit: Emitter) -> None:
    """Define a binary operator, such as `operator.add`, for each of these pairs of a left and a right type."""

    def resolve(left: Any, right: Any) -> Any:
        """Tell Numba the type of the result, or None if this definition is not for these operands."""
        return result_type if (left, right) in operand_types else None

    type_callable(operation)(lambda context: resolve)
    for left, right in operand_types:
        lower_builtin(operation, left, right)(_make_lowering(emit))


def _define_indexing(view_type: Any, lanes_type: Any) -> None:
    """Define `view[index]` and `view[index] = lanes`, which read and write the elements from `index` on."""

    def address(builder: Any, data: Any, index: Any) -> Any:
        """Emit a pointer to the vector that begins at this index."""
        return builder.bitcast(builder.gep(data, [index]), _LLVM_TYPES[lanes_type].as_pointer())

    # An alignment of 4 bytes lets a vector start at any element.
    def load(builder: Any, data: Any, index: Any) -> Any:
        return builder.load(address(builder, data, index), align=4)

    def store(builder: Any, data: Any, index: Any, values: Any) -> None:
        builder.store(values, address(builder, data, index), align=4)

    def resolve_store(view: Any, index: Any, values: Any) -> Any:
        """Tell Numba that a store gives no result, or return None if this definition is not for these types."""
        return types.none if (view, index, values) == (view_type, types.int64, lanes_type) else None

    _define_operator(operator.getitem, [(view_type, types.int64)], lanes_type, load)
    type_callable(operator.setitem)(lambda context: resolve_store)
    lower_builtin(operator.setitem, view_type, types.int64, lanes_type)(_make_lowering(store))


def _make_comparison(relation: str) -> Emitter:
    """Return an emitter for "<" or "<=". It gives an integer whose bit i is set if the relation holds in lane i."""

    def compare(builder: Any, a: Any, b: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered(relation, a, b), ir.IntType(DOUBLE_VECTOR.count))
        return builder.zext(mask, ir.IntType(64))

    return compare


def _keep_factors(builder: Any, b: Any, c: Any) -> Any:
    """Emit the b * c of a fused a + b * c. It multiplies nothing yet."""
    return cgutils.pack_array(builder, [b, c])


def _add_product(builder: Any, a: Any, product: Any) -> Any:
    """Emit the addition of a fused a + b * c, together with its multiplication."""
    b, c = cgutils.unpack_tuple(builder, product)
    return call_llvm(builder, "fmuladd", b, c, a)


_DOUBLE_OPERANDS = [(LANES, LANES), (LANES, types.float64), (types.float64, LANES)]
_define_operator(operator.add, _DOUBLE_OPERANDS, LANES, ir.IRBuilder.fadd)
_define_operator(operator.sub, _DOUBLE_OPERANDS, LANES, ir.IRBuilder.fsub)
_define_operator(operator.mul, _DOUBLE_OPERANDS, LANES, ir.IRBuilder.fmul)
_define_operator(operator.truediv, _DOUBLE_OPERANDS, LANES, ir.IRBuilder.fdiv)
_define_operator(operator.lt, _DOUBLE_OPERANDS, types.int64, _make_comparison("<"))
_define_operator(operator.le, _DOUBLE_OPERANDS, types.int64, _make_comparison("<="))

_WORD_OPERANDS = [(WORD_LANES, WORD_LANES), (WORD_LANES, types.uint32), (types.uint32, WORD_LANES)]
_define_operator(operator.add, _WORD_OPERANDS, WORD_LANES, ir.IRBuilder.add)
_define_operator(operator.mul, _WORD_OPERANDS, WORD_LANES, ir.IRBuilder.mul)
_define_operator(operator.xor, _WORD_OPERANDS, WORD_LANES, ir.IRBuilder.xor)

_define_operator(operator.mul, [(FACTOR, LANES)], _PRODUCT, _keep_factors)
_define_operator(operator.add, [(LANES, _PRODUCT)], LANES, _add_product)

_define_indexing(VIEW, LANES)
_define_indexing(WORD_VIEW, WORD_LANES)
