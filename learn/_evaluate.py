"""Scoring a model on a log, beside simple baselines."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from drillkit import InputError
from drillkit.learn._corpus import Floats, Ints, Log, Progress, sessions_of
from drillkit.learn._model import Model

UNIFORM_SHARE = 1e-4  # mixed into every forecast, so that one miss cannot decide the mean
LEAST_GAIN = 1e-3  # nats an event; a smaller lead over a baseline is no lead


@dataclass(frozen=True)
class Score:
    """How well one predictor named the next event's type."""

    accuracy: float  # the share of events whose type was its first choice, 0 to 1
    log_loss: float  # nats an event; lower is better


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found."""

    sessions: int  # those with at least two events
    events: int  # those predicted: all but each session's first
    unseen: int  # of those, events of a type not seen in training
    model: Score
    baselines: Mapping[str, Score]  # "marginal" and "first_order"
    no_better_than: tuple[str, ...]  # the baselines whose log-loss the model does not clearly beat


def evaluate(
    model: Model, log: Log, *, learn: bool = True, progress: Progress | None = None
) -> Evaluation:
    """Predict the type of every event after a session's first, with a fresh stream a session.

    Use sessions that the model was not trained on. Types that it was not trained on count as one
    class. The baselines come from the model's training log, and do not learn from this one.

    >>> from drillkit import Event
    >>> from drillkit.learn import train
    >>> play = [Event(time, kind) for time, kind in enumerate(["jab", "jab", "hook"] * 50)]
    >>> result = evaluate(train({"s1": play}), {"s2": play[:31]})
    >>> result.model.accuracy, round(result.baselines["first_order"].accuracy, 2)
    (1.0, 0.67)
    """
    if not model.types:
        raise InputError(
            "this model was trained on no events, so every type would count as the same unseen "
            "one; train it on part of the log, and evaluate it on the rest"
        )
    sessions = [events for events in sessions_of(log) if len(events) > 1]
    if not sessions:
        raise InputError("there is nothing to predict; give a session with two events or more")
    total = sum(len(events) - 1 for events in sessions)
    unseen = len(model.types)
    codes = {name: code for code, name in enumerate(model.types)}
    previous, actual, guesses = np.zeros((3, total), np.int64)
    chances = np.zeros(total)
    done = 0
    for events in sessions:
        stream = model.stream(learn=learn)
        stream.observe(events[0])
        code = codes.get(events[0].type, unseen)
        for event in events[1:]:
            if progress and done % 1000 == 0:
                progress(done, total)
            forecast = list(map(stream.predict().types.__getitem__, model.types))
            forecast.append(max(0.0, 1.0 - sum(forecast)))
            previous[done] = code
            actual[done] = code = codes.get(event.type, unseen)
            chances[done], guesses[done] = forecast[code], forecast.index(max(forecast))
            stream.observe(event)
            done += 1
    if progress:
        progress(total, total)

    def score(chances: Floats, guesses: Ints) -> tuple[Score, Floats]:
        losses = -np.log(chances * (1 - UNIFORM_SHARE) + UNIFORM_SHARE / (unseen + 1))
        return Score(float(np.mean(guesses == actual)), float(losses.mean())), losses

    own, own_losses = score(chances, guesses)
    baselines, no_better_than = {}, []
    for name, forecaster in model._baselines.forecasters().items():
        baselines[name], losses = score(*_run_baseline(forecaster, previous, actual))
        if not _is_a_lead(losses - own_losses):
            no_better_than.append(name)
    return Evaluation(
        len(sessions), total, int((actual == unseen).sum()), own, baselines, tuple(no_better_than)
    )


def _run_baseline(
    forecaster: Callable[[int], Floats], previous: Ints, actual: Ints
) -> tuple[Floats, Ints]:
    """Return the chance that a baseline gave each event's type, and its first choice."""
    chances, guesses = np.zeros(len(actual)), np.zeros_like(actual)
    order = np.argsort(previous)
    for events in np.split(order, np.flatnonzero(np.diff(previous[order])) + 1):
        forecast = forecaster(previous[events[0]])
        chances[events], guesses[events] = forecast[actual[events]], forecast.argmax()
    return chances, guesses


def _is_a_lead(gains: Floats) -> bool:
    """Tell whether the mean gain is large enough to matter, and beyond two standard errors."""
    if len(gains) < 2:
        return False
    return bool(gains.mean() > max(LEAST_GAIN, 2 * gains.std(ddof=1) / math.sqrt(len(gains))))
