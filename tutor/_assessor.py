"""Assessing a session one event at a time, live or from a log."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from drillkit._errors import InputError
from drillkit._event import Event
from drillkit._files import check_version
from drillkit.tutor._attempt import Attempt, Outcome, Step, Verdict, restoring
from drillkit.tutor._coach import Coach
from drillkit.tutor._judge import Judge
from drillkit.tutor._rule import Rule
from drillkit.tutor._values import Value, as_id, as_number, show

if TYPE_CHECKING:
    from drillkit.tutor._drill import Drill

FORMAT = 1


@dataclass(slots=True)
class _Open:
    """The attempt in progress."""

    item: str | None
    knobs: dict[str, Value]
    start: float
    end: float  # the time of its latest event
    clock: float  # the latest time that it has been told of
    won: bool  # the game has said so
    signs: list[int]  # the places in the assessor's list of the misconceptions' events that came


class Assessor:
    """Judges one session's events against a drill, with bounded work for each.

    Events are judged in the order in which they arrive. One that is stamped earlier than the last
    still counts in the open attempt, and deadlines go by its own time: an `expect` that was in
    time withdraws the failure that was announced while it was on its way.

    To carry on a session, pass what `state()` returned, with the same drill.
    """

    def __init__(self, drill: "Drill", *, state: Mapping[str, Any] | None = None) -> None:
        self._drill = drill
        self._begin, self._end = drill.attempt.begin, drill.attempt.end
        self._routes = drill._routes
        self._judges = [Judge(rule) for rule in drill.rules.values()]
        self._timed = [judge for judge in self._judges if judge.timer]
        self._open: _Open | None = None
        self._due = math.inf  # no deadline passes before this
        self._number = 0
        self._ignored = 0
        self._coach = Coach(drill)
        self._watched = [self._coach.watches(rule) for rule in drill.rules.values()]
        self._signs = [
            m.when for rule in drill.rules.values() for m in rule.misconceptions if m.when
        ]
        if state is not None:
            with restoring("assessor's state"):
                check_version("assessor's state", state.get("format"), FORMAT)
                same_drill = state["drill"] == self._fingerprint()
                if same_drill:
                    self._restore(state)
            if not same_drill:
                raise InputError(
                    "this assessor's state was saved under another drill, or another version of "
                    "it; carry on with the drill's earlier text, or assess the events again"
                )

    @property
    def ignored(self) -> int:
        """How many events were outside any attempt, or ended another item."""
        return self._ignored

    @property
    def standing(self) -> Attempt | None:
        """The open attempt as it would be if the log ended now."""
        return self._attempt(self._open, finished=self._end is None) if self._open else None

    def observe(self, event: Event, *, coach: bool = True) -> Step:
        """Take the session's next event.

        Set `coach` to false where the learner cannot hear an answer before the next one, as in a
        log. No early hint is then given or counted, and no live knob is turned.
        """
        step = Step([], [], [], {})
        begins = self._begin.matches(event) if self._begin else not self._number
        if attempt := self._open:
            if event.time > attempt.clock:
                self._tick(attempt, event.time, step)
            if self._end and self._end.matches(event):
                item = self._item(event)
                if item is None or attempt.item in (None, item):
                    self._feed(attempt, event, step)
                    self._close(attempt, step, finished=True)
                elif not begins:
                    self._ignored += 1
            elif not begins:
                self._feed(attempt, event, step)
        elif not begins:
            self._ignored += 1
        if begins:
            self._start(event, step)
        if coach and self._open and (self._coach.risks or self._coach.dials):
            self._coach.advise(event.time, step)
        return step

    def advance(self, now: float) -> Step:
        """Learn that game time has reached `now` with no event, for deadlines and for hints."""
        if (time := as_number(now)) is None:
            raise InputError(f"the time must be a finite number of seconds, not {show(now)}")
        step = Step()
        if self._open and time > self._open.clock:
            self._tick(self._open, float(time), step)
        if self._open:
            self._coach.advise(float(time), step)
        return step

    def close(self) -> Step:
        """Learn that the log has ended, which closes the open attempt."""
        step = Step()
        if self._open:
            self._close(self._open, step, finished=self._end is None)
        return step

    def state(self) -> dict[str, Any]:
        """Return all that the assessor remembers, as JSON values with a format version."""
        return {
            "format": FORMAT,
            "drill": self._fingerprint(),
            "number": self._number,
            "ignored": self._ignored,
            "coach": self._coach.state(),
            "open": self._open and asdict(self._open),
            "rules": [judge.state() for judge in self._judges] if self._open else [],
        }

    def _restore(self, state: Mapping[str, Any]) -> None:
        self._number, self._ignored = int(state["number"]), int(state["ignored"])
        self._coach.restore(state["coach"])
        if (saved := state["open"]) is not None:
            start, end, clock = (float(saved[name]) for name in ("start", "end", "clock"))
            knobs, won, signs = dict(saved["knobs"]), bool(saved["won"]), list(saved["signs"])
            self._open = _Open(saved["item"], knobs, start, end, clock, won, signs)
            for judge, fields in zip(self._judges, state["rules"], strict=True):
                judge.restore(fields)
            self._due = -math.inf

    def _fingerprint(self) -> str:
        return hashlib.sha256(self._drill.text.encode(errors="replace")).hexdigest()[:16]

    def _item(self, event: Event) -> str | None:
        name = self._drill.attempt.item
        return as_id(event.get(name)) if name else None

    def _start(self, event: Event, step: Step) -> None:
        if self._open:
            self._close(self._open, step, finished=self._end is None)
        knobs = {
            name: value
            for name, knob in self._drill.knobs.items()
            if (value := knob._read(event.get(name))) is not None
        }
        self._number += 1
        now = event.time
        self._open = attempt = _Open(self._item(event), knobs, now, now, now, False, [])
        self._coach.begin(now, knobs)
        self._feed(attempt, event, step)
        if not self._begin and self._end and self._end.matches(event):
            self._close(attempt, step, finished=True)

    def _tick(self, attempt: _Open, now: float, step: Step) -> None:
        attempt.clock = now
        if now > self._due:
            self._due = math.inf
            for judge in self._timed:
                if judge.verdict is None:
                    self._due = min(self._due, judge.expire(now))
                    if verdict := judge.verdict:
                        self._announce(attempt, verdict, step)

    def _feed(self, attempt: _Open, event: Event, step: Step) -> None:
        if event.time > attempt.end:
            attempt.end = event.time
        judges, clock, coach = self._judges, attempt.clock, self._coach
        if (won := self._drill.attempt.won) and won.matches(event):
            attempt.won = True
        for place, sign in enumerate(self._signs):
            if place not in attempt.signs and sign.matches(event):
                attempt.signs.append(place)
        if coach.dials:
            coach.saw(event)
        for index, hits, tests in self._routes.get(event.type) or self._routes[None]:
            judge = judges[index]
            if judge.decided and not judge.overdue:
                continue
            for bit, matcher in tests:
                if matcher.fields_match(event):
                    hits |= bit
            if not hits and (judge.passed is not None or not judge.per):
                continue
            overdue = judge.overdue
            judge.feed(event, hits, clock)
            if judge.timer:
                if not judge.moved:
                    continue
                due = judge.expire(clock)
                if due < self._due:
                    self._due = due
                if self._watched[index]:
                    coach.fed(judge, event.time, due)
                if (verdict := judge.verdict) and verdict != (overdue and overdue[1]):
                    self._announce(attempt, verdict, step)
            elif judge.decided:
                self._announce(attempt, judge.decided, step)
            elif judge.moved and self._watched[index]:
                coach.fed(judge, event.time, math.inf)

    def _announce(self, attempt: _Open, verdict: Verdict, step: Step) -> None:
        step.verdicts.append(verdict := self._diagnosed(attempt, verdict))
        self._coach.judged(verdict, attempt.clock, step)

    def _diagnosed(self, attempt: _Open, verdict: Verdict) -> Verdict:
        """Name the first of a failed rule's misconceptions that fits."""
        if verdict.outcome is Outcome.FAIL:
            for each in self._drill.rules[verdict.rule].misconceptions:
                seen = not each.when or any(self._signs[i] is each.when for i in attempt.signs)
                if seen and each.cause in (None, verdict.reason):
                    return replace(verdict, misconception=each.name)
        return verdict

    def _close(self, attempt: _Open, step: Step, *, finished: bool) -> None:
        closed = self._attempt(attempt, finished=finished)
        for judge, verdict in zip(self._judges, closed.verdicts.values(), strict=True):
            if judge.verdict is None:
                self._announce(attempt, verdict, step)
            judge.reset()
        step.attempts.append(closed)
        self._open, self._due = None, math.inf

    def _attempt(self, attempt: _Open, *, finished: bool) -> Attempt:
        verdicts = {
            judge.rule.id: self._diagnosed(attempt, judge.final(attempt.clock))
            for judge in self._judges
        }
        observed = [
            (self._drill.rules[rule], verdict.outcome is Outcome.PASS)
            for rule, verdict in verdicts.items()
            if verdict.outcome is not Outcome.NOT_OBSERVED
        ]
        own: dict[str, list[tuple[Rule, bool]]] = {name: [] for name in self._drill.objectives}
        for result in observed:
            own[result[0].objective].append(result)
        scores = {name: _score(results, finished) for name, results in own.items()}
        score = _score(observed, finished)
        passed = finished and score is not None and score >= self._drill.grade.pass_mark - 1e-12
        hints, moved, eased = self._coach.help_given(verdicts, attempt.end)
        return Attempt(
            number=self._number,
            item=attempt.item,
            finished=finished,
            score=score,
            verdicts=verdicts,
            responses={name: score for name, score in scores.items() if score is not None},
            knobs=attempt.knobs | moved,
            start=attempt.start,
            end=attempt.end,
            won=attempt.won if self._drill.attempt.won else passed,
            broken=tuple(rule.id for rule, met in observed if not met),
            hints=hints,
            eased=eased,
        )


def attempts_in(drill: "Drill", events: Iterable[Event]) -> tuple[list[Attempt], int]:
    """Return the attempts of a session that is over, and how many events were ignored."""
    assessor = Assessor(drill)
    attempts = [each for e in events for each in assessor.observe(e, coach=False).attempts]
    return attempts + assessor.close().attempts, assessor.ignored


def _score(observed: list[tuple[Rule, bool]], finished: bool) -> float | None:
    """Score the observed rules, each given with whether it passed."""
    if any(not passed and (rule.critical or not finished) for rule, passed in observed):
        return 0.0
    total = math.fsum(rule.weight for rule, _ in observed)
    if not finished or not total:
        return None
    return math.fsum(rule.weight for rule, passed in observed if passed) / total
