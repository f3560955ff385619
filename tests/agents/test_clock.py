"""What every part that takes a `dt` has in common."""

import numpy as np
import pytest

from drillkit.agents import (
    BehaviourTree,
    Environment,
    Executor,
    Operator,
    Script,
    StateChart,
    StateMachine,
    Status,
    Wait,
)

SCRIPT = Script({"Fed": False}, [Operator("Eat", effects={"Fed": True})], {"Fed": {"Fed": True}})


@pytest.mark.parametrize(
    ("make", "method", "clock"),
    [
        (lambda: StateMachine(StateChart(["a"], [])), "update", "elapsed"),
        (lambda: BehaviourTree(Wait(1)), "update", "time"),
        (lambda: Executor(SCRIPT, {"Eat": lambda me, dt: Status.RUNNING}), "update", "elapsed"),
        (Environment, "step", "time"),
    ],
)
def test_an_engines_32_bit_frames_do_not_coarsen_the_clock(make, method, clock):
    part = make()
    for dt in (2**20, 2**-6):  # a frame, twelve days in
        getattr(part, method)(np.float32(dt))
    assert float(getattr(part, clock)) == 2**20 + 2**-6
