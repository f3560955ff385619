"""What assessment yields: verdicts, and attempts with their scores."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from drillkit._errors import FormatError, InputError
from drillkit._event import Event
from drillkit._files import check_version
from drillkit.tutor._values import Value, as_json, as_number, show

FORMAT = 1
HINT_CREDIT = 0.6  # what is left of a response's score, as evidence, after each hint


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    NOT_OBSERVED = "not_observed"


class Reason(StrEnum):
    """Why a rule has its outcome. All but the first two are causes of failure."""

    MET = "met"
    NOTHING_TO_JUDGE = "nothing_to_judge"
    STEP_MISSING = "step_missing"
    OUT_OF_ORDER = "out_of_order"
    LATE = "late"
    FORBIDDEN = "forbidden"
    TOO_FEW = "too_few"
    TOO_MANY = "too_many"
    OUT_OF_RANGE = "out_of_range"
    NOT_A_NUMBER = "not_a_number"


@dataclass(frozen=True, slots=True)
class Verdict:
    """How one rule went in one attempt."""

    rule: str  # its id
    outcome: Outcome
    reason: Reason
    events: tuple[Event, ...]  # those that decided it; of many, the latest
    message: str  # the reason in plain words
    misconception: str | None = None  # the name of the one that a failure shows

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict as JSON values."""
        return {
            "rule": self.rule,
            "outcome": self.outcome.value,
            "reason": self.reason.value,
            "events": dump_events(self.events),
            "message": self.message,
            "misconception": self.misconception,
        }

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Rebuild the verdict that `to_dict` described."""
        with restoring("verdict"):
            outcome, reason = Outcome(fields["outcome"]), Reason(fields["reason"])
            events = tuple(map(Event.from_dict, fields["events"]))
            message, misconception = fields["message"], fields.get("misconception")
            return cls(fields["rule"], outcome, reason, events, message, misconception)


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    """One round within a session."""

    number: int  # from 1, within its session
    item: str | None  # the task
    finished: bool
    score: float | None  # from 0 to 1; None if there was nothing to score
    verdicts: Mapping[str, Verdict]  # by rule id
    responses: Mapping[str, float]  # the score of each objective that has one
    knobs: Mapping[str, Value]  # those that the game stated; a live one's mean over the round
    start: float  # seconds of game time
    end: float  # the time of its latest event
    won: bool = False  # in the game's eyes, or else by the pass mark
    broken: tuple[str, ...] = ()  # the rules that failed
    hints: Mapping[str, int] = field(default_factory=dict)  # by objective, how many helped
    eased: float = 0.0  # how far live knobs were eased on average, as a share of their range
    time: float | None = None  # when it was played, in seconds since 1970

    def to_dict(self) -> dict[str, Any]:
        """Return the attempt as JSON values, with a format version."""
        return {
            "format": FORMAT,
            "number": self.number,
            "item": self.item,
            "finished": self.finished,
            "score": self.score,
            "verdicts": {rule: verdict.to_dict() for rule, verdict in self.verdicts.items()},
            "responses": dict(self.responses),
            "knobs": dict(self.knobs),
            "start": self.start,
            "end": self.end,
            "won": self.won,
            "broken": list(self.broken),
            "hints": dict(self.hints),
            "eased": self.eased,
            "time": self.time,
        }

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Rebuild the attempt that `to_dict` described."""
        with restoring("attempt"):
            check_version("attempt", fields.get("format"), FORMAT)
            return cls(
                number=int(fields["number"]),
                item=fields["item"],
                finished=bool(fields["finished"]),
                score=None if fields["score"] is None else as_score(fields["score"]),
                verdicts={rule: Verdict.from_dict(v) for rule, v in fields["verdicts"].items()},
                responses={name: as_score(score) for name, score in fields["responses"].items()},
                knobs=dict(fields["knobs"]),
                start=float(fields["start"]),
                end=float(fields["end"]),
                won=bool(fields.get("won")),
                broken=tuple(fields.get("broken", ())),
                hints={name: as_count(n) for name, n in fields.get("hints", {}).items()},
                eased=as_score(fields.get("eased", 0)),
                time=as_time(fields.get("time")),
            )


@dataclass(frozen=True, slots=True)
class Hint:
    """Help with a rule that has failed, or that is about to."""

    rule: str  # its id
    text: str


@dataclass(slots=True)
class Step:
    """What one call to an assessor brought about."""

    verdicts: list[Verdict] = field(default_factory=list)  # those that it decided
    attempts: list[Attempt] = field(default_factory=list)  # those that it closed
    hints: list[Hint] = field(default_factory=list)
    knobs: dict[str, Value] = field(default_factory=dict)  # live ones for the game to set now


def as_score(value: object, what: str = "a score") -> float:
    """Return a number from 0 to 1, where true is 1 and false is 0."""
    number = {"True": 1, "False": 0}.get(str(value), as_number(value))  # numpy's truths too
    if number is None or not -1e-9 <= number <= 1 + 1e-9:
        raise InputError(f"{what} must be a number from 0 to 1, not {show(value)}")
    return min(1.0, max(0.0, float(number)))


def as_count(hints: object) -> int:
    number = as_number(hints)
    if number is None or not 0 <= number <= 10**6 or number % 1:
        raise InputError(f"hints must be a whole number, 0 or more, not {show(hints)}")
    return int(number)


def as_time(time: object) -> float | None:
    """Return a date, or a number of seconds, as seconds."""
    number = time.timestamp() if isinstance(time, datetime) else as_number(time)
    if number is None and time is not None:
        raise InputError(f"a time must be a datetime or a number of seconds, not {show(time)}")
    return None if number is None else float(number)


def dump_events(events: Iterable[Event]) -> list[Any]:
    return [as_json(event.to_dict()) for event in events]


@contextmanager
def restoring(what: str) -> Iterator[None]:
    """Refuse stored values that are not as they were written."""
    try:
        yield
    except FormatError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        raise FormatError(f"this {what} is damaged; restore it from a backup") from None
