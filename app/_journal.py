"""The entries of a session's journal: what a game can say, and how that is stored."""

import json
from dataclasses import dataclass
from typing import Any

from drillkit import Event, FormatError, InputError
from drillkit.tutor import Attempt


@dataclass(frozen=True, slots=True)
class Entry:
    """One call from a game. Its parts take effect in this order."""

    events: tuple[Event, ...] = ()
    now: float | None = None  # game time has reached this
    attempt: Attempt | None = None  # one that the game scored itself

    def encode(self) -> str:
        fields: dict[str, Any] = {}
        if self.events:
            fields["events"] = [event.to_dict() for event in self.events]
        if self.now is not None:
            fields["now"] = self.now
        if self.attempt:
            fields["attempt"] = self.attempt.to_dict()
        try:
            return dumps(fields)
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(
                f"an event's data cannot be stored ({error}); "
                "use text, numbers, truth values, lists and dicts"
            ) from None

    @classmethod
    def decode(cls, content: str) -> "Entry":
        fields = loads(content)
        attempt = fields.get("attempt")
        return cls(
            tuple(map(Event.from_dict, fields.get("events", ()))),
            fields.get("now"),
            attempt and Attempt.from_dict(attempt),
        )


def dumps(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=_plain)


def loads(content: str) -> dict[str, Any]:
    try:
        return dict(json.loads(content))
    except (TypeError, ValueError):
        raise FormatError(
            "a stored session is damaged; restore the database from a backup"
        ) from None


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # numpy's numbers and arrays
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")
