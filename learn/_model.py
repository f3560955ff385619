"""What every kind of predictor shares: the model's interface and its file."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import safetensors.numpy

from drillkit._files import FileFormat, Stored, StrPath
from drillkit.learn._baselines import Baselines
from drillkit.learn._corpus import Arrays, Corpus, Progress
from drillkit.learn._stream import Stream

MODEL_FILE = FileFormat("predictor", 1)


class Model(ABC):
    """A trained predictor, from `train` or `load`. It never changes, so threads may share it."""

    kind: ClassVar[str]

    def __init__(self, types: tuple[str, ...], baselines: Baselines) -> None:
        self._types = types
        self._baselines = baselines

    def __repr__(self) -> str:
        return f"<{self.kind} model of {len(self.types)} event types>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Let `multiprocessing` hand a model to another process."""
        return self._unpack, (self._types, self._baselines, *self._pack())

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
        content = {"kind": self.kind, "types": self.types, "settings": settings}
        MODEL_FILE.write(path, content, safetensors.numpy.save(arrays | self._baselines.pack()))

    @classmethod
    def _read(cls, stored: Stored) -> Self:
        arrays = safetensors.numpy.load(stored.payload)
        baselines = Baselines.unpack(arrays)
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
