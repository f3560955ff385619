"""From the files and folders that a user names to the sessions in each."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from drillkit._errors import InputError
from drillkit._files import StrPath
from drillkit._layout import Columns, NotALogError, check_columns, expected_names, find_layout
from drillkit._options import ReadOptions, column_option, warn
from drillkit._records import Records
from drillkit._sessions import Sessions, collector_paused
from drillkit._statements import StatementReader, are_statements
from drillkit._table import Table
from drillkit._tables import SUFFIXES, as_table, read_content


@collector_paused()
def read_files(
    sources: Sequence[StrPath], columns: Columns, options: ReadOptions, *, separate: bool
) -> list[Sessions]:
    mapping = check_columns(columns)
    expected = expected_names(mapping)
    paths = _find_files(sources)
    contents: dict[Path, Table | Records] = {}
    for path in paths:
        content = read_content(path, options, expected)
        is_xapi = isinstance(content, Records) and are_statements(content)
        contents[path] = content if is_xapi else as_table(content, options)
    statements = StatementReader((c for c in contents.values() if isinstance(c, Records)), mapping)
    files, others, sessionless = [], [], []
    for path, named in paths.items():
        content = contents.pop(path)
        table = statements.table(content, options) if isinstance(content, Records) else content
        try:
            layout = find_layout(table, mapping) if table.height or table.columns else None
        except NotALogError as error:
            others.append(error)
            if named or len(others) == len(paths):
                raise (error if named else others[0]) from None
            continue
        if layout is None or not table.height:
            warn("it holds no events", path)
            continue
        if not layout.roles["session"] and "session" not in mapping:
            sessionless.append((path, "learner" if layout.roles["learner"] else "file"))
        file = Sessions(table, layout, fallback=Path(_plain_name(path)).stem)
        if separate:
            prefix = _prefix(path)
            file.ids = [prefix + session for session in file.ids]
        files.append(file)
    for each in others:
        warn(f"skipped {each}")
    if sessionless:
        path, unit = sessionless[0]
        more = f" (nor in {len(sessionless) - 1} more)" if sessionless[1:] else ""
        warn(
            f"no session column in this file{more}, so each {unit} is one session; name a column "
            f"with {column_option('session')}, or leave NAME empty to confirm",
            path,
        )
    return files


def _plain_name(path: Path) -> str:
    name = os.fsencode(path.name).decode(errors="replace")
    return name[:-3] if name.lower().endswith(".gz") else name


def _prefix(path: Path) -> str:
    """Name a file the same way in every run, whichever other files are read with it."""
    path = path.resolve()
    folder = hashlib.sha256(os.fsencode(os.path.normcase(path.parent))).hexdigest()[:8]
    return f"{os.fsencode(path.name).decode(errors='replace')}@{folder}/"


def _find_files(sources: Sequence[StrPath]) -> dict[Path, bool]:
    """Return each file once, with whether it was named itself rather than found in a folder."""
    if not sources:
        raise InputError("no log was given; name a file or a folder")
    found: dict[object, Path] = {}
    named = set()
    for source in map(Path, sources):
        if os.path.isdir(source):  # noqa: PTH112 (Path.is_dir raises for some bad names)
            for path in _logs_in(source):
                found.setdefault(_identity(path), path)
        else:
            named.add(found.setdefault(_identity(source), source))
    return {path: path in named for path in found.values()}


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def _logs_in(folder: Path) -> list[Path]:
    logs, skipped = [], []
    for path in _walk(folder, set()):
        is_log = _plain_name(path).lower().endswith(SUFFIXES) and not _is_hidden(path)
        if is_log and path.is_file() and path.stat().st_size:
            logs.append(path)
        else:
            skipped.append(str(path.relative_to(folder)))
    if not logs:
        raise InputError(
            f"this folder has no logs; name the files themselves if they do not end in "
            f"{', '.join(SUFFIXES)}",
            path=folder,
        )
    if skipped:
        listed = ", ".join(skipped[:10]) + (", ..." if skipped[10:] else "")
        warn(f"skipped {len(skipped)} empty, hidden or other file(s): {listed}", folder)
    return logs


def _is_hidden(path: Path) -> bool:
    return path.name.startswith((".", "~$", "__MACOSX"))


def _walk(folder: Path, seen: set[object]) -> Iterator[Path]:
    seen.add(_identity(folder))
    try:
        entries = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise InputError(
            f"cannot read it ({error.strerror}); check its permissions", path=folder
        ) from None
    for path in entries:
        if not path.is_dir() or _is_hidden(path):
            yield path
        elif _identity(path) not in seen:
            yield from _walk(path, seen)
