"""Judging one rule through one attempt, apart for each `per` value and `between` window."""

import heapq
import math
from collections.abc import Iterable, Mapping
from typing import Any

from drillkit._event import Event
from drillkit.tutor._attempt import Outcome, Reason, Verdict, dump_events
from drillkit.tutor._checks import EVIDENCE, DeadlineCheck, Finding, Progress
from drillkit.tutor._matcher import Matcher
from drillkit.tutor._rule import Rule
from drillkit.tutor._values import as_id, show

# The low bits of `hits` say what an event does to a window; the rest are the check's own.
OPENS, CLOSES, SHIFT = 1, 2, 2

Route = tuple[int, tuple[tuple[int, Matcher], ...]]  # bits that a type sets, and those to test


def routes(rule: Rule) -> dict[str | None, Route]:
    """Return how to match each event type that a rule names, and under None any other type."""
    bits = list(zip((OPENS, CLOSES), rule.between or (), strict=False))
    bits += [(1 << SHIFT + i, matcher) for i, matcher in enumerate(rule._check.matchers)]
    found = {}
    for name in [None, *(name for _, matcher in bits for name in matcher.types)]:
        fitting = [(bit, m) for bit, m in bits if not m.types or name in m.types]
        if fitting or (rule.per and rule._check.passes_unseen):
            sure = sum(bit for bit, matcher in fitting if matcher.by_type)
            found[name] = (sure, tuple((bit, m) for bit, m in fitting if not m.by_type))
    return found


class Judge:
    """The state of one rule in the open attempt. A scope is one value in one window."""

    def __init__(self, rule: Rule) -> None:
        self.rule, self.check, self.per = rule, rule._check, rule.per
        self.whole = not rule.per and not rule.between  # one scope spans the attempt
        self.timer = self.check if isinstance(self.check, DeadlineCheck) else None
        self.moved = 0  # 1 if the last event was progress, and -1 if it was a slip
        self.reset()

    def reset(self) -> None:
        self.scopes: dict[str, Progress] = {"": Progress()} if self.whole else {}
        self.shared = not self.rule.between  # a window is open for every value...
        self.shut: set[str] = set()  # ...but for these, whose own event has closed it
        self.passed: list[Event] | None = None  # the evidence, once a scope has passed
        self.decided: Verdict | None = None
        self.overdue: tuple[str, Verdict] | None = None  # stands unless a timely event comes late
        self.dues: list[tuple[float, str]] = []  # a heap, in which answered entries linger

    @property
    def verdict(self) -> Verdict | None:
        """The verdict, if it is known before the attempt closes."""
        return self.overdue[1] if self.overdue else self.decided

    def feed(self, event: Event, hits: int, clock: float) -> None:
        """Take an event, given which of the rule's matchers it matches."""
        self.moved = 0
        if self.whole:
            self._feed("", event, hits)
            return
        key = as_id(event.get(self.per)) if self.per else ""
        if key is None:
            if hits & CLOSES:
                for each in list(self.scopes):
                    self._close(each, clock)
            if hits & (OPENS | CLOSES):
                self.shared = bool(hits & OPENS)
                self.shut.clear()
            return
        if key in self.scopes or (self.shared and key not in self.shut):
            if not hits:
                if self.passed is None and self.check.passes_unseen:
                    self.passed = []
                return
            self._feed(key, event, hits)
            if not hits & CLOSES:
                return
            self._close(key, clock)
            if self.shared:
                self.shut.add(key)
        if hits & OPENS:
            self._feed(key, event, hits)

    def _feed(self, key: str, event: Event, hits: int) -> None:
        progress = self.scopes.get(key)
        if progress is None:
            progress = self.scopes[key] = Progress()
        if not (hits := hits >> SHIFT):
            return
        if self.timer:
            before = progress.due
            self.timer.feed(progress, event, hits)
            if (due := progress.due) != before:
                self.moved = 1
                if due < math.inf:
                    heapq.heappush(self.dues, (due, key))
                if self.overdue and self.overdue[0] == key and due > before:
                    self.overdue = None
        else:
            count = progress.count
            finding = self.check.feed(progress, event, hits)
            self.moved = (
                -1 if self.check.slipped(progress, hits, count) else progress.count != count
            )
            if finding and (self.whole or finding.reason is not Reason.MET):
                self.decided = self._verdict(finding, key)

    def _close(self, key: str, clock: float) -> None:
        progress = self.scopes.pop(key)
        self.moved = 1  # a slip in a window that has closed is past mending
        if self.overdue and self.overdue[0] == key:
            self.decided, self.overdue = self.overdue[1], None
        elif self.decided is None and (finding := self._finish(progress, clock)):
            if finding.reason is Reason.MET:
                self.passed = _joined(self.passed, finding.events)
            else:
                self.decided = self._verdict(finding, key)

    def _finish(self, progress: Progress, clock: float) -> Finding | None:
        if self.timer and clock > progress.due:
            return self.timer.overdue(progress)
        return self.check.finish(progress)

    def expire(self, clock: float) -> float:
        """Fail a deadline that has passed, and return when to call again."""
        while self.timer and self.dues and not (self.overdue or self.decided):
            due, key = self.dues[0]
            progress = self.scopes.get(key)
            if progress is None or progress.due != due:
                heapq.heappop(self.dues)
            elif clock > due:
                self.overdue = (key, self._verdict(self.timer.overdue(progress), key))
            else:
                return due
        return math.inf

    def final(self, clock: float) -> Verdict:
        """Return the verdict if the attempt closed now, and change nothing."""
        if verdict := self.verdict:
            return verdict
        passed = self.passed
        for key, progress in self.scopes.items():
            if finding := self._finish(progress, clock):
                if finding.reason is not Reason.MET:
                    return self._verdict(finding, key)
                passed = _joined(passed, finding.events)
        if passed is not None:
            return self._verdict(Finding(Reason.MET, "", passed), "")
        message = f"nothing to judge: {self.rule.description}"
        return Verdict(self.rule.id, Outcome.NOT_OBSERVED, Reason.NOTHING_TO_JUDGE, (), message)

    def _verdict(self, finding: Finding, key: str) -> Verdict:
        reason, message, events = finding
        if reason is Reason.MET:
            outcome, message = Outcome.PASS, f"met: {self.rule.description}"
        else:
            outcome = Outcome.FAIL
            if self.per:
                message = f"for {self.per} {show(key)}, {message}"
            if words := self.rule.explain.get(reason) or self.rule.explain.get("any"):
                message = f"{words} ({message})"
        return Verdict(self.rule.id, outcome, reason, tuple(events), message)

    def state(self) -> dict[str, Any]:
        return {
            "scopes": [[key, progress.to_dict()] for key, progress in self.scopes.items()],
            "shared": self.shared,
            "shut": sorted(self.shut),
            "passed": None if self.passed is None else dump_events(self.passed),
            "decided": self.decided and self.decided.to_dict(),
            "overdue": self.overdue and [self.overdue[0], self.overdue[1].to_dict()],
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.scopes = {key: Progress.from_dict(fields) for key, fields in state["scopes"]}
        self.shared, self.shut = bool(state["shared"]), set(state["shut"])
        if state["passed"] is not None:
            self.passed = [Event.from_dict(event) for event in state["passed"]]
        if state["decided"]:
            self.decided = Verdict.from_dict(state["decided"])
        if state["overdue"]:
            self.overdue = (state["overdue"][0], Verdict.from_dict(state["overdue"][1]))
        if self.timer:
            for key, progress in self.scopes.items():
                if after := progress.held.get("after"):
                    self.timer.start(progress, after)
                    heapq.heappush(self.dues, (progress.due, key))


def _joined(earlier: Iterable[Event] | None, events: list[Event]) -> list[Event]:
    """Add a scope's evidence, dropping the oldest of other scopes' when there is too much."""
    return [*(earlier or ()), *events][-max(EVIDENCE, len(events)) :]
