"""Servers on loopback, each on a thread of the test's own process."""

import random
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


def free_port():
    """Return a port below those that the system hands out, so that nothing takes it meanwhile."""
    while True:
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", random.SystemRandom().randrange(15_000, 32_000)))
            return probe.getsockname()[1]


class Loopback(ThreadingHTTPServer):
    """Serves from the moment it is made. Its handlers find `attributes` on `self.server`."""

    request_queue_size = 128  # past it, a connection waits a second or more

    def __init__(self, handler, *, tls=None, **attributes):
        super().__init__(("127.0.0.1", 0), handler)
        vars(self).update(attributes)
        self.url = f"http://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
            self.url = f"https://localhost:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def __exit__(self, *_):
        self.close()


class Files(SimpleHTTPRequestHandler):
    """Serves the server's `folder`."""

    def __init__(self, request, address, server):
        super().__init__(request, address, server, directory=server.folder)

    def log_message(self, *_):
        pass


@contextmanager
def asgi(app):
    """Serve an application, and yield its port."""
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen(2048)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while not server.started:
                assert thread.is_alive()
                thread.join(0.005)
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join(30)
