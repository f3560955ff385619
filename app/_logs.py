"""Grading every session of a log, so that grading it again replaces and never adds."""

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain

from drillkit import DrillkitWarning, Event, EventLog, InputError
from drillkit._files import StrPath
from drillkit.app._gradebook import Gradebook, LearnerRecord, SessionRecord
from drillkit.app._inputs import checked_id, issuer, load_drill, load_model, load_predictor
from drillkit.app._journal import Entry, dumps
from drillkit.app._reporting import kept_session
from drillkit.app._rows import Rows, SessionRow
from drillkit.app._session import GradedSession
from drillkit.app._store import Store
from drillkit.learn import Model
from drillkit.lms import LRS, LearnerId
from drillkit.lms._database import Database
from drillkit.tutor import Drill, Grade, LearnerModel

SESSIONS_A_TRANSACTION = 100


@dataclass(frozen=True, slots=True)
class _Logged:
    """A session of the log, checked against the one of its name in the database."""

    name: str
    learner: LearnerId
    events: Sequence[Event]
    source: str
    when: datetime  # its end where the log has dates, or else when it was first graded
    earlier: Grade | None


def grade_log(
    drill: Drill | StrPath,
    log: Mapping[str, Sequence[Event]],
    *,
    db: Database | Store = None,
    report_to: LRS | str | None = None,
    namespace: str | None = None,
    predictor: Model | StrPath | None = None,
    calibration: LearnerModel | StrPath | None = None,
    replace: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Gradebook:
    """Grade and store each session, and queue its result for `Outbox.deliver`.

    A session that was graded before is replaced. If what is stored under its id looks like other
    play altogether, nothing is graded, unless `replace` is true. The other options are those of
    `GradedSession`.
    """
    drill = load_drill(drill)
    model, predictor = load_model(calibration, drill), load_predictor(predictor, drill)
    lrs = LRS(report_to) if isinstance(report_to, str) else report_to
    space = issuer(namespace, drill)
    if not drill.rules:
        raise InputError("the drill has no rules to grade a log by; add [[rules]]", path=drill.path)
    with nullcontext(db) if isinstance(db, Store) else Store(db) as store:
        with store.transaction(write=False) as rows:
            now = datetime.now(UTC)
            logged = [_check(rows, drill, log, name, space, now, replace) for name in log]
        logged.sort(key=lambda each: each.when)  # mastery builds on the sessions before

        def grade_one(rows: Rows, each: _Logged) -> SessionRecord:
            started = each.when.timestamp()
            rows.open(
                drill, each.learner, each.name, started=started, source=each.source, afresh=True
            )
            session = GradedSession(
                drill,
                each.learner,
                db=store,
                report_to=lrs,
                session=each.name,
                predictor=predictor,
                calibration=model,
                clock=lambda: each.when,
            )
            session._keeper.commit(Entry(tuple(each.events), close=True))
            return SessionRecord(
                id=each.name,
                learner=each.learner.id,
                grade=session.grade,
                replaced=each.earlier if each.earlier != session.grade else None,
                attempts=session.attempts,
                surprises=session.surprises,
                ignored=session.ignored,
            )

        sessions: list[SessionRecord] = []
        for first in range(0, len(logged), SESSIONS_A_TRANSACTION):
            with store.transaction() as rows:
                for each in logged[first : first + SESSIONS_A_TRANSACTION]:
                    sessions.append(grade_one(rows, each))
            if progress:
                progress(len(sessions), len(logged))
        everyone = dict.fromkeys(each.learner for each in logged)
        learners = [_learner(store, model, who) for who in everyone]

    doubts = drill.doubts(chain.from_iterable(log.values())) if log else ["the log has no events"]
    gradebook = Gradebook(drill, space, learners, sessions, doubts + _remarks(sessions))
    for warning in gradebook.warnings:
        warnings.warn(warning, DrillkitWarning, stacklevel=2)
    return gradebook


def _check(
    rows: Rows,
    drill: Drill,
    log: Mapping[str, Sequence[Event]],
    name: str,
    space: str,
    now: datetime,
    replace: bool,
) -> _Logged:
    events, session = log[name], checked_id(name, "session id")
    learner, source, start = session, "", None
    if isinstance(log, EventLog):
        learner = checked_id(log.learners.get(name, name), "learner id")
        source, start = str(log.sources[name].resolve()), log.starts.get(name)
    source = source.encode(errors="replace").decode()
    stored = rows.find(drill.id, space, session)
    if stored and stored.source is None:
        raise InputError(
            f"session {session!r} was played live, and a log cannot replace it; "
            "grade the log under another `--namespace`, or with another `--db`",
            path=source or None,
        )
    if stored and not replace and not _same_play(rows, stored, learner, source, events):
        origin = f"graded from {stored.source}" if stored.source else "stored"
        raise InputError(
            f"session {session!r} is not the one of that id already {origin}, whose grade it would "
            "void; if they are different sessions, use `--same-session separate`, or another "
            "`--namespace` for other learners; if this one corrects it, use `--replace` "
            "(in Python: same_session=, namespace=, replace=)",
            path=source or None,
        )
    if start:
        when = start + timedelta(seconds=events[-1].time - events[0].time)
    else:
        when = datetime.fromtimestamp(stored.started, UTC) if stored else now
    earlier = stored.standing if stored else None
    return _Logged(session, LearnerId(space, learner), events, source, when, earlier)


def _same_play(
    rows: Rows, stored: SessionRow, learner: str, source: str, events: Sequence[Event]
) -> bool:
    """Take a session for a stored one when two of its file, learner and events agree."""
    agree = (stored.source == source) + (stored.learner == learner)
    if agree != 1:
        return agree == 2
    old = Counter(
        _mark(event) for content in rows.journal(stored) for event in Entry.decode(content).events
    )
    return 2 * (old & Counter(map(_mark, events))).total() > old.total()


def _mark(event: Event) -> str:
    return dumps([round(event.time, 3), event.type])


def _learner(store: Store, model: LearnerModel, who: LearnerId) -> LearnerRecord:
    drill = model.drill
    with store.transaction(write=False) as rows:
        stored, history = rows.sessions_of(drill.id, who), rows.history(drill.id, who)
    kept = kept_session(drill, stored)
    learner = store.learners.after(model, who, [each.summary for each in history], frozenset())
    return LearnerRecord(
        id=who.id,
        grade=kept[1] if kept else None,
        kept=kept[0].name if kept else None,
        sessions=[row.name for row in stored],
        mastery={name: learner.mastery(name) for name in drill.objectives},
        next=learner.next_scenario(),
    )


def _remarks(sessions: list[SessionRecord]) -> list[str]:
    remarks = []
    if ignored := sum(session.ignored for session in sessions):
        remarks.append(f"events ignored, outside any attempt or ending another item: {ignored:,}")
    if changed := [session.id for session in sessions if session.replaced]:
        names = ", ".join(changed[:5]) + (", ..." if len(changed) > 5 else "")
        remarks.append(f"sessions whose earlier grade is replaced: {len(changed):,} ({names})")
    return remarks
