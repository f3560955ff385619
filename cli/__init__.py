"""The `drillkit` command."""

from drillkit.cli._main import main

__all__ = ["main"]
