"""Checks an argument that counts something."""

from numbers import Integral

from drillkit import InputError


def check_count(name: str, value: int) -> int:
    if (type(value) is not int and not isinstance(value, Integral)) or value < 1:
        raise InputError(f"`{name}` must be a whole number, 1 or more, not {value!r}")
    return int(value)
