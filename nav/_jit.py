"""How kernels are compiled. They allocate nothing, so they need no reference counts."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from drillkit._compiling import cached

Function = TypeVar("Function", bound=Callable[..., Any])
Floats = NDArray[np.float64]
Array = NDArray[Any]

i64: Any = np.int64  # a literal or a narrow integer would have its callee compiled once more
_OPTIONS = {
    "error_model": "numpy",
    "fastmath": {"nnan", "nsz"},  # min and max become one instruction; no kernel may make a NaN
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


class _Helper:
    """What kernels see as one function and Python as another.

    numba's own `register_jitable` would compile it again for each kind of caller.
    """

    def __init__(self, for_kernels: Any, for_python: Callable[..., Any]) -> None:
        self._compiled, self._call = for_kernels, for_python
        self._numba_type_ = numba.typeof(for_kernels) if hasattr(for_kernels, "py_func") else None

    def __call__(self, *args: Any) -> Any:
        return self._call(*args)


def kernel(function: Function) -> Function:
    """Compile a function that Python and kernels may call."""
    return cast(Function, cached(numba.njit, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a function for kernels only, which is quicker. Python runs its source."""
    return cast(
        Function, _Helper(numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function), function)
    )


def shared(function: Function) -> Function:
    """Make a helper that runs compiled for Python too, but is not compiled for it until then."""
    compiled = numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)
    return cast(Function, _Helper(compiled, kernel(function)))
