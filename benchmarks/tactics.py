"""Cover by rays and from the stored table, judged by Embree, and the hider.

    python dev.py bench tactics [sight] [hider]

It needs the public levels.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from drillkit.nav import Level, Tactics, Walker, explore
from tests.support.chase import BEAT, Witness, between_waypoints, blocks, chase, dungeon
from tests.support.outside import DATA

LEVELS = DATA / "levels"
THREATS = 40
SEEDS = range(100, 130)  # the hider was tuned on 0 to 29


def timed(ask, threats):
    """Return the answers, and the milliseconds of CPU for each."""
    ask(threats[0])
    began = time.process_time()
    answers = np.array([ask(each) for each in threats])
    return answers, 1000 * (time.process_time() - began) / len(threats)


def sight():
    for name in ("dungeon.obj", "nav_test.obj", "dive_level.glb", "zdm2.glb"):
        level = Level.load(LEVELS / name)
        known = json.loads((LEVELS / name).with_suffix(".recast.json").read_text())
        walker = Walker(*(known["agent"][key] for key in ("radius", "height", "max_climb")))
        graph = explore(level, [known["seed"]], walker)
        tactics, witness = Tactics(graph, level), Witness(level, walker)
        threats = between_waypoints(graph, THREATS)
        seen = np.array([witness.sees(each, graph.positions) for each in threats])
        tactics.hidden(threats[0])
        began = time.process_time()
        tactics.precompute()
        took = time.process_time() - began
        with tempfile.TemporaryDirectory() as folder:
            tactics.save(path := Path(folder, "graph"))
            stored, size = Tactics.load(path), path.stat().st_size
        print(f"{name}: {len(graph):,} waypoints, rated in {took:.1f} s, {size / 1e6:.1f} MB")
        for label, each in (("rays", tactics), ("table", stored)):
            hidden, ms = timed(each.hidden, threats)
            cover = timed(lambda threat, each=each: each.cover(threat, threat), threats)[1]
            print(
                f"  {label}: {(hidden & seen).sum() / hidden.sum():.2%} of its cover shows, finds "
                f"{(hidden & ~seen).sum() / (~seen).sum():.0%} of all; hidden {ms:.2f} ms, "
                f"cover {cover:.2f} ms"
            )


def hider():
    halls = dungeon(LEVELS / "dungeon.obj")
    for name, tactics, beat in [
        ("dungeon.obj, patrol", halls, BEAT),
        ("dungeon.obj, roaming", halls, None),
        ("blocks, roaming", blocks(1), None),
    ]:
        witness = Witness(tactics.level, tactics.graph.walker)
        runs = np.array([chase(tactics, witness, seed, 90, beat)[:2] for seed in SEEDS])
        for label, shown in zip(("hider", "stays put"), runs.swapaxes(0, 1), strict=True):
            never = (~shown.any(axis=1)).sum()
            print(f"{name}, {label}: seen in {shown.mean():.2%} of frames, never in {never} runs")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("sight", "hider"):
        {"sight": sight, "hider": hider}[part]()
