"""Who may see the instructor pages, and how much of them.

No cookie is used. Each page holds a key in a hidden field, and each link posts it. So the pages
work in a frame whose cookies are blocked, another site has no way to act in an instructor's name,
and the key is in no address, log or referrer.
"""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import urlencode

import sqlalchemy as sa
from fastapi import Depends, Request, Response

from drillkit.app._inputs import storable
from drillkit.app._rows import SESSION, Rows, SessionRow
from drillkit.app._scope import Scope
from drillkit.app._tables import instructors, sessions
from drillkit.app._web._errors import Refusal
from drillkit.app._web._service import Service, service_of
from drillkit.app._web._tokens import digest_of

HOME = "/instructor"
KEY_LIFE = 4 * 3600.0  # seconds

_i = instructors.c


def admit_instructor(service: Service, issuer: str, course: str) -> str:
    """Return a key to one course, for someone whom its LMS has vouched for as its instructor."""
    where = {"issuer": issuer, "course": storable(course)}
    if not all(where.values()):
        raise Refusal(403, "the LMS did not say which course this is")
    key = secrets.token_urlsafe(32)
    with service.store.transaction() as rows:
        _keep(rows, digest_of(key), where)
    return key


def admit_admin(service: Service) -> str:
    key = secrets.token_urlsafe(32)
    with service.store.transaction() as rows:
        _keep(rows, _admin_digest(service, key), {})
    return key


def _keep(rows: Rows, digest: str, where: Mapping[str, str | None]) -> None:
    now = time.time()
    rows.connection.execute(instructors.delete().where(_i.expires < now))
    rows.connection.execute(
        instructors.insert().values(digest=digest, expires=now + KEY_LIFE, **where)
    )


def _admin_digest(service: Service, key: str) -> str:
    """Tie an admin's key to the admin token, so that changing the token signs every admin out."""
    return digest_of(f"{key} {service.settings.admin_token}")


@dataclass(frozen=True)
class Visit:
    """A request by an instructor or an admin. Routes get their scopes from here, and only here."""

    request: Request
    fields: Mapping[str, str]  # of the address and the form
    digest: str
    scope: Scope  # all that they may see

    @property
    def service(self) -> Service:
        return service_of(self.request)

    @property
    def is_admin(self) -> bool:
        return self.scope == Scope()

    def assignment(self) -> Scope:
        """Return the assignment that the address names. Only an admin chooses the course."""
        names = ("issuer", "course", "drill", "assignment")
        return Scope(**{name: self.fields.get(name, "") for name in names} | self.scope.fields)

    def learner(self, rows: Rows) -> tuple[Scope, SessionRow]:
        """Return the learner that the address names, by the number of one of their sessions."""
        query = sa.select(*SESSION).where(self.scope.counted, sessions.c.id == self.number("of"))
        if not (found := rows.connection.execute(query).first()):
            raise Refusal(404, "there is no such learner here; their data may have been erased")
        row = SessionRow(*found)
        return replace(self.scope, issuer=row.issuer, learner=row.learner), row

    def number(self, name: str) -> int:
        text = self.fields.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 16 else 0

    def page(self, template: str, here: str, *, status: int = 200, **values: object) -> Response:
        """Render a page, whose own path and query are `here`."""
        values |= {"key": self.fields["key"], "here": here, "admin": self.is_admin, "to": address}
        return self.service.page(self.request, template, status=status, **values)

    def sign_out(self) -> None:
        with self.service.store.transaction() as rows:
            rows.connection.execute(instructors.delete().where(_i.digest == self.digest))


def address(page: str = "", scope: Scope | None = None, /, **fields: object) -> str:
    """Return the path and query of a page.

    >>> address("class", Scope(drill="a:b", assignment=""), page=2)
    '/instructor/class?drill=a%3Ab&page=2'
    """
    given = {k: v for k, v in ((scope.fields if scope else {}) | fields).items() if v}
    return HOME + (page and f"/{page}") + (f"?{urlencode(given)}" if given else "")


async def posted(request: Request) -> dict[str, str]:
    """Return the fields of the address and the form. Secrets count only in the form."""
    async with request.form(max_files=0, max_fields=50) as form:
        own = {name: value for name, value in form.items() if isinstance(value, str)}
    return {**request.query_params, "key": "", "token": "", "confirm": "", **own}


Posted = Annotated[dict[str, str], Depends(posted)]


def visit(request: Request, fields: Posted) -> Visit:
    service, key = service_of(request), fields["key"]
    own = (_i.digest == digest_of(key)) & _i.issuer.is_not(None)
    admin = (_i.digest == _admin_digest(service, key)) & _i.issuer.is_(None)
    query = instructors.select().where(own | admin, _i.expires >= time.time())
    with service.store.transaction(write=False) as rows:
        found = rows.connection.execute(query).first()
    if not found:
        raise Refusal(401, "You are signed out.")
    request.state.visit = known = Visit(
        request, fields, found.digest, Scope(found.issuer, found.course)
    )
    return known


Visitor = Annotated[Visit, Depends(visit)]
