"""What the course's routes share: its assignment, its people and its addresses."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from drillkit.demo.course._records import Grade, Records, Student
from drillkit.lms import Platform
from drillkit.tutor import Drill

TITLE = "Practice course"
PATH = "/course"
INSTRUCTOR = "instructor"  # a user's id

# Learners are known by their issuer, so it must not change with the port. Nothing calls it.
ISSUER = "http://practice-course.localhost"
CLIENT_ID, DEPLOYMENT = "drillkit", "1"


@dataclass(frozen=True, slots=True)
class Assignment:
    """The course's LTI link. Each drill has its own, with its own column of grades."""

    drill: Drill
    problem: str | None = None  # why the drill's file, as it is now, cannot be used

    @property
    def link(self) -> str:
        return hashlib.sha256(self.drill.id.encode()).hexdigest()[:12]


@dataclass(frozen=True, slots=True)
class Page:
    """A plain link in the course, which earns no grade."""

    title: str
    about: str
    url: str


@dataclass(frozen=True, slots=True)
class Row:
    """A line of the gradebook."""

    student: Student
    grade: Grade | None


@dataclass
class Course:
    origin: str  # of the course and of the drillkit server, such as http://127.0.0.1:8400
    records: Records
    assignment: Callable[[], Assignment]
    pages: Sequence[Page] = ()
    playing: frozenset[str] = frozenset()  # simulated students whose grades are to come

    @property
    def url(self) -> str:
        return self.origin + PATH

    @property
    def platform(self) -> Platform:
        """What an admin would enter in `drillkit lms register`."""
        return Platform(
            issuer=ISSUER,
            client_id=CLIENT_ID,
            deployments=[DEPLOYMENT],
            auth_url=f"{self.url}/lti/auth",
            token_url=f"{self.url}/lti/token",
            jwks_url=f"{self.url}/lti/jwks",
        )

    def gradebook(self) -> list[Row]:
        """Return the assignment's grades, less simulated students who have no part in it."""
        grades = self.records.grades(self.assignment().link)
        return [
            Row(student, grades.get(key))
            for key, student in self.records.students().items()
            if not student.simulated or key in grades or key in self.playing
        ]


def percent(score: float) -> str:
    """Round a score down, as the instructor's pages do.

    >>> percent(0.7999), percent(0.29)
    ('79%', '29%')
    """
    return f"{math.floor(score * 100 + 1e-9)}%"


def _course_of(request: Request) -> Course:
    course: Course = request.app.state.course
    return course


TheCourse = Annotated[Course, Depends(_course_of)]
