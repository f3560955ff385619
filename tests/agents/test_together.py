"""A night in a museum, with every part of the package, as the docs describe them."""

import pytest

from drillkit import Event
from drillkit.agents import (
    Anticipation,
    Environment,
    Executor,
    ExposureSight,
    Observer,
    Scene,
    Script,
    StateChart,
    StateMachine,
    Status,
    Target,
    Transition,
)
from drillkit.learn import train
from drillkit.nav import Level

GUARD = Script.parse("""NPC Guard [
  WorldState [ Likely(false), Sees(false), InHall(false), Caught(false) ]
  operator GoToHall preconds [ Likely(true) ] effects [ InHall(true) ]
  operator Arrest preconds [ InHall(true), Sees(true) ] interrupts [ Sees(false) ]
    effects [ Caught(true) ]
  Goals [ InHall(1, true), Caught(2, true) ]
]""")
THIEF = StateChart(
    ["outside", "stealing", "gone", "held"],
    [
        Transition("outside", "stealing", on="break in"),
        Transition("stealing", "held", on="halt"),
        Transition("stealing", "gone", after=30),
    ],
)


def night(dt, model):
    """Return how the thief ends, and the traffic."""
    log, stream = [], model.stream()
    world = Environment(record=lambda event: (log.append(event), stream.observe(event)))
    guard, dog = world.add("guard", "guard", (0.5, 0.5)), world.add("dog", "dog", (3.5, 0.5))
    thief, plot = world.add("thief", "thief", (4.5, 2.5)), StateMachine(THIEF)
    for type in THIEF.events:
        thief.on(type, lambda message: plot.send(message.type))

    def go(me, dt):
        guard.position = (0.5, 0.5 + min(me.elapsed, 2))
        return me.elapsed >= 2 or Status.RUNNING

    def arrest(me, dt):
        return bool(guard.send("halt", kind="thief", range=5, limit=1))

    def burglary(director):
        yield 10
        dog.send("bark", kind="guard")
        yield 3
        director.send("break in", to=thief)

    mind = Executor(GUARD, {"GoToHall": go, "Arrest": arrest})
    danger = Anticipation(stream, "break in", within=5).to_fact(mind.facts, "Likely")
    eyes = Observer("guard", ExposureSight(Level.from_tiles([".....", ".####", "....."])))
    Scene(world, burglary, cast=[thief])
    while world.time < 50:
        world.step(dt)
        plot.update(dt)
        danger.update(now=world.time)
        inside = [Target(thief.id, thief.position)] if plot.state == "stealing" else []
        mind.facts["Sees"] = bool(eyes.watch(guard.position, inside, dt))
        mind.goal = "Caught" if mind.facts["Sees"] else "InHall"
        mind.update(dt)
    return plot.state, log


@pytest.mark.parametrize("dt", [0.1, 0.5])
def test_a_guard_who_has_learnt_from_the_traffic_is_there_in_time(dt):
    quiet = train({"0": [Event(t, "tick") for t in range(0, 500, 50)]}, kind="counts")
    end, log = night(dt, quiet)
    assert end == "gone"
    assert [(event.time, event.type) for event in log] == [(10, "bark"), (13, "break in")]
    end, log = night(dt, train({str(n): log for n in range(40)}, kind="counts"))
    assert end == "held"
    assert (log[-1].type, log[-1].actor, log[-1].target) == ("halt", "guard", "thief")
