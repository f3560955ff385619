"""A simulated guard, with and without a predictor.

A yard has three gates. An intruder is heard when he starts on a gate, and is caught if the guard
gets there before he is through. Before that he may set off a dog or a sensor, and so do foxes.
Every guard hears all of this, runs the same chart at the same speed, and meets the same intruders.
They differ only in what makes them suspect a gate. Each one's post and settings are those that
did best on the training nights.
"""

import math
import random
import statistics
from itertools import product

from drillkit import Event
from drillkit.agents import Anticipation, StateChart, StateMachine, Transition
from drillkit.learn import train

GATES = {"north": (0.0, 30.0), "east": (26.0, -15.0), "west": (-26.0, -15.0)}  # metres
FAVOUR = (0.4, 0.35, 0.25)  # each gate's share of the intruders
CUES = {"bark": (0.6, 300), "sensor": (0.8, 90)}  # the share set off; seconds between foxes, a gate
POSTS = [(0.0, 0.0), *((x * part, y * part) for x, y in GATES.values() for part in (0.3, 1))]
SPEED, FRAME, NIGHT = 4.0, 0.5, 900.0  # metres a second, seconds, seconds


def night(seed):
    """Return a night's events, and when each intruder who starts at a time will be through."""
    rng, events, through, time = random.Random(seed), [], {}, 0.0
    while (time := time + 25 + rng.expovariate(1 / 25)) < NIGHT - 15:
        [gate] = rng.choices([*GATES], FAVOUR)
        events.append(Event(time, f"breach {gate}"))
        through[time] = time + rng.uniform(3, 11)
        for cue, (share, _) in CUES.items():
            if rng.random() < share:
                events.append(Event(time - rng.uniform(2, 10), f"{cue} {gate}"))
    for gate, (cue, (_, gap)) in product(GATES, CUES.items()):
        time = 0.0
        while (time := time + rng.expovariate(1 / gap)) < NIGHT:
            events.append(Event(time, f"{cue} {gate}"))
    return sorted(events, key=lambda event: event.time), through


CHART = StateChart(
    ["post", "cover", "chase"],
    [
        Transition("*", "chase", on="breach"),
        Transition("post", "cover", guard=lambda guard: guard.suspect),
        Transition("cover", "post", guard=lambda guard: not guard.suspect),
        Transition("chase", "post", on="over"),
    ],
)


class Guard:
    """Waits at his post, and runs to a gate when he hears it being cut."""

    def __init__(self, post):
        self.post = self.position = post
        self.suspect = None

    def hear(self, event):
        pass

    def think(self, now):
        pass

    def watch(self, events, through):
        """Stand one night's watch, and return how many intruders were caught."""
        machine, coming, caught = StateMachine(CHART, self), events[::-1], 0
        for frame in range(int(NIGHT / FRAME)):
            now = frame * FRAME
            while coming and coming[-1].time <= now:
                self.hear(event := coming.pop())
                what, where = event.type.split()
                if what == "breach":
                    gate, deadline = GATES[where], through[event.time]
                    machine.send("breach")
            self.think(now)
            machine.update(FRAME)
            if machine.state != "chase":
                self.run_to(GATES[self.suspect] if machine.state == "cover" else self.post)
            elif now + FRAME > deadline:
                machine.send("over")
            elif self.run_to(gate):
                caught += machine.send("over")
        return caught

    def run_to(self, place):
        (x, y), distance = self.position, math.dist(self.position, place)
        part = min(1.0, SPEED * FRAME / distance) if distance else 1.0
        self.position = x + (place[0] - x) * part, y + (place[1] - y) * part
        return part == 1.0


class RuleGuard(Guard):
    """Also covers the gate of the latest cue that he heeds, for `hold` seconds."""

    def __init__(self, post, heeds, hold):
        super().__init__(post)
        self.heeds, self.hold, self.until = heeds, hold, 0.0

    def hear(self, event):
        what, where = event.type.split()
        if what in self.heeds:
            self.suspect, self.until = where, event.time + self.hold
        elif what == "breach":
            self.suspect = None

    def think(self, now):
        if now > self.until:
            self.suspect = None


class PredictingGuard(Guard):
    """Also covers a gate while a breach is expected there. He is told nothing of what cues mean."""

    def __init__(self, post, model, rise):
        super().__init__(post)
        self.stream, self.due = model.stream(learn=False), 0.0
        self.breaches = {
            gate: Anticipation(self.stream, f"breach {gate}", within=8, rise=rise) for gate in GATES
        }

    def hear(self, event):
        self.stream.observe(event)
        self.due = 0.0

    def think(self, now):
        if now < self.due:  # he asks after each event, and every two seconds
            return
        self.due = now + 2
        expected = {g: each.chance for g, each in self.breaches.items() if each.update(now=now)}
        self.suspect = max(expected, key=expected.get, default=None)


def caught(kind, settings, nights):
    return [kind(*settings).watch(*each) for each in nights]


def tuned(kind, nights, *choices):
    """Return the settings that catch most on these nights."""
    return max(product(*choices), key=lambda settings: sum(caught(kind, settings, nights)))


def predictor(nights, kind):
    return train({str(n): events for n, (events, _) in enumerate(nights)}, kind=kind)


def gain(ours, theirs, nights):
    """Return the gain in the share of intruders caught, and a 95% bootstrap interval by night."""
    rows = [(a - b, len(through)) for a, b, (_, through) in zip(ours, theirs, nights, strict=True)]

    def share(rows):
        return sum(row[0] for row in rows) / sum(row[1] for row in rows)

    rng = random.Random(0)
    cuts = statistics.quantiles((share(rng.choices(rows, k=len(rows))) for _ in range(2000)), n=40)
    return share(rows), cuts[0], cuts[-1]


def compare(kind, runs):
    training, nights = [night(n) for n in range(100)], [night(1000 + n) for n in range(runs)]
    heeds = [("bark",), ("sensor",), ("bark", "sensor")]
    settings = {
        Guard: tuned(Guard, training[:30], POSTS),
        RuleGuard: tuned(RuleGuard, training[:30], POSTS, heeds, (4, 7, 10, 15)),
        PredictingGuard: tuned(
            PredictingGuard, training[:30], POSTS[:2], [predictor(training, kind)], (0.2, 0.3, 0.4)
        ),
    }
    counts = {guard: caught(guard, chosen, nights) for guard, chosen in settings.items()}
    intruders = sum(len(through) for _, through in nights)
    print(f"{runs} simulated nights, {intruders:,} intruders, a {kind} predictor")
    print("| guard | caught | the predictor's gain, in points (95% interval) | settings |")
    print("|---|---|---|---|")
    for guard, name in zip(settings, ("reacts", "follows cues by rule", "predicts"), strict=True):
        more = "{:+.1%} ({:+.1%} to {:+.1%})".format(
            *gain(counts[PredictingGuard], counts[guard], nights)
        )
        chosen = [each for each in settings[guard] if isinstance(each, tuple | int | float)]
        more = "" if guard is PredictingGuard else more.replace("%", "")
        print(f"| {name} | {sum(counts[guard]) / intruders:.1%} | {more} | {chosen} |")
