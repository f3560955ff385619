"""Reading event logs."""

import csv
import gzip
import io
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from os import PathLike
from pathlib import Path

from drillkit._errors import InputError
from drillkit._event import Event
from drillkit._files import StrPath, read_bytes


class EventLog(Mapping[str, list[Event]]):
    """Each session's events, by time."""

    def __init__(self) -> None:
        self._events: dict[str, list[Event]] = {}
        self.learners: dict[str, str] = {}
        self.sources: dict[str, Path] = {}
        self.starts: dict[str, datetime] = {}

    def __getitem__(self, session: str) -> list[Event]:
        return self._events[session]

    def __iter__(self) -> Iterator[str]:
        return iter(self._events)

    def __len__(self) -> int:
        return len(self._events)


def _value(text: str) -> object:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return text


def read_events(
    source: StrPath | Iterable[StrPath], *, columns: Mapping[str, str] | None = None
) -> EventLog:
    """Read CSV event logs, gzipped or not."""
    log = EventLog()
    for path in map(Path, [source] if isinstance(source, str | PathLike) else source):
        raw = read_bytes(path)
        text = (gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw).decode("utf-8-sig")
        for row in csv.DictReader(io.StringIO(text)):
            for role, name in (columns or {}).items():
                row[role] = row.pop(name)
            if not {"session", "time", "type"} <= row.keys():
                raise InputError("a log needs the columns session, time and type", path=path)
            session = row.pop("session")
            if log.sources.setdefault(session, path) != path:
                raise InputError(f"session {session!r} is in {log.sources[session]} too", path=path)
            if learner := row.pop("learner", ""):
                log.learners[session] = learner
            time, kind = float(row.pop("time")), row.pop("type")
            actor, target = row.pop("actor", None), row.pop("target", None)
            data = {key: _value(cell) for key, cell in row.items() if cell}
            log._events.setdefault(session, []).append(Event(time, kind, actor, target, data))
    for events in log.values():
        events.sort(key=lambda event: event.time)
    return log
