"""Calls to the games API, each on a thread of its own."""

import json
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import requests
import urllib3

TIMEOUT = 15.0  # seconds
MAX_ANSWER = 16_000_000  # bytes
MAX_RETRY_AFTER = 300.0  # seconds

T = TypeVar("T")


@dataclass(frozen=True)
class Answer:
    status: int = 0  # 0 if none came
    body: dict[str, Any] = field(default_factory=dict)
    retry_after: float = 0.0

    @property
    def error(self) -> dict[str, Any]:
        """The server's own refusal. A proxy or a captive portal gives none."""
        error = self.body.get("error")
        return error if isinstance(error, dict) and "code" in error else {}

    @property
    def reason(self) -> str:
        if self.error:
            return str(self.error.get("message"))
        if self.status:
            return f"the answer (status {self.status}) is not a drillkit server's"
        return "the server cannot be reached"

    def has(self, key: str) -> bool:
        return self.status == 200 and key in self.body


def in_background(work: Callable[[], T]) -> Future[T]:
    """Run something on a thread that, unlike an executor's, does not hold up the game's exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    try:
        threading.Thread(target=run, name="drillkit-call", daemon=True).start()
    except RuntimeError:  # Python 3.12.0 to 3.12.2 start none while a program exits
        run()
    return future


def call(http: requests.Session, url: str, token: str | None, body: str | None) -> Answer:
    """GET, or POST a body. No redirect is followed, so the token stays with its server."""

    def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
        if token:  # as `auth`, since a .netrc file would replace a plain header
            request.headers["Authorization"] = f"Bearer {token}"
        return request

    try:
        with http.request(
            "GET" if body is None else "POST",
            url,
            data=body and body.encode(),
            headers={} if body is None else {"Content-Type": "application/json"},
            auth=authorize,
            timeout=TIMEOUT,
            allow_redirects=False,
            stream=True,
        ) as response:
            content = response.raw.read(MAX_ANSWER, decode_content=True)
    except (OSError, ValueError, urllib3.exceptions.HTTPError):
        return Answer()
    value = None
    with suppress(ValueError, RecursionError):
        value = json.loads(content)
    wait = response.headers.get("Retry-After", "").strip()
    return Answer(
        response.status_code,
        value if isinstance(value, dict) else {},
        min(float(wait), MAX_RETRY_AFTER) if re.fullmatch("[0-9]+", wait) else 0.0,
    )
