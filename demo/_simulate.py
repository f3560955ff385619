"""Simulated trainees who play the kitchen fire at the difficulty that the tutor sets."""

import math
import random
from collections.abc import Iterator, Mapping
from typing import Any

from drillkit import Event
from drillkit.tutor import Drill, LearnerModel

SESSIONS = 2  # for each trainee
ROUNDS = 6  # in each session


def simulate(drill: Drill, trainees: int, *, seed: int) -> Iterator[tuple[str, str, Event]]:
    """Yield the learner, the session and the event, for all that a simulated class does."""
    rng, model = random.Random(seed), LearnerModel(drill)
    for number in range(1, trainees + 1):
        name, learner = f"sim{number:02}", model.learner()
        skill, pace = rng.gauss(0.0, 1.2), rng.uniform(0.0, 0.25)
        for session in range(1, SESSIONS + 1):
            start = 0.0
            for _ in range(ROUNDS):
                knobs = learner.next_scenario(given={"night": int(rng.random() < 0.3)}).knobs
                events = _round(rng, skill, knobs, start)
                yield from ((name, f"{name}-{session}", event) for event in events)
                learner.record_attempt(drill.assess(events)[0])
                skill += pace
                start = events[-1].time + 5


def _round(rng: random.Random, skill: float, knobs: Mapping[str, Any], start: float) -> list[Event]:
    events = [Event(start, "round_start", data=knobs)]
    margin = skill - 1.5 * (knobs["spread"] - 1) - 0.5 * knobs["night"]

    def manages(ease: float) -> bool:
        return rng.random() < 1 / (1 + math.exp(-margin - ease))

    def do(what: str, seconds: float, target: str | None = None, **data: object) -> None:
        time = round(events[-1].time + seconds * rng.uniform(0.7, 1.3), 2)
        events.append(Event(time, what, target=target, data=data))

    do("smoke", 3)
    do("alarm", 5 if manages(0.5) else 16)
    if manages(1.5):
        do("radio", 6, to="command" if manages(1.0) else "reception")
    for number in range(1, knobs["fires"] + 1):
        fire = f"fire{number}"
        do("pull_pin", 4, fire)
        if manages(1.5):
            do("aim", 2, fire)
        distance = round(rng.uniform(1.6, 2.9) if manages(1.5) else rng.uniform(0.5, 1.4), 1)
        if not manages(4.0):
            do("spray", 2, fire, medium="water", distance=distance)
        do("spray", 2, fire, medium="wet_chemical", distance=distance)
        do("fire_out", 5, fire)
    do("round_end", 2)
    return events
