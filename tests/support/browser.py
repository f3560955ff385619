"""A real Chromium, and folders served on loopback for it to open."""

import shutil
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import outside

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    return path or outside.missing("Chromium", "install it and put it on PATH")


def launch_chromium(playwright, *args):
    return playwright.chromium.launch(executable_path=find_chromium(), args=[*QUIET, *args])


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session")
def browser(playwright):
    with launch_chromium(playwright) as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """A page in a browser profile of its own."""
    with browser.new_context() as context:
        yield context.new_page()


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    """Serve a folder with `site(folder)`, which returns its address without a last slash."""
    with ExitStack() as stack:

        def start(folder, host="127.0.0.1"):
            server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.server_close)
            stack.callback(server.shutdown)
            return f"http://{host}:{server.server_port}"

        yield start
