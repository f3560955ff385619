"""Characters that plan, perceive, talk to their surroundings and act ahead."""

from drillkit._searching import SearchStatus
from drillkit.agents._anticipation import Anticipation
from drillkit.agents._chart import State, StateChart, Transition
from drillkit.agents._composites import Parallel, Selector, Sequence
from drillkit.agents._decorators import Cooldown, Invert, Repeat, Retry, Succeed, Timeout
from drillkit.agents._entity import Entity
from drillkit.agents._environment import Environment
from drillkit.agents._executor import Executor
from drillkit.agents._machine import StateMachine
from drillkit.agents._message import Message
from drillkit.agents._operator import Operator
from drillkit.agents._perception._acquire import Acquire, Glimpse
from drillkit.agents._perception._observer import Observer
from drillkit.agents._perception._picture import Picture
from drillkit.agents._perception._renderer import Renderer
from drillkit.agents._perception._sight import ExposureSight, LineOfSight, RenderedSight, Sight
from drillkit.agents._perception._target import Target
from drillkit.agents._scene import Scene
from drillkit.agents._script import Script
from drillkit.agents._search import Plan, PlanSearch, SearchLimitError
from drillkit.agents._status import Status
from drillkit.agents._tokens import ScriptError
from drillkit.agents._tree import Action, BehaviourTree, Condition, Node, Wait

__all__ = [
    "Acquire",
    "Action",
    "Anticipation",
    "BehaviourTree",
    "Condition",
    "Cooldown",
    "Entity",
    "Environment",
    "Executor",
    "ExposureSight",
    "Glimpse",
    "Invert",
    "LineOfSight",
    "Message",
    "Node",
    "Observer",
    "Operator",
    "Parallel",
    "Picture",
    "Plan",
    "PlanSearch",
    "RenderedSight",
    "Renderer",
    "Repeat",
    "Retry",
    "Scene",
    "Script",
    "ScriptError",
    "SearchLimitError",
    "SearchStatus",
    "Selector",
    "Sequence",
    "Sight",
    "State",
    "StateChart",
    "StateMachine",
    "Status",
    "Succeed",
    "Target",
    "Timeout",
    "Transition",
    "Wait",
]
