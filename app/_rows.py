"""Keeping graded sessions in the database that also holds the outbox."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from drillkit.app._journal import Entry, dumps, loads
from drillkit.app._mastery import Learners
from drillkit.app._tables import attempts, drills, entries, sessions
from drillkit.lms import LearnerId, Outbox
from drillkit.lms._database import Database, connect, lock, migrate, transaction
from drillkit.tutor import Attempt, Drill, Grade


@dataclass(frozen=True, slots=True)
class SessionRow:
    """A row of `sessions`, whose comments say what each field is."""

    id: int
    drill: str
    issuer: str
    name: str
    learner: str
    version: str
    pass_mark: float | None
    source: str | None
    started: float
    entries: int
    grade: str | None

    @property
    def standing(self) -> Grade | None:
        return None if self.grade is None else Grade.from_dict(loads(self.grade))


_SESSION = [sessions.c[field.name] for field in fields(SessionRow)]


class Store:
    """The database of graded sessions. Threads may share one."""

    def __init__(self, db: Database = None) -> None:
        self._engine = connect(db)
        self._owns_engine = self._engine is not db
        migrate(self._engine, Path(__file__).parent / "_migrations", "app_version")
        self.outbox = Outbox(self._engine)
        self.learners = Learners()
        self._thread = threading.local()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of idle connections. The store opens others if it is used again."""
        if self._owns_engine:
            self._engine.dispose()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator["Rows"]:
        """Begin a transaction, or join the one that this thread has open."""
        if rows := getattr(self._thread, "rows", None):
            yield rows
            return
        with transaction(self._engine, write=write) as connection:
            self._thread.rows = Rows(connection)
            try:
                yield self._thread.rows
            finally:
                self._thread.rows = None


class Rows:
    """The store's queries, within one transaction."""

    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self._run = connection.execute

    def find(self, drill: str, issuer: str, name: str) -> SessionRow | None:
        query = sa.select(*_SESSION).filter_by(drill=drill, issuer=issuer, name=name)
        row = self._run(query).first()
        return SessionRow(*row) if row else None

    def sessions_of(self, drill: str, learner: LearnerId) -> list[SessionRow]:
        """Return a learner's sessions of a drill, oldest first."""
        query = sa.select(*_SESSION).where(_owned(drill, learner))
        ordered = query.order_by(sessions.c.started, sessions.c.id)
        return [SessionRow(*row) for row in self._run(ordered)]

    def open(
        self,
        drill: Drill,
        learner: LearnerId,
        name: str,
        *,
        started: float,
        pass_mark: float | None = None,
        source: str | None = None,
        afresh: bool = False,
    ) -> SessionRow:
        """Return the session of that name, made if it is new. `afresh` empties an existing one."""
        lock(self.connection, dumps(["session", drill.id, learner.issuer, name]))
        found = self.find(drill.id, learner.issuer, name)
        if found and not afresh:
            return found
        values = {
            "drill": drill.id,
            "issuer": learner.issuer,
            "name": name,
            "learner": learner.id,
            "version": self._keep_drill(drill),
            "pass_mark": pass_mark,
            "source": source,
            "started": started,
            "entries": 0,
            "grade": None,
        }
        write: sa.Insert | sa.Update = sessions.insert()
        if found:
            write = sessions.update().filter_by(id=found.id)
            for table in (entries, attempts):
                self._run(table.delete().filter_by(session=found.id))
        return SessionRow(*self._run(write.returning(*_SESSION), values).one())

    def _keep_drill(self, drill: Drill) -> str:
        digest = hashlib.sha256(drill.text.encode()).hexdigest()
        insert = sqlite.insert if self.connection.dialect.name == "sqlite" else postgresql.insert
        self._run(insert(drills).on_conflict_do_nothing(), {"digest": digest, "text": drill.text})
        return digest

    def drill_text(self, session: SessionRow) -> str:
        query = sa.select(drills.c.text).filter_by(digest=session.version)
        return str(self._run(query).scalar_one())

    def append(self, session: SessionRow, content: str) -> int:
        """Add an entry to a journal, and return its number. Other writers to it wait."""
        count = sessions.update().filter_by(id=session.id).values(entries=sessions.c.entries + 1)
        number = int(self._run(count.returning(sessions.c.entries)).scalar_one())
        self._run(entries.insert(), {"session": session.id, "number": number, "content": content})
        return number

    def journal(self, session: SessionRow, after: int = 0) -> list[Entry]:
        query = sa.select(entries.c.content).filter_by(session=session.id)
        later = query.where(entries.c.number > after).order_by(entries.c.number)
        return [Entry.decode(content) for content in self._run(later).scalars()]

    def put_attempts(
        self, session: SessionRow, after: int, changed: Sequence[Attempt], played: float
    ) -> None:
        """Replace all but the first `after` of a session's attempts."""
        self._run(attempts.delete().filter_by(session=session.id).where(attempts.c.number > after))
        values = []
        for attempt in changed:
            whole = attempt.to_dict()
            values.append(
                {
                    "session": session.id,
                    "number": attempt.number,
                    "played": played,
                    "summary": dumps(whole | {"verdicts": {}}),
                    "verdicts": dumps(whole["verdicts"]),
                }
            )
        if values:
            self._run(attempts.insert(), values)

    def history(self, drill: str, learner: LearnerId) -> list[tuple[int, int, str]]:
        """Return the session, number and summary of a learner's attempts, in order of play."""
        columns = (attempts.c.session, attempts.c.number, attempts.c.summary)
        query = sa.select(*columns).join(sessions).where(_owned(drill, learner))
        ordered = query.order_by(attempts.c.played, attempts.c.session, attempts.c.number)
        return [(session, number, summary) for session, number, summary in self._run(ordered)]

    def put_grade(self, session: SessionRow, grade: Grade | None) -> None:
        stored = None if grade is None else dumps(grade.to_dict())
        self._run(sessions.update().filter_by(id=session.id), {"grade": stored})


def _owned(drill: str, learner: LearnerId) -> sa.ColumnElement[bool]:
    return sa.and_(
        sessions.c.issuer == learner.issuer,
        sessions.c.learner == learner.id,
        sessions.c.drill == drill,
    )
