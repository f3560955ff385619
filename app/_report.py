"""The HTML report of a graded log: one page, with nothing to fetch."""

from drillkit._files import StrPath, write_atomic
from drillkit.app._gradebook import Gradebook, SessionRecord
from drillkit.app._pages import render


def write_report(gradebook: Gradebook, path: StrPath) -> None:
    """Write a gradebook as a self-contained HTML page."""
    sessions: dict[str, list[SessionRecord]] = {each.id: [] for each in gradebook.learners}
    for session in gradebook.sessions:
        sessions[session.learner].append(session)
    page = render(
        "report.html",
        book=gradebook,
        drill=gradebook.drill,
        sessions=sessions,
        grades=[learner.grade for learner in gradebook.learners if learner.grade],
        rules=_rule_tallies(gradebook),
    )
    write_atomic(path, page)


def _rule_tallies(gradebook: Gradebook) -> dict[str, dict[str, int]]:
    """Count each rule's outcomes over every attempt."""
    tallies = {rule: {"pass": 0, "fail": 0, "not_observed": 0} for rule in gradebook.drill.rules}
    for session in gradebook.sessions:
        for attempt in session.attempts:
            for rule, verdict in attempt.verdicts.items():
                tallies[rule][verdict.outcome] += 1
    return tallies
