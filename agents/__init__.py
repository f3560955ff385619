"""Characters that plan, perceive, talk to their surroundings and act ahead."""

from drillkit.agents._chart import State, StateChart, Transition
from drillkit.agents._entity import Entity
from drillkit.agents._environment import Environment
from drillkit.agents._machine import StateMachine
from drillkit.agents._message import Message
from drillkit.agents._perception._acquire import Acquire, Glimpse
from drillkit.agents._perception._observer import Observer
from drillkit.agents._perception._picture import Picture
from drillkit.agents._perception._renderer import Renderer
from drillkit.agents._perception._sight import ExposureSight, LineOfSight, RenderedSight, Sight
from drillkit.agents._perception._target import Target
from drillkit.agents._scene import Scene

__all__ = [
    "Acquire",
    "Entity",
    "Environment",
    "ExposureSight",
    "Glimpse",
    "LineOfSight",
    "Message",
    "Observer",
    "Picture",
    "RenderedSight",
    "Renderer",
    "Scene",
    "Sight",
    "State",
    "StateChart",
    "StateMachine",
    "Target",
    "Transition",
]
