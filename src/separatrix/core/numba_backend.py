"""The one module that imports Numba: compile options, the disk cache, and code for `lanes`."""

import hashlib
import inspect
import os
import tempfile
import threading
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from separatrix.core import lanes
from separatrix.core.compile import UNREGISTERED

Function = TypeVar("Function", bound=Callable[..., Any])

# No reference counting: kernels allocate nothing, and the counts are atomic operations in hot loops.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
# The rest of fastmath gains nothing, and breaks tests for NaN.
_REORDER = {"reassoc", "contract"}
_lock = threading.Lock()
_method_names: set[str] = set()


def compile_kernel(function: Function, *, reorder: bool) -> Function:
    """Wrap a function so that each new set of argument types is compiled or read from the cache."""
    with _lock:
        while UNREGISTERED:
            _register(UNREGISTERED.pop())
        dispatcher = numba.njit(nogil=True, fastmath=reorder and _REORDER, **_OPTIONS)(function)
        if folder := _cache_folder():
            users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
            try:
                dispatcher.enable_caching()
            finally:
                numba.config.CACHE_DIR = users_folder
    return cast(Function, dispatcher)


@cache
def _cache_folder() -> Path | None:
    """Name the folder after every kernel's source, as Numba watches only a kernel's own file."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if b"core.compile import" in source or path.name == "lanes.py":
            digest.update(source)
    try:
        root = numba.config.CACHE_DIR or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        folder = Path(root, "separatrix", digest.hexdigest()[:16])
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):  # No writable home: every process compiles for itself.
        return None
    return folder


def _register(item: Any) -> None:
    if not isinstance(item, type):
        extending.overload(item, jit_options=_INLINED)(wraps(item)(lambda *args: item))
        return
    for name, method in vars(item).items():
        if inspect.isfunction(method) and not name.startswith("_") and name not in _method_names:
            # Numba looks a method up by name alone, so one finder serves every struct that has it.
            _method_names.add(name)
            register = extending.overload_method(
                types.BaseNamedTuple, name, jit_options=_INLINED, strict=False
            )
            register(wraps(method)(_method_finder(name)))


def _method_finder(name: str) -> Callable[..., Any]:
    return lambda self, *args: getattr(self.instance_class, name, None)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


def _vector_of(element: Any) -> Any:
    return ir.VectorType(element, lanes.LANES)


@extending.register_model(_Lanes)
class _LanesModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, models: Any, kind: _Lanes) -> None:
        super().__init__(models, kind, _vector_of(models.lookup(kind.dtype).get_value_type()))


def _emits(function: Any, result: Callable[..., Any]) -> Callable[[Function], Function]:
    """Give `function` its machine code. `result` maps its argument types to the type it returns."""

    def register(emit: Function) -> Function:
        extending.type_callable(function)(lambda context: result)
        extending.lower_builtin(function, types.VarArg(types.Any))(emit)
        return emit

    return register


_INT32 = ir.IntType(32)


def _broadcast(builder: Any, scalar: Any) -> Any:
    blank = ir.Constant(_vector_of(scalar.type), ir.Undefined)
    first = builder.insert_element(blank, scalar, _INT32(0))
    return builder.shuffle_vector(first, blank, ir.Constant(_vector_of(_INT32), None))


def _convert(builder: Any, value: Any, vector: Any) -> Any:
    if not isinstance(value.type, ir.VectorType):
        value = _broadcast(builder, value)
    if value.type == vector:
        return value
    return (builder.fpext if vector.element == ir.DoubleType() else builder.fptrunc)(value, vector)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(data, [context.cast(builder, args[1], signature.args[1], types.intp)])


def _mask(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    count = _broadcast(builder, context.cast(builder, args[2], signature.args[2], types.int32))
    return builder.icmp_signed("<", ir.Constant(count.type, list(range(lanes.LANES))), count)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _suffix(vector: Any) -> str:
    return f"v{lanes.LANES}{vector.element.intrinsic_name}"


@_emits(lanes.load, lambda array, start, count: _Lanes(array.dtype))
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = context.get_value_type(signature.return_type)
    place = _address(context, builder, signature, args), _INT32(1), _mask(context, builder, signature, args)
    return _call(builder, f"llvm.masked.load.{_suffix(vector)}.p0", vector, *place, vector(None))


@_emits(lanes.store, lambda array, start, count, values: types.none)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = _vector_of(context.get_value_type(signature.args[0].dtype))
    place = _address(context, builder, signature, args), _INT32(1), _mask(context, builder, signature, args)
    values = _convert(builder, args[3], vector)
    _call(builder, f"llvm.masked.store.{_suffix(vector)}.p0", ir.VoidType(), values, *place)
    return context.get_dummy_value()


@_emits(lanes.multiply_add, lambda left, right, addend: addend)
def _multiply_add(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = args[2].type
    operands = [_convert(builder, argument, vector) for argument in args]
    return _call(builder, f"llvm.fmuladd.{_suffix(vector)}", vector, *operands)


@_emits(lanes.prefetch, lambda array, index: types.none)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
    for_reading, keep_close, data_cache = _INT32(0), _INT32(3), _INT32(1)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep_close, data_cache)
    return context.get_dummy_value()
