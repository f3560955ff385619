"""`drillkit lms`."""

import typer

app = typer.Typer(help="Deliver results and inspect the outbox.", no_args_is_help=True)
