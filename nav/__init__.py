"""Explore a level, learn its waypoint graph, and route on it."""

from drillkit.nav._costs import Costs
from drillkit.nav._explore import explore
from drillkit.nav._graph import Graph
from drillkit.nav._level import Hits, Level
from drillkit.nav._search import Route, Search, Status
from drillkit.nav._walker import Motion, Move, Walker

__all__ = [
    "Costs",
    "Graph",
    "Hits",
    "Level",
    "Motion",
    "Move",
    "Route",
    "Search",
    "Status",
    "Walker",
    "explore",
]
