"""Explore a level, learn its waypoint graph, and route on it."""

from drillkit.nav._level import Hits, Level

__all__ = ["Hits", "Level"]
