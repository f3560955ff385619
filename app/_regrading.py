"""Matching a log's sessions with stored ones, so that grading again loses and doubles nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from drillkit import Event, EventLog, InputError
from drillkit.app._inputs import checked_id
from drillkit.app._journal import Entry
from drillkit.app._rows import Rows, SessionRow
from drillkit.lms import LearnerId
from drillkit.tutor import Assessor, Drill, Grade

Log = Mapping[str, Sequence[Event]]

_SAME_SITTING = 3600.0  # seconds by which the dates of one session may differ between exports


@dataclass(frozen=True, slots=True)
class Logged:
    """A session of the log, under the name that it has in the database."""

    name: str
    learner: LearnerId
    events: Sequence[Event]
    source: str
    when: datetime  # its end where the log has dates, or else when it was first graded
    earlier: Grade | None


def match_log(rows: Rows, drill: Drill, log: Log, issuer: str, *, replace: bool) -> list[Logged]:
    """Return a log's sessions in order of play, or refuse if grading them would lose a grade."""
    stored, now = rows.named(drill.id, issuer), datetime.now(UTC)
    # `same_session="separate"` puts the file's name before an id, and leaves the session the same.
    renamed = {
        (row.source, _last_part(name)): row for name, row in stored.items() if name not in log
    }
    found = []
    for key, events in log.items():
        name, named, source, start = checked_id(key, "session id"), None, "", None
        if isinstance(log, EventLog):
            named, start = log.learners.get(key), log.starts.get(key)
            source = str(log.sources[key].resolve()).encode(errors="replace").decode()
        row = stored.get(name)
        if not row and source and (twin := renamed.get((source, _last_part(name)))):
            prefixed = name.endswith(f"/{twin.name}") or twin.name.endswith(f"/{name}")
            row, name = (twin, twin.name) if prefixed else (None, name)
        if start:
            when = start + timedelta(seconds=events[-1].time - events[0].time)
        else:
            when = datetime.fromtimestamp(row.started, UTC) if row else now
        learner = LearnerId(issuer, checked_id(named or name, "learner id"))
        found.append(Logged(name, learner, events, source, when, row.standing if row else None))
        if row:
            _check_replaces(rows, found[-1], row, replace)
    earlier = sum(each.earlier is not None for each in found)
    if earlier > 1 and not replace and not any(_scores(drill, each.events) for each in found):
        doubts = drill.doubts(event for each in found for event in each.events)
        raise InputError(
            f"no session would have a grade, and {earlier} earlier ones would be voided"
            f"{f' ({doubts[0]})' if doubts else ''}; check the drill and the log, "
            "or use `--replace` (in Python: replace=) if that is meant"
        )
    return sorted(found, key=lambda each: each.when)


def _last_part(name: str) -> str:
    return name.rpartition("/")[2]


def _check_replaces(rows: Rows, new: Logged, old: SessionRow, replace: bool) -> None:
    if old.source is None:
        raise InputError(
            f"session {new.name!r} was played live, and a log cannot replace it; "
            "grade the log under another `--namespace`, or with another `--db`",
            path=new.source or None,
        )
    if not replace and not _same_play(rows, new, old):
        origin = f"graded from {old.source}" if old.source else "stored"
        raise InputError(
            f"session {new.name!r} is not the one of that id already {origin}, whose grade it "
            "would void; if they are different sessions, use `--same-session separate` with files "
            "of different names, or another `--namespace` for other learners; if this one "
            "corrects it, use `--replace` (in Python: same_session=, namespace=, replace=)",
            path=new.source or None,
        )


def _same_play(rows: Rows, new: Logged, old: SessionRow) -> bool:
    """Take a session for a stored one when two of its file, learner and events agree."""
    agree = (old.source == new.source) + (old.learner == new.learner.id)
    if agree == 2 and abs(new.when.timestamp() - old.started) < _SAME_SITTING:
        return True
    entries = map(Entry.decode, rows.journal(old) if agree else ())
    marks = Counter(_mark(event) for entry in entries for event in entry.events)
    return 2 * (marks & Counter(map(_mark, new.events))).total() > marks.total()


def _mark(event: Event) -> tuple[float, str]:
    return round(event.time, 3), event.type


def _scores(drill: Drill, events: Sequence[Event]) -> bool:
    assessor = Assessor(drill)
    steps = [*map(assessor.observe, events), assessor.close()]
    return any(attempt.score is not None for step in steps for attempt in step.attempts)
