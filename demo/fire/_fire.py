"""A fire, its smoke, and what puts it out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from drillkit.agents import Target
from drillkit.demo.fire._building import Point, drift

AGENT_FOR = {"paper": "water", "electrical": "co2", "oil": "chemical"}
GROWTH = 0.013  # of full size, each second, at a spread of 1
SMOKE_SPEED = 0.7  # metres a second, at a spread of 1
THICKENING = 10.0  # metres behind its edge at which smoke is thickest


@dataclass
class Fire:
    id: str
    fuel: str
    position: Point
    size: float = 0.4  # from 0, which is out, to 1
    reach: float = 2.0  # metres that its smoke has travelled

    @property
    def burning(self) -> bool:
        return self.size > 0

    @property
    def radius(self) -> float:
        """How near a person can come unhurt."""
        return 0.7 + 0.7 * self.size

    def step(self, dt: float, spread: float) -> None:
        if self.burning:
            self.size = min(1.0, self.size + GROWTH * spread * dt)
            self.reach += SMOKE_SPEED * spread * dt
        else:
            self.reach = max(0.0, self.reach - 2 * dt)

    def smoke(self) -> NDArray[np.float64]:
        """Return the thickness of its smoke on each tile, from 0 to 1."""
        return np.clip((self.reach - drift(self.position)) / THICKENING, 0, 1)

    def target(self) -> Target:
        """Return what an onlooker might see of it."""
        height, width = 0.8 + self.size, 0.3 + self.size
        return Target(self.id, self.position, height=height, width=width, shape="blob", contrast=3)
