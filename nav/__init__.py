"""Explore a level, learn its waypoint graph, and route on it."""

__all__: list[str] = []
