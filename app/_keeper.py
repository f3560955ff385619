"""Keeping a session in memory in step with its journal, whoever else writes to it."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime

from drillkit import FormatError
from drillkit.app import _reporting
from drillkit.app._journal import Entry, dumps
from drillkit.app._play import Play
from drillkit.app._rows import Rows, SessionRow
from drillkit.app._store import Store
from drillkit.learn import Model
from drillkit.lms._destination import Recipient
from drillkit.lms._kinds import restore_recipient
from drillkit.tutor import Attempt, Drill, Grade, Learner, LearnerModel, Step
from drillkit.tutor import grade as grade_attempts


class Keeper:
    """Writes each entry together with the attempts, the grade and the results that follow."""

    def __init__(
        self,
        store: Store,
        row: SessionRow,
        model: LearnerModel,
        predictor: Model | None,
        recipients: Sequence[Recipient],
        clock: Callable[[], datetime],
    ) -> None:
        self.store, self.row, self.model, self.drill = store, row, model, model.drill
        self.recipients = recipients or list(map(restore_recipient, json.loads(row.recipients)))
        self._predictor, self._clock = predictor, clock
        self._play: Play | None = None
        self._saved: object = None  # the outline of the play that the stored rows tell
        self._grade: Grade | None = None

    @property
    def play(self) -> Play:
        """The play in memory. A failed transaction drops it, since it may then be ahead."""
        if self._play is None:
            play = Play(self.drill, self._predictor)
            with self.store.transaction(write=False) as rows:
                self._catch_up(rows, play)
            self._play = play
        return self._play

    @property
    def grade(self) -> Grade | None:
        play = self.play
        if self._grade is None:
            self._grade = self._graded(play.counted)
        return self._grade

    def refresh(self) -> None:
        """Take in what other processes have written."""
        if self._play:
            with self.store.transaction(write=False) as rows:
                self._catch_up(rows, self._play)

    def commit(self, entry: Entry) -> Step:
        """Store an entry and return what it led to. A batch that is there already is not added."""
        content, play, now = entry.encode(), self.play, self._clock()
        if entry.batch is not None:
            if entry.batch != len(play.batches) + 1:
                self.refresh()
            if resent := play.resent(entry.batch, content):
                return resent
        try:
            with self.store.transaction() as rows:
                while not rows.append(self.row, play.entries + 1, content, now.timestamp()):
                    if not self._catch_up(rows, play):
                        raise FormatError("this session's journal has a gap; restore a backup")
                    if entry.batch is not None and (resent := play.resent(entry.batch, content)):
                        return resent
                stored = len(play.closed)
                step = play.apply(entry, content)
                if (outline := play.outline) != self._saved or entry.close:
                    self._save(rows, play, stored, now)
                    self._saved = outline
                return step
        except BaseException:
            self._play = self._saved = None
            raise

    def learner(self) -> Learner:
        """Return the learner after every stored attempt, except one that is still being played."""
        play, own = self.play, self.row.id
        playing = None if play.over else (own, len(play.closed) + 1)
        with self.store.transaction(write=False) as rows:
            history = rows.history(self.drill.id, self.row.who, own=own)
        return self._after([each.summary for each in history if each[:2] != playing])

    def _after(self, summaries: list[str]) -> Learner:
        return self.store.learners.after(self.model, self.row.who, summaries, self.row.held)

    def _catch_up(self, rows: Rows, play: Play) -> bool:
        missed = rows.journal(self.row, after=play.entries)
        for content in missed:
            play.apply(Entry.decode(content), content)
        if (missed or not play.entries) and (outline := play.outline) != self._saved:
            self._saved, self._grade = outline, None
        return bool(missed)

    def _graded(self, attempts: list[Attempt]) -> Grade | None:
        drill, learner = self.drill, None
        if drill.grade.by == "mastery" and any(each.score is not None for each in attempts):
            with self.store.transaction(write=False) as rows:
                history = rows.history(drill.id, self.row.who, own=self.row.id)
            while history and history[-1].session != self.row.id:  # played after this one
                history.pop()
            learner = self._after([each.summary for each in history])
        return grade_attempts(drill, attempts, learner=learner, pass_mark=self.row.pass_mark)

    def _save(self, rows: Rows, play: Play, stored: int, now: datetime) -> None:
        drill, row, attempts = self.drill, self.row, play.counted
        rows.put_attempts(row, stored, attempts[stored:], now.timestamp())
        self._grade = grade = self._graded(attempts)
        rows.update(
            row,
            closed=play.over,
            completed=_reporting.is_complete(drill, grade, attempts),
            grade=grade and dumps(grade.to_dict()),
        )
        for recipient in self.recipients:
            if recipient._kept:
                change = _reporting.kept_change(rows, drill, row, now)
            else:
                change = _reporting.own_change(drill, row, grade, attempts, now)
            recipient._report(rows.connection, change, final=play.over)


def model_for(rows: Rows, row: SessionRow, model: LearnerModel) -> LearnerModel:
    """Return the model for the version of its drill that a session began with."""
    text, drill = rows.drill_text(row), model.drill
    return model if text == drill.text else model._with_drill(Drill.parse(text, path=drill.path))
