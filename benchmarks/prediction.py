"""Next-event prediction on four games: `counts` beside Kneser-Ney and the simple baselines.

    python dev.py bench prediction [SET...]

Each model is trained on a set's training sessions. It then predicts the type of every test event
after a session's first, with a fresh stream for each session. Kneser-Ney's order and discount are
chosen for each set and mode on the last quarter of the training sessions.
"""

import itertools
import math
import sys
import time

from drillkit import read_events
from drillkit.cli._output import print_table
from drillkit.learn import Forecast, evaluate, train
from tests.support.outside import DATA

SETS = ("tf2", "sc2", "waves", "soccer")
ORDERS = (1, 2, 3, 4, 5, 6)
DISCOUNTS = (0.6, 0.75, 0.9, 0.98)


class KneserNey:
    """Interpolated Kneser-Ney in plain Python, with the calls of a drillkit stream."""

    def __init__(self, types, order, discount, tables=None, learn=True):
        self.types, self.order, self.discount, self.learn = types, order, discount, learn
        self.known = set(types)
        self.tables = tables or {}  # context -> type -> count; None is any type not in `types`
        self.context = ("",) * order

    @classmethod
    def train(cls, sessions, order):
        types = sorted({event.type for events in sessions for event in events})
        model = cls(types, order, discount=0.75)
        for events in sessions:
            model.context = ("",) * order
            for event in events:
                model.observe(event)
        return model

    def stream(self, *, learn):
        tables = {key: dict(table) for key, table in self.tables.items()} if learn else self.tables
        return KneserNey(self.types, self.order, self.discount, tables, learn)

    def observe(self, event):
        name = event.type if event.type in self.known else None
        if self.learn:
            for length in range(self.order, -1, -1):
                table = self.tables.setdefault(self.context[:length], {})
                table[name] = table.get(name, 0) + 1
                if table[name] > 1:  # shorter contexts count continuations, and this is no new one
                    break
        self.context = (name, *self.context[:-1])

    def predict(self):
        weight, discount, parts = 1.0, self.discount, []
        for length in range(self.order, -1, -1):
            if table := self.tables.get(self.context[:length]):
                weight /= sum(table.values())
                parts.append((table, weight))
                weight *= discount * len(table)
        chances = dict.fromkeys([*self.types, None], weight / (len(self.types) + 1))
        for table, weight in parts:
            for name, count in table.items():
                chances[name] += (count - discount) * weight
        del chances[None]
        return Forecast(chances)


def score(model, sessions, learn):
    """Return accuracy and log-loss. Types unseen in training are one class, here None."""
    hits, loss, count = 0, 0.0, 0
    for events in sessions:
        stream = model.stream(learn=learn)
        for last, event in itertools.pairwise(events):
            stream.observe(last)
            forecast = stream.predict().types
            chances = {name: forecast[name] for name in model.types}
            chances[None] = max(0.0, 1 - sum(chances.values()))
            actual = event.type if event.type in chances else None
            hits += max(chances, key=chances.get) == actual
            loss -= math.log(chances[actual] * (1 - 1e-4) + 1e-4 / len(chances))
            count += 1
    return hits / count, loss / count


def tuned_kneser_ney(sessions, learn):
    cut = len(sessions) * 3 // 4
    losses = {}
    for order in ORDERS:
        model = KneserNey.train(sessions[:cut], order)
        for model.discount in DISCOUNTS:
            losses[order, model.discount] = score(model, sessions[cut:], learn)[1]
    order, discount = min(losses, key=losses.get)
    model = KneserNey.train(sessions, order)
    model.discount = discount
    return model


def microseconds(model, sessions, learn):
    """Time `observe` and `predict` for one event. Opening the streams is left out."""
    spent = 0.0
    for events in sessions:
        stream = model.stream(learn=learn)
        start = time.perf_counter()
        for event in events:
            stream.observe(event)
            stream.predict()
        spent += time.perf_counter() - start
    return spent / sum(map(len, sessions)) * 1e6


def run(name):
    train_log, test_log = (
        read_events(DATA / "events" / name / f"{split}.csv.gz") for split in ("train", "test")
    )
    training, test = ([list(events) for events in log.values()] for log in (train_log, test_log))
    start = time.perf_counter()
    counts = train(train_log, kind="counts")
    print(f"\n{name}: counts trained in {time.perf_counter() - start:.1f} s")
    rows = [
        [label, f"{found.accuracy:.1%}", f"{found.log_loss:.3f}", "", ""]
        for label, found in evaluate(counts, test_log).baselines.items()
    ]
    for mode, learn in (("frozen", False), ("online", True)):
        peer = tuned_kneser_ney(training, learn)
        models = {f"Kneser-Ney (order {peer.order}, discount {peer.discount})": peer}
        models["counts"] = counts
        rounds = [[microseconds(m, test, learn) for m in models.values()] for _ in range(5)]
        best = [min(times) for times in zip(*rounds, strict=True)]
        for (label, model), spent in zip(models.items(), best, strict=True):
            accuracy, loss = score(model, test, learn)
            timing = [f"{spent:.1f}", f"{spent / best[0]:.2f}"]
            rows.append([f"{label}, {mode}", f"{accuracy:.1%}", f"{loss:.3f}", *timing])
    headers = ["model", "top-1", "log-loss", "µs an event", "time / Kneser-Ney's"]
    print_table(headers, rows, right=headers[1:])


if __name__ == "__main__":
    for each in sys.argv[1:] or SETS:
        if (DATA / "events" / each).is_dir():
            run(each)
        else:
            print(f"skipped {each}: set DRILLKIT_DATA to the folder that holds events/{each}")
