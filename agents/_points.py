"""Positions, as users give them."""

from collections.abc import Iterable

from drillkit._errors import InputError

Point = tuple[float, ...]
FARTHEST = 1e15  # no coordinate is larger


def point(name: str, value: Iterable[float]) -> Point:
    try:
        numbers = () if isinstance(value, str) else tuple(map(float, value))
    except (TypeError, ValueError, OverflowError):
        numbers = ()
    if len(numbers) not in (2, 3) or not sum(map(abs, numbers)) < FARTHEST:
        raise InputError(f"{name} must be two or three numbers below 1e15, not {value!r}")
    return numbers
