"""A* over a graph's arrays, guided by distances to landmarks."""

import math
from typing import NamedTuple

import numpy as np

from drillkit.nav._jit import Array, Floats, i64, kernel

LANDMARKS = 16
APART = 1e30  # the distance to a landmark that no edges lead to
HASTE = 1.001  # the estimate's weight: it settles the lattice's many ties toward the goal
NODE_BITS = 24
COST, ESTIMATE, PARENT, MARK = range(4)  # what a search notes of each waypoint
SEARCH, QUEUED, START, GOAL = range(4)  # and of itself
UNFINISHED, FOUND, IMPOSSIBLE = range(3)


class Notes(NamedTuple):
    """Working space for one search at a time. Marks tell this search's rows from older ones."""

    nodes: Floats
    heap: Array
    state: Array

    @classmethod
    def make(cls, waypoints: int, edges: int) -> "Notes":
        return cls(np.zeros((waypoints, 4)), np.empty(edges + 2, np.int64), np.zeros(4, np.int64))


@kernel
def expand(
    points: Floats,
    first: Array,
    targets: Array,
    costs: Array,
    marks: Array,
    nodes: Floats,
    heap: Array,
    state: Array,
    budget: int,
) -> int:
    """Go on with a search for up to `budget` waypoints. It begins anew if QUEUED is negative.

    With a GOAL of -1 it finds the cost of every waypoint.
    """
    goal, size, mask = state[GOAL], state[QUEUED], (1 << NODE_BITS) - 1
    if size < 0:
        state[SEARCH] += 2
        u = heap[0] = state[START]
        nodes[u, COST], nodes[u, PARENT], nodes[u, MARK], size = 0.0, -1.0, state[SEARCH], 1
    seen, done = float(state[SEARCH]), state[SEARCH] + 1.0
    while size and budget:
        u = heap[0] & mask
        size -= 1
        key, at = heap[size], 0
        while 2 * at + 1 < size:
            child = 2 * at + 1
            child += heap[child + 1] < heap[child]
            if key <= heap[child]:
                break
            heap[at], at = heap[child], child
        heap[at] = key
        if nodes[u, MARK] == done:
            continue
        if u == goal:
            return FOUND
        nodes[u, MARK], budget = done, budget - 1
        for edge in range(first[u], first[u + 1]):
            v, cost = i64(targets[edge]), nodes[u, COST] + costs[edge]
            if nodes[v, MARK] < seen:
                estimate = 0.0
                if goal >= 0:
                    bound = np.float32(0)
                    for k in range(LANDMARKS):
                        bound = max(bound, abs(marks[v, k] - marks[goal, k]))
                    if bound > APART / 2:
                        return IMPOSSIBLE
                    dx, dy = points[v, 0] - points[goal, 0], points[v, 1] - points[goal, 1]
                    estimate = HASTE * max(float(bound), math.sqrt(dx * dx + dy * dy))
                nodes[v, COST], nodes[v, ESTIMATE], nodes[v, MARK] = np.inf, estimate, seen
            if (cost < nodes[v, COST]) & (nodes[v, MARK] == seen):
                nodes[v, COST], nodes[v, PARENT] = cost, u
                # Positive floats sort as their bits do, and the lowest bits can hold the waypoint.
                key = np.float64(cost + nodes[v, ESTIMATE]).view(np.int64) & ~mask | v
                at = size
                while at and key < heap[(at - 1) >> 1]:
                    heap[at], at = heap[(at - 1) >> 1], (at - 1) >> 1
                heap[at], size = key, size + 1
    state[QUEUED] = size
    return UNFINISHED if size else IMPOSSIBLE


def landmarks(points: Floats, first: Array, targets: Array, costs: Array) -> Array:
    """Return each waypoint's distance to a few far-flung ones. Every edge must have its reverse."""
    marks = np.zeros((len(points), LANDMARKS), np.float32)
    nodes, heap, state = Notes.make(len(points), len(targets))
    nearest, source = np.full(len(points), APART), 0
    for k in range(-1, LANDMARKS):  # the first round only finds a far corner
        state[QUEUED], state[START], state[GOAL] = -1, source, -1
        expand(points, first, targets, costs, marks, nodes, heap, state, -1)
        distances = np.where(nodes[:, MARK] > state[SEARCH], nodes[:, COST], APART)
        marks[:, k] = distances
        nearest = distances if k <= 0 else np.minimum(nearest, distances)
        unreached = np.flatnonzero(nearest == APART)
        if len(unreached) * LANDMARKS > len(points) * (k + 1):
            source = int(unreached[len(unreached) // 2])
        else:
            source = int(np.argmax(nearest * (nearest < APART)))
    return marks
