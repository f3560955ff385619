"""A real `drillkit serve` process, and a game that talks to it over plain HTTP."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
import requests

from tests.support.play import TEXT

ADMIN = "admin-token-for-tests"


def eventually(check, seconds=30):
    """Return what `check()` returns once it is true."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


class Server:
    def __init__(self, args, log_file, env=None):
        self.log_file = log_file
        command = [sys.executable, "-m", "drillkit", "serve", "--port", "0", *map(str, args)]
        env = os.environ | {"DRILLKIT_ADMIN_TOKEN": ADMIN} | (env or {})
        with log_file.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=env)
        try:
            self.url = eventually(self._address, 90)
        except BaseException:
            self.kill()
            raise

    def _address(self):
        assert self.process.poll() is None, self.log_file.read_text()
        return next((line["address"] for line in self.log if "address" in line), None)

    @property
    def log(self):
        lines = self.log_file.read_text().splitlines(keepends=True)
        return [json.loads(line) for line in lines if line[0] == "{" and line[-1] == "\n"]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def post(self, path, token=None, **options):
        return self.request("POST", path, token, **options)

    def get(self, path, token=None, **options):
        return self.request("GET", path, token, **options)

    def request(self, method, path, token=None, headers=None, **options):
        headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
        return requests.request(method, self.url + path, headers=headers, timeout=60, **options)

    def open(self, learner="ann", **fields):
        """Start a session as an admin, and return the answer: session, token, url and code."""
        answer = self.post("/v1/admin/sessions", ADMIN, json={"learner": learner, **fields})
        assert answer.status_code == 200, answer.text
        return answer.json()

    def send(self, token, batch, events=(), **fields):
        body = {"batch": batch, "events": [event.to_dict() for event in events], **fields}
        return self.post("/v1/session/events", token, json=body)

    def play(self, token, events, *, close=True):
        """Send events as the session's next batch, and return the session's state."""
        batch = self.get("/v1/session", token).json()["batch"] + 1
        answer = self.send(token, batch, events)
        assert answer.status_code == 200, answer.text
        if close:
            return self.post("/v1/session/close", token).json()
        return self.get("/v1/session", token).json()


@pytest.fixture
def serve(tmp_path):
    """Start servers with `serve(*options, drills=[TOML], game=URL)`, on the default database."""
    with ExitStack() as stack:
        servers = []

        def start(*options, drills=(TEXT,), game=None, env=None):
            name = f"server{len(servers)}"
            files = [tmp_path / f"{name}-{number}.toml" for number in range(len(drills))]
            for file, text in zip(files, drills, strict=True):
                extra = f"\n[game]\nurl = {json.dumps(game)}\n" if game else ""
                file.write_text(text + extra, encoding="utf-8")
            servers.append(Server([*files, *options], tmp_path / f"{name}.log", env))
            stack.callback(servers[-1].kill)
            return servers[-1]

        yield start
