"""Drills, assessment, the learner model and grades."""

from drillkit.tutor._assessor import Assessor, Hint, Step
from drillkit.tutor._attempt import Attempt, Outcome, Reason, Verdict
from drillkit.tutor._drill import Drill
from drillkit.tutor._grading import Grade, ObjectiveGrade, grade, kept_grade
from drillkit.tutor._learner import Learner, Mastery
from drillkit.tutor._model import LearnerModel
from drillkit.tutor._scenario import Scenario

__all__ = [
    "Assessor",
    "Attempt",
    "Drill",
    "Grade",
    "Hint",
    "Learner",
    "LearnerModel",
    "Mastery",
    "ObjectiveGrade",
    "Outcome",
    "Reason",
    "Scenario",
    "Step",
    "Verdict",
    "grade",
    "kept_grade",
]
