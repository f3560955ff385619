"""Predict what happens next in a game.

>>> from drillkit import Event
>>> play = [Event(time, kind) for time, kind in enumerate(["knock", "open", "enter"] * 20)]
>>> stream = train({"s1": play}, kind="counts").stream()
>>> stream.observe(Event(0, "knock"))
>>> stream.predict().top(1)
[('open', 0...)]
"""

from drillkit.learn._evaluate import Evaluation, Score, evaluate
from drillkit.learn._kinds import load, train
from drillkit.learn._model import Forecast, Model, Stream

__all__ = ["Evaluation", "Forecast", "Model", "Score", "Stream", "evaluate", "load", "train"]
