"""The simple predictors that a model must beat. Every model keeps the counts that they need."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from drillkit.learn._corpus import Corpus, Floats, Ints


@dataclass(frozen=True)
class Baselines:
    """Counts from the training log. Code len(totals) is the class of types never seen."""

    totals: Ints  # events of each type
    pairs: Ints  # rows of (type, the type after it, times seen)

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        size = len(corpus.types)
        keys = (corpus.before(1) * size + corpus.codes)[corpus.offsets > 0]
        keys, counts = np.unique(keys, return_counts=True)
        pairs = np.column_stack([keys // size, keys % size, counts])
        return cls(np.bincount(corpus.codes, minlength=size), pairs)

    def forecasters(self) -> dict[str, Callable[[int], Floats]]:
        """Return, by name, functions from the last event's code to the chance of each code."""
        counts = np.append(self.totals, 0) + 0.5
        marginal = counts / counts.sum()

        def first_order(last: int) -> Floats:
            start, stop = np.searchsorted(self.pairs[:, 0], [last, last + 1])
            _, following, times = self.pairs[start:stop].T
            weights = marginal * max(len(following), 1)  # Witten-Bell smoothing
            weights[following] += times
            return np.asarray(weights / weights.sum())

        return {"marginal": lambda last: marginal, "first_order": first_order}
