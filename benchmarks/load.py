"""Simulated learners for the server benchmarks, and the little HTTP that they need."""

import asyncio
import json
import random
import tempfile
from dataclasses import replace
from itertools import pairwise
from urllib.parse import urlsplit

from drillkit import Event, read_events
from drillkit.demo import write_example


def drill_file(folder):
    """Write the demo's drill without its `[game]`, and so with no predictor or calibration."""
    file = write_example(folder).drill
    file.write_bytes(file.read_bytes().partition(b"[game]")[0])
    return file


def class_of(size, *, chatter, sittings=1):
    """Return each simulated learner's events, with `chatter` position events for each other one.

    The learners replay the sessions of the demo's simulated class in turn, `sittings` of them each.
    """
    with tempfile.TemporaryDirectory() as folder:
        sessions = [*read_events(write_example(folder).log).values()]
    rng, play = random.Random(0), {}
    for number in range(size):
        events = play[f"sim{number}"] = []
        for event in joined(sessions[(number + n) % len(sessions)] for n in range(sittings)):
            events.append(event)
            for _ in range(chatter * (event.type != "round_end")):
                place = {"x": round(rng.uniform(0, 50), 2), "y": round(rng.uniform(0, 50), 2)}
                events.append(Event(event.time, "move", actor="trainee", data=place))
    return play


def joined(sessions):
    """Yield the events of some sessions, as if each began when the one before it ended."""
    start = 0.0
    for events in sessions:
        yield from (replace(event, time=start + event.time) for event in events)
        start += events[-1].time


def batches(events, size):
    """Return the bodies that send these events, by `size`, or a round each if that is None."""
    if size:
        cuts = [*range(size, len(events), size), len(events)]
    else:
        cuts = [at for at, event in enumerate(events, 1) if event.type == "round_end"]
    return [
        json.dumps({"batch": n, "events": [e.to_dict() for e in events[start:end]]}).encode()
        for n, (start, end) in enumerate(pairwise([0, *cuts]), 1)
    ]


class Connection:
    """A kept-alive connection that costs far less than the servers under test."""

    def __init__(self, url):
        self.address, self.streams = urlsplit(url), None

    async def call(self, method, path, token, body=b""):
        """Return the status and the body. A broken connection raises OSError."""
        head = (
            f"{method} {path} HTTP/1.1\r\nHost: {self.address.netloc}\r\n"
            f"Authorization: Bearer {token}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n"
        )
        try:
            if not self.streams:
                place = self.address
                self.streams = await asyncio.open_connection(place.hostname, place.port)
            reader, writer = self.streams
            writer.write(head.encode() + body)
            headers = (await reader.readuntil(b"\r\n\r\n")).lower()
            length = int(headers.partition(b"content-length:")[2].split(b"\r")[0])
            return int(headers[9:12]), await reader.readexactly(length)
        except (OSError, EOFError) as error:
            self.close()
            raise ConnectionError from error

    def close(self):
        if self.streams:
            self.streams[1].close()
        self.streams = None
