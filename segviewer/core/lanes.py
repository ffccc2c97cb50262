"""Sixteen float32 values that a kernel treats as one, in the processor's vector registers.

numba vectorises long, simple loops by itself. Lanes are for the short ones, such as a row of a
window, and for those that skip work. Each function's body says in NumPy what it does. In a kernel
it becomes the few instructions given below it, which LLVM fits to any processor.

Arithmetic and comparisons work on lanes as on arrays, and `&` on the results of comparisons.
Wide lanes hold four times as many values, for sums whose steps would else wait for each other.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from segviewer.core.arrays import Floats
from segviewer.core.jit import jit

Lanes: TypeAlias = Any  # An array in Python, and a vector in a kernel.
LANES, WIDE = 16, 64


def load(array: Floats, index: tuple[int, ...]) -> Lanes:
    """Return the values from an index onwards. They must all exist, and be contiguous."""
    return array[index[:-1]][index[-1] :][:LANES].copy()


def load_wide(array: Floats, index: tuple[int, ...]) -> Lanes:
    return array[index[:-1]][index[-1] :][:WIDE].copy()


def store(array: Floats, index: tuple[int, ...], lanes: Lanes) -> None:
    array[index[:-1]][index[-1] :][: len(lanes)] = lanes


def repeated(value: Any) -> Lanes:
    return np.full(LANES, value, np.float32)


def repeated_wide(value: Any) -> Lanes:
    return np.full(WIDE, value, np.float32)


def lane_numbers() -> Lanes:
    return np.arange(LANES, dtype=np.float32)


def where(condition: Lanes, chosen: Any, otherwise: Any) -> Lanes:
    return np.where(condition, chosen, otherwise).astype(np.float32)


def minimum(first: Any, second: Any) -> Lanes:
    return where(first < second, first, second)


def maximum(first: Any, second: Any) -> Lanes:
    return where(first > second, first, second)


def root(lanes: Lanes) -> Lanes:
    return np.sqrt(lanes)


def narrowed(wide: Lanes) -> Lanes:
    """Add up the four quarters of wide lanes."""
    return wide.reshape(-1, LANES).sum(axis=0)


def total(lanes: Lanes) -> np.float32:
    return np.float32(lanes.sum())


def least(lanes: Lanes) -> np.float32:
    return np.float32(lanes.min())


def count(condition: Lanes) -> int:
    return int(condition.sum())


def first_of(condition: Lanes) -> int:
    """Return the first lane in which a condition holds, or the number of lanes."""
    return int(np.append(condition, True).argmax())


@jit
def aligned_zeros(rows: int, columns: int) -> Floats:
    """Return an array that begins at a cache line. Lanes that straddle two load half as fast."""
    room = np.zeros(rows * columns + LANES, np.float32)
    skipped = -np.int64(room.ctypes.data // 4) % LANES
    return room[skipped : skipped + rows * columns].reshape(rows, columns)


# The rest teaches numba the above.

_INT = ir.IntType(32)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, width: int, is_condition: bool = False) -> None:
        super().__init__(f"{width} lanes of {'bool' if is_condition else 'float32'}")
        self.width = width
        self.in_llvm = ir.VectorType(ir.IntType(1) if is_condition else ir.FloatType(), width)


register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.in_llvm))


def _teach(function: Any, takes: list[Any], gives: Any, emit: Callable[..., Any]) -> None:
    """Have kernels call `emit(builder, *arguments)` for a function.

    `gives` is a type, or makes one from the arguments' width. Numbers come as lanes, and an array
    with its index as an address.
    """

    def result(*given: Any) -> Any:
        if not all(map(isinstance, given, takes)):
            return None
        return gives if isinstance(gives, types.Type) else gives(_width(given))

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, width = list(arguments), _width([*signature.args, signature.return_type])
        for place, kind in enumerate(signature.args):
            if isinstance(kind, types.Number):
                value = context.cast(builder, values[place], kind, types.float32)
                first = builder.insert_element(_Vector(width).in_llvm(None), value, _INT(0))
                values[place] = _shuffled(builder, first, [0] * width)
        if types.Array in takes:
            address = _address(context, builder, *signature.args[:2], *arguments[:2])
            values[:2] = [builder.bitcast(address, _Vector(width).in_llvm.as_pointer())]
        emitted = emit(builder, *values)
        return context.get_dummy_value() if gives is types.none else emitted

    # numba reads the number of arguments from the function's signature.
    by_count = [
        lambda: result(),
        lambda a: result(a),
        lambda a, b: result(a, b),
        lambda a, b, c: result(a, b, c),
    ]
    type_callable(function)(lambda _: by_count[len(takes)])
    lower_builtin(function, *takes)(lower)


def _width(kinds: Any) -> int:
    return next(int(kind.width) for kind in kinds if isinstance(kind, _Vector))


def _address(context: Any, builder: Any, kind: Any, index_kind: Any, array: Any, index: Any) -> Any:
    parts = zip(cgutils.unpack_tuple(builder, index), index_kind, strict=True)
    indices = [context.cast(builder, part, its_kind, types.intp) for part, its_kind in parts]
    assert kind.dtype == types.float32 and kind.layout == "C" and kind.ndim == len(indices)
    array = context.make_array(kind)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, kind, array, indices)


def _load(width: int) -> Callable[..., Any]:
    def emit(builder: Any, address: Any) -> Any:
        # Loops over lanes are short, and unrolling them slows both them and the compiler. LLVM
        # leaves a loop alone if it holds a "convergent" call, and this one has no instructions.
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=("convergent", "nounwind", "readnone"))
        return builder.load(address, align=4, typ=_Vector(width).in_llvm)

    return emit


def _shuffled(builder: Any, lanes: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(lanes, lanes, ir.VectorType(_INT, len(order))(order))


def _folded(combine: Callable[..., Any], width: int = 1) -> Callable[..., Any]:
    """Combine the two halves of the lanes, again and again, until `width` are left."""

    def emit(builder: Any, lanes: Any) -> Any:
        while (half := lanes.type.count // 2) >= width:
            halves = (_shuffled(builder, lanes, [*range(at, at + half)]) for at in (0, half))
            lanes = combine(builder, *halves)
        return builder.extract_element(lanes, _INT(0)) if width == 1 else lanes

    return emit


def _arithmetic(instruction: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract", "nsz"])


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _on_bits(operation: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, condition: Any) -> Any:
        bits = builder.bitcast(condition, ir.IntType(condition.type.count))
        return builder.zext(operation(builder, bits), ir.IntType(64))

    return emit


def _root(builder: Any, lanes: Any) -> Any:
    kind, name = ir.FunctionType(lanes.type, [lanes.type]), f"llvm.sqrt.v{lanes.type.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [lanes])


_Condition, _PLACE = partial(_Vector, is_condition=True), [types.Array, types.BaseTuple]
for _pair in [_Vector, _Vector], [_Vector, types.Number], [types.Number, _Vector]:
    for _name, _how in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        _teach(getattr(operator, _name), _pair, _Vector, _arithmetic(_how))
        _teach(getattr(operator, f"i{_name}"), _pair, _Vector, _arithmetic(_how))
    for _name, _how in {"lt": "<", "le": "<=", "gt": ">", "eq": "==", "ne": "!="}.items():
        _teach(getattr(operator, _name), _pair, _Condition, _comparison(_how))
    _teach(minimum, _pair, _Vector, _choice("<"))
    _teach(maximum, _pair, _Vector, _choice(">"))
    _teach(where, [_Vector, *_pair], _Vector, ir.IRBuilder.select)
_teach(operator.and_, [_Vector, _Vector], _Condition, ir.IRBuilder.and_)
_teach(load, _PLACE, _Vector(LANES), _load(LANES))
_teach(load_wide, _PLACE, _Vector(WIDE), _load(WIDE))
_teach(store, [*_PLACE, _Vector], types.none, lambda b, address, lanes: b.store(lanes, address, 4))
_teach(repeated, [types.Number], _Vector(LANES), lambda _, lanes: lanes)
_teach(repeated_wide, [types.Number], _Vector(WIDE), lambda _, lanes: lanes)
_teach(lane_numbers, [], _Vector(LANES), lambda _: _Vector(LANES).in_llvm(lane_numbers().tolist()))
_teach(root, [_Vector], _Vector, _root)
_teach(narrowed, [_Vector], _Vector(LANES), _folded(_arithmetic("fadd"), LANES))
_teach(total, [_Vector], types.float32, _folded(_arithmetic("fadd")))
_teach(least, [_Vector], types.float32, _folded(_choice("<")))
_teach(count, [_Vector], types.int64, _on_bits(ir.IRBuilder.ctpop))
_teach(first_of, [_Vector], types.int64, _on_bits(lambda b, bits: b.cttz(bits, cgutils.false_bit)))
