"""Explore a level, learn its waypoint graph, and route on it."""

from drillkit._searching import SearchStatus
from drillkit.nav._check import Fault, check
from drillkit.nav._connect import connect
from drillkit.nav._costs import Costs
from drillkit.nav._explore import explore
from drillkit.nav._export import export
from drillkit.nav._graph import Graph
from drillkit.nav._level import Hits, Level
from drillkit.nav._search import Route, Search
from drillkit.nav._tactics import Tactics
from drillkit.nav._threats import Threat
from drillkit.nav._walker import Motion, Move, Walker
from drillkit.nav._waypoints import read_waypoints

__all__ = [
    "Costs",
    "Fault",
    "Graph",
    "Hits",
    "Level",
    "Motion",
    "Move",
    "Route",
    "Search",
    "SearchStatus",
    "Tactics",
    "Threat",
    "Walker",
    "check",
    "connect",
    "explore",
    "export",
    "read_waypoints",
]
