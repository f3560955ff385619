"""Working out a learner from their stored attempts.

Mastery is never stored, only derived. So no attempt can count twice, two sessions at once cannot
overwrite each other, and a new calibration applies to earlier play too.
"""

import threading
from collections import OrderedDict
from collections.abc import Set
from typing import Any

from drillkit.app._journal import loads
from drillkit.lms import LearnerId
from drillkit.tutor import Attempt, Learner, LearnerModel

REMEMBERED = 2048  # learners

_Checkpoint = tuple[list[str], dict[str, Any] | None]  # attempts, and the state after them


class Learners:
    """Remembers how far each recent learner was worked out, and goes on from there."""

    def __init__(self) -> None:
        self._checkpoints: OrderedDict[object, _Checkpoint] = OrderedDict()
        self._lock = threading.Lock()

    def after(
        self, model: LearnerModel, who: LearnerId, summaries: list[str], holds: Set[str]
    ) -> Learner:
        """Return a learner who came with `holds`, and has played these attempts in order."""
        held = tuple(name for name in model.drill.objectives if name in holds)
        settled, last = summaries[:-1], summaries[-1:]  # the last may still be open, and change
        with self._lock:
            known, state = self._checkpoints.pop((model, who, held), ([], None))
        if settled[: len(known)] != known:
            known, state = [], None
        learner = model.learner(state=state)
        for objective in held if state is None else ():
            learner.hold(objective)
        _record(learner, settled[len(known) :])
        with self._lock:
            self._checkpoints[model, who, held] = (settled, learner.state())
            if len(self._checkpoints) > REMEMBERED:
                self._checkpoints.popitem(last=False)
        _record(learner, last)
        return learner


def _record(learner: Learner, summaries: list[str]) -> None:
    for summary in summaries:
        learner.record_attempt(Attempt.from_dict(loads(summary)))
