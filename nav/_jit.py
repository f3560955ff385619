"""How kernels are compiled. They allocate nothing, so they need no reference counts."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Floats = NDArray[np.float64]
Array = NDArray[Any]

i64: Any = np.int64  # a literal or a narrow integer would have its callee compiled once more
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python may call."""
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Let kernels call a function. This compiles much sooner than `kernel` does."""
    return cast(Function, numba.extending.register_jitable(**_OPTIONS)(function))


def shared(function: Function) -> Function:
    """Make a helper that runs compiled for Python too, but is not compiled for it until then."""
    compiled = kernel(function)

    def call(*args: Any) -> Any:
        return compiled(*args)

    numba.extending.overload(call, jit_options=_OPTIONS, strict=False)(lambda *_: function)
    return cast(Function, call)
