"""The options for reading logs, shared by every command that takes them.

@app.command()
@reads_logs
def count(logs: LogPaths, *, read: LogReader) -> None:
    say(f"{len(read(logs))} sessions")
"""

import functools
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from drillkit import EventLog, read_events

LogPaths = Annotated[
    list[Path], typer.Argument(metavar="LOG...", help="Event logs: files or folders.")
]
LogReader = Callable[[Path | Sequence[Path]], EventLog]


def _reader(
    column: Annotated[list[str] | None, typer.Option(help="Such as time=eventSec.")] = None,
) -> LogReader:
    columns = dict(each.partition("=")[::2] for each in column or [])
    return functools.partial(read_events, columns=columns)


def reads_logs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options, in place of its `read` parameter."""
    options = inspect.signature(_reader).parameters
    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for each in (*own, *options.values())
        if each.name != "read"
    ]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        read = _reader(**{name: arguments.pop(name) for name in options})
        command(**arguments, read=read)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
