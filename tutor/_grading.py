"""From a session's attempts to its grade."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from drillkit._files import check_version
from drillkit.tutor._attempt import Attempt, as_score, restoring
from drillkit.tutor._drill import Drill
from drillkit.tutor._learner import Learner
from drillkit.tutor._model import LearnerModel

FORMAT = 1


@dataclass(frozen=True, slots=True)
class ObjectiveGrade:
    score: float  # from 0 to 1
    passed: bool


@dataclass(frozen=True, slots=True)
class Grade:
    """The result of one session."""

    score: float  # from 0 to 1
    passed: bool
    objectives: Mapping[str, ObjectiveGrade]  # by rubric, only those that have a response

    def to_dict(self) -> dict[str, Any]:
        """Return the grade as JSON values, with a format version."""
        objectives = {n: {"score": o.score, "passed": o.passed} for n, o in self.objectives.items()}
        return {
            "format": FORMAT,
            "score": self.score,
            "passed": self.passed,
            "objectives": objectives,
        }

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Rebuild the grade that `to_dict` described."""
        with restoring("grade"):
            check_version("grade", fields.get("format"), FORMAT)
            objectives = {
                name: ObjectiveGrade(as_score(each["score"]), bool(each["passed"]))
                for name, each in fields["objectives"].items()
            }
            return cls(as_score(fields["score"]), bool(fields["passed"]), objectives)


def grade(
    drill: Drill,
    attempts: Iterable[Attempt],
    *,
    learner: Learner | None = None,
    pass_mark: float | None = None,
) -> Grade | None:
    """Grade a session, or return None if no attempt has a score.

    By rubric, `pass_mark` (0 to 1) replaces the drill's. By mastery, `learner` is the learner
    after these attempts; without one, a new learner of the uncalibrated model plays them.
    """
    mark = drill.grade.pass_mark if pass_mark is None else as_score(pass_mark, "a pass mark")
    attempts = list(attempts)
    overall = _by_rubric(drill, ((attempt, attempt.score) for attempt in attempts), mark)
    if overall is None:
        return None
    if drill.grade.by == "mastery":
        if learner is None:
            learner = LearnerModel(drill).learner()
            for attempt in attempts:
                learner.record_attempt(attempt)
        return _by_mastery(drill, learner)
    objectives = {
        name: own
        for name in drill.objectives
        if (own := _by_rubric(drill, ((a, a.responses.get(name)) for a in attempts), mark))
    }
    return Grade(overall.score, overall.passed, objectives)


def kept_grade(drill: Drill, grades: Iterable[Grade | None]) -> Grade | None:
    """Return the one of a learner's grades, given oldest first, that counts under `keep`.

    The best is a pass before a failure, then the highest score, then the earliest.
    """
    graded = [each for each in grades if each is not None]
    if not graded:
        return None
    if drill.grade.keep == "best":
        return max(graded, key=lambda each: (each.passed, each.score))
    return graded[0 if drill.grade.keep == "first" else -1]


def _by_rubric(
    drill: Drill, scores: Iterable[tuple[Attempt, float | None]], mark: float
) -> ObjectiveGrade | None:
    best: dict[str | int, float] = {}  # by item, or by position for an attempt without one
    for position, (attempt, score) in enumerate(scores):
        if score is not None:
            key = position if attempt.item is None else attempt.item
            best[key] = max(score * (1 - attempt.eased), best.get(key, 0.0))
    if not best:
        return None
    mean = math.fsum(best.values()) / max(len(best), drill.grade.min_attempts)
    # Without its rounding noise, so that an LMS that compares it with the mark agrees.
    mean = mark if abs(mean - mark) < 1e-12 else round(mean, 14)
    return ObjectiveGrade(mean, mean >= mark)


def _by_mastery(drill: Drill, learner: Learner) -> Grade:
    objectives = {}
    for name, objective in drill.objectives.items():
        mastery = learner.mastery(name)
        score = min(1.0, mastery.chance / objective.mastery.success)
        objectives[name] = ObjectiveGrade(score, mastery.mastered)
    mean = math.fsum(each.score for each in objectives.values()) / len(objectives)
    return Grade(mean, all(each.passed for each in objectives.values()), objectives)
