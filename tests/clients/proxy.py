"""A proxy in front of a real server, which fails as networks do."""

import json
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler

from tests.support.loopback import Loopback

_HOP = {"connection", "content-length", "date", "host", "server", "transfer-encoding"}
CORS = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "Retry-After"}


@dataclass
class Call:
    path: str
    token: str
    body: bytes
    at: float
    status: int | None = None  # the server's, if it got that far

    @property
    def json(self):
        return json.loads(self.body)


class Proxy:
    """`fault(call)` returns None to pass a call on, a name, or its own (status, headers, body).

    "down" drops the call, and "lost" its answer. Until `release` is set, "hang" holds the call,
    and "unanswered" its answer.
    """

    def __init__(self, upstream, tls=None):
        self.upstream, self.calls, self.release = upstream, [], threading.Event()
        self.fault = lambda call: None
        self.tokens = {}  # those to pass on in place of others
        self._server = Loopback(_Handler, tls=tls, proxy=self, handle_error=lambda *_: None)
        self.url = self._server.url

    def always(self, fault):
        self.fault = lambda call: fault

    def on_batches(self, *faults):
        """Give each of the next batches one of the faults."""
        left = list(faults)
        self.fault = lambda call: left.pop(0) if left and call.path.endswith("/events") else None

    @property
    def batches(self):
        return [call for call in self.calls if call.path.endswith("/events")]

    def close(self):
        self.always("down")
        self.release.set()
        self._server.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        proxy, fault = self.server.proxy, None
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        call = Call(self.path, token, body, time.monotonic())
        if self.command != "OPTIONS":
            proxy.calls.append(call)
            fault = proxy.fault(call)
        if token in proxy.tokens:
            self.headers.replace_header("Authorization", f"Bearer {proxy.tokens[token]}")
        if fault == "hang":
            proxy.release.wait()
        if isinstance(fault, tuple):
            self._reply(fault[0], CORS | fault[1], fault[2])
        elif fault in (None, "lost", "unanswered"):
            with closing(HTTPConnection(proxy.upstream.removeprefix("http://"))) as server:
                server.request(self.command, self.path, body or None, _passed(self.headers))
                answer = server.getresponse()
                content, call.status = answer.read(), answer.status
            if fault == "unanswered":
                proxy.release.wait()
            self._reply(answer.status, _passed(answer.headers), content, cut=fault == "lost")
        else:
            self.close_connection = True

    do_GET = do_OPTIONS = do_POST

    def _reply(self, status, headers, content, cut=False):
        with suppress(OSError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content[:5] if cut else content)
        self.close_connection |= cut


def _passed(headers):
    return {name: value for name, value in headers.items() if name.lower() not in _HOP}
