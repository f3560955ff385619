"""Choosing the knobs that give a learner the drill's target chance of success."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from drillkit.tutor._belief import Belief, expected_chance
from drillkit.tutor._prior import OVERALL
from drillkit.tutor._values import Value

_DIAL = np.linspace(0, 1, 201)


@dataclass(frozen=True, slots=True)
class Scenario:
    """What a learner should play next."""

    knobs: Mapping[str, Value]  # every knob of the drill
    objective: str  # the one to practise
    chance: float  # of succeeding at it with those knobs
    reason: str  # the choice in plain words


def choose_knobs(belief: Belief, objective: str, fixed: Mapping[str, Value]) -> dict[str, Value]:
    """Turn the free knobs together, as one dial from easiest to hardest.

    Knobs with listed values settle first, the coarsest first, and the others make up for their
    rounding. A knob that does not affect the objective stays at its default.
    """
    layout = belief.layout
    knobs, target = layout.drill.knobs, layout.drill.difficulty.target
    values = {name: fixed.get(name, knob.default) for name, knob in knobs.items()}
    free = [n for n in layout.affecting[objective] if n not in fixed and not knobs[n].given]
    free.sort(key=lambda name: len(knobs[name].values) or np.inf)
    used = [OVERALL, layout.objectives[objective], *layout.knobs.values()]
    features = layout.features(objective, values)[used]
    mean, covariance = belief.mean[used], belief.covariance[np.ix_(used, used)]
    while free:
        name, places = free[0], [used.index(layout.knobs[each]) for each in free]
        steps = len(knobs[name].values)
        dial = np.linspace(0, 1, steps) if steps and len(free) == 1 else _DIAL
        options = np.tile(features, (len(dial), 1))
        options[:, places] = 0.5 - dial[:, None]
        variances = ((options @ covariance) * options).sum(axis=1)
        chances = expected_chance(options @ mean, variances)
        position = float(dial[np.abs(chances - target).argmin()])
        if not steps:
            return values | {each: knobs[each]._value(position) for each in free}
        values[name] = knobs[name]._value(position)
        features[places[0]] = 0.5 - knobs[name]._position(values[name])
        del free[0]
    return values
