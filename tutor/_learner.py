"""One learner: their chances, their mastery and what they should play next."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from drillkit._files import check_version
from drillkit.tutor._attempt import Attempt, as_score, restoring
from drillkit.tutor._belief import Belief, expected_chance
from drillkit.tutor._knob import read_knobs
from drillkit.tutor._prior import Array, Layout
from drillkit.tutor._scenario import Scenario, choose_knobs
from drillkit.tutor._values import Value, as_id, show

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Mastery:
    """A learner's chance of success at an objective's reference difficulty."""

    chance: float
    low: float  # the true chance is at least this, at the objective's confidence
    high: float  # and at most this, at the same confidence
    mastered: bool
    responses: int  # how many have been recorded for the objective


class Learner:
    """What is known of one learner. Get one from `LearnerModel.learner`.

    A knob that a call leaves out counts as being at its default.
    """

    def __init__(self, layout: Layout, state: Mapping[str, Any] | None = None) -> None:
        self._layout, self._drill = layout, layout.drill
        self._belief = Belief(layout)
        self._responses: dict[str, int] = {}
        self._held: set[str] = set()
        if state is not None:
            with restoring("learner's state"):
                check_version("learner's state", state.get("format"), FORMAT)
                self._belief.restore(state)
                self._responses = {name: int(n) for name, n in state["responses"].items()}
                self._held = set(map(str, state.get("held", ())))

    def chance(
        self, objective: str, *, item: str | None = None, knobs: Mapping[str, object] | None = None
    ) -> float:
        """Return the chance of success at an objective, which is also the expected score."""
        log_odds = self._belief.log_odds(self._features(objective, knobs), as_id(item))
        return float(expected_chance(*log_odds))

    def record(
        self,
        objective: str,
        score: float,
        *,
        item: str | None = None,
        knobs: Mapping[str, object] | None = None,
    ) -> None:
        """Learn from one response, with a score from 0 to 1."""
        features = self._features(objective, knobs)
        self._belief.update(objective, as_score(score), features, as_id(item))
        self._responses[objective] = self._responses.get(objective, 0) + 1

    def record_attempt(self, attempt: Attempt) -> None:
        """Learn from each response of an attempt, less whatever the drill no longer has."""
        knobs = {n: knob._read(attempt.knobs.get(n)) for n, knob in self._drill.knobs.items()}
        for objective in self._drill.objectives:
            if objective in attempt.responses:
                self.record(objective, attempt.responses[objective], item=attempt.item, knobs=knobs)

    def hold(self, objective: str) -> None:
        """Start from having mastered an objective, as an LMS may say. Failures can undo that."""
        self._belief.hold(self._drill._known(objective))
        self._held.add(objective)

    def mastery(self, objective: str) -> Mastery:
        """Return the chance of success at the objective's reference difficulty, with its band."""
        row = self._layout.objectives[self._drill._known(objective)] - self._layout.abilities.start
        return self._masteries(slice(row, row + 1))[objective]

    def mastered(self, objective: str) -> bool:
        """Say whether the reference chance has reached `success`, at the stated confidence."""
        return self.mastery(objective).mastered

    def next_scenario(self, *, given: Mapping[str, object] | None = None) -> Scenario:
        """Choose an objective to practise, and knobs that give the drill's target chance.

        The knobs in `given` keep those values, and the others make up for them.
        """
        fixed = read_knobs(self._drill.knobs, given)
        objective, why = self._next_objective()
        knobs = choose_knobs(self._belief, objective, fixed)
        chance = self.chance(objective, knobs=knobs)
        reason = f"{why} {self._explain(objective, knobs, fixed, chance)}"
        return Scenario(knobs, objective, chance, reason)

    def state(self) -> dict[str, Any]:
        """Return what is known, as JSON values with a format version."""
        counts = {"responses": dict(self._responses), "held": sorted(self._held)}
        return {"format": FORMAT, **self._belief.state(), **counts}

    def _features(self, objective: str, knobs: Mapping[str, object] | None) -> Array:
        values = read_knobs(self._drill.knobs, knobs)
        return self._layout.features(self._drill._known(objective), values)

    def _masteries(self, rows: slice) -> dict[str, Mastery]:
        columns = [
            each.tolist() for each in (*self._belief.bands(rows), self._layout.success[rows])
        ]
        names, found = list(self._drill.objectives)[rows], {}
        for name, chance, low, high, success in zip(names, *columns, strict=True):
            responses = self._responses.get(name, 0)
            shown = responses > 0 or name in self._held
            found[name] = Mastery(chance, low, high, shown and low >= success, responses)
        return found

    def _next_objective(self) -> tuple[str, str]:
        objectives = self._drill.objectives
        if len(objectives) == 1:
            [(name, only)] = objectives.items()
            return name, f"Practise {only.title!r}."
        mastery = self._masteries(slice(None))
        ready = [
            name
            for name, objective in objectives.items()
            if not mastery[name].mastered and all(mastery[r].mastered for r in objective.requires)
        ]
        name = min(
            ready or objectives, key=lambda n: mastery[n].chance / objectives[n].mastery.success
        )
        title = objectives[name].title
        if not ready:
            return name, f"Every objective is mastered; review the weakest, {title!r}."
        return name, f"Practise {title!r}, the weakest of the objectives that are ready to learn."

    def _explain(
        self, objective: str, knobs: Mapping[str, Value], fixed: Mapping[str, Value], chance: float
    ) -> str:
        drill, target = self._drill, self._drill.difficulty.target
        unset = [name for name in self._layout.affecting[objective] if name not in fixed]
        free = {drill.knobs[n]._position(knobs[n]) for n in unset if not drill.knobs[n].given}
        words = f"The chance of success is {chance:.0%}, for a target of {target:.0%}"
        if not free:
            words += "; there is no knob to turn"
        elif free == {0} and chance < target:
            words += "; the knobs go no easier"
        elif free == {1} and chance > target:
            words += "; the knobs go no harder"
        if assumed := [f"{n} = {show(knobs[n])}" for n in unset if drill.knobs[n].given]:
            words += f". This assumes {', '.join(assumed)}"
        return words + "."
