"""The answers of a search that a game spreads over frames, for a route or for a plan."""

from enum import StrEnum


class SearchStatus(StrEnum):
    """How far a search has come."""

    UNFINISHED = "unfinished"
    FOUND = "found"
    IMPOSSIBLE = "impossible"
    LIMIT = "limit"  # a planner gave up, and there may or may not be a plan
