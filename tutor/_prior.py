"""What is believed of a learner before they play, laid out as one Gaussian."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from drillkit.tutor._drill import Drill
from drillkit.tutor._knob import read_knobs
from drillkit.tutor._values import Value

Array = NDArray[np.float64]

OVERALL, PACE = 0, 1  # where these stand in the state; objectives follow, then knobs


@dataclass(frozen=True)
class Prior:
    """A population of learners. All values are in log-odds of success."""

    ability: float = 0.7  # the mean, with every knob at its middle
    overall_sd: float = 0.8  # the spread in ability that all objectives share
    objective_sd: float = 0.7  # the further spread within one objective
    pace: float = 0.04  # the mean gain from one response
    pace_sd: float = 0.05
    slowing: float = 0.97  # what is left of the pace after a response to every objective
    drift_sd: float = 0.05  # other change in ability from one response to the next
    item_sd: float = 0.6  # the spread in difficulty between items
    chosen_span: float = 10.0  # what the chosen knobs cost together, from easiest to hardest
    most_span: float = 5.0  # the most that one of them is taken to cost
    given_span: float = 1.4  # what one given knob costs
    span_error: float = 0.4  # the doubt about a knob's cost, as a share of it


class Layout:
    """Where a drill's objectives and knobs stand in a learner's state, and their prior."""

    def __init__(self, drill: Drill, prior: Prior) -> None:
        self.drill, self.prior = drill, prior
        self.objectives = {name: 2 + i for i, name in enumerate(drill.objectives)}
        self.knobs = {name: 2 + len(self.objectives) + i for i, name in enumerate(drill.knobs)}
        self.names = ["overall", "pace"]
        self.names += [f"objective:{name}" for name in self.objectives]
        self.names += [f"knob:{name}" for name in self.knobs]
        self.abilities = slice(2, 2 + len(self.objectives))
        self.costs = slice(2 + len(self.objectives), None)
        self.shared = np.array([OVERALL, *self.knobs.values()])
        self.affecting = {
            objective: [
                name
                for name, knob in drill.knobs.items()
                if knob.affects is None or objective in knob.affects
            ]
            for objective in self.objectives
        }
        spans = [self._span(name) for name in self.knobs]
        own = len(self.objectives)
        self.mean = np.array([prior.ability, prior.pace, *[0.0] * own, *spans])
        spreads = [prior.overall_sd, prior.pace_sd, *[prior.objective_sd] * own]
        self.variance = np.square([*spreads, *(prior.span_error * span for span in spans)])
        self.references = np.array(
            [
                self.features(name, read_knobs(drill.knobs, objective.mastery.at))
                for name, objective in drill.objectives.items()
            ]
        )
        standards = [objective.mastery for objective in drill.objectives.values()]
        self.success = np.array([each.success for each in standards])
        self.margins = np.array([NormalDist().inv_cdf(each.confidence) for each in standards])

    def _span(self, name: str) -> float:
        """Share the cost of the chosen knobs among those that affect one objective."""
        knobs, prior = self.drill.knobs, self.prior
        if knobs[name].given:
            return prior.given_span
        groups = (names for names in self.affecting.values() if name in names)
        rivals = max((sum(not knobs[each].given for each in names) for names in groups), default=1)
        return min(prior.most_span, prior.chosen_span / rivals)

    def features(self, objective: str, knobs: Mapping[str, Value]) -> Array:
        """Return the vector whose product with a state is the log-odds of success."""
        features = np.zeros(len(self.names))
        features[OVERALL] = features[self.objectives[objective]] = 1
        for name in self.affecting[objective]:
            knob = self.drill.knobs[name]
            features[self.knobs[name]] = 0.5 - knob._position(knobs.get(name, knob.default))
        return features
