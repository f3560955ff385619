"""What every kind of predictor shares: the interface, the file and a stream's saved state."""

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import safetensors.numpy

from drillkit import Event, FormatError
from drillkit._files import FileFormat, Stored, StrPath, check_version
from drillkit.learn._baselines import Baselines
from drillkit.learn._corpus import Arrays, Corpus, Progress, not_an_event

MODEL_FILE = FileFormat("predictor", 1)
STATE_FORMAT = 1


@dataclass(frozen=True, slots=True)
class Forecast:
    """What a stream expects next.

    >>> forecast = Forecast({"alarm": 0.25, "door_opens": 0.5})
    >>> forecast.top(1), forecast.unseen
    ([('door_opens', 0.5)], 0.25)
    """

    types: Mapping[str, float]  # the chance of every type in the model or the stream's memory

    @property
    def unseen(self) -> float:
        """The chance of a type that is not in `types`."""
        return max(0.0, 1.0 - math.fsum(self.types.values()))

    def top(self, count: int) -> list[tuple[str, float]]:
        """Return the likeliest types with their chances, likeliest first and ties by name."""
        return heapq.nsmallest(count, self.types.items(), key=lambda item: (-item[1], item[0]))


class Stream(ABC):
    """One running game, as a model follows it. `Model.stream` opens one.

    A stream belongs to one thread at a time. What it learns stays in it.
    """

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._surprise: float | None = None

    @property
    def surprise(self) -> float | None:
        """Minus the log of the chance that the last event's type had, in nats.

        It is always finite, and None until the session's first event.
        """
        return self._surprise

    def observe(self, event: Event) -> None:
        """Take in the next event."""
        if not isinstance(event, Event):
            raise not_an_event(event)
        self._surprise = -math.log(self._observe(event))

    @abstractmethod
    def predict(self) -> Forecast:
        """Forecast the next event. This changes nothing."""

    def new_session(self) -> None:
        """Take the next event as the first of a session, and keep what has been learned."""
        self._surprise = None
        self._new_session()

    def state(self) -> dict[str, Any]:
        """Return JSON values from which `model.stream(state=...)` carries on."""
        return {
            "format": STATE_FORMAT,
            "kind": self._kind,
            "surprise": self._surprise,
            "memory": self._memory(),
        }

    def _resume(self, state: Mapping[str, Any]) -> None:
        damaged = FormatError("this stream state is damaged; open a stream without it")
        if not isinstance(state, Mapping):
            raise damaged
        check_version("stream state", state.get("format"), STATE_FORMAT)
        try:
            kind, surprise = state["kind"], state["surprise"]
            if kind == self._kind:
                self._restore(state["memory"])
            if surprise is not None and not 0 <= surprise < math.inf:
                raise damaged
        except (LookupError, TypeError, ValueError):
            raise damaged from None
        if kind != self._kind:
            raise FormatError(
                f"this stream state is from a {kind!r} model, and this model is {self._kind!r}; "
                "load the model that it came from, or open a stream without it"
            )
        self._surprise = surprise

    @abstractmethod
    def _observe(self, event: Event) -> float:
        """Take in an event, and return the chance (above 0) that its type had."""

    @abstractmethod
    def _new_session(self) -> None: ...

    @abstractmethod
    def _memory(self) -> dict[str, Any]:
        """Return what `_restore` needs, as JSON values."""

    @abstractmethod
    def _restore(self, memory: Mapping[str, Any]) -> None:
        """Fill a new stream. Raise LookupError, TypeError or ValueError if `memory` is damaged."""


class Model(ABC):
    """A trained predictor, from `train` or `load`. It never changes, so threads may share it."""

    kind: ClassVar[str]

    def __init__(self, types: tuple[str, ...], baselines: Baselines) -> None:
        self._types = types
        self._baselines = baselines

    def __repr__(self) -> str:
        return f"<{self.kind} model of {len(self.types)} event types>"

    @property
    def types(self) -> tuple[str, ...]:
        """The event types seen in training, sorted."""
        return self._types

    def stream(self, *, learn: bool = True, state: Mapping[str, Any] | None = None) -> Stream:
        """Open a stream for one running game.

        With `learn=False` it follows the game but learns nothing from it. With the `state()` of
        an earlier stream, it carries on from there.
        """
        stream = self._open(learn)
        if state is not None:
            stream._resume(state)
        return stream

    def save(self, path: StrPath) -> None:
        """Write the model to a file, which `load` reads."""
        settings, arrays = self._pack()
        shared = {
            "baseline.totals": self._baselines.totals,
            "baseline.pairs": self._baselines.pairs,
        }
        content = {"kind": self.kind, "types": self.types, "settings": settings}
        MODEL_FILE.write(path, content, safetensors.numpy.save(arrays | shared))

    @classmethod
    def _read(cls, stored: Stored) -> Self:
        arrays = safetensors.numpy.load(stored.payload)
        baselines = Baselines(arrays.pop("baseline.totals"), arrays.pop("baseline.pairs"))
        return cls._unpack(
            tuple(stored.content["types"]), baselines, stored.content["settings"], arrays
        )

    @classmethod
    @abstractmethod
    def _train(cls, corpus: Corpus, *, seed: int, progress: Progress) -> Self: ...

    @abstractmethod
    def _open(self, learn: bool) -> Stream: ...

    @abstractmethod
    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        """Return the kind's own part of the file: JSON values and arrays."""

    @classmethod
    @abstractmethod
    def _unpack(
        cls, types: tuple[str, ...], baselines: Baselines, settings: dict[str, Any], arrays: Arrays
    ) -> Self: ...
