"""Deep Linking: answering a platform that asks which drill a new link should open."""

import secrets
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Engine

from drillkit.lms._lti import _keys
from drillkit.lms._lti._claims import Claims, LaunchError
from drillkit.lms._lti._names import CLAIM, LINKING, POINTS, TAG, VERSION
from drillkit.lms._lti._urls import origin

_LINK = "ltiResourceLink"


def request(claims: Claims) -> dict[str, Any]:
    """Return what the answer to a Deep Linking request must carry, and where it goes."""
    settings = claims.table(LINKING + "deep_linking_settings")
    url, types = settings.get("deep_link_return_url"), settings.get("accept_types")
    if not origin(url):
        raise LaunchError("the LMS gave no deep_link_return_url to answer to; check the LMS")
    if not isinstance(types, list) or _LINK not in types:
        raise LaunchError("the LMS takes no LTI link here; add the tool as an activity instead")
    echoed = {"iss": claims.platform.client_id, "aud": claims.platform.issuer}
    echoed[CLAIM + "deployment_id"] = claims.deployment
    if settings.get("data") is not None:
        echoed[LINKING + "data"] = settings["data"]
    return {"url": url, "echoed": echoed, "graded": settings.get("accept_lineitem") is not False}


def link(asked: Mapping[str, Any], url: str, title: str, custom: dict[str, str]) -> dict[str, Any]:
    item: dict[str, Any] = {"type": _LINK, "title": title[:255], "url": url, "custom": custom}
    if asked["graded"]:
        item["lineItem"] = {"label": title[:255], "scoreMaximum": POINTS, "tag": TAG}
    return item


def response(engine: Engine, asked: Mapping[str, Any], items: list[dict[str, Any]]) -> str:
    claims = asked["echoed"] | {
        "nonce": secrets.token_hex(16),
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        CLAIM + "version": VERSION,
        LINKING + "content_items": items,
    }
    return _keys.sign(engine, claims, 240)
