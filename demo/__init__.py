"""A small drill with simulated play, made with drillkit's public names alone."""

from drillkit.demo._files import Example, write_example

__all__ = ["Example", "write_example"]
