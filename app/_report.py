"""The HTML report of a graded log: one page, with nothing to fetch."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from drillkit._files import StrPath, write_atomic
from drillkit.app._format import chance, knobs, percent
from drillkit.app._gradebook import Gradebook, SessionRecord


def write_report(gradebook: Gradebook, path: StrPath) -> None:
    """Write a gradebook as a self-contained HTML page."""
    pages = Environment(
        loader=PackageLoader("drillkit.app", "_templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(chance=chance, knobs=knobs, percent=percent)
    sessions: dict[str, list[SessionRecord]] = {each.id: [] for each in gradebook.learners}
    for session in gradebook.sessions:
        sessions[session.learner].append(session)
    page = pages.get_template("report.html").render(
        book=gradebook,
        drill=gradebook.drill,
        sessions=sessions,
        grades=[learner.grade for learner in gradebook.learners if learner.grade],
        rules=_rule_tallies(gradebook),
    )
    write_atomic(path, page.encode(errors="xmlcharrefreplace"))


def _rule_tallies(gradebook: Gradebook) -> dict[str, dict[str, int]]:
    """Count each rule's outcomes over every attempt."""
    tallies = {rule: {"pass": 0, "fail": 0, "not_observed": 0} for rule in gradebook.drill.rules}
    for session in gradebook.sessions:
        for attempt in session.attempts:
            for rule, verdict in attempt.verdicts.items():
                tallies[rule][verdict.outcome] += 1
    return tallies
