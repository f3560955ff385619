"""A real `drillkit demo` process."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
import requests


class Demo:
    """It has the `url` that it would open, the `server`'s address and the `course`'s."""

    def __init__(self, args, cwd, env=None):
        command = [sys.executable, "-m", "drillkit", "demo", "--json", *map(str, args)]
        self.process = subprocess.Popen(
            command,
            cwd=cwd,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def await_address(self):
        line = self.process.stdout.readline()
        assert line, self.process.communicate()[1]
        said = json.loads(line)
        self.url, self.server = said["url"], said["server"]
        self.course = f"{self.server}/course"

    def page(self, path="/"):
        return requests.get(self.course + path, timeout=60).text

    def stop(self, number=signal.SIGTERM):
        """Return the exit status, and what was written to stderr."""
        self.process.send_signal(number)
        errors = self.process.communicate(timeout=60)[1]
        return self.process.returncode, errors


@pytest.fixture
def demo(tmp_path):
    """Start demos in `tmp_path` with `demo(*arguments)`, on a free port unless `port` is None."""
    with ExitStack() as stack:

        def start(*args, port=0, browser=False, env=None):
            args += () if port is None else ("--port", port)
            started = Demo(args if browser else (*args, "--no-browser"), tmp_path, env)
            stack.enter_context(started.process)
            stack.callback(started.process.kill)
            started.await_address()
            return started

        yield start
