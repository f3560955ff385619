"""Drills, assessment, the learner model and grades."""

from drillkit.tutor._assessor import Assessor
from drillkit.tutor._attempt import Attempt, Hint, Outcome, Reason, Step, Verdict
from drillkit.tutor._drill import Drill
from drillkit.tutor._findings import Findings, HeldOut, KnobEffect
from drillkit.tutor._flags import Flag
from drillkit.tutor._grading import Grade, ObjectiveGrade, grade, kept_grade
from drillkit.tutor._learner import Learner, Mastery
from drillkit.tutor._model import LearnerModel
from drillkit.tutor._predicates import register_predicate
from drillkit.tutor._responses import Response, read_responses, responses_in
from drillkit.tutor._scenario import Scenario
from drillkit.tutor._tuning import Outlook, Tuning, tune

__all__ = [
    "Assessor",
    "Attempt",
    "Drill",
    "Findings",
    "Flag",
    "Grade",
    "HeldOut",
    "Hint",
    "KnobEffect",
    "Learner",
    "LearnerModel",
    "Mastery",
    "ObjectiveGrade",
    "Outcome",
    "Outlook",
    "Reason",
    "Response",
    "Scenario",
    "Step",
    "Tuning",
    "Verdict",
    "grade",
    "kept_grade",
    "read_responses",
    "register_predicate",
    "responses_in",
    "tune",
]
