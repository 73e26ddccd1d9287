"""Calling a function of numpy or pandas so that its integers have 64 bits, unless the caller asks for 32."""

import sys
from collections.abc import Callable
from typing import Any

# These accumulate in the default integer type.
ACCUMULATING_NAMES = frozenset({"sum", "nansum", "prod", "nanprod", "cumsum", "cumprod", "trace"})
# These could overflow before they return, so their operands are widened. So are those of ufuncs.
ARITHMETIC_NAMES = ACCUMULATING_NAMES | frozenset(
    """cumulative_sum cumulative_prod dot vdot inner outer tensordot einsum kron cross convolve correlate diff polyval
    polymul matrix_power reduce reduceat accumulate""".split()  # noqa: SIM905
)
OPERAND_KEYWORDS = ("a", "b", "x", "array")
NARROWING_ERROR = "from dtype('int64') to dtype('int32')"  # where numpy needs its index type


def call_widened(function: Callable, arguments: tuple, options: dict[str, Any]) -> Any:
    values, array_class = (*arguments, *options.values()), sys.modules["numpy"].ndarray
    for value in values:
        if type(value) is not float and not (type(value) is array_class and value.dtype.kind == "f"):
            break
    else:  # the common case, which must be fast
        return _widen_result(function(*arguments, **options))
    is_narrow = any(map(_is_narrow, values))
    arguments, options = _widen_arguments(function, arguments, options, is_narrow)
    try:
        result = function(*arguments, **options)
    except TypeError as error:
        if NARROWING_ERROR not in str(error):
            raise
        result = function(*map(_narrow_array, arguments), **{key: _narrow_array(v) for key, v in options.items()})
    return result if is_narrow else _widen_result(result)


def _widen_arguments(
    function: Callable, arguments: tuple, options: dict[str, Any], is_narrow: bool
) -> tuple[tuple, dict[str, Any]]:
    numpy, name = sys.modules["numpy"], function.__name__
    arguments = tuple(widen_dtype(value) if value is int or name == "astype" else value for value in arguments)
    options = {key: widen_dtype(value) if key == "dtype" else value for key, value in options.items()}
    if name == "randint" and not any(isinstance(value, type) for value in arguments):
        options.setdefault("dtype", numpy.int64)
    if (name in ARITHMETIC_NAMES or isinstance(function, numpy.ufunc)) and not is_narrow:
        options |= {key: _widen_operand(options[key]) for key in OPERAND_KEYWORDS if key in options}
        # A Python integer adapts to another operand, so it is widened only if all are integers.
        if arguments and all(type(value) is int and abs(value) < 2**63 for value in arguments):
            arguments = numpy.int64(arguments[0]), *arguments[1:]
        # A later tuple is an axis.
        arguments = tuple(v if index and type(v) is tuple else _widen_operand(v) for index, v in enumerate(arguments))
    is_accumulation = name in ACCUMULATING_NAMES and 0 < len(arguments) < 3  # a third argument would be the dtype
    if is_accumulation and isinstance(arguments[0], numpy.ndarray) and (kind := arguments[0].dtype.kind) in "iu":
        options.setdefault("dtype", f"{kind}8")
    return arguments, options


def widen_dtype(dtype: Any) -> Any:
    if type(dtype) is dict:  # by column
        return {key: widen_dtype(item) for key, item in dtype.items()}
    return sys.modules["numpy"].int64 if dtype is int or (type(dtype) is str and dtype == "int") else dtype


def _widen_operand(value: Any) -> Any:
    return _widen_result(sys.modules["numpy"].asarray(value)) if type(value) in (list, tuple, range) else value


def _is_narrow(value: Any) -> bool:
    """Whether `value` names the 32-bit integer type, or is data that has it."""
    numpy = sys.modules["numpy"]
    if isinstance(value, str):
        return value in ("int32", "i", "i4", "<i4")
    if type(value) is dict:
        return any(map(_is_narrow, value.values()))
    if type(value).__name__ == "DataFrame":
        return any(map(_is_narrow, value.dtypes))
    dtype = value if isinstance(value, numpy.dtype) else getattr(value, "dtype", None)
    return value is numpy.int32 or value is numpy.intc or (isinstance(dtype, numpy.dtype) and dtype == numpy.int32)


def _widen_result(value: Any) -> Any:
    if type(value) in (tuple, list):  # it may hold several arrays
        return type(value)(map(_widen_result, value)) if len(value) < 10 and any(map(_is_narrow, value)) else value
    if isinstance(value, type) or not hasattr(value, "astype") or not _is_narrow(value):
        return value
    if type(value).__name__ == "DataFrame":
        return value.astype({column: "int64" for column, dtype in value.dtypes.items() if _is_narrow(dtype)})
    return value.astype("int64")


def _narrow_array(value: Any) -> Any:
    if isinstance(value, type) or not (type(value) is list or hasattr(value, "dtype")):
        return value
    array = sys.modules["numpy"].asarray(value)
    return array.astype("int32") if array.dtype == "int64" and (array == array.astype("int32")).all() else value
