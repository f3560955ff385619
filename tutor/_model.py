"""The learner model: a drill, with what is believed of its learners before they play."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Self

from drillkit._files import FileFormat, StrPath
from drillkit.tutor._attempt import restoring
from drillkit.tutor._drill import Drill
from drillkit.tutor._learner import Learner
from drillkit.tutor._prior import Layout, Prior

FILE = FileFormat("calibration", 1)


class LearnerModel:
    """A Bayesian model of a drill's learners, which needs no data to start from.

    >>> drill = Drill.parse('''
    ... format = 1
    ... id = "https://example.org/drills/darts"
    ... knobs.distance = { min = 1, max = 5 }
    ... objectives.hit = {}
    ... ''')
    >>> learner = LearnerModel(drill).learner()
    >>> first = learner.next_scenario().knobs
    >>> learner.record("hit", 1.0, knobs=first)
    >>> learner.next_scenario().knobs["distance"] > first["distance"]
    True
    """

    def __init__(self, drill: Drill) -> None:
        self._layout = Layout(drill, Prior())

    @property
    def drill(self) -> Drill:
        return self._layout.drill

    def learner(self, *, state: Mapping[str, Any] | None = None) -> Learner:
        """Return a new learner, or restore one, even if the drill has been edited since."""
        return Learner(self._layout, state)

    def _with_drill(self, drill: Drill) -> Self:
        """Return the same calibration for another version of the drill."""
        model = type(self)(drill)
        model._layout = Layout(drill, self._layout.prior)
        return model

    def save(self, path: StrPath) -> None:
        """Write the model, with its drill, as a calibration file."""
        FILE.write(path, {"drill": self.drill.text, "prior": asdict(self._layout.prior)})

    @classmethod
    def load(cls, path: StrPath, *, drill: Drill | None = None) -> Self:
        """Read a calibration file, for the drill that it holds or for an edited one."""
        content = FILE.read(path).content
        with restoring("calibration file"):
            model = cls(drill or Drill.parse(content["drill"], path=path))
            model._layout = Layout(model.drill, Prior(**content["prior"]))
        return model
