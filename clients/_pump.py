"""The client's own thread, which turns what the game says into stored jobs and sends them."""

import hashlib
import json
import logging
import math
import secrets
import threading
import time
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from drillkit.clients._job import LEASE, MAX_ITEMS, MAX_SIZE, Job
from drillkit.clients._lane import Lane
from drillkit.clients._notice import Notice
from drillkit.clients._store import Store

INTERVAL = 0.25  # seconds between saves
NOW_INTERVAL = 1.0  # seconds between batches that only say what time it is
GREETING = 2.0  # seconds for which play waits to hear where the session's clock stands
MAX_NOTICES = 10_000

_log = logging.getLogger("drillkit.clients")


class Item(NamedTuple):
    """An event without its time, or a response (whose time is None), as JSON."""

    time: float | None
    text: str


class Pump:
    def __init__(self, server: str, token: str, folder: Path) -> None:
        self.inbox: deque[Item | Job] = deque()
        self.notices: deque[Notice] = deque(maxlen=MAX_NOTICES)
        self.wake = threading.Event()
        self.lock = threading.Lock()  # for `now` with the inbox, and for `count`
        self.count = 0  # of the events and responses that are not acknowledged
        self.now: float | None = None  # the game's time, unless an event came after it
        self.session: dict[str, Any] | None = None
        self.grade: dict[str, Any] | None = None
        self.stop_at = math.inf

        self._writer = f"{time.time_ns() // 1_000_000:013}{secrets.token_hex(4)}"
        self._numbered = 0
        self._store = Store(folder, self.problem)
        self._name = "session-" + hashlib.sha256(token.encode()).hexdigest()[:16]
        self._own = Lane(
            server,
            token,
            self._store,
            writer=self._writer,
            wake=self.wake,
            problem=self.problem,
            hear=self._hear,
            done=self._done,
        )
        self._lanes = {(server, token): self._own}
        self._time: float | None = None  # the latest in the session, on the server's scale
        self._offset = 0  # what is added to the game's time
        self._aligned = False
        self._remembered: tuple[int, float | None] = (0, None)
        self._started = time.monotonic()
        self._saved_at = self._now_at = -math.inf

    def problem(self, code: str, message: str, **details: object) -> None:
        _log.warning("%s", message)
        self.notices.append(Notice("problem", {"code": code, "message": message, **details}))

    def run(self) -> None:
        try:
            self._load()
            while True:
                self.wake.clear()
                stopping = self.stop_at < math.inf
                self._save(stopping)
                for lane in self._lanes.values():
                    lane.step()
                idle = not self.inbox and (self._own.expired or not self._own.jobs)
                if stopping and (idle or time.monotonic() >= self.stop_at):
                    return
                self.wake.wait(INTERVAL / 4)
        finally:
            with self.lock:
                self.stop_at = -math.inf
            self._save(True)
            for lane in self._lanes.values():
                lane.release()

    def _load(self) -> None:
        self._store.tidy()
        known = self._store.get(self._name) or {}
        if type(known.get("after")) is int and isinstance(known.get("time"), int | float | None):
            self._own.last, self._time = known["after"], known.get("time")
        for name in self._store.names("job-"):
            if (record := self._store.get(name)) is None:
                continue
            try:
                job = Job.from_record(name.removeprefix("job-"), record)
                key = str(record["server"]), str(record["token"])
            except (ValueError, KeyError):
                self._store.damaged(name, json.dumps(record))
                continue
            if key not in self._lanes:
                self._lanes[key] = self._leftovers(*key)
            self._lanes[key].resume(job)
        with self.lock:
            self.count += sum(job.count for job in self._own.jobs)

    def _leftovers(self, server: str, token: str) -> Lane:
        """Return a lane for another session, of which the game hears nothing but that it failed."""

        def problem(code: str, *_: object, **__: object) -> None:
            self.problem("leftover", f"an earlier session's play was not all accepted ({code})")

        return Lane(
            server,
            token,
            self._store,
            writer=None,
            wake=self.wake,
            problem=problem,
            hear=lambda kind, value: None,
            done=lambda count: None,
        )

    def _save(self, at_once: bool) -> None:
        own, clock = self._own, time.monotonic()
        if not at_once and not (own.greeted or own.failures or clock > self._started + GREETING):
            return
        with self.lock:
            at_once = at_once or any(isinstance(entry, Job) for entry in self.inbox)
            if not at_once and clock < self._saved_at + INTERVAL:
                return
            entries, now = list(self.inbox), None
            self.inbox.clear()
            if at_once or entries or (not own.jobs and clock > self._now_at + NOW_INTERVAL):
                now, self.now, self._now_at = self.now, None, clock
        self._saved_at = clock
        items: list[Item] = []
        for entry in entries:
            if isinstance(entry, Item):
                items.append(entry)
            else:
                self._pack(items, now if entry is entries[-1] else None)
                items, now = [], None if entry is entries[-1] else now
                self._append(entry)
        self._pack(items, now)
        if unsaved := [job for job in own.jobs if job.stored and not job.saved]:
            own.save(unsaved[-1])
        if self._remembered != (own.last, self._time):
            self._remembered = own.last, self._time
            self._store.put(self._name, {"after": own.last, "time": self._time})

    def _pack(self, items: list[Item], now: float | None) -> None:
        """Add items to the last batch while that is allowed, and to new ones after it."""
        jobs, start = self._own.jobs, 0
        while start < len(items) or now is not None:
            tail = jobs[-1] if jobs else None
            grows = tail and tail.kind == "batch" and not tail.sealed and tail.leased
            job = Job("", "batch")
            if tail and grows:
                job = replace(tail, events=[*tail.events], responses=[*tail.responses])
            end = self._fill(job, items, start)
            if end == len(items) and now is not None:
                job.now = self._shifted(now)
            if not tail or not grows:
                self._append(job)
            elif (end > start or end == len(items)) and (not tail.saved or self._own.save(job)):
                jobs[-1] = job
            else:  # what is stored and what is sent must not differ
                tail.sealed = True
                continue
            start, now = end, None if end == len(items) else now

    def _fill(self, job: Job, items: list[Item], start: int) -> int:
        size = job.size
        for index in range(start, len(items)):
            when, text = items[index]
            size += len(text)
            full = job.count >= MAX_ITEMS or size > MAX_SIZE
            if job.count and (full or (when is not None and job.responses)):
                return index  # the server takes a batch's events before its responses
            if when is None:
                job.responses.append(text)
            else:
                job.events.append(f'{text[:-1]},"time":{self._shifted(when)!r}}}')
                job.now = None
        return len(items)

    def _append(self, job: Job) -> None:
        self._numbered += 1
        job.id = f"{self._writer}-{self._numbered:09}"
        job.after, job.lease = self._own.last, time.time() + LEASE
        self._own.jobs.append(job)
        if job.stored:
            self._own.save(job)

    def _shifted(self, when: float) -> float:
        """Return a time of the game's on the session's clock, which a restart does not set back."""
        if not self._aligned and self._time is not None:
            self._offset = max(self._offset, math.ceil(self._time - when))
        self._aligned = True
        when += self._offset
        self._time = when if self._time is None else max(self._time, when)
        return when

    def _hear(self, kind: str, value: Any) -> None:
        if kind == "answer":
            for name in ("verdict", "hint", "attempt"):
                self.notices.extend(Notice(name, each) for each in value.get(f"{name}s") or ())
            if value.get("knobs"):
                self.notices.append(Notice("knobs", value["knobs"]))
            if value.get("forecast") is not None:
                self.notices.append(Notice("forecast", value["forecast"]))
        else:
            self.notices.append(Notice(kind, value))
        if kind == "session":
            self.session, latest = value, value.get("time")
            if latest is not None and (self._time is None or latest > self._time):
                self._time, self._aligned = latest, False
        if value and value.get("grade") != self.grade:
            self.grade = value.get("grade")
            self.notices.append(Notice("grade", self.grade))

    def _done(self, count: int) -> None:
        with self.lock:
            self.count -= count
