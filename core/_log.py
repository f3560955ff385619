"""The sessions of one or more log files."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Protocol, Self

from drillkit._errors import InputError, many
from drillkit._event import Event
from drillkit._options import option, shown, warn

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class LogFile(Protocol):
    """The sessions of one file. The lists run in step; the last two may be empty."""

    path: Path
    ids: list[str]
    learners: list[str | None]
    starts: list[int]  # nanoseconds since 1970

    def keep(self, fields: Collection[str]) -> None: ...

    def events(self, index: int) -> list[Event]: ...


class EventLog(Mapping[str, list[Event]]):
    """What `read_events` returns: a mapping from each session's id to its events.

    Events are in order of time, with ties in the order of the file, and sessions are in order of
    first appearance. A file's events are built when the first of them is asked for.
    """

    def __init__(self, files: Sequence[LogFile] = (), *, merge: bool = False) -> None:
        self._files = files
        self._places: dict[str, int] = {}  # session -> its number, counted through all files
        self._owners: list[tuple[LogFile, int]] = []  # number -> its file and that file's first
        self._shared: dict[str, list[tuple[LogFile, int]]] = {}
        self._merged: dict[str, list[Event]] = {}
        for file in files:
            places = dict(zip(file.ids, count(len(self._owners))))
            offset = len(self._owners)
            if not self._places.keys().isdisjoint(places):
                for session in [each for each in places if each in self._places]:
                    self._share(session, file, places.pop(session) - offset, merge)
            self._places.update(places)
            self._owners += [(file, offset)] * len(file.ids)

    def _keep(self, fields: Collection[str]) -> Self:
        """Before any event is built, keep these columns in `data` even where they have a role."""
        for file in self._files:
            file.keep(fields)
        return self

    def _parts(self, session: str) -> list[tuple[LogFile, int]]:
        place = self._places[session]
        file, offset = self._owners[place]
        return self._shared.get(session) or [(file, place - offset)]

    def _share(self, session: str, file: LogFile, index: int, merge: bool) -> None:
        parts = self._parts(session)
        learner = file.learners[index] if file.learners else None
        for other, at in parts:
            named = other.learners[at] if other.learners else None
            if not merge:
                problem = (
                    "so it is ambiguous whether they are one session or two; "
                    f"choose with {option('same_session', 'merge', 'separate')}"
                )
            elif bool(other.starts) != bool(file.starts):
                problem = "but only one of them has dates, so their events cannot be put in order"
            elif learner and named and learner != named:
                problem = f"but its learner is {shown(named)} there and {shown(learner)} here"
            else:
                continue
            remedy = f"; keep them apart with {option('same_session', 'separate')}" if merge else ""
            raise InputError(
                f"session {shown(session)} is also in {other.path}, {problem}{remedy}",
                path=file.path,
            )
        self._shared[session] = [*parts, (file, index)]

    def __getitem__(self, session: str) -> list[Event]:
        if session not in self._shared:
            place = self._places[session]
            file, offset = self._owners[place]
            return file.events(place - offset)
        if session not in self._merged:
            self._merged[session] = _merge(session, self._shared[session])
        return self._merged[session]

    def __contains__(self, session: object) -> bool:
        return session in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"<EventLog: {many(len(self), 'session')} from {many(len(self._files), 'file')}>"

    @cached_property
    def learners(self) -> Mapping[str, str]:
        """Each session's learner, where the log names one."""
        return {
            session: learner
            for file in self._files
            for session, learner in zip(file.ids, file.learners, strict=False)
            if learner is not None
        }

    @cached_property
    def sources(self) -> Mapping[str, Path]:
        """Each session's file; for a merged session, the first."""
        return {session: self._owners[place][0].path for session, place in self._places.items()}

    @cached_property
    def starts(self) -> Mapping[str, datetime]:
        """When each session's first event happened, in UTC, where the log has dates."""
        found: dict[str, int] = {}
        for file in self._files:
            for session, start in zip(file.ids, file.starts, strict=False):
                found[session] = min(start, found.get(session, start))
        return {key: _EPOCH + timedelta(microseconds=ns // 1000) for key, ns in found.items()}


def _merge(session: str, parts: Sequence[tuple[LogFile, int]]) -> list[Event]:
    """Join a session's parts. Where exports overlap, what an earlier file holds counts once."""
    starts = [file.starts[index] if file.starts else 0 for file, index in parts]
    events: list[Event] = []
    for (file, index), start in zip(parts, starts, strict=True):
        shift, earlier, repeats = start - min(starts), Counter(events), 0
        for event in file.events(index):
            if shift:
                event = replace(event, time=(round(event.time * 1e9) + shift) / 1e9)
            if earlier[event]:
                earlier[event] -= 1
                repeats += 1
            else:
                events.append(event)
        if repeats:
            message = f"left out {many(repeats, 'event')} of session {shown(session)}"
            warn(f"{message} that an earlier file also holds", file.path)
    return sorted(events, key=attrgetter("time"))
