"""A rule as the drill file states it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from drillkit._errors import suggestion
from drillkit.tutor._attempt import Reason
from drillkit.tutor._checks import (
    Check,
    CountCheck,
    DeadlineCheck,
    NeverCheck,
    PrecedeCheck,
    ThresholdCheck,
)
from drillkit.tutor._matcher import Match, Matcher, parse_range
from drillkit.tutor._steps import SequenceCheck, Staged
from drillkit.tutor._toml import Flag, Mistake, Number, Place, Table, Text, Whole

KINDS = ("sequence", "deadline", "precede", "never", "count", "threshold")
CAUSES = [reason.value for reason in Reason][2:]


class Deadline(Table):
    after: Match
    expect: Match
    within: Annotated[Number, Field(ge=0)]  # seconds of game time


class Precede(Table):
    event: Match
    needs: Match
    on_change: Text | None = None


class Count(Table):
    event: Match
    min: Annotated[Whole, Field(ge=0, le=10**12)] | None = None
    max: Annotated[Whole, Field(ge=0, le=10**12)] | None = None


class Threshold(Table):
    event: Match
    field: Text
    aggregate: Literal["each", "min", "max", "mean", "sum", "last"] = "each"
    min: Number | None = None
    max: Number | None = None


def _cause(written: object, *place: str) -> object:
    if written not in CAUSES:
        raise Mistake(f"unknown cause {written!r}; {suggestion(str(written), CAUSES)}", *place)
    return written


def _explanations(written: object) -> object:
    """Take one text for any cause, or a table of them by cause."""
    if isinstance(written, str):
        return {"any": written}
    for key in written if isinstance(written, dict) else ():
        if key != "any":
            _cause(key, key)
    return written


class Misconception(Table):
    """A mistaken idea that a failure shows, if it has this `cause` and `when` has happened."""

    name: Text
    when: Match | None = None
    cause: Annotated[Text, BeforeValidator(_cause)] | None = None
    hint: Text | None = None  # given in place of the rule's next one


class Rule(Table):
    """One thing that an attempt is judged on. Exactly one of the six kinds is set."""

    id: Text
    objective: Text
    sequence: Annotated[tuple[Staged, ...], Field(min_length=1, max_length=100)] | None = None
    deadline: Deadline | None = None
    precede: Precede | None = None
    never: Match | None = None
    count: Count | None = None
    threshold: Threshold | None = None
    per: Text | None = None
    between: Annotated[tuple[Match, ...], Field(min_length=2, max_length=2)] | None = None
    weight: Annotated[Number, Field(ge=0, le=1e9)] = 1.0
    critical: Flag = False
    hints: tuple[Text, ...] = ()
    explain: Annotated[dict[str, Text], BeforeValidator(_explanations)] = Field(
        default_factory=dict
    )
    misconceptions: tuple[Misconception, ...] = ()

    @model_validator(mode="after")
    def _validate(self) -> Self:
        kinds = [kind for kind in KINDS if getattr(self, kind) is not None]
        if not kinds:
            raise Mistake(f"the rule {self.id!r} judges nothing; add one of {', '.join(KINDS)}")
        if len(kinds) > 1:
            raise Mistake(
                f"the rule {self.id!r} has both {kinds[0]!r} and {kinds[1]!r}; "
                "give each its own [[rules]]",
                kinds[1],
            )
        _ = self._check  # building it checks the bounds
        return self

    @property
    def kind(self) -> str:
        """The key that states the rule, such as "deadline"."""
        return next(kind for kind in KINDS if getattr(self, kind) is not None)

    @cached_property
    def description(self) -> str:
        """What the rule asks for, in plain words."""
        words = self._check.demand
        if self.between:
            words += f", between {self.between[0]} and {self.between[1]}"
        return f"{words}, for each {self.per}" if self.per else words

    @cached_property
    def _check(self) -> Check:
        if self.sequence:
            return SequenceCheck(self.sequence)
        if deadline := self.deadline:
            return DeadlineCheck(deadline.after, deadline.expect, deadline.within)
        if precede := self.precede:
            return PrecedeCheck(precede.event, precede.needs, precede.on_change)
        if count := self.count:
            return CountCheck(count.event, parse_range(count.min, count.max, "count"))
        if limit := self.threshold:
            bounds = parse_range(limit.min, limit.max, "threshold")
            return ThresholdCheck(limit.event, limit.field, limit.aggregate, bounds)
        assert self.never
        return NeverCheck(self.never)

    def _reads(self) -> Iterator[tuple[Place, Matcher, list[str]]]:
        """Yield each matcher with its place, and the other fields read from its events."""
        kind = self.kind
        written = getattr(self, kind)
        per = [self.per] if self.per else []
        if isinstance(written, Matcher):
            yield (kind,), written, per
        elif isinstance(written, tuple):
            yield from (((kind, i), m, per) for i, stage in enumerate(written) for m in stage.steps)
        else:
            name = getattr(written, "field", None) or getattr(written, "on_change", None)
            for key, matcher in written:
                if isinstance(matcher, Matcher):
                    yield (kind, key), matcher, [*per, name] if name and key == "event" else per
        for i, matcher in enumerate(self.between or ()):
            yield ("between", i), matcher, []
        for i, misconception in enumerate(self.misconceptions):
            if misconception.when:
                yield ("misconceptions", i, "when"), misconception.when, []
