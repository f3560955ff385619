"""From the files and folders that a user names to the sessions in each."""

from collections.abc import Sequence
from pathlib import Path

from drillkit._errors import InputError
from drillkit._files import StrPath
from drillkit._finding import Source, find_logs
from drillkit._layout import Columns, NotALogError, check_columns, expected_names, find_layout
from drillkit._options import ReadOptions, column_option, shown, warn
from drillkit._records import Records
from drillkit._sessions import Sessions, collector_paused
from drillkit._statements import StatementReader, are_statements
from drillkit._table import Table
from drillkit._tables import as_table, read_content


@collector_paused()
def read_files(
    sources: Sequence[StrPath], columns: Columns, options: ReadOptions, *, separate: bool
) -> list[Sessions]:
    mapping = check_columns(columns)
    expected = expected_names(mapping)
    contents: dict[Source, Table | Records] = {}
    for source, raw in find_logs(sources):
        content = read_content(raw, source.path, options, expected)
        is_xapi = isinstance(content, Records) and are_statements(content)
        contents[source] = content if is_xapi else as_table(content, options)
    statements = StatementReader((c for c in contents.values() if isinstance(c, Records)), mapping)
    files, others, sessionless = [], [], []
    found = list(contents)
    owners: dict[str, Path] = {}
    for source in found:
        path, named, content = source.path, source.named, contents.pop(source)
        table = statements.table(content, options) if isinstance(content, Records) else content
        try:
            layout = find_layout(table, mapping) if table.height or table.columns else None
        except NotALogError as error:
            others.append(error)
            if named or len(others) == len(found):
                raise (error if named else others[0]) from None
            continue
        if layout is None or not table.height:
            warn("it holds no events", path)
            continue
        if not layout.roles["session"] and "session" not in mapping:
            sessionless.append((path, "learner" if layout.roles["learner"] else "file"))
        file = Sessions(table, layout, fallback=source.name.rpartition("/")[2])
        if separate:
            _set_apart(file, source.name, owners)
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


def _set_apart(file: Sessions, name: str, owners: dict[str, Path]) -> None:
    """Start each id with the name of its file, unless that name is all there is to it."""
    file.ids = [f"{name}/{each}" for each in file.ids] if file.has_ids else [name]
    for session in file.ids:
        if (other := owners.setdefault(session, file.path)) != file.path:
            raise InputError(
                f"{other} has the same name, so both would have a session {shown(session)}; "
                "rename one, or if they are in different folders give the folder that holds both",
                path=file.path,
            )
