"""Graded sessions, live or from logs, their reports and their server."""

from drillkit.app._evaluation import write_evaluation
from drillkit.app._export import export_play
from drillkit.app._gradebook import Gradebook, LearnerRecord, SessionRecord
from drillkit.app._level_view import write_level_view
from drillkit.app._logs import grade_log
from drillkit.app._personal import erase_learner, export_learner
from drillkit.app._play import Surprise
from drillkit.app._report import write_report, write_reviews
from drillkit.app._server import create_app
from drillkit.app._session import GradedSession
from drillkit.app._settings import ServerSettings

__all__ = [
    "Gradebook",
    "GradedSession",
    "LearnerRecord",
    "ServerSettings",
    "SessionRecord",
    "Surprise",
    "create_app",
    "erase_learner",
    "export_learner",
    "export_play",
    "grade_log",
    "write_evaluation",
    "write_level_view",
    "write_report",
    "write_reviews",
]
