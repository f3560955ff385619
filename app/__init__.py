"""Graded sessions, live or from logs, and their reports."""

from drillkit.app._gradebook import Gradebook, LearnerRecord, SessionRecord
from drillkit.app._logs import grade_log
from drillkit.app._play import Surprise
from drillkit.app._report import write_report
from drillkit.app._session import GradedSession

__all__ = [
    "Gradebook",
    "GradedSession",
    "LearnerRecord",
    "SessionRecord",
    "Surprise",
    "grade_log",
    "write_report",
]
