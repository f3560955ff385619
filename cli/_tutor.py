"""`drillkit tutor`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from drillkit.cli._logs import LogPaths, LogReader, reads_logs
from drillkit.cli._output import JsonFlag, note, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from drillkit.tutor import Attempt

app = typer.Typer(help="Check drills and assess play.", no_args_is_help=True)

DrillPath = Annotated[Path, typer.Argument(metavar="DRILL", help="A drill file.")]


@app.command()
def check(path: DrillPath, *, as_json: JsonFlag = False) -> None:
    """Check a drill file, and say in plain words what its rules ask for."""
    from drillkit.tutor import Drill

    drill = Drill.load(path)
    doubts = drill.doubts()
    for doubt in doubts:
        note(f"warning: {doubt}")
    if as_json:
        keys = ("objective", "kind", "weight", "critical", "description")
        print_json(
            {
                "id": drill.id,
                "title": drill.title,
                "objectives": {name: {"title": o.title} for name, o in drill.objectives.items()},
                "knobs": {name: {"default": knob.default} for name, knob in drill.knobs.items()},
                "rules": {
                    name: {key: getattr(rule, key) for key in keys}
                    for name, rule in drill.rules.items()
                },
                "warnings": doubts,
            }
        )
        return
    parts = {"objective": drill.objectives, "rule": drill.rules, "knob": drill.knobs}
    counts = ", ".join(_count(len(part), noun) for noun, part in parts.items())
    say(f"{drill.title}: a valid drill with {counts}, graded by {drill.grade.by}.")
    if drill.rules:
        say()
        rows = (
            (r.id, r.objective, f"{r.weight:g}", "yes" if r.critical else "", r.description)
            for r in drill.rules.values()
        )
        print_table(("rule", "objective", "weight", "critical", "asks for"), rows, right={"weight"})


@app.command()
@reads_logs
def assess(path: DrillPath, logs: LogPaths, *, as_json: JsonFlag = False, read: LogReader) -> None:
    """Judge every attempt in the logs, and say why each failed rule failed."""
    from drillkit.tutor import Assessor, Drill

    drill = Drill.load(path)
    log = read(logs)._keep(drill._fields)
    sessions: dict[str, list[Attempt]] = {}
    ignored: dict[str, int] = {}
    with progress_bar("Assessing") as progress:
        for session, events in log.items():
            assessor = Assessor(drill)
            attempts = [each for event in events for each in assessor.observe(event).attempts]
            sessions[session] = attempts + assessor.close().attempts
            ignored[session] = assessor.ignored
            progress(len(sessions), len(log))

    doubts = drill.doubts(event for events in log.values() for event in events)
    if not drill.rules:
        doubts.append(f"{path}: the drill has no rules, so no attempt has a score")
    if total := sum(ignored.values()):
        where = _count(sum(map(bool, ignored.values())), "session")
        doubts.append(
            f"ignored {_count(total, 'event')} outside any attempt, or ending another item, "
            f"in {where}"
        )
    for doubt in doubts:
        note(f"warning: {doubt}")
    if as_json:
        results = [
            {"session": name, "ignored": ignored[name], "attempts": [a.to_dict() for a in attempts]}
            for name, attempts in sessions.items()
        ]
        print_json({"drill": drill.id, "sessions": results, "warnings": doubts})
        return
    rows = [(name, *_row(attempt)) for name, attempts in sessions.items() for attempt in attempts]
    headers = ("session", "attempt", "item", "finished", "score", "failed")
    print_table(headers, rows, right={"attempt", "score"})
    say(f"\n{_count(len(rows), 'attempt')} in {_count(len(sessions), 'session')}.")


def _row(attempt: "Attempt") -> tuple[str, ...]:
    failed = [f"{v.rule}: {v.message}" for v in attempt.verdicts.values() if v.outcome == "fail"]
    return (
        str(attempt.number),
        attempt.item or "",
        "yes" if attempt.finished else "no",
        "" if attempt.score is None else f"{attempt.score:.2f}",
        "\n".join(failed),
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
