"""Putting a client's files into a game's folder."""

from importlib import resources
from pathlib import Path

from drillkit._errors import InputError, suggestion
from drillkit._files import read_bytes, write_atomic

_FOLDERS = {
    "javascript": ["javascript"],
    "godot3": ["godot", "godot/3"],
    "godot4": ["godot", "godot/4"],
}


def copy_client(kind: str, folder: Path, *, force: bool = False) -> list[Path]:
    """Write the files, or none if one that differs is in the way. Return their paths."""
    if kind not in _FOLDERS:
        raise InputError(f"unknown client {kind!r}; {suggestion(kind, _FOLDERS)}")
    target = folder if kind == "javascript" else folder / "addons" / "drillkit"
    files = {
        target / file.name: file.read_bytes()
        for name in _FOLDERS[kind]
        for file in resources.files("drillkit.clients").joinpath(name).iterdir()
        if file.is_file()
    }
    for path, content in files.items():
        if not force and path.exists() and read_bytes(path).splitlines() != content.splitlines():
            raise InputError("it exists, and differs; pass --force to replace it", path=path)
    for path, content in files.items():
        write_atomic(path, content)
    return sorted(files)
