"""The demo's files, as a user of drillkit would have them."""

import csv
import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from drillkit import InputError, read_events
from drillkit.demo._simulate import simulate
from drillkit.learn import train
from drillkit.tutor import Drill

COLUMNS = "learner session time type target spread fires night to medium distance"


@dataclass(frozen=True, slots=True)
class Example:
    """Where the demo's files are."""

    drill: Path
    log: Path  # a simulated class, to grade
    predictor: Path  # trained on another simulated class


def write_example(folder: str | os.PathLike[str]) -> Example:
    """Write a drill, logs of simulated play and a predictor. Files already there are kept."""
    folder = Path(folder)
    text = files("drillkit.demo").joinpath("fire.toml").read_text(encoding="utf-8")
    drill = Drill.parse(text)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        earlier = _make(folder / "earlier.csv", lambda path: _write_log(path, drill, 40, seed=1))
        return Example(
            drill=_make(folder / "fire.toml", lambda path: path.write_text(text, encoding="utf-8")),
            log=_make(folder / "class.csv", lambda path: _write_log(path, drill, 8, seed=2)),
            predictor=_make(folder / "fire.model", lambda path: _train(earlier, path)),
        )
    except OSError as error:
        message = f"cannot write the demo here ({error.strerror}); choose another folder"
        raise InputError(message, path=folder) from None


def _make(path: Path, write: Callable[[Path], object]) -> Path:
    if not path.exists():
        draft = path.with_name(f".{path.name}.tmp")
        write(draft)
        draft.replace(path)
    return path


def _write_log(path: Path, drill: Drill, trainees: int, *, seed: int) -> None:
    columns = COLUMNS.split()
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(columns)
        for learner, session, event in simulate(drill, trainees, seed=seed):
            table.writerow([learner, session, *map(event.get, columns[2:])])


def _train(log: Path, path: Path) -> None:
    train(read_events(log), kind="counts").save(path)
