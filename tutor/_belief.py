"""A Gaussian belief about one learner, updated one response at a time.

This is assumed-density filtering: each update keeps the mean and variance that the exact
posterior has along the response's log-odds.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from drillkit.tutor._prior import OVERALL, PACE, Array, Layout

LEAST_SPAN = 0.1  # a knob is never taken to work backwards for one learner
HELD_MARGIN = 0.1  # log-odds by which a held objective starts beyond mastery

_GRID = np.linspace(-6, 6, 97)  # in standard deviations
_LOG_DENSITY = -(_GRID**2) / 2


def expected_chance(mean: Array | float, variance: Array | float) -> Any:
    """Return the mean of a logistic curve over Gaussian log-odds (the probit approximation)."""
    return logistic(mean / np.sqrt(1 + math.pi / 8 * variance))


def logistic(log_odds: Array | float) -> Any:
    """Return the chance for some log-odds, which is never quite 0 or 1."""
    return 0.5 + (0.5 - 1e-12) * np.tanh(log_odds / 2)


class Belief:
    """Abilities, pace and knob costs with their covariance, and an offset for each item met."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.mean = layout.mean.copy()
        self.covariance: Array = np.diag(layout.variance)
        self.items: dict[str, tuple[float, float]] = {}  # mean and variance

    def offset(self, item: str | None) -> tuple[float, float]:
        if item is None:
            return 0.0, 0.0
        return self.items.get(item, (0.0, self.layout.prior.item_sd**2))

    def log_odds(self, features: Array, item: str | None = None) -> tuple[float, float]:
        """Return the mean and the variance of the log-odds of success."""
        mean, variance = self.offset(item)
        variance += max(1e-12, float(features @ self.covariance @ features))
        return mean + float(features @ self.mean), variance

    def bands(self, rows: slice) -> tuple[Array, Array, Array]:
        """Return some objectives' reference chances, with their lower and upper bounds."""
        references = self.layout.references[rows]
        means = references @ self.mean
        # Each reference is its objective's own ability plus a few shared terms. Using that avoids
        # a product of large matrices.
        own, shared = np.arange(len(self.mean))[self.layout.abilities][rows], self.layout.shared
        terms, across = references[:, shared], self.covariance[:, shared]
        variances = ((terms @ across[shared] + 2 * across[own]) * terms).sum(axis=1)
        variances = np.maximum(0, variances + self.covariance[own, own])
        margins = self.layout.margins[rows] * np.sqrt(variances)
        chances = expected_chance(means, variances)
        lows, highs = logistic(means - margins), logistic(means + margins)
        return chances, np.minimum(chances, lows), np.maximum(chances, highs)

    def update(self, objective: str, score: float, features: Array, item: str | None) -> None:
        layout, prior = self.layout, self.layout.prior
        pull, sharpness = _evidence(*self.log_odds(features, item), score)
        if item is not None:
            mean, variance = self.offset(item)
            self.items[item] = (mean + variance * pull, variance * (1 - variance * sharpness))
        link = self.covariance @ features  # each state's covariance with the log-odds

        # Practice moves the objective on by the pace, and the pace slackens.
        own, covariance = layout.objectives[objective], self.covariance
        share = 1 / len(layout.objectives)
        for values in (self.mean, link, covariance, covariance.T):
            values[own] += values[PACE]
            values[PACE] *= prior.slowing**share
        covariance[:, own] = covariance[own]  # symmetric to the last digit
        covariance[own, own] += prior.drift_sd**2 / 2
        covariance[OVERALL, OVERALL] += prior.drift_sd**2 / 2 * share

        # Losing an easy round suggests that the knobs matter little, and so that hard rounds are
        # easier. Cancel that where it would raise a mastery estimate, so that losing never pays.
        # The covariance gives up the certainty that this costs.
        extra = np.zeros_like(link)
        extra[OVERALL] = max(0, -link[OVERALL])  # spares the state the objectives never played
        extra[layout.abilities] = np.maximum(0, -(layout.references @ link)) - extra[OVERALL]
        self.mean += (link + extra) * pull
        covariance += sharpness * (np.outer(extra, extra) - np.outer(link, link))

        lift = np.maximum(0, LEAST_SPAN - self.mean[layout.costs])
        if lift.any():
            self.mean[layout.costs] += lift
            self.mean[layout.abilities] -= layout.references[:, layout.costs] @ lift

    def hold(self, objective: str) -> None:
        """Raise an objective until it is just mastered. The doubt stays, so play can undo it."""
        layout = self.layout
        own = layout.objectives[objective]
        row = own - layout.abilities.start
        mean, variance = self.log_odds(layout.references[row])
        needed = math.log(layout.success[row] / (1 - layout.success[row]))
        needed += max(1.0, layout.margins[row]) * math.sqrt(variance) + HELD_MARGIN
        self.mean[own] += max(0.0, needed - mean)

    def state(self) -> dict[str, Any]:
        """Return the belief by name, without the objectives that it knows nothing of."""
        layout = self.layout
        kept = self.mean != layout.mean
        kept |= (self.covariance != np.diag(layout.variance)).any(axis=0)
        rows = self.covariance[np.ix_(kept, kept)].tolist()
        return {
            "names": [name for name, keep in zip(layout.names, kept, strict=True) if keep],
            "mean": self.mean[kept].tolist(),
            "covariance": [row[: i + 1] for i, row in enumerate(rows)],
            "items": {item: list(offset) for item, offset in self.items.items()},
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take what a state holds of this drill's objectives and knobs; others keep their prior."""
        size = len(state["names"])
        mean = np.array(state["mean"], dtype=float).reshape(size)
        covariance = np.zeros((size, size))
        for i, row in zip(range(size), state["covariance"], strict=True):
            covariance[i, : i + 1] = covariance[: i + 1, i] = np.reshape(row, i + 1)
        self.items = {item: (float(m), float(v)) for item, (m, v) in state["items"].items()}
        offsets = np.reshape(list(self.items.values()), (-1, 2))
        finite = all(np.isfinite(values).all() for values in (mean, covariance, offsets))
        if not finite or (np.diag(covariance) < 0).any() or (offsets[:, 1] < 0).any():
            raise ValueError("not a Gaussian")
        places = {name: i for i, name in enumerate(self.layout.names)}
        saved = [i for i, name in enumerate(state["names"]) if name in places]
        here = [places[state["names"][i]] for i in saved]
        self.mean[here] = mean[saved]
        self.covariance[np.ix_(here, here)] = covariance[np.ix_(saved, saved)]


def _evidence(mean: float, variance: float, score: float) -> tuple[float, float]:
    """Return how a score moves Gaussian log-odds.

    The mean grows by variance times the first value, and the variance shrinks by its own square
    times the second. A score s has the likelihood p^s (1 - p)^(1 - s).
    """
    spread = math.sqrt(variance)
    log_odds = mean + spread * _GRID
    weights = _LOG_DENSITY + score * log_odds - np.logaddexp(0, log_odds)
    weights = np.exp(weights - weights.max())
    weights /= weights.sum()
    shift = float(weights @ _GRID)
    left = float(weights @ (_GRID - shift) ** 2)
    return shift / spread, (1 - min(1.0, max(0.01, left))) / variance
