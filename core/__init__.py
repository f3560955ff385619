"""Turn a game into a graded, adaptive lesson."""

from drillkit._errors import DrillkitError, DrillkitWarning, FormatError, InputError
from drillkit._event import Event

__all__ = ["DrillkitError", "DrillkitWarning", "Event", "FormatError", "InputError"]
