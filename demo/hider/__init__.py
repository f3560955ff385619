"""A character who keeps out of a guard's sight, from a script, perception, cover and routes."""

from drillkit.demo.hider._hider import Hider

__all__ = ["Hider"]
