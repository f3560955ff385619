"""Example traces in a drill, which show that its rules say what their author meant."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, PlainValidator

from drillkit._errors import InputError, suggestion
from drillkit._event import STANDARD_FIELDS, Event
from drillkit.tutor._assessor import attempts_in
from drillkit.tutor._attempt import Outcome, Reason
from drillkit.tutor._toml import Mistake, Number, Place, Table, Text
from drillkit.tutor._values import as_number, show

if TYPE_CHECKING:
    from drillkit.tutor._drill import Drill

RESULTS = [*map(str, Outcome), *map(str, list(Reason)[2:])]


def _events(written: object) -> tuple[Event, ...]:
    if not isinstance(written, list) or not written:
        raise Mistake("'events' must list one event or more")
    events: list[Event] = []
    for i, each in enumerate(written):
        fields = {"type": each} if isinstance(each, str) else each
        if not isinstance(fields, dict) or "type" not in fields:
            raise Mistake('write an event as "alarm", or as { type = "alarm", time = 2 }', i)
        if (time := as_number(fields.get("time", events[-1].time + 1 if events else 0))) is None:
            raise Mistake("'time' must be a number of seconds", i)
        data = {name: value for name, value in fields.items() if name not in STANDARD_FIELDS}
        named = {name: fields[name] for name in STANDARD_FIELDS if name in fields}
        try:
            events.append(Event.from_dict(named | {"time": time, "data": data}))
        except InputError as error:
            raise Mistake(str(error), i) from None
    return tuple(events)


def _result(written: object) -> str:
    if not isinstance(written, str) or written not in RESULTS:
        raise Mistake(f"unknown result {show(written)}; {suggestion(str(written), RESULTS)}")
    return written


class Example(Table):
    """Some events, and how their last attempt must be judged."""

    title: Text
    events: Annotated[tuple[Event, ...], PlainValidator(_events)]
    expect: dict[str, Annotated[str, PlainValidator(_result)]] = Field(default_factory=dict)
    score: Annotated[Number, Field(ge=0, le=1)] | None = None


def mismatches(drill: "Drill") -> Iterator[tuple[str, Place]]:
    """Yield each way in which an example is not judged as it says."""
    for i, example in enumerate(drill.examples):
        name, attempts = f"in the example {example.title!r}", attempts_in(drill, example.events)[0]
        if not attempts:
            yield f"{name}, no attempt opens; start it with {drill.attempt.begin}", ("examples", i)
            continue
        for rule, expected in example.expect.items():
            verdict = attempts[-1].verdicts[rule]
            if expected not in (verdict.outcome, verdict.reason):
                found = verdict.reason if verdict.outcome is Outcome.FAIL else verdict.outcome
                message = f"{name}, {rule!r} is {found} and not {expected}: {verdict.message}"
                yield message, ("examples", i, "expect", rule)
        score = attempts[-1].score
        if example.score is not None and (score is None or abs(score - example.score) > 0.005):
            has = "no score" if score is None else f"a score of {score:.2f}"
            yield (
                f"{name}, the attempt has {has}, not {example.score:g}",
                ("examples", i, "score"),
            )
