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
    attempts: tuple[Attempt, ...] = ()  # those that the game scored itself
    batch: int | None = None  # the game's own number for the call, from 1
    close: bool = False
    id: str | None = None  # tells two batches apart that say the same thing

    def encode(self) -> str:
        """Return the entry as JSON, which is the same whenever the entry is."""
        fields: dict[str, Any] = {}
        if self.events:
            fields["events"] = [event.to_dict() for event in self.events]
        if self.now is not None:
            fields["now"] = self.now
        if self.attempts:
            fields["attempts"] = [attempt.to_dict() for attempt in self.attempts]
        if self.batch is not None:
            fields["batch"] = self.batch
        if self.close:
            fields["close"] = True
        if self.id is not None:
            fields["id"] = self.id
        try:
            return dumps(fields, sort_keys=True)
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(
                f"an event's data cannot be stored ({error}); "
                "use text, numbers, truth values, lists and dicts"
            ) from None

    @classmethod
    def decode(cls, content: str) -> "Entry":
        fields = loads(content)
        return cls(
            tuple(map(Event.from_dict, fields.get("events", ()))),
            fields.get("now"),
            tuple(map(Attempt.from_dict, fields.get("attempts", ()))),
            fields.get("batch"),
            fields.get("close", False),
            fields.get("id"),
        )


def dumps(value: object, *, sort_keys: bool = False) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=sort_keys, default=_plain)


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
