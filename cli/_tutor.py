"""`drillkit tutor`."""

import typer

app = typer.Typer(help="Check drills and assess play.", no_args_is_help=True)
