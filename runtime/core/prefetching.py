"""`kernel.prefetch` as a processor instruction. This is imported only when a kernel is compiled."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from .kernel import prefetch

_WORD, _ADDRESS = ir.IntType(32), ir.IntType(8).as_pointer()
_READ, _KEEP_NEAREST, _DATA = _WORD(0), _WORD(3), _WORD(1)


def _emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    cells = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(cells, [arguments[1]]), _ADDRESS)
    form = ir.FunctionType(ir.VoidType(), [_ADDRESS, _WORD, _WORD, _WORD])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [_ADDRESS], form)
    builder.call(hint, [address, _READ, _KEEP_NEAREST, _DATA])


_instruction = intrinsic(lambda _typing, array, index: (types.void(array, types.intp), _emit))
overload(prefetch, inline="always", strict=False)(lambda array, index: lambda array, index: _instruction(array, index))
