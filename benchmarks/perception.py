"""The three sights on the two classic mistakes of line of sight, and what a look costs."""

import time

import trimesh

from drillkit.agents import ExposureSight, LineOfSight, RenderedSight, Target
from drillkit.nav import Level

# The figure's range, and the bottom and top of a screen that stands a metre before it.
SCENES = {
    "in the open, 20 m": (20, None),
    "head behind a branch, 20 m": (20, (1.55, 1.9)),
    "in the open, 500 m": (500, None),
    "top of the head, 500 m": (500, (0, 1.72)),
    "top of the head, 100 m": (100, (0, 1.72)),
}


def level(distance, screen):
    boxes = [[(-50, -1, -1000), (2000, 0, 1000)]]
    if screen:
        boxes.append([(distance - 1, screen[0], -5), (distance - 0.9, screen[1], 5)])
    mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=box) for box in boxes])
    return Level(mesh.vertices, mesh.faces)


def microseconds(sight, target):
    start = time.process_time()
    for _ in range(100):
        sight.look((0, 0), target)
    return (time.process_time() - start) * 1e4


def main():
    kinds = LineOfSight, ExposureSight, RenderedSight
    print(f"{'chance within 10 s (CPU us a look)':36}", *(f"{k.__name__:>15}" for k in kinds))
    for name, (distance, screen) in SCENES.items():
        target, cells = Target("figure", (distance, 0)), []
        for kind in kinds:
            sight = kind(level(distance, screen))
            chance = sight.look((0, 0), target).within(10)
            cost = min(microseconds(sight, target) for _ in range(5))
            cells.append(f"{chance:.3f} ({cost:.0f})".rjust(15))
        print(f"{name:36}", *cells)


if __name__ == "__main__":
    main()
