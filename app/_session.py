"""A graded session: events in; verdicts, hints, knobs and a grade that is never lost out."""

import uuid
import warnings
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import Self

from drillkit import DrillkitWarning, Event, InputError
from drillkit._files import StrPath
from drillkit.app._inputs import checked_id, learner_id, load_drill, load_model, load_predictor
from drillkit.app._journal import Entry
from drillkit.app._play import Play, Surprise
from drillkit.app._store import Rows, Store
from drillkit.learn import Forecast, Model
from drillkit.lms import LRS, LearnerId, ObjectiveResult, Result
from drillkit.lms._database import Database
from drillkit.tutor import Attempt, Drill, Grade, Learner, LearnerModel, Mastery, Scenario, Step
from drillkit.tutor import grade as grade_attempts
from drillkit.tutor._attempt import as_score

HOLD = 1800.0  # seconds for which a standing grade waits to be bettered before it is sent


class GradedSession:
    """One learner's play of one drill, stored as it happens and reported when it ends.

    When a call returns, what it was told is on disk, and the grade as it stands is in the outbox.
    Opening a session with an earlier one's id carries that one on, under the drill it began with.
    A session belongs to one thread at a time.

    - `learner` is an id within `namespace`, which is by default the drill's id.
    - `db` is a path or URL: by default $DRILLKIT_DB, or else the user's own SQLite file.
    - `predictor` and `calibration` replace the files that the drill names.
    - `pass_mark`, from 0 to 1, replaces the drill's.
    - `clock` gives the date and time of day, with a zone.
    """

    def __init__(
        self,
        drill: Drill | StrPath,
        learner: str | LearnerId,
        *,
        db: Database | Store = None,
        report_to: LRS | str | None = None,
        session: str | None = None,
        namespace: str | None = None,
        predictor: Model | StrPath | None = None,
        calibration: LearnerModel | StrPath | None = None,
        pass_mark: float | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        drill = load_drill(drill)
        self._who = learner_id(learner, namespace, drill)
        self._lrs = LRS(report_to) if isinstance(report_to, str) else report_to
        self._clock = clock
        self._predictor = load_predictor(predictor, drill)
        self._model = load_model(calibration, drill)
        name = str(uuid.uuid4()) if session is None else checked_id(session, "session id")
        mark = None if pass_mark is None else as_score(pass_mark, "a pass mark")
        self._store = db if isinstance(db, Store) else Store(db)
        self._owns_store = self._store is not db
        with self._store.transaction() as rows:
            self._row = rows.open(
                drill, self._who, name, started=clock().timestamp(), pass_mark=mark
            )
            if self._row.learner != self._who.id:
                raise InputError(f"session {name!r} belongs to another learner; choose another id")
            if (text := rows.drill_text(self._row)) != drill.text:
                drill = Drill.parse(text, path=drill.path)
                self._model = self._model._with_drill(drill)
            self._drill = drill
            self._grade = self._row.standing
            self._play: Play | None = None
            self._saved: tuple[int, object] | None = None  # see _save
            self._closed = False
            self._current()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def id(self) -> str:
        """Pass this as `session` to carry on after a restart."""
        return self._row.name

    @property
    def learner(self) -> LearnerId:
        return self._who

    @property
    def drill(self) -> Drill:
        """The drill as it was when the session began."""
        return self._drill

    @property
    def grade(self) -> Grade | None:
        """The grade if play ended now, or None while no attempt has a score."""
        return self._grade

    @property
    def attempts(self) -> list[Attempt]:
        """Every attempt, with any open one as it would be if play ended now."""
        return self._current().attempts

    @property
    def ignored(self) -> int:
        """How many events were outside any attempt, or ended another item."""
        return self._current().assessor.ignored

    @property
    def surprises(self) -> list[Surprise]:
        """The five events that the predictor expected least, the least likely first."""
        return list(self._current().surprises)

    def observe(self, event: Event) -> Step:
        """Take the next event, and return the verdicts, hints and attempts that it led to."""
        return self.observe_many([event])

    def observe_many(self, events: Iterable[Event]) -> Step:
        """Take several events in one transaction."""
        batch = tuple(events)
        for event in batch:
            if not isinstance(event, Event):
                raise InputError(f"a session takes drillkit.Event objects, not {event!r:.200}")
        return self._commit(Entry(batch)) if batch else Step()

    def advance(self, now: float) -> Step:
        """Learn that game time has reached `now`, so that a deadline can fail without an event.

        It suits a call in every frame: it writes only when a verdict falls.
        """
        step = self._current().assessor.advance(now)
        if step.verdicts:
            self._commit(Entry(now=float(now)))
        return step

    def respond(
        self,
        responses: Mapping[str, float],
        *,
        item: str | None = None,
        knobs: Mapping[str, object] | None = None,
    ) -> Attempt:
        """Take an attempt that the game scored itself, from 0 to 1 for each objective."""
        attempt = self._drill.reported_attempt(responses, item=item, knobs=knobs)
        return self._commit(Entry(attempt=attempt)).attempts[-1]

    def predict(self) -> Forecast:
        """Forecast the next event."""
        if not (stream := self._current().stream):
            raise InputError(
                "this session has no predictor; pass predictor=, or name one in the drill's [game]"
            )
        return stream.predict()

    def next_scenario(self, *, given: Mapping[str, object] | None = None) -> Scenario:
        """Choose what to play next, from all of the learner's sessions of this drill."""
        return self._learner_so_far().next_scenario(given=given)

    def mastery(self) -> dict[str, Mastery]:
        """Return each objective's mastery, from all of the learner's sessions of this drill."""
        learner = self._learner_so_far()
        return {name: learner.mastery(name) for name in self._drill.objectives}

    def close(self, *, patience: float = 10.0) -> None:
        """End play, and try for `patience` seconds to deliver the grade.

        What cannot be delivered stays in the outbox, with a warning. Later events still count.
        """
        try:
            self._finish()
            if self._lrs:
                delivery = self._store.outbox.deliver(self._lrs, patience=patience)
                if delivery.error:
                    warnings.warn(
                        f"the grade is stored, but not everything has reached the LRS "
                        f"({delivery.error}); run `drillkit lms deliver` to try again",
                        DrillkitWarning,
                        stacklevel=2,
                    )
        finally:
            if self._owns_store:
                self._store.close()

    def _finish(self, events: Iterable[Event] = ()) -> None:
        """Take the last events, and release the grade for delivery."""
        self._closed, self._saved = True, None
        self._commit(Entry(tuple(events)))

    def _current(self) -> Play:
        """Return the play in memory, which a failed transaction drops, since it may be ahead."""
        if self._play is None:
            play = Play(self._drill, self._predictor)
            with self._store.transaction(write=False) as rows:
                for entry in rows.journal(self._row):
                    play.apply(entry)
            self._play = play
        return self._play

    def _commit(self, entry: Entry) -> Step:
        content = entry.encode()
        play = self._current()
        try:
            with self._store.transaction() as rows:
                if rows.append(self._row, content) > play.entries + 1:  # written elsewhere too
                    for missed in rows.journal(self._row, after=play.entries)[:-1]:
                        play.apply(missed)
                    self._saved = None
                stored = len(play.closed)
                step = play.apply(entry)
                grade = self._save(rows, play, stored)
        except BaseException:
            self._play = self._saved = None
            raise
        self._grade = grade
        return step

    def _save(self, rows: Rows, play: Play, stored: int) -> Grade | None:
        """Store and report the attempts after the first `stored`, unless they are as last saved."""
        attempts = play.attempts
        outcomes = [
            [verdict.outcome for verdict in attempt.verdicts.values()]
            for attempt in attempts[len(play.closed) :]
        ]
        if self._saved == (len(play.closed), outcomes):
            return self._grade
        self._saved = (len(play.closed), outcomes)
        now = self._clock()
        rows.put_attempts(self._row, stored, attempts[stored:], now.timestamp())
        learner = self._learner_at_end(rows) if self._drill.grade.by == "mastery" else None
        grade = grade_attempts(
            self._drill, attempts, learner=learner, pass_mark=self._row.pass_mark
        )
        rows.put_grade(self._row, grade)
        if self._lrs and grade:
            self._store.outbox.report(
                self._result(grade, attempts, now),
                to=self._lrs,
                connection=rows.connection,
                hold=0.0 if self._closed else HOLD,
            )
        elif self._lrs:
            self._store.outbox.withdraw(
                learner=self._who,
                activity=self._drill.id,
                session=self.id,
                to=self._lrs,
                connection=rows.connection,
            )
        return grade

    def _result(self, grade: Grade, attempts: list[Attempt], now: datetime) -> Result:
        drill = self._drill
        judged = [attempt for attempt in attempts if attempt.verdicts and attempt.score is not None]
        finished = {attempt.item or attempt.number for attempt in attempts if attempt.finished}
        return Result(
            learner=self._who,
            activity=drill.id,
            title=drill.title,
            session=self.id,
            score=grade.score,
            passed=grade.passed,
            completed=grade.passed or len(finished) >= drill.grade.min_attempts,
            duration=max(0.0, judged[-1].end - judged[0].start) if judged else None,
            timestamp=now,
            objectives=[
                ObjectiveResult(
                    id=name, title=drill.objectives[name].title, score=own.score, passed=own.passed
                )
                for name, own in grade.objectives.items()
            ],
        )

    def _learner_at_end(self, rows: Rows) -> Learner:
        """Return the learner as they were after this session's last attempt."""
        history = rows.history(self._drill.id, self._who)
        while history and history[-1][0] != self._row.id:
            history.pop()
        return self._store.learners.after(self._model, self._who, [each[2] for each in history])

    def _learner_so_far(self) -> Learner:
        """Return the learner after every stored attempt, except one that is still being played."""
        playing = None if self._closed else (self._row.id, len(self._current().closed) + 1)
        with self._store.transaction(write=False) as rows:
            history = rows.history(self._drill.id, self._who)
        summaries = [each[2] for each in history if each[:2] != playing]
        return self._store.learners.after(self._model, self._who, summaries)
