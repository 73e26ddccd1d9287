"""Giving a notebook the usual 64-bit integers. In WebAssembly numpy's default to 32 bits, and overflow silently.

Libraries rely on the platform's own default, so only a notebook's calls are changed: it imports proxies of modules, and
some methods check their caller.
"""

import builtins
import ctypes
import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from beadbox.execution.worker.wasm.widening import ARITHMETIC_NAMES, call_widened, widen_dtype

LIBRARY_PREFIXES = ("/lib/", "<frozen ")
PROXIED_MODULES = ("numpy", "numpy.linalg", "numpy.random", "pandas", "sys")
PANDAS_FUNCTIONS = ("array", "cut", "factorize", "get_dummies", "qcut", "read_csv")
# The methods that can return default integers, by module and class.
METHODS = {
    "numpy": {"ndarray": "astype sum prod cumsum cumprod trace argmax argmin argsort nonzero repeat searchsorted"},
    "numpy.dtypes": {"Int64DType": "__eq__ __ne__"},  # so that `array.dtype == int` stays true
    "numpy.lib._index_tricks_impl": {"AxisConcatenator": "__getitem__", "nd_grid": "__getitem__"},
    "numpy.random": {"RandomState": "randint choice permutation", "Generator": "choice permutation"},
    "pandas": {
        "Series": "astype to_numpy cumsum argsort __mul__ __rmul__",
        "DataFrame": "astype to_numpy cumsum __mul__ __rmul__",
        "Index": "astype to_numpy",
    },
}
TYPE_FLAGS_OFFSET, IMMUTABLE_TYPE_FLAG = 84, 1 << 8  # of `tp_flags` in wasm32's PyTypeObject

_wrappers: dict[int, Any] = {}  # by the id of the wrapped value, which each keeps alive


def install_wide_integers() -> None:
    import_module = builtins.__import__

    def import_for_caller(name: str, *arguments: Any, **options: Any) -> Any:
        module = import_module(name, *arguments, **options)
        if name.partition(".")[0] in PROXIED_MODULES and _is_called_by_notebook():
            _patch_imported_modules()
            return _wrap_value(module)
        return module

    builtins.__import__ = import_for_caller
    _patch_imported_modules()


def _is_called_by_notebook() -> bool:
    return not sys._getframe(2).f_code.co_filename.startswith(LIBRARY_PREFIXES)


def _patch_imported_modules() -> None:
    for module_name in sorted(METHODS.keys() & sys.modules.keys()):
        _patch_module(module_name)


@functools.cache
def _patch_module(module_name: str) -> None:
    for class_name, method_names in METHODS[module_name].items():
        owner = getattr(sys.modules[module_name], class_name)
        flags = ctypes.c_ulong.from_address(id(owner) + TYPE_FLAGS_OFFSET)
        immutability = flags.value & IMMUTABLE_TYPE_FLAG
        flags.value -= immutability
        for name in method_names.split():
            setattr(owner, name, _wrap_method(getattr(owner, name)))
        flags.value |= immutability
    if module_name == "pandas":  # for `dtype=int` in the constructors of Series and DataFrame
        frame_class = sys.modules["pandas.core.generic"].NDFrame
        validate_dtype = frame_class._validate_dtype
        frame_class._validate_dtype = staticmethod(lambda dtype: validate_dtype(widen_dtype(dtype)))


def _wrap_method(method: Callable) -> Callable:
    is_for_libraries = method.__name__ == "repeat"  # pandas passes it a notebook's 64-bit counts

    @functools.wraps(method)
    def call_method(*arguments: Any, **options: Any) -> Any:
        if is_for_libraries or _is_called_by_notebook():
            return call_widened(method, arguments, options)
        return method(*arguments, **options)

    return call_method


class ModuleProxy(ModuleType):
    __slots__ = ("_module",)

    def __init__(self, module: ModuleType) -> None:
        super().__init__(module.__name__, module.__doc__)
        object.__setattr__(self, "_module", module)

    def __getattr__(self, name: str) -> Any:
        if self._module is sys:
            return 2**63 - 1 if name == "maxsize" else getattr(sys, name)
        value = getattr(self._module, "int64" if name in ("int_", "long") else name)
        return _wrap_value(value) if self.__name__ != "pandas" or name in PANDAS_FUNCTIONS else value

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._module, name, value.__wrapped__ if type(value) is WidenedFunction else value)

    def __delattr__(self, name: str) -> None:
        delattr(self._module, name)

    def __dir__(self) -> list[str]:
        return dir(self._module)


class WidenedFunction:
    def __init__(self, function: Callable) -> None:
        self.__wrapped__, self.__doc__ = function, function.__doc__
        self.__module__ = getattr(function, "__module__", "numpy")

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return call_widened(self.__wrapped__, arguments, options)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.__wrapped__, name)
        return WidenedFunction(value) if name in ARITHMETIC_NAMES else value

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__wrapped__)

    def __reduce_ex__(self, protocol: object) -> tuple[Callable, tuple[Callable]]:
        return _wrap_value, (self.__wrapped__,)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)


def _wrap_value(value: Any) -> Any:
    if id(value) not in _wrappers:
        if isinstance(value, ModuleType):
            if value.__name__ in PROXIED_MODULES:
                _patch_imported_modules()  # numpy imports `random` at its first use
                _wrappers[id(value)] = ModuleProxy(value)
        elif _may_return_integers(value):
            _wrappers[id(value)] = WidenedFunction(value)
    return _wrappers.get(id(value), value)


def _may_return_integers(value: Any) -> bool:
    if isinstance(value, sys.modules["numpy"].ufunc):
        return any(signature.endswith("q") for signature in value.types)
    is_function = callable(value) and not isinstance(value, type) and hasattr(value, "__name__")
    return is_function and str(getattr(value, "__module__", None) or "numpy").startswith(("numpy", "pandas"))
