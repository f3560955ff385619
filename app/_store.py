"""The database of graded sessions, which also holds the outbox."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Self

from drillkit.app._mastery import Learners
from drillkit.app._rows import Rows
from drillkit.lms import Outbox
from drillkit.lms._database import Database, connect, migrate, transaction


class Store:
    """The database of graded sessions. Threads may share one."""

    def __init__(self, db: Database = None) -> None:
        self.engine = connect(db)
        self._owns_engine = self.engine is not db
        migrate(self.engine, Path(__file__).parent / "_migrations", "app_version")
        self.outbox = Outbox(self.engine)
        self.learners = Learners()
        self._thread = threading.local()
        # SQLite's own writers wait by sleeping and trying again, which wastes most of the time.
        self._turn = threading.Lock() if self.engine.dialect.name == "sqlite" else nullcontext()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of idle connections. The store opens others if it is used again."""
        if self._owns_engine:
            self.engine.dispose()

    @contextmanager
    def transaction(self, *, write: bool = True, single: bool = False) -> Iterator[Rows]:
        """Begin a transaction, or join the one that this thread has open."""
        if rows := getattr(self._thread, "rows", None):
            yield rows
            return
        turn = self._turn if write else nullcontext()
        with turn, transaction(self.engine, write=write, single=single) as connection:
            self._thread.rows = Rows(connection)
            try:
                yield self._thread.rows
            finally:
                self._thread.rows = None
