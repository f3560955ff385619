"""The platform's side of an LTI 1.3 launch: beginning a login, and answering it with a token."""

import secrets
import time
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from jwt.algorithms import RSAAlgorithm

from drillkit.demo.course import _grades
from drillkit.demo.course._course import (
    CLIENT_ID,
    DEPLOYMENT,
    INSTRUCTOR,
    ISSUER,
    TITLE,
    Assignment,
    Course,
    TheCourse,
)
from drillkit.demo.course._pages import page
from drillkit.demo.course._tickets import Tickets

_CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
_FIXED = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}


@dataclass(frozen=True, slots=True)
class _Login:
    user: str
    name: str
    assignment: Assignment


def launch_routes() -> APIRouter:
    router = APIRouter()
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)  # for this run alone
    kid = secrets.token_hex(8)
    # There is no sign-in, so a ticket is what shows that a login began on the course's own page.
    logins = Tickets[_Login](life=600)

    @router.post("/launch")
    def begin(course: TheCourse, user: Annotated[str, Form()] = "") -> Response:
        names = {each.id: each.name for each in course.records.students().values()}
        if not (name := (names | {INSTRUCTOR: "Instructor"}).get(user)):
            raise HTTPException(404, "That student is not in the course.")
        login = {
            "iss": ISSUER,
            "client_id": CLIENT_ID,
            "lti_deployment_id": DEPLOYMENT,
            "login_hint": user,
            "lti_message_hint": logins.issue(_Login(user, name, course.assignment())),
            "target_link_uri": f"{course.origin}/lti/launch",
        }
        return RedirectResponse(f"{course.origin}/lti/login?{urlencode(login)}", 303)

    @router.get("/lti/auth")
    def answer(course: TheCourse, request: Request) -> Response:
        asked, back = request.query_params, f"{course.origin}/lti/launch"
        for name, value in (_FIXED | {"client_id": CLIENT_ID, "redirect_uri": back}).items():
            if asked.get(name) != value:
                raise HTTPException(400, f"The tool's request needs {name}={value}.")
        login = logins.read(asked.get("lti_message_hint", ""), spend=True)
        if not login or login.user != asked.get("login_hint") or not asked.get("nonce"):
            raise HTTPException(400, "This launch is used up. Open the assignment again.")
        claims = _claims(course, login) | {"nonce": asked["nonce"]}
        token = jwt.encode(claims, key, "RS256", headers={"kid": kid})
        fields = {"id_token": token, "state": asked.get("state", "")}
        return page("launch.html", title=login.assignment.drill.title, url=back, fields=fields)

    @router.get("/lti/jwks")
    def keys() -> dict[str, Any]:
        public = RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
        numbers = {part: public[part] for part in ("kty", "n", "e")}
        return {"keys": [numbers | {"kid": kid, "alg": "RS256", "use": "sig"}]}

    return router


def _claims(course: Course, login: _Login) -> dict[str, Any]:
    now, link, drill = int(time.time()), login.assignment.link, login.assignment.drill
    lti = {
        "message_type": "LtiResourceLinkRequest",
        "version": "1.3.0",
        "deployment_id": DEPLOYMENT,
        "target_link_uri": f"{course.origin}/lti/launch",
        "roles": [_ROLE + ("Instructor" if login.user == INSTRUCTOR else "Learner")],
        "context": {"id": "practice", "title": f"{TITLE}, for trials"},
        "resource_link": {"id": link, "title": drill.title},
        "custom": {"drill": drill.id},
        "launch_presentation": {
            "document_target": "window",
            "return_url": f"{course.url}/?{urlencode({'as': login.user})}",
        },
    }
    return {
        "iss": ISSUER,
        "aud": CLIENT_ID,
        "sub": login.user,
        "name": login.name,
        "iat": now,
        "exp": now + 300,
        **{_CLAIM + name: value for name, value in lti.items()},
        _grades.CLAIM: _grades.endpoint(course, link),
    }
