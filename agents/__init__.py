"""Characters that plan, perceive, talk to their surroundings and act ahead."""

from drillkit.agents._chart import State, StateChart, Transition
from drillkit.agents._machine import StateMachine

__all__ = ["State", "StateChart", "StateMachine", "Transition"]
