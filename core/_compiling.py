"""Keeping compiled kernels on disk, where that is possible."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

from drillkit._errors import DrillkitWarning


def cached(njit: Callable[..., Any], **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return `njit(cache=True, **options)`, but for its error when no folder is writable."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:
            _warn_once()
            return njit(**options)(function)

    return decorate


@cache
def _warn_once() -> None:
    message = (
        "there is nowhere to keep compiled code, so every start compiles it again; "
        "set NUMBA_CACHE_DIR to a writable folder"
    )
    warnings.warn(message, DrillkitWarning, stacklevel=1)
