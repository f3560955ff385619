"""The tutor before any calibration, on simulated learners, and its speed.

python dev.py bench tutoring [--seed N] [--games N] [--skills N]

The model's defaults were chosen on seeds 101 to 103. Reported figures use seed 0.
"""

import argparse
import random
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import learners
from drillkit import Event
from drillkit.tutor import Assessor, Drill, LearnerModel

HERE = Path(__file__).parent


class Tutor:
    """A learner of the model, as the simulation's controller and as its judge."""

    def __init__(self, model):
        self.learner = model.learner()

    def choose(self, given):
        knobs = self.learner.next_scenario(given=given).knobs
        return {name: value for name, value in knobs.items() if name not in given}

    def observe(self, knobs, won):
        self.learner.record("win", won, knobs=knobs)

    def mastered(self):
        return self.learner.mastered("win")


def tutor(name):
    return partial(Tutor, LearnerModel(Drill.load(HERE / f"{name}.toml")))


def difficulty(seed, per_family):
    print("Mean distance from the target chance")
    for name, varied in (("steady", False), ("varied", True)):
        games = learners.games(varied, per_family, seed)
        makers = (partial(learners.staircase, varied), partial(learners.elo, varied), tutor(name))
        stairs, elo, ours = (
            np.mean([learners.difficulty_error(game, make) for game in games]) for make in makers
        )
        print(
            f"  {name} games: staircase {stairs:.4f}, Elo {elo:.4f}, drillkit {ours:.4f} "
            f"({ours / stairs:.3f} of the staircase's, {ours / elo:.3f} of Elo's)"
        )


def mastery(seed, skills):
    print("Mastery decisions under adaptive difficulty")
    judges = {f"{n} wins in a row": partial(learners.Streak, n) for n in (3, 7)}
    for top in (1.0, 0.85):
        for name, make in (judges | {"drillkit": tutor("mastery")}).items():
            false, rounds = learners.mastery_errors(
                lambda history, make=make: make, top=top, skills=skills, seed=seed
            )
            print(f"  levels up to {top}, {name}: {false:.1%} false after {rounds:.1f} rounds")


def stalled(seed):
    print("Learners who never improve, and are called masters (0.8) at some time in 40 rounds")
    model = LearnerModel(Drill.parse('format = 1\nid = "urn:bench"\nobjectives.win = {}'))
    for chance in (0.6, 0.7, 0.75, 0.9):
        rng, passed = random.Random(seed), 0
        for _ in range(500):
            judge = Tutor(model)
            for _ in range(40):
                judge.observe({}, rng.random() < chance)
                if judge.mastered():
                    passed += 1
                    break
        print(f"  true chance {chance}: {passed / 500:.1%}")


def fifty_rules(types):
    """Return a drill with every kind of rule, spread over this many event types."""
    text = 'format = 1\nid = "urn:bench"\nattempt = { begin = "begin", end = "end" }\n'
    text += "objectives.win = {}\n"
    for i in range(50):
        a, b = f'"t{i % types}"', f'"t{(i + 1) % types}"'
        kind = (
            f'sequence = [{a}, {b}, {a}]\nper = "target"',
            f"deadline = {{ after = {a}, expect = {b}, within = 1000 }}",
            f'precede = {{ event = {a}, needs = "begin", on_change = "actor" }}',
            f"never = {{ type = {a}, value = {{ min = 1000 }} }}",
            f"count = {{ event = {a}, max = 1000 }}\nbetween = [{b}, {a}]",
            f'threshold = {{ event = {a}, field = "value", aggregate = "mean", max = 60 }}',
        )[i % 6]
        text += f'[[rules]]\nid = "r{i}"\nobjective = "win"\n{kind}\n'
    return Drill.parse(text)


def rounds_of(length, types, total=20_000):
    rng = random.Random(0)
    names = ["begin", *[None] * (length - 2), "end"] * (total // length)
    return [
        Event(
            i / 10,
            name or f"t{rng.randrange(types)}",
            actor="p1",
            target=f"p{rng.randrange(5)}",
            data={"value": rng.randrange(100)},
        )
        for i, name in enumerate(names)
    ]


def best_microseconds(work, count):
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) / count * 1e6


def observe_all(drill, events):
    assessor = Assessor(drill)
    for event in events:
        assessor.observe(event)


def play(make, count):
    player = make()
    for i in range(count):
        given = {"night": i % 2, "wind": i % 7 / 7}
        player.observe(player.choose(given) | given, i % 4 > 0)


def speed():
    print("Speed, best of 5")
    for types, length in ((20, 100), (20, 500), (2, 100)):
        events = rounds_of(length, types)
        each = best_microseconds(partial(observe_all, fifty_rules(types), events), len(events))
        print(f"  50 rules on {types} event types, {length} events a round: {each:.1f} us an event")
    ours, elo = (
        best_microseconds(partial(play, make, 500), 500)
        for make in (tutor("varied"), partial(learners.elo, True))
    )
    print(f"  record + next_scenario: {ours:.0f} us ({ours / elo:.2f} of Elo's {elo:.0f} us)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--games", type=int, default=10, help="of each of the four families")
    parser.add_argument("--skills", type=int, default=20)
    options = parser.parse_args()
    speed()
    difficulty(options.seed, options.games)
    mastery(options.seed, options.skills)
    stalled(options.seed)
