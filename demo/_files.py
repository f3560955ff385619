"""The fire drill's files, as a user of drillkit would have them."""

import json
import os
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from drillkit import InputError

_GAME_URL = re.compile(rb"^\[game\][ \t]*(\r?\n)(?:url *=.*\n)?", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Example:
    """Where the fire drill's files are. All but the drill come from simulated trainees."""

    drill: Path
    log: Path  # a simulated class, to grade
    predictor: Path  # trained on another simulated class
    calibration: Path  # fitted to that one too


def write_example(folder: str | os.PathLike[str], *, game_url: str | None = None) -> Example:
    """Write the drill, a log of simulated play, a predictor and a calibration.

    Files already there are kept, except that `game_url` becomes the drill's `[game] url`.
    """
    names = ("fire.toml", "class.csv", "fire.model", "fire.calibration")
    paths = [Path(folder, name) for name in names]
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path in paths:
            if not path.exists():
                _write(path, files("drillkit.demo.fire").joinpath(path.name).read_bytes())
        if game_url is not None:
            _write(paths[0], _with_url(paths[0], game_url))
    except OSError as error:
        message = f"cannot write the demo here ({error.strerror}); choose another folder"
        raise InputError(message, path=folder) from None
    return Example(*paths)


def _with_url(drill: Path, url: str) -> bytes:
    line = f"url = {json.dumps(url)}".encode()
    text, found = _GAME_URL.subn(lambda m: b"[game]" + m[1] + line + m[1], drill.read_bytes())
    if not found:
        raise InputError("there is no line [game]; add one, or delete the file", path=drill)
    return text


def _write(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.tmp")
    draft.write_bytes(content)
    draft.replace(path)
