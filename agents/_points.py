"""Positions, as users give them."""

from collections.abc import Iterable

from drillkit.agents._checks import (
    LARGEST,
    refusal,
)

Point = tuple[float, ...]


def check_point(name: str, value: Iterable[float]) -> Point:
    try:
        numbers = () if isinstance(value, (str, bytes, set)) else tuple(map(float, value))
    except (TypeError, ValueError, OverflowError):
        numbers = ()
    if len(numbers) not in (2, 3) or not sum(map(abs, numbers)) < LARGEST:
        raise refusal(name, "two or three numbers below 1e15", value)
    return numbers
