"""Checks of what users give, and the frame that the geometry is worked out in."""

from __future__ import annotations

import math
from numbers import Real
from typing import TYPE_CHECKING

from drillkit._errors import InputError
from drillkit.agents._points import Point

if TYPE_CHECKING:
    from drillkit.nav import Level

EYE_HEIGHT = 1.6  # metres


def number(name: str, value: object, *, zero: bool = False, most: float = 1e15) -> float:
    """Return a number above 0, or with `zero` not below it, and no more than `most`."""
    if not isinstance(value, Real) or not 0 <= float(value) <= most or not (value or zero):
        least = "0 or more" if zero else "above 0"
        limit = "" if most == math.inf else f" and at most {most:g}"
        raise InputError(f"{name} must be a number, {least}{limit}, not {value!r}")
    return float(value)


def upright(point: Point, up: str, height: float = 0.0) -> Point:
    """Return a point with its height last, or turn one back. A pair is a point at `height`."""
    if len(point) == 2:
        return *point, height
    return (point[0], point[2], point[1]) if up == "y" else point


def check_level(level: Level) -> Level:
    from drillkit.nav import Level  # loads numba, which whoever has a level has done already

    if not isinstance(level, Level):
        raise InputError(f"give a drillkit.nav.Level, as from Level.load(path), not {level!r:.100}")
    return level
