"""The networks as they run in a game. `_nets` holds the same sums in torch."""

import math
from typing import Any

import numpy as np

from drillkit.learn._neural._features import entity_rows, pair_row, take_in
from drillkit.learn._neural._jit import helper, i64, kernel
from drillkit.learn._neural._layout import (
    CAST,
    CLASS,
    DENSE,
    ENTITY_ROWS,
    GROUPS,
    MEMBERS,
    SUMMARY,
    TRACKED,
    UNITS,
    WIDTH,
)

f32 = np.float32
FLOOR = 1e-9  # every class keeps this much chance
BIAS_RATE = f32(4)  # how much faster than a weight a bias learns
RETURN = f32(5e-4)  # the share of what a stream has learned that each event undoes


@kernel
def tanh(x: Any) -> Any:
    """Return tanh within 3e-7: Lambert's continued fraction at x / 2, then the doubling rule."""
    y = min(max(x, f32(-9)), f32(9)) * f32(0.5)
    z = y * y
    top = y * (f32(135135) + z * (f32(17325) + z * (f32(378) + z)))
    bottom = f32(135135) + z * (f32(62370) + z * (f32(3150) + z * f32(28)))
    return f32(2) * top * bottom / (top * top + bottom * bottom)


@helper
def _sigmoid(x: Any) -> Any:
    return f32(0.5) + f32(0.5) * tanh(f32(0.5) * x)


@kernel
def add_product(out: Any, width: int, x: Any, start: int, w: Any, first: int, count: int) -> None:
    """Add x[start:][:count] @ w[first:][:count] to `out`. The count is a multiple of 4."""
    for step in range(count // 4):
        at, row = np.uint64(start + 4 * step), np.uint64(first + 4 * step)
        one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
        a, b, c, d = x[at], x[at + one], x[at + two], x[at + three]
        if max(a, b, c, d) > 1e-4 or min(a, b, c, d) < 0:
            for j in range(width):
                out[j] += (
                    a * w[row, j]
                    + b * w[row + one, j]
                    + c * w[row + two, j]
                    + d * w[row + three, j]
                )


@helper
def advance(s: Any, scale: Any, net: Any, table: Any) -> None:
    """Take in `s.event`, and bring `s.summary` up to date."""
    take_in(s, scale)
    for j in range(WIDTH):
        s.summary[j] = net.dense_bias[j]
    for each in range(s.used):
        row, weight = np.uint32(s.rows[each]), s.weights[each]
        if weight:
            for j in range(WIDTH):
                s.summary[j] += weight * table[row, j]
    add_product(s.summary, WIDTH, s.dense, 0, net.dense, 0, DENSE)
    for j in range(WIDTH):
        s.summary[j] = max(s.summary[j], f32(0))
    for member in range(MEMBERS):
        at = member * UNITS
        for j in range(4 * UNITS):
            s.gates[j] = net.lstm_bias[member, j]
        add_product(s.gates, 4 * UNITS, s.summary, at, net.lstm[member], 0, UNITS)
        add_product(s.gates, 4 * UNITS, s.summary, WIDTH + at, net.lstm[member], UNITS, UNITS)
        for j in range(UNITS):
            cell = _sigmoid(s.gates[UNITS + j]) * s.cells[at + j]
            cell += _sigmoid(s.gates[j]) * tanh(s.gates[2 * UNITS + j])
            s.cells[at + j] = cell
            s.summary[WIDTH + at + j] = _sigmoid(s.gates[3 * UNITS + j]) * tanh(cell)


@kernel
def observe(states: Any, scales: Any, nets: Any, table: Any, out: Any) -> float:
    """Take in the state's event and forecast the next. Return the chance that its class had."""
    s, net, classes = states[0], nets[0], len(out)
    chance = s.chances[max(0, int(s.event[CLASS]))]
    advance(s, scales[0], net, table)
    top, total = -math.inf, 0.0
    for code in range(classes):
        logit = out[code, SUMMARY]
        for j in range(SUMMARY):
            logit += out[code, j] * s.summary[j]
        if code < TRACKED - 1:
            for group in range(GROUPS):
                logit += net.gains[group] * s.dense[group * TRACKED + code]
        s.chances[code] = logit
        top = max(top, logit)
    for code in range(classes):
        s.chances[code] = np.exp(f32(s.chances[code] - top))
        total += s.chances[code]
    for code in range(classes):
        s.chances[code] = s.chances[code] * ((1 - FLOOR * classes) / total) + FLOOR
    return float(chance)


@kernel
def learn(states: Any, out: Any, trained: Any, rate: float) -> None:
    """Take a step of gradient descent on the output layer, toward the state's event."""
    s = states[0]
    size = f32(1 + BIAS_RATE)
    for j in range(SUMMARY):
        size += s.summary[j] * s.summary[j]
    for code in range(len(out)):
        step = f32(rate * ((code == s.event[CLASS]) - s.chances[code]) / size)
        for j in range(SUMMARY):
            out[code, j] += step * s.summary[j] + RETURN * (trained[code, j] - out[code, j])
        out[code, SUMMARY] += step * BIAS_RATE + RETURN * (
            trained[code, SUMMARY] - out[code, SUMMARY]
        )


@kernel
def shortlist(states: Any, scales: Any, actor: int, rows: Any) -> int:
    """Describe the latest entities, each with its relation to an actor. Return how many."""
    s = states[0]
    count = min(s.present, len(rows))
    for rank in range(count):
        slot = i64(s.order[rank])
        size = entity_rows(s, scales[0], slot + 2 * CAST * s.name[slot], 0.0, rows[rank])
        rows[rank, ENTITY_ROWS] = size + pair_row(s, actor, slot)
    return int(count)


@kernel
def table_sizes(states: Any, scales: Any) -> tuple[int, int]:
    s = states[0]
    take_in(s, scales[0])
    rows = np.empty(ENTITY_ROWS, np.int16)
    return int(s.table_size), entity_rows(s, scales[0], i64(CAST), 0.0, rows)
