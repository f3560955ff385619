"""Simulated play, and ways to feed it to a stream."""

import random

from drillkit import Event


def events(names):
    return [Event(time, name) for time, name in enumerate(names)]


def feed(stream, names):
    """Observe the types in turn, and return the surprise of each."""
    surprises = []
    for event in events(names):
        stream.observe(event)
        surprises.append(stream.surprise)
    return surprises


def combos(length, seed):
    """Return types in which the move after a "step" depends on the move before it."""
    rng, names = random.Random(seed), []
    while len(names) < length:
        names += rng.choice([("jab", "step", "hook"), ("duck", "step", "kick")])
    return names[:length]


def noise(length, seed, kinds=4):
    rng = random.Random(seed)
    return [f"t{rng.randrange(kinds)}" for _ in range(length)]


def log_of(make, sessions, length, first_seed=0):
    seeds = range(first_seed, first_seed + sessions)
    return {f"s{seed}": events(make(length, seed)) for seed in seeds}
