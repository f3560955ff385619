"""Reading what a launch hands to a game."""

import re
from urllib.parse import parse_qsl

from drillkit.clients._notice import ClientError

_SERVER = re.compile(r"https?://[^\s/?#@\\]+(/[^\s?#\\]*)?", re.IGNORECASE)
_TOKEN = re.compile(r"[!-~]+")


def checked_server(server: str) -> str:
    if not isinstance(server, str) or not _SERVER.fullmatch(server.strip()):
        raise ClientError("bad_link", "the server's address must look like https://example.org")
    return server.strip().rstrip("/")


def checked_token(token: str) -> str:
    if not isinstance(token, str) or not _TOKEN.fullmatch(token):
        raise ClientError("bad_link", "this is not a session's token; launch the game again")
    return token


def read_link(url: str) -> dict[str, str]:
    """Return the `server`, with a `token` or `code`, from a fragment or query. Else nothing.

    >>> read_link("mygame://play?server=https%3A%2F%2Fexample.org&code=ABCD")
    {'server': 'https://example.org', 'code': 'ABCD'}
    """
    for part in reversed(re.split("[?#]", url.strip())):
        fields = dict(parse_qsl(part))
        if "server" in fields and ("token" in fields or "code" in fields):
            return fields
    return {}
