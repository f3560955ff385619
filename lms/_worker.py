"""Delivering for as long as a process runs."""

import logging
import random
import threading
import time
from dataclasses import dataclass

from drillkit._errors import DrillkitError
from drillkit.lms._destination import Destination, destination_id
from drillkit.lms._outbox import Outbox

POLL = 0.5  # seconds between looks at the outbox
PATIENCE = 5.0
LONGEST_REST = 60.0  # seconds; the rest doubles with each run in a row that fails
MOST_AT_ONCE = 8  # destinations

log = logging.getLogger("drillkit.delivery")


@dataclass
class _Line:
    thread: threading.Thread | None = None
    failures: int = 0
    resting_until: float = 0.0

    @property
    def busy(self) -> bool:
        return self.thread is not None and self.thread.is_alive()


class Worker:
    """Sends whatever falls due, each destination apart, so that a slow one holds up no other."""

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._lines: dict[str, _Line] = {}

    def run(self, stop: threading.Event, *, grace: float = 5.0) -> None:
        """Deliver until `stop` is set, then wait `grace` seconds at most for calls under way."""
        pause = 0.0
        while not stop.wait(pause):
            try:
                self._start_due()
                pause = POLL
            except DrillkitError as error:
                log.error("cannot read the outbox: %s", error)
                pause = 10 * POLL
        deadline = time.monotonic() + grace
        for line in self._lines.values():
            if line.thread:
                line.thread.join(max(0.0, deadline - time.monotonic()))

    def _start_due(self) -> None:
        due = self._outbox._due()
        wanted = set(map(destination_id, due))  # most destinations are used only briefly
        self._lines = {key: line for key, line in self._lines.items() if line.busy or key in wanted}
        for to in due:
            line = self._lines.setdefault(destination_id(to), _Line())
            room = sum(each.busy for each in self._lines.values()) < MOST_AT_ONCE
            if room and not line.busy and time.monotonic() >= line.resting_until:
                line.thread = threading.Thread(target=self._deliver, args=(to, line), daemon=True)
                line.thread.start()

    def _deliver(self, to: Destination, line: _Line) -> None:
        delivered, failed = 0, True
        try:
            delivered, errors = self._outbox._send(to, PATIENCE)
            failed = bool(errors)
            for error in errors:
                log.warning("not delivered yet: %s", error)
        except Exception:
            log.exception("delivering to %s failed", to.url)
        if delivered:
            log.info("delivered %d to %s", delivered, to.url)
        line.failures = line.failures + 1 if failed and not delivered else 0
        if line.failures:
            rest = min(2.0 ** min(line.failures - 1, 10), LONGEST_REST)
            line.resting_until = time.monotonic() + rest * random.uniform(0.5, 1)
