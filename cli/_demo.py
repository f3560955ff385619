"""`drillkit demo`."""

from pathlib import Path
from typing import Annotated

import typer

from drillkit import read_events
from drillkit.cli._grade import grade
from drillkit.cli._lms import LrsOption
from drillkit.cli._output import JsonFlag, note


def demo(
    *,
    folder: Annotated[
        Path, typer.Option(help="Where to keep the demo's drill, logs, database and report.")
    ] = Path("drillkit-demo"),
    lrs: LrsOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Grade simulated play of a small drill, and write a report."""
    from drillkit.demo import write_example

    example = write_example(folder)
    db, report = folder / "demo.db", folder / "report.html"
    grade(
        path=example.drill,
        logs=[example.log],
        predictor=example.predictor,
        db=str(db),
        report=report,
        lrs=lrs,
        as_json=as_json,
        read=read_events,
    )
    note(
        "\nThis play is simulated. Edit the drill and run the demo again, or grade it yourself:\n"
        f"  drillkit grade {example.drill} {example.log} --predictor {example.predictor}"
        f" --db {db} --report {report}\n"
        "Add --lrs URL to deliver the results to a learning record store."
    )
