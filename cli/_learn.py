"""`drillkit learn`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from drillkit import FormatError, InputError
from drillkit._errors import suggestion
from drillkit.cli._logs import LogPaths, LogReader, reads_logs
from drillkit.cli._output import JsonFlag, note, print_json, print_table, progress_bar, say

app = typer.Typer(help="Train and try event predictors.", no_args_is_help=True)

ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `learn train`.")]
FrozenFlag = Annotated[bool, typer.Option("--frozen", help="Learn nothing from the log.")]


@app.command()
@reads_logs
def train(
    logs: LogPaths,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")
    ],
    kind: Annotated[
        str | None,
        typer.Option(help="The kind of predictor: counts. By default, the best one installed."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
    json: JsonFlag = False,
    *,
    read: LogReader,
) -> None:
    """Train a predictor of the next event."""
    from drillkit import learn

    if output.is_file() and any(output.resolve().is_relative_to(each.resolve()) for each in logs):
        try:
            learn.load(output)  # an earlier model may lie in a folder of logs
        except FormatError:
            message = "the model would overwrite one of the logs; choose another -o"
            raise InputError(message, path=output) from None
    log = read(logs)
    with progress_bar("Training") as progress:
        model = learn.train(log, kind=kind, seed=seed, progress=progress)
    model.save(output)
    if not model.types:
        note("warning: the log has no events, so this model knows only what it learns in play")
    sizes = {
        "sessions": len(log),
        "events": sum(map(len, log.values())),
        "types": len(model.types),
    }
    if json:
        print_json({"path": str(output), "kind": model.kind, **sizes})
    else:
        counts = ", ".join(f"{name}: {size:,}" for name, size in sizes.items())
        say(f"Wrote a {model.kind} model to {output} ({counts}).")


@app.command()
@reads_logs
def evaluate(
    model: ModelPath,
    logs: LogPaths,
    frozen: FrozenFlag = False,
    json: JsonFlag = False,
    *,
    read: LogReader,
) -> None:
    """Score a predictor beside simple baselines, on sessions that it was not trained on."""
    from drillkit import learn

    predictor = learn.load(model)
    log = read(logs)
    with progress_bar("Evaluating") as progress:
        result = learn.evaluate(predictor, log, learn=not frozen, progress=progress)
    if result.unseen > result.events / 10:
        note(
            f"warning: {result.unseen / result.events:.0%} of these events are of types that the "
            "model was not trained on. They count as one type, which flatters the scores; "
            "train on more of this game's play"
        )
    if json:
        print_json({"kind": predictor.kind, "learn": not frozen, **asdict(result)})
        return
    say(f"Sessions: {result.sessions:,}. Events predicted: {result.events:,}.")
    scores = {f"{predictor.kind} ({'frozen' if frozen else 'learning'})": result.model}
    scores |= {name.replace("_", "-"): score for name, score in result.baselines.items()}
    print_table(
        ["predictor", "accuracy", "log-loss"],
        ([name, f"{each.accuracy:.1%}", f"{each.log_loss:.3f}"] for name, each in scores.items()),
        right={"accuracy", "log-loss"},
    )
    if result.no_better_than:
        names = " or the ".join(name.replace("_", "-") for name in result.no_better_than)
        say(
            f"The model is no better than the {names} baseline, as far as this log can show. "
            "More play may help, or the game may have no deeper pattern."
        )
    else:
        say("The model's log-loss is clearly lower than every baseline's.")


@app.command()
@reads_logs
def predict(
    model: ModelPath,
    logs: LogPaths,
    only: Annotated[
        list[str] | None, typer.Option(metavar="SESSION", help="Just this session. Repeatable.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many types to list for a session.")] = 5,
    frozen: FrozenFlag = False,
    json: JsonFlag = False,
    *,
    read: LogReader,
) -> None:
    """Forecast the event that follows each session's last."""
    from drillkit import learn

    predictor = learn.load(model)
    log = read(logs)
    names = list(dict.fromkeys(only or log))
    for name in names:
        if name not in log:
            raise InputError(f"the log has no session {name!r}; {suggestion(name, log)}")
    sessions: list[dict[str, Any]] = []
    with progress_bar("Predicting") as progress:
        for name in names:
            stream, last = predictor.stream(learn=not frozen), None
            for event in log[name]:
                stream.observe(event)
                last = event.type
            forecast = stream.predict()
            types = dict(forecast.top(top))
            sessions.append(
                {"session": name, "last": last, "types": types, "unseen": forecast.unseen}
            )
            progress(len(sessions), len(names))
    if json:
        print_json({"sessions": sessions})
        return
    rows = []
    for each in sessions:
        lead = [each["session"], each["last"] or ""]
        for name, chance in each["types"].items():
            rows.append([*lead, name, f"{chance:.1%}"])
            lead = ["", ""]
        if each["unseen"] >= 0.01:
            rows.append([*lead, "(a type never seen)", f"{each['unseen']:.1%}"])
    print_table(["session", "last event", "next event", "chance"], rows, right={"chance"})
