"""Characters that plan, perceive, talk to their surroundings and act ahead."""

from drillkit.agents._chart import State, StateChart, Transition
from drillkit.agents._entity import Entity
from drillkit.agents._environment import Environment
from drillkit.agents._machine import StateMachine
from drillkit.agents._message import Message
from drillkit.agents._scene import Scene

__all__ = [
    "Entity",
    "Environment",
    "Message",
    "Scene",
    "State",
    "StateChart",
    "StateMachine",
    "Transition",
]
