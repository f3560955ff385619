"""Reading a million rows of simulated play, against pandas reading and grouping them.

pandas is given the cheapest grouping that finds each session's rows, and neither sorts by time
nor checks anything. The bar: loading within 1 times its time, and building all events within 4.
"""

import argparse
import gc
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from drillkit import read_events

SHAPES = {
    "few long sessions": {"sessions": 100},
    "many short sessions": {"sessions": 100_000},
    "interleaved sessions": {"sessions": 2000, "interleaved": True},
    "five extra columns": {"sessions": 2000, "extras": True},
    "ISO dates": {"sessions": 2000, "clock": "iso"},
    "epoch milliseconds": {"sessions": 2000, "clock": "epoch"},
    "quoted, CRLF": {"sessions": 2000, "quote_style": "non_numeric", "line_terminator": "\r\n"},
    "decimal commas": {"sessions": 2000, "separator": ";", "decimal_comma": True},
}


def simulate(path, rows, sessions, interleaved=False, extras=False, clock="game", **dialect):
    random = np.random.default_rng(0)

    def words(prefix, count, share=1.0):
        cells = prefix + pl.Series(random.integers(count, size=rows)).cast(pl.String)
        return cells.set(pl.Series(random.random(rows) > share), None)

    frame = pl.DataFrame(
        {
            "session": "s" + pl.Series(np.arange(rows) * sessions // rows).cast(pl.String),
            "time": random.exponential(2000, rows).astype(int),
            "type": words("event_", 30),
            "actor": words("p", 12),
            "target": words("p", 12, share=0.4),
        }
    ).with_columns(pl.col("time").cum_sum().over("session"))
    if extras:
        frame = frame.with_columns(
            level=random.integers(20, size=rows),
            x=random.normal(0, 300, rows).round(3),
            team=words("team ", 2),
            item=words("item_", 500, share=0.3),
            value=words("", 200, share=0.3),
        )
    if interleaved:
        frame = frame.sort("time", maintain_order=True)
    epoch = pl.col("time") + 1_744_553_109_000
    iso = epoch.cast(pl.Datetime("ms")).dt.to_string("%Y-%m-%dT%H:%M:%S%.3fZ")
    game = (pl.col("time") / 1000).round(3)
    frame.with_columns({"game": game, "epoch": epoch, "iso": iso}[clock]).write_csv(path, **dialect)


def with_pandas(path, shape):
    decimal = "," if shape.get("decimal_comma") else "."
    frame = pd.read_csv(path, sep=shape.get("separator", ","), decimal=decimal)
    if shape.get("clock") == "iso":
        frame["time"] = pd.to_datetime(frame["time"], format="ISO8601")
    return frame, frame.groupby("session", sort=False).indices


def build_all(path):
    return list(read_events(path).values())


def timed(function, *args):
    gc.collect()
    start = time.perf_counter()
    result = function(*args)
    gc.collect(0)  # work that was put off while the collector was paused counts too
    return time.perf_counter() - start, result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    print(f"{args.rows:,} simulated rows, best of {args.repeats}, pandas {pd.__version__}")
    print(f"{'log':22}{'pandas s':>9}{'load s':>9}{'ratio':>7}{'+ events s':>12}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "play.csv")
        for name, shape in SHAPES.items():
            simulate(path, args.rows, **shape)
            runs = []
            for _ in range(args.repeats):
                peer = timed(with_pandas, path, shape)[0]
                load = timed(read_events, path)[0]
                build, sessions = timed(build_all, path)
                assert sum(map(len, sessions)) == args.rows
                del sessions
                runs.append((peer, load, build))
            peer, load, build = np.min(runs, axis=0)
            print(
                f"{name:22}{peer:9.2f}{load:9.2f}{load / peer:7.2f}{build:12.2f}{build / peer:7.2f}"
            )


if __name__ == "__main__":
    main()
