"""A dining room's plan, in metres from its top left corner, and the ways through it."""

import math
from dataclasses import dataclass
from itertools import pairwise

Point = tuple[float, ...]
Box = tuple[float, float, float, float]  # left, top, width, depth

WIDTH, DEPTH = 16.0, 11.0
EARSHOT = 20.0  # covers a room, and does not reach the next
PITCH = 40.0  # from one room to the next
GUESTS = 10  # customers to a room, which leaves the player a choice of chairs

BAR: Box = (4.0, 1.4, 8.0, 0.8)
BEHIND_BAR: Box = (4.0, 0.0, 8.0, 1.4)
TABLES: list[Box] = [(x - 0.7, y - 0.6, 1.4, 1.2) for y in (5, 8) for x in (3, 8, 13)]
CHAIRS: list[Point] = [(x + side, y) for y in (5, 8) for x in (3, 8, 13) for side in (-1.2, 1.2)]
TAP, COUNTER, LOBBY, DOOR = (8.0, 0.8), (8.0, 2.8), (8.0, 10.0), (8.0, DEPTH)
AISLES = (3.4, 6.5, 9.5)  # y of those that run across the room
PASSAGES = (5.5, 10.5)  # x of those that join them


@dataclass(frozen=True, slots=True)
class Room:
    """One dining room. A crowd of more than ten gets several, all alike."""

    number: int  # from 1

    @property
    def left(self) -> float:
        return (self.number - 1) * PITCH

    def place(self, point: Point) -> Point:
        """Return where a point of the plan is in this room."""
        return self.left + point[0], point[1]

    def route(self, start: Point, goal: Point) -> list[Point]:
        """Return the corners of a way along the aisles."""
        first, last = _aisle(start), _aisle(goal)
        points = [start, (start[0], first)]
        if first != last:
            passages = (self.left + x for x in PASSAGES)
            x = min(passages, key=lambda x: abs(x - start[0]) + abs(x - goal[0]))
            points += [(x, first), (x, last)]
        return [start] if start == goal else [*points, (goal[0], last), goal]


class Walk:
    """A walk at a steady pace. Nothing is worked out until somebody asks where the walker is."""

    __slots__ = ("begins", "ends", "points", "speed")

    def __init__(self, points: list[Point], begins: float = 0.0, speed: float = 1.0) -> None:
        self.points, self.begins, self.speed = points, begins, speed
        self.ends = begins + sum(map(math.dist, points, points[1:])) / speed

    def at(self, time: float) -> Point:
        left = (time - self.begins) * self.speed
        for here, there in pairwise(self.points):
            length = math.dist(here, there)
            if left < length:
                return tuple(a + (b - a) * left / length for a, b in zip(here, there, strict=True))
            left -= length
        return self.points[-1]


def beside(chair: Point) -> Point:
    """Return where the waiter stands to serve a chair."""
    return chair[0], chair[1] + 0.9


def is_clear(point: Point, radius: float) -> bool:
    """Tell whether a guest of the first room can stand at a point."""
    x, y = point
    return (
        radius <= x <= WIDTH - radius
        and radius <= y <= DEPTH - radius
        and not any(
            left - radius < x < left + width + radius and top - radius < y < top + depth + radius
            for left, top, width, depth in (BAR, BEHIND_BAR, *TABLES)
        )
    )


def _aisle(point: Point) -> float:
    return next((y for y in AISLES if y >= point[1]), AISLES[-1])
