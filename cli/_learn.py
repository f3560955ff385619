"""`drillkit learn`."""

import typer

app = typer.Typer(help="Train and try event predictors.", no_args_is_help=True)
