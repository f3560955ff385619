"""A guard's patrol past a hider, judged by Embree's rays and not by drillkit's."""

from itertools import count, cycle, product

import numpy as np
import trimesh
from trimesh.ray.ray_pyembree import RayMeshIntersector

from drillkit.demo.hider import Hider
from drillkit.nav import Level, Tactics, Walker, explore

DT, PACE, FOV = 0.1, 1.5, 120  # seconds, the guard's units a second, and degrees
BEAT = [(41.4, 10, -2.9), (0, 10, -20)]  # in the dungeon, from the round room to the crossing


class Witness:
    """Tells whether any of 15 points of a body shows, on a level with Y up."""

    def __init__(self, level, walker):
        self.centre, self.walker = level.bounds.mean(axis=0), walker
        self.mesh = trimesh.Trimesh(level.vertices - self.centre, level.faces, process=False)
        self.rays = RayMeshIntersector(self.mesh)

    def clear(self, eyes, points):
        eyes, points = np.broadcast_arrays(eyes - self.centre, points - self.centre)
        shape, eyes, ways = eyes.shape[:-1], eyes.reshape(-1, 3), (points - eyes).reshape(-1, 3)
        hit = self.rays.intersects_first(eyes, ways)
        normals = self.mesh.face_normals[hit]
        depth = ((self.mesh.triangles[hit, 0] - eyes) * normals).sum(axis=1)
        with np.errstate(all="ignore"):
            return ((hit < 0) | (depth / (ways * normals).sum(axis=1) > 1)).reshape(shape)

    def sees(self, lookers, bodies, height=None):
        lookers, bodies = np.broadcast_arrays(np.atleast_2d(lookers), np.atleast_2d(bodies))
        up, walker = np.array([0, 1.0, 0]), self.walker
        side = np.cross(bodies - lookers, up)
        side *= 0.7 * walker.radius / (np.linalg.norm(side, axis=1, keepdims=True) + 1e-9)
        heights = np.linspace(0.45, 0.98, 5) * (height or walker.height)
        points = [bodies + h * up + k * side for h in heights for k in (-1, 0, 1)]
        return self.clear(lookers + walker.height * 8 / 9 * up, np.array(points)).any(axis=0)


def blocks(seed=0):
    """Return the tactics of a square of 16 uneven blocks."""
    random, tiles = np.random.default_rng(seed), np.zeros((24, 24), bool)
    for x, y in product(range(2, 22, 6), repeat=2):
        tiles[x + random.integers(2) : x + 3, y : y + 2 + random.integers(2)] = True
    level = Level.from_tiles(tiles)
    return Tactics(explore(level, [(0.5, 0.5)]), level)


def dungeon(path):
    level = Level.load(path)
    return Tactics(explore(level, [(41.4, 10, -2.9)], Walker(0.6, 2, 0.9, 45)), level)


def tour(graph, random, frames, beat):
    """Return a position for each frame of a walk along a beat, or else to and fro at random."""
    stops = cycle(beat) if beat else (random.choice(graph.positions) for _ in count())
    line, gone = [next(stops)], [0]
    while gone[-1] < frames * DT * PACE:
        if route := graph.route(line[-1], next(stops)):
            line += list(route.points[1:])
            gone = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
    at = np.arange(frames) * DT * PACE
    return np.column_stack([np.interp(at, gone, axis) for axis in np.array(line).T])


def chase(tactics, witness, seed, seconds, beat=None, **options):
    """Return which frames show the hider, which show one who stays put, and the hider's track.

    Both start at one hidden spot, which is on any beat. The guard sees any distance ahead.
    """
    graph, random, frames = tactics.graph, np.random.default_rng(seed), round(seconds / DT)
    guard = tour(graph, random, frames + 1, beat)
    facing, guard = np.diff(guard, axis=0)[:, ::2], guard[:-1]
    spots = graph.positions[~witness.sees(guard[0], graph.positions)]
    if beat:
        spots = spots[np.linalg.norm(spots[:, None] - guard[::10], axis=2).min(axis=1) < 3]
    start = random.choice(spots)
    hider, track = Hider(tactics, start, **options), []
    for position in guard:
        hider.update(DT, position)
        track.append(hider.position)

    def shown(bodies):
        off = (bodies - guard)[:, ::2]
        sizes = np.linalg.norm(off, axis=1) * np.linalg.norm(facing, axis=1)
        ahead = (off * facing).sum(axis=1) >= np.cos(np.radians(FOV / 2)) * sizes
        return ahead & witness.sees(guard, bodies)

    return shown(np.array(track)), shown(start), np.array(track)


def between_waypoints(graph, size):
    random = np.random.default_rng(1)
    ends = graph.positions[random.choice(graph.edges, size)]
    return ends[:, 0] + random.random((size, 1)) * (ends[:, 1] - ends[:, 0])
