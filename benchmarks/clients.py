"""What reporting costs a Python game's frame: the client against a plain request in each frame.

    python dev.py bench clients [--frames N] [--events N]

Both send the same events, at 60 frames a second, to a real server on loopback, which is the plain
request's best case. The client also stores them first.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import requests

from drillkit import Event
from drillkit.clients import Client
from tests.support.play import TEXT
from tests.support.server import Server


def frame_times(report, frames, events):
    times = []
    for frame in range(frames):
        now = frame / 60
        batch = [Event(now, "move", f"p{n}", data={"x": frame, "y": n}) for n in range(events)]
        started = time.perf_counter()
        report(frame, batch)
        times.append(time.perf_counter() - started)
        time.sleep(max(0, 1 / 60 - times[-1]))
    return sorted(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--frames", type=int, default=600)
    parser.add_argument("--events", type=int, default=5, help="in each frame")
    options = parser.parse_args()

    def with_client(_, batch):
        for event in batch:
            client.observe(event)
        client.advance(batch[-1].time)
        client.poll()

    def with_request(frame, batch):
        body = {"batch": frame + 1, "events": [event.to_dict() for event in batch]}
        http.post(f"{server.url}/v1/session/events", json=body, timeout=30).raise_for_status()

    with tempfile.TemporaryDirectory() as name, requests.Session() as http:
        folder = Path(name)
        (folder / "drill.toml").write_text(TEXT, encoding="utf-8")
        server = Server([folder / "drill.toml", "--db", folder / "play.db"], folder / "log.txt")
        try:
            http.headers["Authorization"] = f"Bearer {server.open()['token']}"
            plain = frame_times(with_request, options.frames, options.events)
            with Client(server.url, server.open()["token"], folder=folder / "unsent") as client:
                own = frame_times(with_client, options.frames, options.events)
            assert client.pending == 0
        finally:
            server.kill()
    print(f"{'ms in a frame':<16}{'median':>10}{'99%':>10}{'worst':>10}")
    for label, times in [("client", own), ("plain request", plain)]:
        row = [statistics.median(times), times[len(times) * 99 // 100], times[-1]]
        print(f"{label:<16}" + "".join(f"{1000 * each:10.3f}" for each in row))
    print(
        f"The client takes 1/{statistics.median(plain) / statistics.median(own):.0f} of the time."
    )


if __name__ == "__main__":
    main()
