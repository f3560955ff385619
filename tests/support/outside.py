"""Finding the programs and data that some tests need, or skipping with what to install."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PEERS = Path(os.environ.get("DRILLKIT_PEERS", ROOT / ".peers"))
DATA = Path(os.environ.get("DRILLKIT_DATA", ROOT.parent / "shared" / "data"))


def missing(what, how):
    """Skip for want of an outside program, or fail where every one should be installed."""
    message = f"needs {what}: {how}"
    if os.environ.get("DRILLKIT_REQUIRE_PEERS"):
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def program(name, how, *folders):
    """Return the path of a program in one of the folders, or else on PATH."""
    search = os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")])
    return shutil.which(name, path=search) or missing(name, how)


def data(name):
    """Return the path of a public data file, which the repository does not hold."""
    if not (DATA / name).exists():
        pytest.skip(f"needs the public data file {name}: set DRILLKIT_DATA to its folder")
    return DATA / name
