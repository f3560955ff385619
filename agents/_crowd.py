"""Finding the objects of one kind that are near a point."""

from __future__ import annotations

from math import dist, floor, frexp, inf
from typing import TYPE_CHECKING

from drillkit.agents._message import Position

if TYPE_CHECKING:
    from drillkit.agents._entity import Entity

Found = list[tuple[float, int, "Entity"]]  # distance, rank of registration, object

FARTHEST = 1e15  # no coordinate is larger
FEW = 24  # so few objects are quicker to measure one by one
FINEST = 2.0**-20
ROW = 1_000_003  # cells that share a number only cost time, as every distance is measured


class Grid:
    """Objects by square cell on the ground. Only occupied cells exist."""

    __slots__ = ("across", "cells", "idle", "scale")

    def __init__(self, size: float, across: int) -> None:
        self.scale = 1 / size
        self.across = across  # the index of the second horizontal coordinate
        self.cells: dict[int, list[Entity]] = {}
        self.idle = 0  # changes since the last search

    def key(self, position: Position) -> int:
        return floor(position[0] * self.scale) * ROW + floor(position[self.across] * self.scale)

    def add(self, entity: Entity, key: int) -> None:
        self.cells.setdefault(key, []).append(entity)

    def remove(self, entity: Entity, key: int) -> None:
        cell = self.cells[key]
        cell.remove(entity)
        if not cell:
            del self.cells[key]


class Crowd:
    """The objects of one kind.

    A grid is built for each power of two among the ranges asked for, so there is no cell size to
    tune. It is dropped once keeping it up to date has cost more than building it again would.
    """

    __slots__ = ("across", "grids", "members", "reach")

    def __init__(self, across: int) -> None:
        self.across = across
        self.members: dict[Entity, None] = {}  # in order of registration
        self.grids: dict[int, Grid] = {}
        self.reach = inf  # about how far `nearest` has had to look

    def add(self, entity: Entity) -> None:
        self.members[entity] = None
        for grid in self.grids.values():
            grid.add(entity, grid.key(entity._position))

    def remove(self, entity: Entity) -> None:
        del self.members[entity]
        for grid in self.grids.values():
            grid.remove(entity, grid.key(entity._position))

    def move(self, entity: Entity, old: Position, new: Position) -> None:
        for level, grid in tuple(self.grids.items()):
            before, after = grid.key(old), grid.key(new)
            if before != after:
                grid.remove(entity, before)
                grid.add(entity, after)
            grid.idle += 1
            if grid.idle > 8 * len(self.members):
                del self.grids[level]

    def within(self, centre: Position, radius: float, cell: float) -> Found:
        """Return the members within a radius, in no order, using cells of about a given size."""
        count = len(self.members)
        if count <= FEW or radius > FARTHEST or (2 * radius) ** 2 > count * cell * cell:
            near = list(self.members)
        else:
            level = frexp(cell if cell > FINEST else FINEST)[1]
            grid = self.grids.get(level) or self._build(level)
            grid.idle = 0
            scale, get = grid.scale, grid.cells.get
            x, y, margin = centre[0], centre[self.across], radius * 1.000000001
            low, high = floor((y - margin) * scale), floor((y + margin) * scale)
            row, last = floor((x - margin) * scale) * ROW, floor((x + margin) * scale) * ROW
            near = []
            while row <= last:
                key, end = row + low, row + high
                while key <= end:
                    near += get(key, ())
                    key += 1
                row += ROW
        found = []
        for entity in near:
            distance = dist(centre, entity._position)
            if distance <= radius:
                found.append((distance, entity._rank, entity))
        return found

    def nearest(self, centre: Position, radius: float, count: int) -> Found:
        """Return members within a radius, among them the nearest `count`, looking close first."""
        cell = reach = min(self.reach, radius)
        found = self.within(centre, reach, cell)
        while len(found) < count and len(found) < len(self.members) and reach < radius:
            reach = min(reach * 2 if reach < 1000 * cell else inf, radius)
            found = self.within(centre, reach, cell)
        if len(found) >= count:
            found.sort()
            needed = max(1.5 * found[count - 1][0], FINEST)
            # Move slowly, so that one odd search does not call for another grid.
            self.reach = needed if self.reach == inf else self.reach**0.9 * needed**0.1
        return found

    def _build(self, level: int) -> Grid:
        grid = self.grids[level] = Grid(2.0**level / 1.4, self.across)
        for entity in self.members:
            grid.add(entity, grid.key(entity._position))
        return grid
