"""Growing waypoints outward from the starts, and linking them.

Each function takes a `motion`: None for the built-in walker, when it runs compiled, or else a
Python function like `walk`, when it runs as Python.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from drillkit.nav._contact import World
from drillkit.nav._jit import Array, Floats, helper, i64, kernel, shared
from drillkit.nav._moves import FAILED, RUN_OFF, Outcome, leap, settle, walk

LINK = 1.8  # spacings: waypoints this near are linked, which gives the lattice 12 directions
CELLS = 512  # along each side of the grid that finds waypoints; it wraps round
ROOM = 64  # waypoints, and edges, that one waypoint's turn may add
# A waypoint: its position, the direction away from the obstacle that it skirts (if any), a bit
# for each lattice direction in which it was stopped, and the waypoint before it in its cell.
AWAY, STOPPED, NEXT, COLUMNS = 3, 5, 6, 7
POINTS, EDGES = range(2)
_ROW = math.sqrt(3) / 2

Attempt = Callable[[float, float, float, float, float], Outcome] | None


class Net(NamedTuple):
    points: Floats
    edges: Array  # from, to, kind
    cells: Array  # the newest waypoint of each
    counts: Array  # of POINTS and EDGES
    spacing: float


@helper
def _attempt(world: World, motion: Attempt, points: Floats, u: int, x: float, y: float) -> Outcome:
    if motion is None:
        return walk(world, points[u, 0], points[u, 1], points[u, 2], x, y)
    return motion(points[u, 0], points[u, 1], points[u, 2], x, y)


@helper
def _cell(value: float, spacing: float) -> int:
    return math.floor(value / (LINK * spacing))


@shared
def nearest(net: Net, x: float, y: float, z: float, wide: float, deep: float, skirts: bool) -> int:
    """Return the nearest waypoint within an upright cylinder, of all or of those that skirt."""
    points, _, cells, _, spacing = net
    best, found = wide * wide, -1
    for row in range(_cell(y - wide, spacing), _cell(y + wide, spacing) + 1):
        for column in range(_cell(x - wide, spacing), _cell(x + wide, spacing) + 1):
            v = i64(cells[row & CELLS - 1, column & CELLS - 1])
            while v >= 0:
                dx, dy = points[v, 0] - x, points[v, 1] - y
                fits = (not skirts) | (points[v, AWAY] != 0) | (points[v, AWAY + 1] != 0)
                if fits & (dx * dx + dy * dy < best) & (abs(points[v, 2] - z) < deep):
                    best, found = dx * dx + dy * dy, v
                v = int(points[v, NEXT])
    return found


@helper
def add_point(net: Net, x: float, y: float, z: float, away_x: float, away_y: float) -> int:
    points, _, cells, counts, spacing = net
    row, column, v = _cell(y, spacing) & CELLS - 1, _cell(x, spacing) & CELLS - 1, counts[POINTS]
    points[v, 0], points[v, 1], points[v, 2] = x, y, z
    points[v, AWAY], points[v, AWAY + 1], points[v, STOPPED] = away_x, away_y, 0.0
    points[v, NEXT], cells[row, column] = cells[row, column], v
    counts[POINTS] += 1
    return int(v)


@helper
def _add_edge(net: Net, u: int, v: int, kind: int) -> None:
    count = net.counts[EDGES]
    net.edges[count, 0], net.edges[count, 1], net.edges[count, 2] = u, v, kind
    net.counts[EDGES] += 1


@helper
def _has_room(net: Net) -> bool:
    return bool(
        max(net.counts[POINTS] - len(net.points), net.counts[EDGES] - len(net.edges)) < -ROOM
    )


@kernel
def grow(world: World, motion: Attempt, net: Net, u: int, end: int) -> int:
    """Give waypoints their turn from `u` on, while there is room. Return the next one.

    Each tries the lattice sites around it. Where it is stopped, it leaves a waypoint that skirts
    the obstacle. Those feel their way along it in both directions, and so round corners and
    through any opening that the lattice misses.
    """
    points, spacing, radius = net.points, net.spacing, world.body.radius
    layer, pace = 0.5 * world.body.height, min(spacing, 2 * radius)
    while u < min(end, net.counts[POINTS]) and _has_room(net):
        x, y, z = points[u, 0], points[u, 1], points[u, 2]
        row = math.floor((y - points[0, 1]) / (_ROW * spacing) + 0.5)
        column = math.floor((x - points[0, 0]) / spacing - 0.5 * row + 0.5)
        for k in range(11):  # 3 x 3 sites, of which the far ones are passed over, then 2 sides
            skirts = (points[u, AWAY] != 0) | (points[u, AWAY + 1] != 0)
            to_x, to_y, to_z, stride = x, y, z, pace
            if k < 9:
                j = row + k // 3 - 1
                to_x = points[0, 0] + (column + k % 3 - 1 + 0.5 * j) * spacing
                to_y = points[0, 1] + j * _ROW * spacing
                if not 0.01 < math.hypot(to_x - x, to_y - y) / spacing < 1.3:
                    continue
                v = nearest(net, to_x, to_y, z, 0.01 * spacing, layer, k < 0)
                if v >= 0 and (skirts or v < u):
                    continue
                kind, to_x, to_y, to_z = _attempt(world, motion, points, u, to_x, to_y)
                if kind != FAILED:
                    if nearest(net, to_x, to_y, to_z, 0.1 * pace, layer, k < 0) < 0:
                        _add_edge(net, u, add_point(net, to_x, to_y, to_z, 0.0, 0.0), kind)
                    continue
                points[u, STOPPED] += 1 << k
                stride = 0.0
            if skirts == (k < 9):
                continue
            while True:
                along = stride if k == 9 else -stride
                ok, px, py, pz, away_x, away_y = settle(
                    world,
                    to_x - along * points[u, AWAY + 1],
                    to_y + along * points[u, AWAY],
                    to_z,
                    world.body.step + max(stride, radius) * world.body.grade,
                    2.2 * radius,
                )
                gone = math.hypot(px - x, py - y)
                if ok and gone < 0.1 * pace:
                    if k < 9:
                        points[u, AWAY], points[u, AWAY + 1] = away_x, away_y
                    break
                if ok:
                    wide = 0.75 * pace if k < 9 else 0.6 * min(gone, pace)
                    v = nearest(net, px, py, pz, wide, layer, k >= 0)
                    if v >= 0 and (
                        k < 9
                        or _attempt(world, motion, points, u, points[v, 0], points[v, 1])[0] >= 0
                    ):
                        break
                    kind, px, py, pz = _attempt(world, motion, points, u, px, py)
                    if kind != FAILED:
                        if nearest(net, px, py, pz, 0.05 * pace, layer, k >= 0) < 0:
                            _add_edge(net, u, add_point(net, px, py, pz, away_x, away_y), kind)
                        break
                stride *= 0.5
                if stride < 0.2 * pace:
                    break
        u += 1
    return u


@kernel
def grow_leaps(world: World, motion: Attempt, net: Net, u: int, end: int) -> int:
    """Like `grow`, but drop or jump, as short as will do, in each direction that was barred."""
    points, spacing, body = net.points, net.spacing, world.body
    flight = math.sqrt(2 / body.gravity) * (math.sqrt(body.jump) + math.sqrt(body.jump + body.drop))
    farthest = 1.3 * RUN_OFF * body.radius + body.speed * flight
    while u < end and _has_room(net):
        x, y, z = points[u, 0], points[u, 1], points[u, 2]
        skirts = (points[u, AWAY] != 0) | (points[u, AWAY + 1] != 0)
        for k in range(9):
            dx, dy = k % 3 - 1 + 0.5 * (k // 3 - 1), (k // 3 - 1) * _ROW
            if k == 4:
                dx, dy = -points[u, AWAY], -points[u, AWAY + 1]
            if not (k == 4 if skirts else body.jump > 0 and int(points[u, STOPPED]) >> k & 1):
                continue
            length = RUN_OFF * body.radius
            while length <= farthest and dx * dx + dy * dy > 0.5:
                kind, px, py, pz = _leap(world, motion, x, y, z, x + length * dx, y + length * dy)
                length += max(0.5 * body.radius, farthest / 64)
                if kind == FAILED:
                    continue
                if motion is None and abs(pz - z) < body.height:
                    walked = walk(world, x, y, z, px, py)
                    if walked[0] != FAILED and abs(walked[3] - pz) < body.step:
                        break
                v = nearest(net, px, py, pz, 0.6 * spacing, 0.5 * body.height, k < 0)
                if v >= 0:
                    other = _leap(world, motion, x, y, z, points[v, 0], points[v, 1])
                    if other[0] != FAILED and abs(other[3] - points[v, 2]) < 0.1 * body.height:
                        _add_edge(net, u, v, other[0])
                        break
                if nearest(net, px, py, pz, 0.1 * spacing, 0.5 * body.height, k < 0) < 0:
                    _add_edge(net, u, add_point(net, px, py, pz, 0.0, 0.0), kind)
                    break
        u += 1
    return u


@helper
def _leap(
    world: World, motion: Attempt, x: float, y: float, z: float, to_x: float, to_y: float
) -> Outcome:
    if motion is None:
        return leap(world, x, y, z, to_x, to_y)
    return motion(x, y, z, to_x, to_y)


@kernel
def link(world: World, motion: Attempt, net: Net, u: int, end: int) -> int:
    """Try the way from each waypoint to all that are near, while there is room for the edges."""
    points, edges, cells, counts, spacing = net
    deep = 2 * world.body.step + LINK * spacing * world.body.grade + world.body.height
    while u < end:
        x, y, z, before = points[u, 0], points[u, 1], points[u, 2], counts[EDGES]
        for k in range(9):
            row, column = _cell(y, spacing) + k // 3 - 1, _cell(x, spacing) + k % 3 - 1
            v = i64(cells[row & CELLS - 1, column & CELLS - 1])
            while v >= 0:
                dx, dy = points[v, 0] - x, points[v, 1] - y
                close = dx * dx + dy * dy < LINK * LINK * spacing * spacing
                if close & (v != u) & (abs(points[v, 2] - z) < deep):
                    kind, _, _, to_z = _attempt(
                        world, motion, points, u, points[v, 0], points[v, 1]
                    )
                    if (kind != FAILED) & (abs(to_z - points[v, 2]) < 0.1 * world.body.height):
                        if counts[EDGES] == len(edges):
                            counts[EDGES] = before
                            return u
                        _add_edge(net, u, v, kind)
                v = int(points[v, NEXT])
        u += 1
    return u
