"""The outbox: results are stored first, and sent until they have arrived."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

import sqlalchemy as sa
from sqlalchemy import Connection

from drillkit._errors import InputError
from drillkit.lms import _queue
from drillkit.lms._database import Database, connect, explained, migrate, transaction
from drillkit.lms._delivery import Courier
from drillkit.lms._destination import destination_id
from drillkit.lms._locks import editing
from drillkit.lms._lrs import LRS, PASSWORD, USER
from drillkit.lms._queue import Change, Reported
from drillkit.lms._result import LearnerId, Result, check_number, check_session
from drillkit.lms._tables import (
    DELIVERED,
    DISCARDED,
    MIGRATIONS,
    PARKED,
    VERSION_TABLE,
    WAITING,
    checksum,
    destinations,
    messages,
)

_m = messages.c


@dataclass(frozen=True)
class Delivery:
    """How a run of deliveries ended, in statements."""

    delivered: int  # by this run
    waiting: int  # held ones included
    parked: int
    error: str | None  # why any are left, unless they are only held

    @property
    def done(self) -> bool:
        return not (self.waiting or self.parked)


@dataclass(frozen=True)
class Entry:
    """One statement in the outbox."""

    id: str
    url: str
    state: str  # "waiting", "parked", "delivered" or "discarded"
    error: str | None  # why its last try failed
    queued: datetime
    learner: LearnerId | None  # this and the session are None for a game's own statement
    session: str | None
    body: dict[str, Any]  # empty if it is damaged


class Outbox:
    """A durable queue in SQLite or PostgreSQL, which threads and processes may share.

    `db` is a path, a URL or an SQLAlchemy engine; by default DRILLKIT_DB, or the user's own file.
    """

    def __init__(self, db: Database = None) -> None:
        self._engine = connect(db)
        self._owns_engine = self._engine is not db
        self._known: dict[str, LRS] = {}  # those that this object was given, with credentials
        self._quiet_until: dict[str, float] = {}
        try:
            migrate(self._engine, MIGRATIONS, VERSION_TABLE)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Close the database's connections, unless the engine is the caller's."""
        if self._owns_engine:
            self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def report(
        self, result: Result, *, to: LRS, connection: Connection | None = None, hold: float = 0.0
    ) -> Reported:
        """Queue a result, replacing any other of the same activity, issuer and session.

        With a `connection`, this is part of the caller's transaction. A result is not sent for
        `hold` seconds, unless it is reported again with less.
        """
        return self.report_many([result], to=to, connection=connection, hold=hold)[0]

    def report_many(
        self,
        results: Iterable[Result],
        *,
        to: LRS,
        connection: Connection | None = None,
        hold: float = 0.0,
    ) -> list[Reported]:
        """Report all of the results in one transaction, or none."""
        check_number("hold", hold)
        changes = []
        for result in results:
            if not isinstance(result, Result):
                raise InputError(f"only a Result can be reported, not {result!r:.80}")
            changes.append(Change(result.learner, result.activity, result.session, result))
        with self._writing(to, connection) as writer:
            return _queue.apply(writer, to, changes, hold)

    def withdraw(
        self,
        *,
        learner: LearnerId,
        activity: str,
        session: str,
        to: LRS,
        connection: Connection | None = None,
    ) -> bool:
        """Take back the result of a session that no longer has one. Tell whether there was any."""
        check_session(learner, activity, session)
        with self._writing(to, connection) as writer:
            change = Change(learner, activity, session, None)
            return _queue.apply(writer, to, [change], 0.0) == [Reported.REPLACED]

    def queue(
        self,
        statements: Iterable[Mapping[str, Any]],
        *,
        to: LRS,
        connection: Connection | None = None,
    ) -> list[str]:
        """Validate and queue a game's own statements, all or none, and return their ids.

        A missing id or timestamp is filled in. A statement that is already there is skipped.
        """
        if isinstance(statements, Mapping):
            raise InputError("queue takes a list of statements; put this one in a list")
        with self._writing(to, connection) as writer:
            drafts = [to._adopt(statement) for statement in statements]
            _queue.add(writer, to, drafts)
        return [draft.key for draft, _ in drafts]

    def deliver(
        self,
        lrs: LRS | None = None,
        *,
        patience: float = 30.0,
        held: bool = False,
        progress: Callable[[int, int], None] | None = None,
    ) -> Delivery:
        """Send what is waiting, to one LRS or to all, and with `held` what is held too.

        Faults are retried until `patience` seconds pass without progress. Whatever is left stays
        for the next run. `progress(done, total)` is called after each batch.
        """
        check_number("patience", patience)
        errors: list[str] = []
        couriers = {}
        for to, allowed in [(self._remember(lrs), True)] if lrs else self._destinations():
            courier = Courier(self._engine, to, held=held)
            if (left := courier.left()) and allowed:
                couriers[to.url] = courier, left
            elif left:
                errors.append(
                    f"{to.url}: not tried, as this database knows several LRSs and {USER} may "
                    "belong to another; name this one (--lrs URL) to send it those credentials"
                )
        done, total = 0, sum(left for _, left in couriers.values())

        def advance(count: int) -> None:
            nonlocal done
            done += count
            if progress:
                progress(done, max(done, total))

        for url, (courier, _) in couriers.items():
            courier.quiet_until = self._quiet_until.get(url, 0.0)
            if reason := courier.run(patience, advance):
                errors.append(f"{url}: {reason}")
            self._quiet_until[url] = courier.quiet_until
        counts = self._count(lrs, WAITING, PARKED)
        for entry in self.entries(lrs, states=[PARKED], limit=1):
            errors.append(f"{entry.url}: parked {entry.id}: {entry.error}")
        delivered = sum(courier.delivered for courier, _ in couriers.values())
        return Delivery(delivered, counts[WAITING], counts[PARKED], "\n".join(errors) or None)

    def counts(self, lrs: LRS | None = None) -> dict[str, int]:
        """Return how many statements are waiting, parked, delivered and discarded."""
        return self._count(lrs, WAITING, PARKED, DELIVERED, DISCARDED)

    def entries(
        self,
        lrs: LRS | None = None,
        *,
        states: Iterable[str] = (PARKED, WAITING),
        limit: int | None = None,
    ) -> list[Entry]:
        """List statements, in the order of `states` and then oldest first."""
        found: list[Entry] = []
        query = sa.select(messages, destinations.c.url).join(destinations).order_by(_m.id)
        with transaction(self._engine, write=False) as connection:
            for state in states:
                if state not in (WAITING, PARKED, DELIVERED, DISCARDED):
                    known = "waiting, parked, delivered or discarded"
                    raise InputError(f"there is no state {state!r}; use {known}")
                room = None if limit is None else max(limit - len(found), 0)
                rows = connection.execute(query.where(_m.state == state, _to(lrs)).limit(room))
                found += map(_entry, rows)
        return found

    def retry(self, ids: Iterable[str] | None = None, *, lrs: LRS | None = None) -> int:
        """Make parked statements wait again, all or those with these ids. Return how many."""
        states = [PARKED] if ids is None else [PARKED, DISCARDED]
        return self._set_state(ids, lrs, states, WAITING)

    def discard(self, ids: Iterable[str], *, lrs: LRS | None = None) -> int:
        """Give up on parked or waiting statements, and return how many. `retry` undoes this."""
        return self._set_state(ids, lrs, [PARKED, WAITING], DISCARDED)

    def move(self, lrs: LRS, *, to: LRS) -> int:
        """Correct an LRS's address, and return how many undelivered statements that concerns.

        A session that has since been reported to the new address keeps that result.
        """
        with self._writing(to, None) as connection:
            return _queue.move(connection, lrs, to)

    def _set_state(
        self, ids: Iterable[str] | None, lrs: LRS | None, old: list[str], new: str
    ) -> int:
        chosen: list[sa.ColumnElement[bool]] = [sa.true()]
        if ids is not None:
            keys = [key.strip().lower() for key in ([ids] if isinstance(ids, str) else ids)]
            chosen = [_m.key.in_(part) for part in _queue.parts(keys)]
        count = 0
        for to in [lrs] if lrs else self._stored():
            with editing(self._engine, destination_id(to)) as connection:
                update = messages.update().where(_m.state.in_(old), _to(to)).values(state=new)
                if new == WAITING:  # a superseded result must not come back
                    update = update.where(_m.stands | _m.fingerprint.is_(None))
                count += sum(connection.execute(update.where(part)).rowcount for part in chosen)
        return count

    def _count(self, lrs: LRS | None, *states: str) -> dict[str, int]:
        query = sa.select(_m.state, sa.func.count()).where(_m.state.in_(states), _to(lrs))
        with transaction(self._engine, write=False) as connection:
            found = {row[0]: row[1] for row in connection.execute(query.group_by(_m.state))}
        return dict.fromkeys(states, 0) | found

    def _stored(self) -> list[LRS]:
        query = destinations.select().where(destinations.c.kind == LRS._kind)
        with transaction(self._engine, write=False) as connection:
            rows = connection.execute(query.order_by(destinations.c.url)).all()
        return [LRS(row.url, **row.settings) for row in rows]

    def _destinations(self) -> list[tuple[LRS, bool]]:
        """Return each LRS, and whether the credentials that it would be sent are meant for it."""
        stored = self._stored()
        clear = len(stored) == 1 or not (os.environ.get(USER) or os.environ.get(PASSWORD))
        return [(self._known.get(to.url, to), clear or to.url in self._known) for to in stored]

    def _remember(self, lrs: LRS) -> LRS:
        if not isinstance(lrs, LRS):
            raise InputError("the destination must be an LRS, such as LRS('https://HOST/xapi')")
        self._known[lrs.url] = lrs
        return lrs

    @contextmanager
    def _writing(self, to: LRS, connection: Connection | None) -> Iterator[Connection]:
        self._remember(to)
        if connection is None:
            with transaction(self._engine) as own:
                yield own
        else:
            with explained(self._engine):
                yield connection


def _to(lrs: LRS | None) -> sa.ColumnElement[bool]:
    return sa.true() if lrs is None else _m.destination == destination_id(lrs)


def _entry(row: sa.Row[Any]) -> Entry:
    return Entry(
        id=row.key,
        url=row.url,
        state=row.state,
        error=row.error,
        queued=datetime.fromtimestamp(row.queued, UTC),
        learner=None if row.learner is None else LearnerId(row.issuer, row.learner),
        session=row.session,
        body=json.loads(row.body) if row.checksum == checksum(row.body) else {},
    )
