"""`drillkit lms package`."""

from pathlib import Path
from typing import Annotated

import typer

from drillkit.cli._output import JsonFlag, print_json, say


def package(
    drill: Annotated[Path, typer.Argument(help="The drill file.")],
    format: Annotated[str, typer.Option("--format", help="scorm12, scorm2004 or cmi5.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.zip", help="The file to write.")
    ],
    server: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where learners reach `drillkit serve`, which grades."),
    ] = None,
    game: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A web build that reports its own score, to include."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a zip file for an LMS to import, with either --server or --game."""
    from drillkit.lms import write_package
    from drillkit.tutor import Drill

    loaded = Drill.load(drill)
    made = write_package(
        output,
        format=format,
        activity=loaded.id,
        title=loaded.title,
        server=server,
        game=game,
        objectives={name: objective.title for name, objective in loaded.objectives.items()},
        pass_mark=loaded.grade.pass_mark,
        keep=loaded.grade.keep,
    )
    if as_json:
        print_json(vars(made) | {"path": str(made.path)})
    else:
        size = f"{made.size / 1e6:.1f} MB" if made.size >= 1e6 else f"{made.size / 1e3:.0f} kB"
        say(f"Wrote {made.path}: {made.format}, {len(made.files)} files, {size}.")
