"""The kinds of rule, each judging one stretch of events with bounded work and memory."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from drillkit._event import Event
from drillkit.tutor._attempt import Reason, dump_events
from drillkit.tutor._matcher import Matcher
from drillkit.tutor._values import Range, as_id, as_number, show

EVIDENCE = 10  # the most events kept for a verdict; a sequence keeps one for each step


class Finding(NamedTuple):
    reason: Reason
    message: str  # of a failure
    events: list[Event]


@dataclass(slots=True)
class Progress:
    """All that a check remembers of one stretch."""

    count: int = 0
    value: float = 0.0
    carry: float = 0.0  # what rounding has lost from a sum
    events: list[Event] = field(default_factory=list)  # the evidence so far
    held: dict[str, Event] = field(default_factory=dict)  # events that may matter later
    due: float = math.inf  # the last moment for a deadline's answer; it follows from `held`

    def keep(self, event: Event) -> None:
        self.events.append(event)
        if len(self.events) > EVIDENCE:
            del self.events[0]

    def to_dict(self) -> dict[str, Any]:
        return {
            "count": self.count,
            "value": self.value,
            "carry": self.carry,
            "events": dump_events(self.events),
            "held": dict(zip(self.held, dump_events(self.held.values()), strict=True)),
        }

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        return cls(
            int(fields["count"]),
            float(fields["value"]),
            float(fields["carry"]),
            [Event.from_dict(event) for event in fields["events"]],
            {name: Event.from_dict(event) for name, event in fields["held"].items()},
        )


class Check(ABC):
    """A kind of rule. It holds no state, so every assessor of a drill shares it."""

    matchers: tuple[Matcher, ...]
    demand: str  # what passes, in plain words
    passes_unseen = False  # whether it passes when no event matches

    @abstractmethod
    def feed(self, progress: Progress, event: Event, hits: int) -> Finding | None:
        """Take an event, and return a finding that no later event can change, if there is one.

        Bit i of `hits` is set if the event matches `matchers[i]`, and at least one is.
        """

    @abstractmethod
    def finish(self, progress: Progress) -> Finding | None:
        """Return the finding if the stretch ended here, or None with nothing to judge."""

    def slipped(self, progress: Progress, hits: int, before: int) -> bool:
        """Say whether the event just fed was a slip that can be mended, given the earlier count."""
        return False

    def _met(self, events: list[Event]) -> Finding:
        return Finding(Reason.MET, "", events)


class DeadlineCheck(Check):
    """Only the earliest unanswered `after` is held, since an answer to it answers them all."""

    def __init__(self, after: Matcher, expect: Matcher, within: float) -> None:
        self.matchers = (after, expect)
        self.within = within
        self.demand = f"{expect} within {show(within)} s of each {after}"

    def start(self, progress: Progress, after: Event) -> None:
        """Wait for an answer, with half a microsecond more for rounding."""
        progress.held["after"], progress.due = after, after.time + self.within + 5e-7

    def feed(self, progress: Progress, event: Event, hits: int) -> None:
        after = progress.held.get("after")
        if hits & 2 and after and event.time <= progress.due:
            progress.keep(progress.held.pop("after"))
            progress.keep(event)
            after, progress.due = None, math.inf
        if hits & 1 and (after is None or event.time < after.time):
            self.start(progress, event)

    def overdue(self, progress: Progress) -> Finding:
        (after, expect), event = self.matchers, progress.held["after"]
        message = f"{expect} did not come within {show(self.within)} s of {after} {_at(event)}"
        return Finding(Reason.LATE, message, [event])

    def finish(self, progress: Progress) -> Finding | None:
        if event := progress.held.get("after"):
            message = f"{self.matchers[1]} did not follow {self.matchers[0]} {_at(event)}"
            return Finding(Reason.STEP_MISSING, message, [event])
        return self._met(progress.events) if progress.events else None


class PrecedeCheck(Check):
    """Each `event` uses up the `needs` before it, whether or not it needed one."""

    def __init__(self, event: Matcher, needs: Matcher, on_change: str | None) -> None:
        self.matchers = (event, needs)
        self.on_change = on_change
        self.demand = f"{needs} before each {event}"
        if on_change:
            self.demand += f" with another {on_change}"

    def feed(self, progress: Progress, event: Event, hits: int) -> Finding | None:
        if hits & 1:
            last, needs = progress.held.get("last"), progress.held.pop("needs", None)
            progress.held["last"] = event
            name = self.on_change
            if not (last and name and as_id(last.get(name)) == as_id(event.get(name))):
                if needs is None:
                    lacked = f"no {'fresh ' if last else ''}{self.matchers[1]}"
                    message = f"{self.matchers[0]} {_at(event)} had {lacked} before it"
                    return Finding(Reason.STEP_MISSING, message, [last, event] if last else [event])
                progress.keep(needs)
                progress.keep(event)
        if hits & 2:
            progress.held["needs"] = event
        return None

    def finish(self, progress: Progress) -> Finding | None:
        return self._met(progress.events) if progress.events else None


class NeverCheck(Check):
    passes_unseen = True

    def __init__(self, event: Matcher) -> None:
        self.matchers = (event,)
        self.demand = f"never {event}"

    def feed(self, progress: Progress, event: Event, hits: int) -> Finding:
        message = f"{self.matchers[0]} is forbidden, and happened {_at(event)}"
        return Finding(Reason.FORBIDDEN, message, [event])

    def finish(self, progress: Progress) -> Finding:
        return self._met([])


class CountCheck(Check):
    def __init__(self, event: Matcher, bounds: Range) -> None:
        self.matchers = (event,)
        self.bounds = bounds
        self.demand = f"{bounds} of {event}"
        self.passes_unseen = bounds.min <= 0

    def feed(self, progress: Progress, event: Event, hits: int) -> Finding | None:
        progress.count += 1
        progress.keep(event)
        if progress.count > self.bounds.max:
            return self._miscount(Reason.TOO_MANY, progress)
        if self.bounds.max == math.inf and progress.count >= self.bounds.min:
            return self._met(progress.events)
        return None

    def finish(self, progress: Progress) -> Finding:
        if progress.count < self.bounds.min:
            return self._miscount(Reason.TOO_FEW, progress)
        return self._met(progress.events)

    def _miscount(self, reason: Reason, progress: Progress) -> Finding:
        message = f"the count of {self.matchers[0]} reached {progress.count}"
        return Finding(reason, f"{message}, and must be {self.bounds}", progress.events)


class ThresholdCheck(Check):
    def __init__(self, event: Matcher, name: str, aggregate: str, bounds: Range) -> None:
        self.matchers = (event,)
        self.name, self.aggregate, self.bounds = name, aggregate, bounds
        self.demand = (
            f"{'' if aggregate == 'each' else 'the '}{aggregate} {name} of {event} {bounds}"
        )

    def feed(self, progress: Progress, event: Event, hits: int) -> Finding | None:
        written, aggregate = event.get(self.name), self.aggregate
        value = as_number(written)
        if value is None:
            found = "absent" if written is None else show(written)
            message = f"{self.name} of {self.matchers[0]} {_at(event)} was {found}, not a number"
            return Finding(Reason.NOT_A_NUMBER, message, [event])
        progress.count += 1
        if aggregate == "each":
            if not self.bounds.low <= value <= self.bounds.high:
                return self._outside(value, [event])
            progress.keep(event)
        elif aggregate in ("sum", "mean"):  # compensated, so that a long sum does not drift
            total = progress.value + value
            part = total - progress.value
            progress.carry += (progress.value - (total - part)) + (value - part)
            progress.value = total
            progress.keep(event)
        elif (
            aggregate == "last"
            or progress.count == 1
            or (value < progress.value if aggregate == "min" else value > progress.value)
        ):
            progress.value, progress.events = value, [event]
            if (aggregate == "min" and value < self.bounds.low) or (
                aggregate == "max" and value > self.bounds.high
            ):
                return self._outside(value, [event])
        return None

    def finish(self, progress: Progress) -> Finding | None:
        if not progress.count:
            return None
        value = progress.value + progress.carry
        if self.aggregate == "mean":
            value /= progress.count
        if self.aggregate == "each" or value in self.bounds:
            return self._met(progress.events)
        return self._outside(value, progress.events)

    def _outside(self, value: float, events: list[Event]) -> Finding:
        subject = f"{self.name} of {self.matchers[0]}"
        if self.aggregate == "each":
            subject += f" {_at(events[0])}"
        else:
            subject = f"the {self.aggregate} {subject}"
        message = f"{subject} was {show(value)}, and must be {self.bounds}"
        return Finding(Reason.OUT_OF_RANGE, message, events)


def _at(event: Event) -> str:
    return f"at {show(round(event.time, 3))} s"
