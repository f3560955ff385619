"""The course's pages. Nobody signs in: the address says whose view a page is."""

from datetime import datetime
from functools import cache
from statistics import fmean
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from drillkit.demo.course._course import INSTRUCTOR, PATH, TITLE, Course, TheCourse, percent

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        "frame-ancestors 'none'"
    ),
}

Viewer = Annotated[str, Query(alias="as")]

router = APIRouter()


@router.get("/")
def home(course: TheCourse, viewer: Viewer = "") -> Response:
    return _view(course, viewer, "course.html", TITLE)


@router.get("/gradebook")
def gradebook(course: TheCourse, viewer: Viewer = "") -> Response:
    return _view(course, viewer, "gradebook.html", "Gradebook")


@router.post("/students")
def add_student(course: TheCourse) -> Response:
    return RedirectResponse(f"{PATH}/?as={course.records.add_student().id}", 303)


def page(template: str, *, status: int = 200, **values: object) -> Response:
    text = _templates().get_template(template).render(values, base=PATH)
    return HTMLResponse(text.encode(errors="xmlcharrefreplace"), status, _HEADERS)


def _view(course: Course, viewer: str, template: str, title: str) -> Response:
    rows = course.gradebook()
    people = {row.student.id: row for row in rows if not row.student.simulated}
    if viewer != INSTRUCTOR and viewer not in people:
        viewer = list(people)[-1]
    scores = [row.grade.score for row in rows if row.grade]
    return page(
        template,
        title=title,
        assignment=course.assignment(),
        pages=course.pages,
        rows=rows,
        people=people,
        viewer=viewer,
        own=people.get(viewer),
        playing=course.playing,
        count=len(scores),
        mean=fmean(scores) if scores else None,
    )


@cache
def _templates() -> Environment:
    pages = Environment(
        loader=PackageLoader("drillkit.demo.course", "_templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["percent"] = percent
    # The browser is on this machine, so its time zone is this one.
    pages.filters["moment"] = lambda stamp: f"{datetime.fromtimestamp(stamp):%Y-%m-%d %H:%M}"
    return pages
