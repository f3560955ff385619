"""Helping during a round: hints while they can still help, and turning live knobs.

Nothing here changes unless an event arrives or something is said, so replaying a session's events
and the moments at which the coach spoke restores it.
"""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from drillkit._event import Event
from drillkit.tutor._attempt import Hint, Outcome, Step, Verdict
from drillkit.tutor._judge import Judge
from drillkit.tutor._rule import Rule
from drillkit.tutor._values import Value

if TYPE_CHECKING:
    from drillkit.tutor._drill import Drill

NOTCH = 0.1  # how far a live knob with a range moves at once, as a share of it
REACTION = 1.0  # seconds: help that leaves less time than this is no help
COASTING = 2  # this many successes with no trouble in the round tighten a live knob


@dataclass(slots=True)
class _Dial:
    """A live knob in the open attempt. Positions run from 0 (easiest) to 1."""

    first: float
    position: float
    since: float  # when it last moved, or the round began
    area: float = 0.0  # the integral of its distance from the first position, until then
    lean: int = 0  # the successes since it last moved, or -1 after trouble
    troubled: bool = False

    def move(self, position: float, now: float) -> None:
        now = max(now, self.since)
        self.area += (self.position - self.first) * (now - self.since)
        self.position, self.since, self.lean = position, now, 0


class Coach:
    def __init__(self, drill: "Drill") -> None:
        self.drill, self.settings = drill, drill.hints
        self.live = {name: knob for name, knob in drill.knobs.items() if knob.live}
        self.rungs: dict[str, int] = {}  # how many hints each rule has given in the session
        self.begin(0.0, {})

    def watches(self, rule: Rule) -> bool:
        """Say whether a rule can be at risk in a way that something could be done about."""
        foreseen = rule.deadline or rule.sequence or (rule.count and self.settings.idle)
        return bool(foreseen and (rule.hints or self.live))

    def begin(self, now: float, knobs: Mapping[str, Value]) -> None:
        self.start = now
        self.spoke: dict[str, float] = {}  # when each rule last gave a hint
        self.early: dict[str, int] = {}  # how many each gave before it was decided
        self.failed: list[str] = []
        self.risks: dict[str, list[float]] = {}  # from when to when each rule needs help
        self.heeded: list[str] = []  # the risks that the live knobs have been told of
        self.dials = {}
        for name, knob in self.live.items():
            position = knob._position(knobs.get(name, knob.default))
            self.dials[name] = _Dial(position, position, now)
        if self.settings.idle:
            for rule in self.drill.rules.values():
                self._await(rule, now)

    def fed(self, judge: Judge, now: float, due: float) -> None:
        """Note what an event did to a rule. `due` is when its next deadline falls."""
        rule = judge.rule
        if timer := judge.timer:
            if before := self.risks.get(rule.id):
                if before[1] == due:
                    return
                if self.dials and now < before[0] and due > before[1]:
                    self._lean(rule, 1)
                self._forget(rule.id)
            if due < math.inf:
                left = (1 - self.settings.after) * timer.within + 1e-6  # for rounding
                self.risks[rule.id] = [due - left, due]
        elif judge.moved < 0:
            self.risks[rule.id] = [now, 1e300]
        elif judge.moved:
            self._forget(rule.id)
            self._await(rule, now)

    def saw(self, event: Event) -> None:
        """Take what an event says of the live knobs, or of how the learner is faring."""
        difficulty = self.drill.difficulty
        if self.drill.attempt.change.matches(event):
            for name, knob in self.live.items():
                value, dial = knob._read(event.get(name)), self.dials[name]
                if value is not None and not math.isclose(knob._position(value), dial.position):
                    dial.move(knob._position(value), event.time)
        for matcher, way in ((difficulty.coasting, COASTING), (difficulty.struggling, -1)):
            if matcher and matcher.matches(event):
                self._lean(None, way)

    def judged(self, verdict: Verdict, now: float, step: Step) -> None:
        """Note a verdict, and give a failed rule's hint."""
        rule = self.drill.rules[verdict.rule]
        self._forget(rule.id)
        if verdict.outcome is Outcome.PASS:
            self._lean(rule, 1)
        elif verdict.outcome is Outcome.FAIL and rule.id not in self.failed:
            self.failed.append(rule.id)
            self._lean(rule, -1)
            named = (
                each.hint for each in rule.misconceptions if each.name == verdict.misconception
            )
            if text := next(named, None):
                self.spoke[rule.id] = now
                step.hints.append(Hint(rule.id, text))
            elif rule.hints and now >= self.spoke.get(rule.id, -math.inf) + self.settings.cooldown:
                self._hint(rule, now, step)

    def advise(self, now: float, step: Step) -> None:
        """Give the most urgent hint that is due, and turn the live knobs."""
        due = [
            (end, name)
            for name, (start, end) in self.risks.items()
            if start <= now < end - REACTION
        ]
        spoke = max(self.spoke.values(), default=-math.inf) if due else math.inf
        if now > spoke and now >= spoke + self.settings.cooldown:
            for _, name in sorted(due):
                if self.early.get(name, 0) < len((rule := self.drill.rules[name]).hints):
                    self.early[name] = self.early.get(name, 0) + 1
                    self._hint(rule, now, step)
                    break
        fresh = [self.drill.rules[n] for _, n in due if n not in self.heeded] if self.live else []
        for name, dial in self.dials.items():
            pressed = fresh and any(self._affects(name, rule) for rule in fresh)
            if way := -1 if pressed or dial.lean < 0 else int(dial.lean >= COASTING):
                self._turn(name, dial, way, now, step)
        for rule in fresh if step.knobs else ():
            self.heeded.append(rule.id)
            self._lean(rule, -1, unless=step.knobs)

    def help_given(
        self, verdicts: Mapping[str, Verdict], end: float
    ) -> tuple[dict[str, int], dict[str, Value], float]:
        """Return the hints that helped by objective, the moved knobs' means, and the easing."""
        hints: dict[str, int] = {}
        for name, count in self.early.items():
            if verdicts[name].outcome is Outcome.PASS:
                objective = self.drill.rules[name].objective
                hints[objective] = hints.get(objective, 0) + count
        knobs, eased = {}, 0.0
        for name, dial in self.dials.items():
            until = max(end, dial.since)
            area = dial.area + (dial.position - dial.first) * (until - dial.since)
            if area and until > self.start:
                shift = area / (until - self.start)
                knobs[name] = self.live[name]._between(dial.first + shift)
                eased += max(0.0, -shift) / len(self.dials)
        return hints, knobs, eased

    def state(self) -> dict[str, Any]:
        return {
            "rungs": dict(self.rungs),
            "start": self.start,
            "spoke": dict(self.spoke),
            "early": dict(self.early),
            "failed": list(self.failed),
            "risks": dict(self.risks),
            "heeded": list(self.heeded),
            "dials": {name: asdict(dial) for name, dial in self.dials.items()},
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.rungs = {rule: int(count) for rule, count in state["rungs"].items()}
        self.early = {rule: int(count) for rule, count in state["early"].items()}
        self.spoke = {rule: float(time) for rule, time in state["spoke"].items()}
        self.risks = {rule: [float(a), float(b)] for rule, (a, b) in state["risks"].items()}
        self.start, self.failed = float(state["start"]), list(state["failed"])
        self.heeded = list(state["heeded"])
        self.dials = {name: _Dial(**state["dials"][name]) for name in self.live}

    def _await(self, rule: Rule, now: float) -> None:
        """Expect the next step of a rule that the learner must act to meet."""
        if not self.settings.idle or rule.per or rule.between:
            return
        if rule.sequence or (rule.count and rule.count.min and rule.count.max is None):
            self.risks[rule.id] = [now + self.settings.idle, 1e300]

    def _forget(self, rule: str) -> None:
        self.risks.pop(rule, None)
        if rule in self.heeded:
            self.heeded.remove(rule)

    def _hint(self, rule: Rule, now: float, step: Step) -> None:
        rung = self.rungs.get(rule.id, 0)
        self.rungs[rule.id], self.spoke[rule.id] = rung + 1, now
        step.hints.append(Hint(rule.id, rule.hints[min(rung, len(rule.hints) - 1)]))

    def _affects(self, knob: str, rule: Rule | None) -> bool:
        affects = self.live[knob].affects
        return rule is None or affects is None or rule.objective in affects

    def _lean(self, rule: Rule | None, way: int, unless: Mapping[str, Value] | None = None) -> None:
        for name, dial in self.dials.items():
            if (way < 0 or not dial.troubled) and self._affects(name, rule):
                dial.troubled |= way < 0
                if way < 0 and name not in (unless or ()):
                    dial.lean = -1
                elif not dial.troubled:
                    dial.lean += way

    def _turn(self, name: str, dial: _Dial, way: int, now: float, step: Step) -> None:
        knob, limits = self.live[name], self.drill.difficulty
        notch = 1 / (len(knob.values) - 1) if knob.values else NOTCH
        if knob.given or now < dial.since + notch / limits.rate - 1e-9:
            return
        reach = max(limits.step, notch)
        wanted = min(dial.first + reach, max(dial.first - reach, dial.position + way * notch))
        value = knob._value(min(1.0, max(0.0, wanted)))
        position = knob._position(value)
        if (position - dial.position) * way > 1e-9 and abs(position - dial.first) <= reach + 1e-9:
            dial.move(position, now)
            step.knobs[name] = value
